package espressogym.device.system

import android.app.IServiceConnection
import android.app.ServiceStartArgs
import android.content.ComponentName
import android.content.Context
import android.content.Intent
import android.content.pm.ParceledListSlice
import android.content.res.CompatibilityInfo
import android.os.IBinder
import espressogym.device.process.AppProcess

/** The part of `IActivityManager` that runs the app's services. */
class ServiceManager(
    private val process: AppProcess,
) {
    private class Binding(
        val intent: Intent,
    ) {
        val clients = LinkedHashMap<IBinder, IServiceConnection>()
        var isPublished = false
        var binder: IBinder? = null
    }

    private class Running(
        val component: ComponentName,
    ) : Token() {
        val bindings = HashMap<Intent.FilterComparison, Binding>()
        var isStarted = false
        var lastStartId = 0
    }

    private val running = HashMap<ComponentName, Running>()
    private val app get() = process.app

    fun startService(
        intent: Intent,
        type: String?,
    ): ComponentName? {
        val service = find(intent, type, true) ?: return null
        service.isStarted = true
        app.scheduleServiceArgs(service, ParceledListSlice(listOf(ServiceStartArgs(false, ++service.lastStartId, 0, intent.parcelled()))))
        return service.component
    }

    fun stopService(
        intent: Intent,
        type: String?,
    ) = if (find(intent, type, false)?.also(::stop) == null) 0 else 1

    fun stopServiceToken(
        component: ComponentName,
        startId: Int,
    ) = running[component]?.takeIf { startId < 0 || startId == it.lastStartId }?.also(::stop) != null

    fun bindServiceInstance(
        intent: Intent,
        type: String?,
        client: IServiceConnection,
        flags: Long,
    ): Int {
        val service = find(intent, type, flags.toInt() and Context.BIND_AUTO_CREATE != 0) ?: return 0
        val binding =
            service.bindings.getOrPut(Intent.FilterComparison(intent)) {
                Binding(
                    intent.parcelled(),
                ).also { app.scheduleBindService(service, it.intent, false, android.app.ActivityManager.PROCESS_STATE_TOP, 0) }
            }
        binding.clients[client.asBinder()] = client
        if (binding.isPublished) connect(service, binding, client)
        return 1
    }

    fun publishService(
        token: IBinder,
        intent: Intent,
        binder: IBinder?,
    ) {
        val binding = (token as Running).bindings[Intent.FilterComparison(intent)] ?: return
        binding.isPublished = true
        binding.binder = binder
        binding.clients.values.forEach { connect(token, binding, it) }
    }

    fun unbindService(client: IServiceConnection): Boolean {
        for (service in running.values.toList()) {
            val abandoned = service.bindings.values.filter { it.clients.remove(client.asBinder()) != null && it.clients.isEmpty() }
            abandoned.forEach { app.scheduleUnbindService(service, it.intent) }
            destroyIfUnused(service)
        }
        return true
    }

    fun getServices() =
        running.values.map {
            android.app.ActivityManager.RunningServiceInfo().apply {
                service = it.component
                started = it.isStarted
                pid = this@ServiceManager.process.pid
            }
        }

    private fun connect(
        service: Running,
        binding: Binding,
        client: IServiceConnection,
    ) = process.post {
        client.connected(service.component, binding.binder, false)
    }

    private fun stop(service: Running) {
        service.isStarted = false
        destroyIfUnused(service)
    }

    private fun destroyIfUnused(service: Running) {
        if (service.isStarted || service.bindings.values.any { it.clients.isNotEmpty() }) return
        running.remove(service.component)
        app.scheduleStopService(service)
    }

    private fun find(
        intent: Intent,
        type: String?,
        creates: Boolean,
    ): Running? {
        val info =
            process.system.packages
                .services(intent, type)
                .firstOrNull { process.hosts(it.packageName) } ?: return null
        if (creates && info.componentName !in running) {
            running[info.componentName] =
                Running(info.componentName).also {
                    app.scheduleCreateService(
                        it,
                        info,
                        CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
                        android.app.ActivityManager.PROCESS_STATE_TOP,
                    )
                }
        }
        return running[info.componentName]
    }
}
