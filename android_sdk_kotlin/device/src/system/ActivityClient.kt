package espressogym.device.system

import android.app.Activity
import android.app.IRequestFinishCallback
import android.content.Intent
import android.os.IBinder
import espressogym.device.process.AppProcess

/** Answers `IActivityClientController`: what an activity asks about itself. */
class ActivityClient(
    private val process: AppProcess,
) {
    private val stack get() = process.system.stack
    private val IBinder.record get() = this as ActivityRecord

    fun activityIdle(token: IBinder) {
        process.app.scheduleEnterAnimationComplete(token)
        if (token === stack.top) stack.retire()
    }

    fun finishActivity(
        token: IBinder,
        code: Int,
        data: Intent?,
        finishTask: Int,
    ) = change {
        stack.finish(token.record, code, data)
        if (finishTask == Activity.FINISH_TASK_WITH_ROOT_ACTIVITY &&
            token.record.task.activities
                .firstOrNull() === token
        ) {
            token.record.task.living
                .forEach(stack::finish)
        }
    }

    fun finishActivityAffinity(token: IBinder) =
        change {
            val upToIt =
                token.record.task.activities
                    .dropLastWhile { it !== token }
            upToIt.takeLastWhile { it.info.taskAffinity == token.record.info.taskAffinity }.forEach(stack::finish)
        }

    fun finishSubActivity(
        token: IBinder,
        who: String?,
        requestCode: Int,
    ) = change {
        stack.all
            .filter {
                it.resultTarget?.let { target ->
                    target.activity === token && target.who == who &&
                        target.requestCode == requestCode
                } ==
                    true
            }.forEach(stack::finish)
    }

    fun moveActivityTaskToBack(
        token: IBinder,
        evenIfNotRoot: Boolean,
    ) = (evenIfNotRoot || isRoot(token)).also {
        if (it) stack.moveToBack(token.record.task)
    }

    /** The first activity of an app that the launcher opened stays alive behind the home screen. */
    fun onBackPressed(
        token: IBinder,
        callback: IRequestFinishCallback,
    ) {
        val intent = token.record.intent
        val isFromLauncher = intent.hasCategory(Intent.CATEGORY_LAUNCHER) && intent.flags and Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED != 0
        if (isRoot(token) && isFromLauncher) stack.moveToBack(token.record.task) else callback.requestFinish()
    }

    fun navigateUpTo(
        token: IBinder,
        intent: Intent,
        code: Int,
        data: Intent?,
    ): Boolean {
        val upToIt =
            token.record.task.living
                .dropLastWhile { it !== token }
        val parent = upToIt.dropLast(1).lastOrNull { it.intent.component == intent.component }
        stack.finish(token.record, code, data)
        if (parent != null) process.system.starter.start(intent.parcelled().addFlags(Intent.FLAG_ACTIVITY_CLEAR_TOP), null, parent, null)
        stack.update()
        return parent != null
    }

    fun shouldUpRecreateTask(
        token: IBinder,
        affinity: String?,
    ) = token.record.task.affinity != affinity

    fun getTaskForActivity(
        token: IBinder,
        onlyIfRoot: Boolean,
    ) = if (onlyIfRoot && !isRoot(token)) -1 else token.record.task.id

    fun isTopOfTask(token: IBinder) =
        token.record.task.living
            .lastOrNull() === token

    fun willActivityBeVisible(token: IBinder) = token.record.isVisible

    fun getCallingActivity(token: IBinder) =
        token.record.resultTarget
            ?.activity
            ?.intent
            ?.component

    fun getCallingPackage(token: IBinder) = getCallingActivity(token)?.packageName

    fun getRequestedOrientation(token: IBinder) = token.record.orientation

    fun setRequestedOrientation(
        token: IBinder,
        orientation: Int,
    ) = change { token.record.orientation = orientation }

    private fun isRoot(token: IBinder) =
        token.record.task.activities
            .firstOrNull { !it.isFinishing || it === token } === token

    private fun change(action: () -> Unit): Boolean {
        action()
        stack.update()
        return true
    }
}
