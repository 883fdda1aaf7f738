package espressogym.device.system

import android.app.AlarmManager
import android.app.IAlarmCompleteListener
import android.app.IAlarmListener
import android.app.IServiceConnection
import android.app.PendingIntent
import android.app.job.IJobCallback
import android.app.job.IJobService
import android.app.job.JobInfo
import android.app.job.JobParameters
import android.app.job.JobScheduler
import android.content.ComponentName
import android.content.Context
import android.content.Intent
import android.content.pm.ParceledListSlice
import android.os.Binder
import android.os.IBinder
import espressogym.device.os.Clock
import espressogym.device.process.AppProcess

/** Answers `IAlarmManager`. Alarms end with the process, as after a force-stop. */
class Alarms(
    private val process: AppProcess,
) {
    private val latest = HashMap<Any, Any>()

    fun set(
        type: Int,
        moment: Long,
        @Suppress("UNUSED_PARAMETER") window: Long,
        interval: Long,
        operation: PendingIntent?,
        listener: IAlarmListener?,
    ) {
        val key = operation ?: listener!!
        val alarm = Any().also { latest[key] = it }

        fun ringAfter(millis: Long): Unit =
            process.post(millis) {
                if (process.locked { latest[key] } !== alarm) return@post
                runCatching { operation?.send() }
                listener?.doAlarm(IAlarmCompleteListener.Default())
                if (interval > 0) ringAfter(maxOf(interval, MIN_INTERVAL_MILLIS))
            }
        ringAfter(moment - if (type == AlarmManager.RTC || type == AlarmManager.RTC_WAKEUP) Clock.epochMillis() else Clock.millis())
    }

    fun remove(
        operation: PendingIntent?,
        listener: IAlarmListener?,
    ) {
        latest.remove(operation ?: listener)
    }

    fun canScheduleExactAlarms() = true

    private companion object {
        const val MIN_INTERVAL_MILLIS = 60_000L
    }
}

/** Answers `IJobScheduler`. Every constraint but the delay counts as met. */
class Jobs(
    private val process: AppProcess,
) {
    private val pending = LinkedHashMap<Int, JobInfo>()

    fun schedule(job: JobInfo): Int {
        pending[job.id] = job
        process.post(job.minLatencyMillis) { process.locked { if (pending[job.id] === job) Run(job).start() } }
        return JobScheduler.RESULT_SUCCESS
    }

    fun cancel(id: Int) {
        pending.remove(id)
    }

    fun cancelAll() = pending.clear()

    fun getPendingJob(id: Int) = pending[id]

    fun getAllPendingJobsInNamespace() = ParceledListSlice(pending.values.toList())

    fun getAllPendingJobs() = hashMapOf<String?, Any>(null to getAllPendingJobsInNamespace())

    private inner class Run(
        private val job: JobInfo,
    ) : IServiceConnection.Default() {
        private val token = Token()
        private val callback =
            object : IJobCallback.Default() {
                override fun asBinder(): IBinder = Binder().also { it.attachInterface(this, IJobCallback::class.java.name) }

                override fun acknowledgeStartMessage(
                    id: Int,
                    isOngoing: Boolean,
                ) = if (isOngoing) Unit else jobFinished(id, false)

                override fun jobFinished(
                    id: Int,
                    reschedules: Boolean,
                ) = process.locked<Unit> {
                    if (!job.isPeriodic) pending.remove(id, job)
                    process.system.services.unbindService(this@Run)
                }
            }

        fun start() =
            process.system.services.bindServiceInstance(Intent().setComponent(job.service), null, this, Context.BIND_AUTO_CREATE.toLong())

        override fun asBinder() = token

        override fun connected(
            name: ComponentName?,
            service: IBinder?,
            isDead: Boolean,
        ) {
            val parameters =
                JobParameters(
                    callback.asBinder(),
                    null,
                    job.id,
                    job.extras,
                    job.transientExtras,
                    null,
                    0,
                    false,
                    false,
                    false,
                    null,
                    null,
                    null,
                )
            IJobService.Stub.asInterface(service).startJob(parameters)
        }
    }
}
