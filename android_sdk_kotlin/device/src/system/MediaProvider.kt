package espressogym.device.system

import android.content.ContentProvider
import android.content.ContentUris
import android.content.ContentValues
import android.database.Cursor
import android.database.sqlite.SQLiteDatabase
import android.net.Uri
import android.os.ParcelFileDescriptor
import android.provider.MediaStore.MediaColumns
import android.webkit.MimeTypeMap
import espressogym.device.Device
import java.io.File
import java.io.FileNotFoundException

private const val TABLE = "files"
private const val COLLECTION = "collection"
private val COLUMNS =
    """
    _data _display_name _size title mime_type relative_path is_pending is_trashed date_added date_modified date_expires datetaken
    width height orientation duration description bucket_id bucket_display_name artist album album_id media_type $COLLECTION
""".trim().split(Regex("\\s+"))

/** MediaStore, for the files that apps add to it. They lie in shared storage, and so does the index. */
class MediaProvider : ContentProvider() {
    private val storage = Device.root.resolve("sdcard")
    private val database by lazy {
        SQLiteDatabase.openOrCreateDatabase(storage.resolve(".media.db"), null).apply {
            execSQL("CREATE TABLE IF NOT EXISTS $TABLE (_id INTEGER PRIMARY KEY AUTOINCREMENT, ${COLUMNS.joinToString(" NUMERIC, ")})")
        }
    }

    override fun onCreate() = true

    override fun insert(
        uri: Uri,
        values: ContentValues?,
    ): Uri {
        val row = known(values)
        val folder = row.getAsString(MediaColumns.RELATIVE_PATH) ?: if (collectionOf(uri) == "images") "Pictures" else "Download"
        val extension = MimeTypeMap.getSingleton().getExtensionFromMimeType(row.getAsString(MediaColumns.MIME_TYPE))
        val name = row.getAsString(MediaColumns.DISPLAY_NAME) ?: "${System.currentTimeMillis()}"
        val wanted = storage.resolve(folder).resolve(if (extension == null || '.' in name) name else "$name.$extension")
        val file = row.getAsString(MediaColumns.DATA)?.let(::File) ?: unused(wanted)
        file.parentFile!!.mkdirs()
        file.createNewFile()
        row.put(MediaColumns.DATA, file.path)
        row.put(MediaColumns.DISPLAY_NAME, file.name)
        row.put(MediaColumns.RELATIVE_PATH, "${folder.trimEnd('/')}/")
        row.put(MediaColumns.DATE_ADDED, System.currentTimeMillis() / 1000)
        row.put(COLLECTION, collectionOf(uri))
        return ContentUris.withAppendedId(uri, database.insertOrThrow(TABLE, null, row))
    }

    override fun query(
        uri: Uri,
        columns: Array<String>?,
        selection: String?,
        arguments: Array<String>?,
        order: String?,
    ): Cursor = database.query(TABLE, columns, where(uri, selection), arguments, null, null, order)

    override fun update(
        uri: Uri,
        values: ContentValues?,
        selection: String?,
        arguments: Array<String>?,
    ) = known(values).let { if (it.isEmpty) 0 else database.update(TABLE, it, where(uri, selection), arguments) }

    override fun delete(
        uri: Uri,
        selection: String?,
        arguments: Array<String>?,
    ): Int {
        strings(uri, MediaColumns.DATA, selection, arguments).forEach { File(it).delete() }
        return database.delete(TABLE, where(uri, selection), arguments)
    }

    override fun getType(uri: Uri) = strings(uri, MediaColumns.MIME_TYPE).firstOrNull()

    override fun openFile(
        uri: Uri,
        mode: String,
    ): ParcelFileDescriptor {
        val path = strings(uri, MediaColumns.DATA).firstOrNull() ?: throw FileNotFoundException("No item at $uri")
        return ParcelFileDescriptor.open(File(path), ParcelFileDescriptor.parseMode(mode))
    }

    private fun strings(
        uri: Uri,
        column: String,
        selection: String? = null,
        arguments: Array<String>? = null,
    ) = query(uri, arrayOf(column), selection, arguments, null).use { rows ->
        List(rows.count) { rows.apply { moveToNext() }.getString(0) }
    }

    private fun known(values: ContentValues?) =
        ContentValues(values ?: ContentValues()).apply {
            (keySet() - COLUMNS.toSet()).forEach(::remove)
        }

    private fun collectionOf(uri: Uri) = uri.pathSegments.getOrElse(1) { "file" }.filter(Char::isLetter)

    private fun where(
        uri: Uri,
        selection: String?,
    ) = listOfNotNull(
        uri.lastPathSegment?.toLongOrNull()?.let { "_id = $it" },
        collectionOf(uri).takeIf { it != "file" }?.let { "$COLLECTION = '$it'" },
        selection?.takeIf(String::isNotBlank)?.let { "($it)" },
    ).joinToString(" AND ")

    private fun unused(file: File) =
        generateSequence(0) { it + 1 }
            .map { if (it == 0) file else file.resolveSibling("${file.nameWithoutExtension} ($it).${file.extension}") }
            .first { !it.exists() }
}
