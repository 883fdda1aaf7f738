package espressogym.device.system

import android.app.ITransientNotification
import android.app.Notification
import android.app.NotificationChannel
import android.content.pm.ParceledListSlice
import android.os.IBinder
import android.os.Process
import android.service.notification.StatusBarNotification
import android.widget.Toast
import espressogym.device.os.Clock
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess

/** The part of `INotificationManager` that shows toasts, one after another. */
class Toasts(
    private val process: AppProcess,
) {
    private class Queued(
        val token: IBinder,
        val view: ITransientNotification,
        val millis: Long,
    )

    private val queue = ArrayDeque<Queued>()

    fun enqueueToast(
        token: IBinder,
        view: ITransientNotification,
        duration: Int,
    ): Boolean {
        if (queue.size >= MAX_QUEUED || queue.any { it.token === token }) return false
        queue.add(Queued(token, view, if (duration == Toast.LENGTH_LONG) 3500 else 2000))
        if (queue.size == 1) showFirst()
        return true
    }

    fun cancelToast(token: IBinder) {
        queue.firstOrNull { it.token === token }?.let(::remove)
    }

    private fun remove(toast: Queued) {
        val wasShown = toast === queue.firstOrNull()
        queue.remove(toast)
        if (!wasShown) return
        toast.view.hide()
        showFirst()
    }

    private fun showFirst() {
        val toast = queue.firstOrNull() ?: return
        toast.view.show(Token())
        process.post(toast.millis) { process.locked { remove(toast) } }
    }

    private companion object {
        const val MAX_QUEUED = 5
    }
}

/** Keeps notifications and their channels for the app to read back. No shade shows them. */
@Suppress("UNUSED_PARAMETER")
class Notifications(
    private val process: AppProcess,
) {
    private val channels = LinkedHashMap<String, NotificationChannel>()
    private val posted = LinkedHashMap<Pair<String?, Int>, StatusBarNotification>()

    fun areNotificationsEnabled() =
        process.info.targetSdkVersion < 33 || isGranted(process.info.packageName, android.Manifest.permission.POST_NOTIFICATIONS)

    fun createNotificationChannels(list: ParceledListSlice<NotificationChannel>) = list.list.forEach { channels.putIfAbsent(it.id, it) }

    fun getNotificationChannels() = ParceledListSlice(channels.values.toList())

    fun getNotificationChannel(
        caller: String?,
        owner: String?,
        id: String?,
    ) = channels[id]

    fun deleteNotificationChannel(
        owner: String?,
        id: String?,
    ) {
        channels.remove(id)
    }

    fun enqueueNotificationWithTag(
        owner: String?,
        caller: String?,
        tag: String?,
        id: Int,
        notification: Notification,
    ) {
        if (areNotificationsEnabled()) {
            posted[tag to id] =
                StatusBarNotification(
                    owner,
                    caller,
                    id,
                    tag,
                    APP_UID,
                    process.pid,
                    notification,
                    Process.myUserHandle(),
                    null,
                    Clock.epochMillis(),
                )
        }
    }

    fun cancelNotificationWithTag(
        owner: String?,
        caller: String?,
        tag: String?,
        id: Int,
    ) {
        posted.remove(tag to id)
    }

    fun cancelAllNotifications() = posted.clear()

    fun getAppActiveNotifications() = ParceledListSlice(posted.values.toList())
}
