package espressogym.device.system

import android.Manifest
import android.app.Activity
import android.content.Intent
import android.content.pm.PackageManager
import espressogym.device.Device
import espressogym.device.host.runInShell
import espressogym.device.process.AppProcess
import espressogym.device.window.PermissionPrompt

const val PERMISSION_CONTROLLER = "com.android.permissioncontroller"

/** The permissions that the user grants, each with what the prompt says that it allows. */
private val RUNTIME_PERMISSIONS =
    mapOf(
        "access this device's location" to "ACCESS_FINE_LOCATION ACCESS_COARSE_LOCATION ACCESS_BACKGROUND_LOCATION",
        "access music and audio" to "READ_MEDIA_AUDIO",
        "access photos and videos" to "READ_MEDIA_IMAGES READ_MEDIA_VIDEO READ_MEDIA_VISUAL_USER_SELECTED ACCESS_MEDIA_LOCATION",
        "access photos, media and files" to "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE",
        "access your calendar" to "READ_CALENDAR WRITE_CALENDAR",
        "access your contacts" to "READ_CONTACTS WRITE_CONTACTS GET_ACCOUNTS",
        "access your phone call logs" to "READ_CALL_LOG WRITE_CALL_LOG PROCESS_OUTGOING_CALLS",
        "access sensor data" to "BODY_SENSORS BODY_SENSORS_BACKGROUND ACTIVITY_RECOGNITION",
        "find nearby devices" to "BLUETOOTH_SCAN BLUETOOTH_CONNECT BLUETOOTH_ADVERTISE NEARBY_WIFI_DEVICES UWB_RANGING",
        "make and manage phone calls" to "READ_PHONE_STATE READ_PHONE_NUMBERS CALL_PHONE ANSWER_PHONE_CALLS USE_SIP",
        "record audio" to "RECORD_AUDIO",
        "send and view SMS messages" to "SEND_SMS RECEIVE_SMS READ_SMS RECEIVE_MMS RECEIVE_WAP_PUSH",
        "send you notifications" to "POST_NOTIFICATIONS",
        "take pictures and record video" to "CAMERA",
    ).flatMap { (purpose, names) -> names.split(' ').map { "android.permission.$it" to purpose } }.toMap()

fun isGranted(
    packageName: String,
    permission: String?,
): Boolean {
    if (permission == Manifest.permission.ACCESS_COARSE_LOCATION &&
        isGranted(packageName, Manifest.permission.ACCESS_FINE_LOCATION)
    ) {
        return true
    }
    return permission in Packages.named(packageName)?.requestedPermissions.orEmpty() &&
        (permission !in RUNTIME_PERMISSIONS || permission in Device.state.packageNamed(packageName)!!.granted)
}

/** Checks permissions, and asks the user for them. */
class Permissions(
    private val process: AppProcess,
) {
    private val refused = HashSet<String>()
    var actsAsShell = false

    fun checkPermission(permission: String?) =
        if (actsAsShell ||
            isGranted(process.info.packageName, permission)
        ) {
            PackageManager.PERMISSION_GRANTED
        } else {
            PackageManager.PERMISSION_DENIED
        }

    fun checkPermissionForDevice(permission: String?) = checkPermission(permission)

    fun shouldShowRequestPermissionRationale(
        @Suppress("UNUSED_PARAMETER") packageName: String?,
        permission: String?,
    ) = permission in refused

    /** Prompts for each group of permissions in turn, then replies with the answers. */
    fun request(
        intent: Intent,
        reply: (Int, Intent) -> Unit,
    ) {
        val names = intent.getStringArrayExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES).orEmpty()
        val requested = Packages.named(process.info.packageName)!!.requestedPermissions
        val groups =
            names
                .filter {
                    it in requested && checkPermission(it) != PackageManager.PERMISSION_GRANTED
                }.groupBy(RUNTIME_PERMISSIONS::getValue)
                .toList()

        fun ask(index: Int) {
            val (purpose, group) =
                groups.getOrNull(index) ?: return process.locked {
                    val results = names.map(::checkPermission).toIntArray()
                    reply(Activity.RESULT_OK, Intent(intent).putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_RESULTS, results))
                }
            val answer = { isAllowed: Boolean ->
                if (isAllowed) group.forEach(::grant) else process.locked { refused.addAll(group) }
                ask(index + 1)
            }
            // The user answers once for a whole group.
            val isAnswered = requested.any { RUNTIME_PERMISSIONS[it] == purpose && isGranted(process.info.packageName, it) }
            if (isAnswered) answer(true) else PermissionPrompt().show(purpose, answer)
        }
        process.post { ask(0) }
    }

    private fun grant(permission: String) = runInShell("pm", "grant", process.info.packageName, permission)
}
