package espressogym.device.system

import android.app.ContentProviderHolder
import android.content.ContentResolver
import android.content.pm.ProviderInfo
import android.database.IContentObserver
import android.net.Uri
import android.os.Bundle
import android.os.RemoteCallback
import android.provider.MediaStore
import android.util.ArrayMap
import espressogym.device.Device
import espressogym.device.host.runInShell
import espressogym.device.link.Replaces
import espressogym.device.os.field
import espressogym.device.process.AppProcess
import espressogym.device.process.reportLack
import java.util.concurrent.CopyOnWriteArrayList

/** The authorities of apps that every phone has. */
private val OTHER_APPS_DATA = setOf("com.android.contacts", "com.android.calendar", "call_log", "sms")

/** The part of `IActivityManager` that finds content providers. The app installs whichever it is told of. */
class Providers(
    private val process: AppProcess,
) {
    fun getContentProvider(
        @Suppress("UNUSED_PARAMETER") caller: String?,
        authority: String,
    ): ContentProviderHolder? {
        if (authority in OTHER_APPS_DATA) reportLack("another app's data ($authority)")
        val info =
            if (authority ==
                MediaStore.AUTHORITY
            ) {
                mediaStore()
            } else {
                Packages.provider(authority)?.takeIf { process.hosts(it.packageName) }
            }
        return info?.let(::ContentProviderHolder)?.apply { mLocal = true }
    }

    fun getMimeTypeFilterAsync(callback: RemoteCallback) =
        callback.sendResult(
            Bundle().apply {
                putString(ContentResolver.REMOTE_CALLBACK_RESULT, null)
            },
        )

    private fun mediaStore() =
        ProviderInfo().apply {
            authority = MediaStore.AUTHORITY
            name = MediaProvider::class.java.name
            packageName = process.info.packageName
            applicationInfo = process.info
        }
}

/** Answers `IContentService`. */
class ContentObservers {
    private class Registration(
        val uri: Uri,
        val includesDescendants: Boolean,
        val observer: IContentObserver,
    )

    private val registrations = CopyOnWriteArrayList<Registration>()

    fun registerContentObserver(
        uri: Uri,
        includesDescendants: Boolean,
        observer: IContentObserver,
    ) {
        registrations.add(Registration(uri, includesDescendants, observer))
    }

    fun unregisterContentObserver(observer: IContentObserver) {
        registrations.removeAll { it.observer === observer }
    }

    @Unlocked
    fun notifyChange(
        uris: Array<Uri>,
        source: IContentObserver?,
        notifiesSource: Boolean,
        flags: Int,
    ) {
        for (each in registrations.filter { it.observer !== source || notifiesSource }) {
            val changed = uris.filter { each.uri.isWithin(it) || (each.includesDescendants && it.isWithin(each.uri)) }
            if (changed.isNotEmpty()) each.observer.onChangeEtc(each.observer === source, changed.toTypedArray(), flags, 0)
        }
    }

    private fun Uri.isWithin(other: Uri) = authority == other.authority && pathSegments.take(other.pathSegments.size) == other.pathSegments
}

private const val SETTINGS_TABLE = "android.provider.Settings\$NameValueCache"

private fun tableName(table: Any) = table.field<Uri>("mUri").lastPathSegment!!

@Replaces("$SETTINGS_TABLE.getStringForUser")
fun readSetting(
    table: Any,
    name: String,
): String? =
    when {
        name.endsWith("_scale") && tableName(table) == "global" && AppProcess.current?.instrumentation?.hasWindowAnimations == false -> "0"
        name == "android_id" -> "e5b2e5509f3d0001"
        else -> Device.state.setting(tableName(table), name)
    }

@Replaces("$SETTINGS_TABLE.putStringForUser")
fun writeSetting(
    table: Any,
    name: String,
    value: String?,
): Boolean {
    if (value ==
        null
    ) {
        runInShell("settings", "delete", tableName(table), name)
    } else {
        runInShell("settings", "put", tableName(table), name, value)
    }
    return true
}

@Replaces("$SETTINGS_TABLE.getStringsForPrefixStripPrefix?", "$SETTINGS_TABLE.getStringsForPrefix?")
fun readSettings() = ArrayMap<String, String>()
