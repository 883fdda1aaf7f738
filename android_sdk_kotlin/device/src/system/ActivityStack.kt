package espressogym.device.system

import android.app.Activity
import android.content.Intent
import android.content.pm.ActivityInfo
import espressogym.device.process.AppProcess
import espressogym.device.system.ActivityRecord.State

/** The tasks and their activities. Each change ends in [update], which moves every activity to its due state. */
class ActivityStack(
    private val process: AppProcess,
) {
    private val home = Task(1, null)
    private var lastTaskId = home.id

    /** From back to front. */
    val tasks = arrayListOf(home)

    /** The activity that a screen of the system's own covers for now. */
    var covered: ActivityRecord? = null

    val all get() = tasks.flatMap { it.activities }
    private val aboveHome get() = tasks.takeLastWhile { it !== home }.flatMap { it.living }
    val top get() = aboveHome.lastOrNull()
    val resumed get() = top?.takeIf { it.state == State.RESUMED }

    fun newTask(affinity: String?) = Task(++lastTaskId, affinity)

    fun moveToFront(task: Task) {
        tasks.remove(task)
        tasks.add(task)
    }

    fun moveToBack(task: Task) {
        tasks.remove(task)
        tasks.add(0, task)
        update()
    }

    fun goHome() {
        moveToFront(home)
        update()
    }

    fun finish(
        activity: ActivityRecord,
        code: Int = Activity.RESULT_CANCELED,
        data: Intent? = null,
    ) {
        if (activity.isFinishing) return
        activity.isFinishing = true
        activity.resultTarget?.let { it.activity.addResult(it, code, data) }
        activity.resultTarget = null
    }

    fun update() {
        process.pacer.onTestAction()
        val top = top
        for (activity in all.filter { it.state == State.RESUMED && (it !== top || it === covered || it.hasDeliveries) }) activity.pause()
        val visible = aboveHome.let { it.drop(maxOf(0, it.indexOfLast(ActivityRecord::isOpaque))) }
        process.system.display.update()
        for (activity in visible) {
            activity.isVisible = true
            activity.updateConfiguration()
            if (activity !== top && activity.state != State.PAUSED) activity.pause()
        }
        val resumes = top != null && top !== covered && top.state != State.RESUMED
        if (resumes) top!!.resume()
        all.filter { it !in visible }.forEach { it.isVisible = false }
        process.system.windows.update()
        // As on a phone, the others stop once the new one has settled, or has had time to.
        if (resumes) {
            process.post(IDLE_TIMEOUT_MILLIS) { process.locked(::retire) }
        } else if (!awaitsIdle || top == null) {
            retire()
        }
        awaitsIdle = awaitsIdle || resumes
    }

    private var awaitsIdle = false

    /** Stops the activities that cannot be seen, and destroys the finished ones. */
    fun retire() {
        awaitsIdle = false
        for (activity in all.filter { !it.isVisible }) {
            val keepsHistory =
                activity.info.flags and ActivityInfo.FLAG_NO_HISTORY == 0 && activity.intent.flags and Intent.FLAG_ACTIVITY_NO_HISTORY == 0
            if (!keepsHistory) finish(activity)
            if (activity.isFinishing) {
                activity.destroy()
                activity.task.activities.remove(activity)
            } else if (activity.state == State.PAUSED) {
                activity.stop()
            }
        }
        tasks.removeAll { it !== home && it.activities.isEmpty() }
    }

    private companion object {
        const val IDLE_TIMEOUT_MILLIS = 1000L
    }
}
