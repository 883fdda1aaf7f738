package espressogym.device.system

import android.app.ResultInfo
import android.app.servertransaction.ClientTransaction
import android.app.servertransaction.ClientTransactionItem
import android.content.Intent
import android.content.pm.ActivityInfo
import android.content.res.Configuration
import android.util.MergedConfiguration
import com.android.internal.content.ReferrerIntent
import espressogym.device.Device
import espressogym.device.os.construct
import espressogym.device.os.setField
import espressogym.device.os.setFields
import espressogym.device.process.AppProcess

class Task(
    val id: Int,
    val affinity: String?,
) {
    val activities = ArrayList<ActivityRecord>()
    val living get() = activities.filter { !it.isFinishing }
}

/** Who waits for an activity's result. */
class ResultTarget(
    val activity: ActivityRecord,
    val who: String?,
    val requestCode: Int,
)

/** The system's side of one activity. It is also the activity's token. */
class ActivityRecord(
    private val process: AppProcess,
    val info: ActivityInfo,
    val intent: Intent,
    val task: Task,
    var resultTarget: ResultTarget?,
) : Token() {
    enum class State { NEW, RESUMED, PAUSED, STOPPED, DESTROYED }

    var state = State.NEW
        private set
    var isFinishing = false
    var isVisible = true
    var isOpaque = Packages.isOpaque(info)
    var orientation = info.screenOrientation
    private var configuration = Configuration()
    private val results = ArrayList<ResultInfo>()
    private val newIntents = ArrayList<ReferrerIntent>()

    val hasDeliveries get() = results.isNotEmpty() || newIntents.isNotEmpty()
    val name: String get() = intent.component!!.flattenToShortString()

    override fun toString() = "ActivityRecord{${Integer.toHexString(System.identityHashCode(this))} u0 $name t${task.id}}"

    fun addResult(
        target: ResultTarget,
        code: Int,
        data: Intent?,
    ) {
        results.add(ResultInfo(target.who, target.requestCode, code, data?.parcelled()))
    }

    fun addIntent(intent: Intent) {
        newIntents.add(ReferrerIntent(intent, process.info.packageName))
    }

    fun resume() {
        val deliveries =
            listOfNotNull(
                item("ActivityResultItem", "mResultInfoList" to results.toList()).takeIf { results.isNotEmpty() },
                item("NewIntentItem", "mIntents" to newIntents.toList(), "mResume" to true).takeIf { newIntents.isNotEmpty() },
            )
        results.clear()
        newIntents.clear()
        moveTo(State.RESUMED, deliveries, item("ResumeActivityItem"))
        send(listOf(item("TopResumedActivityChangeItem", "mOnTop" to true)))
    }

    fun pause() {
        if (state == State.RESUMED) send(listOf(item("TopResumedActivityChangeItem")))
        moveTo(State.PAUSED, emptyList(), item("PauseActivityItem", "mFinished" to isFinishing, "mUserLeaving" to !isFinishing))
    }

    fun stop() = moveTo(State.STOPPED, emptyList(), item("StopActivityItem"))

    fun destroy() {
        if (state != State.NEW) send(emptyList(), item("DestroyActivityItem", "mFinished" to true))
        state = State.DESTROYED
    }

    /** Tells the activity of a new configuration, or recreates it if it has not declared that it copes. */
    fun updateConfiguration() {
        val next = process.system.display.configuration()
        val changes = configuration.diffPublicOnly(next)
        if (state == State.NEW || configuration.diff(next) == 0) return
        configuration = next
        if (changes and info.realConfigChanged.inv() ==
            0
        ) {
            return send(listOf(item("ActivityConfigurationChangeItem", "mConfiguration" to Configuration(next)).withWindowInfo()))
        }
        val relaunch =
            item(
                "ActivityRelaunchItem",
                "mConfigChanges" to changes,
                "mConfig" to MergedConfiguration(next, next),
            ).withWindowInfo()
        send(listOf(relaunch), item(if (state == State.RESUMED) "ResumeActivityItem" else "PauseActivityItem"))
        if (state != State.RESUMED) state = State.PAUSED
    }

    private fun moveTo(
        next: State,
        deliveries: List<ClientTransactionItem>,
        request: ClientTransactionItem,
    ) {
        send(listOfNotNull(if (state == State.NEW) launchItem() else null) + deliveries, request)
        state = next
    }

    private fun launchItem(): ClientTransactionItem {
        configuration = process.system.display.configuration()
        return item(
            "LaunchActivityItem",
            "mIntent" to Intent(intent),
            "mInfo" to info,
            "mCurConfig" to Configuration(configuration),
            "mOverrideConfig" to Configuration(configuration),
            "mReferrer" to process.info.packageName,
            "mProcState" to android.app.ActivityManager.PROCESS_STATE_TOP,
            "mAssistToken" to Token(),
        ).withWindowInfo()
    }

    private fun item(
        name: String,
        vararg fields: Pair<String, Any?>,
    ) = transactionItem(name, *fields).also {
        if (Device.apiLevel >= 35) it.setField("mActivityToken", this)
    }

    private fun ClientTransactionItem.withWindowInfo() =
        apply {
            if (Device.apiLevel >= 35) setField("mActivityWindowInfo", Class.forName("android.window.ActivityWindowInfo").construct())
        }

    private fun send(
        items: List<ClientTransactionItem>,
        request: ClientTransactionItem? = null,
    ) = process.schedule(this, items, request)
}

/** Built field by field, because the factories differ between API levels. */
fun transactionItem(
    name: String,
    vararg fields: Pair<String, Any?>,
) = (Class.forName("android.app.servertransaction.$name").construct() as ClientTransactionItem).apply { setFields(*fields) }

fun AppProcess.schedule(
    activity: ActivityRecord?,
    items: List<ClientTransactionItem>,
    request: ClientTransactionItem? = null,
) {
    val transaction = ClientTransaction::class.java.construct()
    transaction.setFields("mClient" to app, "mActivityToken" to activity)
    if (Device.apiLevel >= 35) {
        (items + listOfNotNull(request)).forEach(transaction::addTransactionItem)
    } else {
        transaction.setFields("mActivityCallbacks" to items, "mLifecycleStateRequest" to request)
    }
    transaction.schedule()
}
