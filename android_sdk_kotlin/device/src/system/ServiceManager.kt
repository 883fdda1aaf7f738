package espressogym.device.system

import android.app.ActivityManager.PROCESS_STATE_TOP
import android.app.ActivityManager.RunningServiceInfo
import android.app.IServiceConnection
import android.app.ServiceStartArgs
import android.content.ComponentName
import android.content.Context
import android.content.Intent
import android.content.pm.ParceledListSlice
import android.content.pm.ServiceInfo
import android.content.res.CompatibilityInfo
import android.os.IBinder
import espressogym.device.process.AppProcess

/** The part of `IActivityManager` that runs the app's services. */
class ServiceManager(
    private val process: AppProcess,
) {
    /** A client that did not ask to create the service waits until something else does. */
    private class Client(
        val connection: IServiceConnection,
        val intent: Intent,
        val createsService: Boolean,
    ) {
        val key = Intent.FilterComparison(intent)
    }

    /** One life of a service, from `onCreate` to `onDestroy`. */
    private class Instance(
        val record: Record,
    ) : Token() {
        val requested = HashSet<Intent.FilterComparison>()
        val published = HashMap<Intent.FilterComparison, IBinder?>()
        var lastStartId = 0
    }

    private class Record(
        val info: ServiceInfo,
    ) {
        val clients = ArrayList<Client>()
        var isStarted = false
        var instance: Instance? = null
    }

    private val records = HashMap<ComponentName, Record>()
    private val app get() = process.app

    fun startService(
        intent: Intent,
        type: String?,
    ): ComponentName? {
        val record = find(intent, type) ?: return null
        record.isStarted = true
        update(record)
        val instance = record.instance!!
        app.scheduleServiceArgs(instance, ParceledListSlice(listOf(ServiceStartArgs(false, ++instance.lastStartId, 0, intent.parcelled()))))
        return record.info.componentName
    }

    fun stopService(
        intent: Intent,
        type: String?,
    ) = if (stop(find(intent, type))) 1 else 0

    fun stopServiceToken(
        token: IBinder,
        startId: Int,
    ) = (token as Instance).let { it === it.record.instance && (startId < 0 || startId == it.lastStartId) && stop(it.record) }

    fun bindServiceInstance(
        intent: Intent,
        type: String?,
        connection: IServiceConnection,
        flags: Long,
    ): Int {
        val record = find(intent, type) ?: return 0
        val client = Client(connection, intent.parcelled(), flags.toInt() and Context.BIND_AUTO_CREATE != 0)
        record.clients.add(client)
        update(record)
        record.instance?.takeIf { client.key in it.published }?.let { tell(client, record, it.published[client.key]) }
        return 1
    }

    fun publishService(
        token: IBinder,
        intent: Intent,
        binder: IBinder?,
    ) {
        val record = (token as Instance).record
        if (token !== record.instance) return
        val key = Intent.FilterComparison(intent)
        token.published[key] = binder
        record.clients.filter { it.key == key }.forEach { tell(it, record, binder) }
    }

    fun unbindService(connection: IServiceConnection): Boolean {
        for (record in records.values) {
            val leaving = record.clients.filter { it.connection.asBinder() === connection.asBinder() }
            record.clients.removeAll(leaving)
            val abandoned = leaving.distinctBy { it.key }.filter { left -> record.clients.none { it.key == left.key } }
            record.instance?.let { instance -> abandoned.forEach { app.scheduleUnbindService(instance, it.intent) } }
            update(record)
        }
        return true
    }

    fun getServices() =
        records.values.filter { it.instance != null }.map { record ->
            RunningServiceInfo().also {
                it.service = record.info.componentName
                it.started = record.isStarted
                it.pid = process.pid
            }
        }

    /** Creates, binds or destroys the service, as its starts and its clients now demand. */
    private fun update(record: Record) {
        if (!record.isStarted && record.clients.none { it.createsService }) {
            val instance = record.instance ?: return
            record.instance = null
            record.clients.forEach { tell(it, record, null) }
            return app.scheduleStopService(instance)
        }
        val instance =
            record.instance ?: Instance(record).also {
                record.instance = it
                app.scheduleCreateService(it, record.info, CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO, PROCESS_STATE_TOP)
            }
        record.clients
            .filter {
                instance.requested.add(it.key)
            }.forEach { app.scheduleBindService(instance, it.intent, false, PROCESS_STATE_TOP, 0) }
    }

    private fun tell(
        client: Client,
        record: Record,
        binder: IBinder?,
    ) = process.post {
        client.connection.connected(record.info.componentName, binder, false)
    }

    private fun stop(record: Record?): Boolean {
        if (record?.instance == null) return false
        record.isStarted = false
        update(record)
        return true
    }

    private fun find(
        intent: Intent,
        type: String?,
    ): Record? {
        val info =
            process.system.packages
                .services(intent, type)
                .firstOrNull { process.hosts(it.packageName) } ?: return null
        return records.getOrPut(info.componentName) { Record(info) }
    }
}
