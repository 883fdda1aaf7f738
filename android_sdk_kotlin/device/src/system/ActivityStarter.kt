package espressogym.device.system

import android.app.Activity
import android.app.ActivityManager
import android.content.IIntentSender
import android.content.Intent
import android.content.pm.ActivityInfo
import android.content.pm.PackageManager
import android.os.IBinder
import android.util.Log
import espressogym.device.os.Logcat
import espressogym.device.process.AppProcess
import espressogym.device.process.reportLack

/** Answers `IActivityTaskManager`: decides where a started activity goes. */
class ActivityStarter(
    private val process: AppProcess,
) {
    private val stack get() = process.system.stack

    /** The last intent that only another app could have served. */
    @Volatile private var lastDeparture: Intent? = null

    /** After such an intent, a test that looks at the screen or fails may have expected that app. */
    fun reportDeparture() = lastDeparture?.let { reportLack("another app's UI (${it.action})") }

    fun startActivity(
        intent: Intent,
        type: String?,
        caller: IBinder?,
        who: String?,
        requestCode: Int,
    ): Int {
        val source = caller as? ActivityRecord
        return start(intent.parcelled(), type, source, source?.takeIf { requestCode >= 0 }?.let { ResultTarget(it, who, requestCode) })
    }

    fun startActivities(
        intents: Array<Intent>,
        types: Array<String?>,
        caller: IBinder?,
    ): Int {
        var source = caller as? ActivityRecord
        for ((intent, type) in intents.zip(types)) {
            val status = start(intent.parcelled(), type, source, null)
            if (!ActivityManager.isStartResultSuccessful(status)) return status
            source = stack.top
        }
        return ActivityManager.START_SUCCESS
    }

    fun startActivityIntentSender(
        sender: IIntentSender,
        @Suppress("UNUSED_PARAMETER") allowlist: IBinder?,
        fillIn: Intent?,
        type: String?,
        caller: IBinder?,
        who: String?,
        requestCode: Int,
    ) = startActivity((sender as PendingIntentRecord).filledIn(fillIn), type, caller, who, requestCode)

    fun getTasks() =
        stack.tasks.filter { it.living.isNotEmpty() }.asReversed().map { task ->
            ActivityManager.RunningTaskInfo().apply {
                taskId = task.id
                baseActivity =
                    task.living
                        .first()
                        .intent.component
                topActivity =
                    task.living
                        .last()
                        .intent.component
                numActivities = task.living.size
            }
        }

    fun start(
        intent: Intent,
        type: String?,
        source: ActivityRecord?,
        resultTarget: ResultTarget?,
    ): Int {
        Logcat.write(Log.INFO, "ActivityTaskManager", "START u0 {${intent.toShortString(false, true, true, false)}}")
        val packages = process.system.packages
        val info =
            packages
                .activities(
                    intent,
                    type,
                    PackageManager.MATCH_DEFAULT_ONLY.toLong(),
                ).firstOrNull { process.hosts(it.packageName) }
        var target = resultTarget
        if (intent.has(Intent.FLAG_ACTIVITY_FORWARD_RESULT) &&
            source != null
        ) {
            target = source.resultTarget.also { source.resultTarget = null }
        }
        val status =
            when {
                info != null -> place(intent.setComponent(info.componentName), info, source, target)
                intent.action == PackageManager.ACTION_REQUEST_PERMISSIONS && target != null -> askForPermissions(intent, target)
                intent.hasCategory(Intent.CATEGORY_HOME) -> ActivityManager.START_SUCCESS.also { stack.goHome() }
                packages.otherAppFor(intent) != null -> leaveAndReturn(intent, target)
                intent.component != null -> ActivityManager.START_CLASS_NOT_FOUND
                else -> ActivityManager.START_INTENT_NOT_RESOLVED
            }
        stack.update()
        return status
    }

    private fun askForPermissions(
        intent: Intent,
        target: ResultTarget,
    ): Int {
        stack.covered = target.activity
        process.system.permissions.request(intent) { code, data ->
            stack.covered = null
            target.activity.addResult(target, code, data)
            stack.update()
        }
        return ActivityManager.START_SUCCESS
    }

    /** There is no other app, so it is as if the user had backed out of it at once. */
    private fun leaveAndReturn(
        intent: Intent,
        target: ResultTarget?,
    ): Int {
        lastDeparture = intent
        stack.resumed?.pause()
        target?.activity?.addResult(target, Activity.RESULT_CANCELED, null)
        return ActivityManager.START_SUCCESS
    }

    private fun place(
        intent: Intent,
        info: ActivityInfo,
        source: ActivityRecord?,
        resultTarget: ResultTarget?,
    ): Int {
        val isSingle = info.launchMode >= ActivityInfo.LAUNCH_SINGLE_TASK
        val wantsOwnTask =
            source == null || source.info.launchMode == ActivityInfo.LAUNCH_SINGLE_INSTANCE || intent.has(Intent.FLAG_ACTIVITY_NEW_TASK) ||
                isSingle
        val task = if (wantsOwnTask) findTask(intent, info) else source!!.task
        val wasInFront = stack.top?.task === task
        stack.moveToFront(task)
        val keepsResult = !intent.has(Intent.FLAG_ACTIVITY_NEW_TASK)
        if (!keepsResult) resultTarget?.activity?.addResult(resultTarget, Activity.RESULT_CANCELED, null)
        if (wantsOwnTask && intent.has(Intent.FLAG_ACTIVITY_CLEAR_TASK)) task.living.forEach(stack::finish)

        val isSingleTop = isSingle || info.launchMode == ActivityInfo.LAUNCH_SINGLE_TOP || intent.has(Intent.FLAG_ACTIVITY_SINGLE_TOP)
        val existing = task.living.lastOrNull { it.intent.component == intent.component }
        if (existing != null) {
            val reorders = intent.has(Intent.FLAG_ACTIVITY_REORDER_TO_FRONT)
            if (isSingle || intent.has(Intent.FLAG_ACTIVITY_CLEAR_TOP)) {
                task.living.takeLastWhile { it !== existing }.forEach(stack::finish)
                if (!isSingleTop) stack.finish(existing)
            } else if (reorders) {
                task.activities.remove(existing)
                task.activities.add(existing)
            }
            if (existing === task.living.lastOrNull() && (isSingleTop || reorders)) {
                existing.addIntent(intent)
                return if (wasInFront) ActivityManager.START_DELIVERED_TO_TOP else ActivityManager.START_TASK_TO_FRONT
            }
        }
        // Starting a task's first intent again, as a launcher does, only brings the task back.
        val root = task.living.firstOrNull()
        val reopens = root != null && (root.intent.filterEquals(intent) || intent.has(Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED))
        if (wantsOwnTask && !isSingle && reopens && existing?.isFinishing != true) return ActivityManager.START_TASK_TO_FRONT
        task.activities.add(ActivityRecord(process, info, intent, task, resultTarget.takeIf { keepsResult }))
        return ActivityManager.START_SUCCESS
    }

    private fun findTask(
        intent: Intent,
        info: ActivityInfo,
    ): Task {
        val candidates = stack.tasks.filter { it.living.isNotEmpty() }.asReversed()
        val own =
            candidates.firstOrNull {
                it.living
                    .first()
                    .intent.component == intent.component
            }
        val found =
            when {
                info.launchMode >= ActivityInfo.LAUNCH_SINGLE_INSTANCE -> own
                intent.has(Intent.FLAG_ACTIVITY_MULTIPLE_TASK) && info.launchMode != ActivityInfo.LAUNCH_SINGLE_TASK -> null
                else -> own ?: candidates.firstOrNull { it.affinity != null && it.affinity == info.taskAffinity }
            }
        return found ?: stack.newTask(info.taskAffinity.takeIf { info.launchMode != ActivityInfo.LAUNCH_SINGLE_INSTANCE })
    }

    private fun Intent.has(flag: Int) = flags and flag != 0
}
