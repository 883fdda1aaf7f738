package espressogym.device.system

import android.app.ActivityManager.INTENT_SENDER_ACTIVITY
import android.app.ActivityManager.INTENT_SENDER_BROADCAST
import android.app.ActivityManager.PendingIntentInfo
import android.app.ActivityManager.START_CANCELED
import android.app.PendingIntent
import android.content.IIntentReceiver
import android.content.IIntentSender
import android.content.Intent
import android.os.Bundle
import android.os.IBinder
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess

class PendingIntentRecord(
    val kind: Int,
    val requestCode: Int,
    var intents: List<Intent>,
    val flags: Int,
) : IIntentSender.Stub() {
    val isImmutable = flags and PendingIntent.FLAG_IMMUTABLE != 0

    fun filledIn(extra: Intent?) = Intent(intents.last()).also { if (extra != null && !isImmutable) it.fillIn(extra, flags) }

    override fun send(
        code: Int,
        intent: Intent?,
        type: String?,
        token: IBinder?,
        last: IIntentReceiver?,
        permission: String?,
        options: Bundle?,
    ) {
        android.app.ActivityManager
            .getService()
            .sendIntentSender(null, this, token, code, intent, type, last, permission, options)
    }
}

/** The part of `IActivityManager` that keeps and fires pending intents. */
class PendingIntents(
    private val process: AppProcess,
) {
    private val records = ArrayList<PendingIntentRecord>()

    fun getIntentSenderWithFeature(
        kind: Int,
        requestCode: Int,
        intents: Array<Intent>,
        flags: Int,
    ): IIntentSender? {
        val copies = intents.map { it.parcelled() }
        val existing =
            records.firstOrNull {
                it.kind == kind && it.requestCode == requestCode &&
                    it.intents.last().filterEquals(copies.last())
            }
        if (existing != null && flags and PendingIntent.FLAG_CANCEL_CURRENT == 0) {
            if (flags and PendingIntent.FLAG_UPDATE_CURRENT != 0) existing.intents = copies
            return existing
        }
        records.remove(existing)
        return if (flags and PendingIntent.FLAG_NO_CREATE !=
            0
        ) {
            null
        } else {
            PendingIntentRecord(kind, requestCode, copies, flags).also(records::add)
        }
    }

    fun cancelIntentSender(sender: IIntentSender) {
        records.remove(sender)
    }

    fun getIntentForIntentSender(sender: IIntentSender) = (sender as PendingIntentRecord).filledIn(null)

    fun getInfoForIntentSender(sender: IIntentSender) =
        (sender as PendingIntentRecord).let {
            PendingIntentInfo(process.info.packageName, APP_UID, it.isImmutable, it.kind)
        }

    fun sendIntentSender(
        sender: IIntentSender,
        code: Int,
        extra: Intent?,
        type: String?,
        last: IIntentReceiver?,
    ): Int {
        val record = records.firstOrNull { it === sender } ?: return START_CANCELED
        if (record.flags and PendingIntent.FLAG_ONE_SHOT != 0) records.remove(record)
        val intent = record.filledIn(extra)
        when (record.kind) {
            INTENT_SENDER_ACTIVITY -> {
                process.system.starter.startActivities(
                    (record.intents.dropLast(1) + intent).toTypedArray(),
                    arrayOfNulls(record.intents.size),
                    null,
                )
            }

            INTENT_SENDER_BROADCAST -> {
                process.system.broadcasts.send(intent, type, Broadcasts.Result(code, null, null))
            }

            else -> {
                process.system.services.startService(intent, type)
            }
        }
        if (last != null) process.post { last.performReceive(intent, code, null, null, false, false, 0) }
        return 0
    }
}
