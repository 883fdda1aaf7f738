package espressogym.device.link

import espressogym.device.os.LooseCharsetNames
import espressogym.device.os.RESOURCE_TABLE
import espressogym.device.os.TABLE_PLACEHOLDER
import espressogym.device.process.AppClassLoader
import java.io.File
import java.util.zip.CRC32
import java.util.zip.ZipEntry
import java.util.zip.ZipFile
import java.util.zip.ZipOutputStream

private val CODE =
    Regex(
        "(android|com/android|com/google/android|dalvik|libcore|javax/microedition|org/(apache|ccil|json|xmlpull|robolectric)|usr)/.*|build.prop|res/.*\\.types",
    )
private val SERVER_CODE = Regex("com/android/server/(?!.*[fF]lags).*/.*")
private val RESOURCES = Regex("(res|assets)/.*|AndroidManifest.xml")

/**
 * Writes the folder that devices boot from: the linked framework, its resources, fonts and native library.
 *
 * Arguments: the folder, the API level, the device's jar, android-all, then Robolectric's jars.
 */
fun main(arguments: Array<String>) {
    val image = File(arguments[0])
    val apiLevel = arguments[1].toInt()
    val android = ZipFile(arguments[3])
    val robolectric = arguments.drop(4).map(::ZipFile)
    val nativeData = robolectric.first { it.getEntry("fonts/fonts.xml") != null }
    val linker = FrameworkLinker(ZipFile(arguments[2]), robolectric.first { it.getEntry("${SHADOWS}ShadowParcel.class") != null }, apiLevel)

    writeJar(image.resolve("framework.jar")) { put ->
        for (jar in robolectric + android) {
            for (batch in jar.files { CODE.matches(it) && !SERVER_CODE.matches(it) }.chunked(BATCH)) {
                val linked = batch.parallelStream().map { if (it.endsWith(".class")) linker.link(jar.read(it)) else jar.read(it) }.toList()
                batch.zip(linked, put)
            }
        }
        put("META-INF/services/${java.nio.charset.spi.CharsetProvider::class.java.name}", LooseCharsetNames::class.java.name.toByteArray())
        put(AppClassLoader.JVM_MOCK_MAKER, "org.mockito.internal.creation.bytebuddy.ByteBuddyMockMaker".toByteArray())
        put(
            CallRedirects.RESOURCE,
            linker.patcher.redirects
                .joinToString("\n")
                .toByteArray(),
        )
    }
    check(linker.patcher.unmatched().isEmpty()) { "These patches fit nothing in API $apiLevel: ${linker.patcher.unmatched()}" }
    writeJar(image.resolve("framework-res.apk")) { put ->
        android.files(RESOURCES::matches).forEach { put(it, android.read(it)) }
        put(RESOURCE_TABLE, TABLE_PLACEHOLDER)
    }
    image.resolve(RESOURCE_TABLE).writeBytes(android.read(RESOURCE_TABLE))

    // From API 35 on, android-all carries a native library of its own.
    val library = if (apiLevel >= 35) android else nativeData
    val system = if (System.getProperty("os.name").startsWith("Mac")) "mac" else "linux"
    val architecture = System.getProperty("os.arch").replace("amd64", "x86_64")
    image.resolve("runtime.so").writeBytes(library.read(library.files { it.startsWith("native/$system/$architecture/") }.single()))
    library.extract("icu/", image)
    nativeData.extract("fonts/", image)
    nativeData.extract("hyphen-data/", image)
}

private const val BATCH = 1000

private fun ZipFile.files(wanted: (String) -> Boolean) = stream().filter { !it.isDirectory && wanted(it.name) }.map { it.name }.toList()

private fun ZipFile.read(name: String) = getInputStream(getEntry(name)).use { it.readAllBytes() }

private fun ZipFile.extract(
    folder: String,
    into: File,
) {
    into.resolve(folder).mkdirs()
    files { it.startsWith(folder) }.forEach { into.resolve(it).writeBytes(read(it)) }
}

/** Entries are stored, which is faster both to write and to load. */
private fun writeJar(
    file: File,
    fill: ((String, ByteArray) -> Unit) -> Unit,
) = ZipOutputStream(file.outputStream().buffered()).use { jar ->
    fill { name, bytes ->
        val entry = ZipEntry(name)
        entry.method = ZipEntry.STORED
        entry.size = bytes.size.toLong()
        entry.crc = CRC32().apply { update(bytes) }.value
        jar.putNextEntry(entry)
        jar.write(bytes)
    }
}
