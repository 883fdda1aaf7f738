package espressogym.device.system

import android.content.IIntentReceiver
import android.content.Intent
import android.content.IntentFilter
import android.content.res.CompatibilityInfo
import android.os.BatteryManager
import android.os.Bundle
import android.os.IBinder
import espressogym.device.process.APP_UID
import espressogym.device.process.AppProcess

private const val FOREGROUND = android.app.ActivityManager.PROCESS_STATE_TOP

/** The part of `IActivityManager` that delivers broadcasts. */
class Broadcasts(
    private val process: AppProcess,
) {
    class Result(
        val code: Int,
        val data: String?,
        val extras: Bundle?,
    )

    private class Ordered(
        val deliveries: ArrayDeque<(Result) -> Unit>,
        var result: Result,
        val onDone: (Result) -> Unit,
    )

    private val registered = ArrayList<Pair<IIntentReceiver, IntentFilter>>()
    private val queue = ArrayDeque<Ordered>()
    private val app get() = process.app

    fun registerReceiverWithFeature(
        receiver: IIntentReceiver?,
        filter: IntentFilter,
    ): Intent? {
        val sticky = fullBattery().takeIf { filter.hasAction(it.action) }
        if (receiver != null) registered.add(receiver to filter)
        if (receiver != null && sticky != null) deliver(receiver, sticky, Result(0, null, null), false)
        return sticky
    }

    fun unregisterReceiver(receiver: IIntentReceiver) {
        registered.removeAll { it.first === receiver }
    }

    fun broadcastIntentWithFeature(
        intent: Intent,
        type: String?,
        last: IIntentReceiver?,
        code: Int,
        data: String?,
        extras: Bundle?,
        isOrdered: Boolean,
    ) = send(intent, type, Result(code, data, extras), isOrdered) { result -> if (last != null) deliver(last, intent, result, false) }

    fun send(
        intent: Intent,
        type: String? = null,
        first: Result = Result(0, null, null),
        isOrdered: Boolean = false,
        onDone: (Result) -> Unit = {
        },
    ) {
        val listening =
            registered
                .filter { (_, filter) ->
                    intent.component == null && filter.match(intent.action, type, intent.scheme, intent.data, intent.categories, "") >= 0
                }.sortedByDescending { it.second.priority }
                .map { it.first }
                .distinct()
        // Since Android 8, a receiver in the manifest hears only what is addressed to its app.
        val declared =
            if (intent.component == null &&
                intent.`package` == null
            ) {
                emptyList()
            } else {
                process.system.packages.receivers(intent, type)
            }
        val deliveries =
            listening.map { receiver -> { result: Result -> deliver(receiver, intent, result, isOrdered) } } +
                declared.filter { process.hosts(it.packageName) }.map { info ->
                    { result: Result ->
                        val addressed = intent.parcelled().setComponent(info.componentName)
                        val compatibility = CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO
                        app.scheduleReceiver(
                            addressed,
                            info,
                            compatibility,
                            result.code,
                            result.data,
                            result.extras,
                            isOrdered,
                            !isOrdered,
                            0,
                            FOREGROUND,
                            APP_UID,
                            null,
                        )
                    }
                }
        if (isOrdered) {
            queue.add(Ordered(ArrayDeque(deliveries), first, onDone))
            if (queue.size == 1) advance()
        } else {
            deliveries.forEach { it(first) }
            onDone(first)
        }
    }

    fun finishReceiver(
        @Suppress("UNUSED_PARAMETER") receiver: IBinder?,
        code: Int,
        data: String?,
        extras: Bundle?,
        aborts: Boolean,
    ) {
        val broadcast = queue.firstOrNull() ?: return
        broadcast.result = Result(code, data, extras)
        if (aborts) broadcast.deliveries.clear()
        advance()
    }

    private fun advance() {
        while (true) {
            val broadcast = queue.firstOrNull() ?: return
            broadcast.deliveries.removeFirstOrNull()?.let { return it(broadcast.result) }
            queue.removeFirst().onDone(broadcast.result)
        }
    }

    private fun deliver(
        receiver: IIntentReceiver,
        intent: Intent,
        result: Result,
        isOrdered: Boolean,
    ) = app.scheduleRegisteredReceiver(
        receiver,
        intent.parcelled(),
        result.code,
        result.data,
        result.extras,
        isOrdered,
        false,
        !isOrdered,
        0,
        FOREGROUND,
        APP_UID,
        null,
    )

    private fun fullBattery() =
        Intent(Intent.ACTION_BATTERY_CHANGED)
            .putExtra(BatteryManager.EXTRA_PRESENT, true)
            .putExtra(BatteryManager.EXTRA_LEVEL, 100)
            .putExtra(BatteryManager.EXTRA_SCALE, 100)
            .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_FULL)
            .putExtra(BatteryManager.EXTRA_PLUGGED, BatteryManager.BATTERY_PLUGGED_AC)
}
