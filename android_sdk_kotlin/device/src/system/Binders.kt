package espressogym.device.system

import android.content.pm.ParceledListSlice
import android.os.Binder
import android.os.IBinder
import android.os.IInterface
import android.os.Parcel
import android.os.Parcelable
import espressogym.device.link.Replaces
import espressogym.device.os.call
import espressogym.device.process.AppProcess
import espressogym.device.process.checkAlive
import java.lang.reflect.InvocationHandler
import java.lang.reflect.Method
import java.lang.reflect.Proxy
import java.util.concurrent.ConcurrentHashMap

/** Marks a service method that must run without the system's lock, as one that waits must. */
annotation class Unlocked

/** Services that a phone may lack too, so the framework does without them. */
private val ABSENT_SERVICES = setOf("autofill", "content_capture", "translation", "game", "virtualdevice", "selection_toolbar")

/**
 * Implements an AIDL interface with the public methods of the process's services for it.
 *
 * A service method has the AIDL method's name, and its parameters pick from the arguments in order
 * and by type. So it names only what it uses, and fits each API level. Any other call answers
 * with an empty value.
 */
private class Endpoint(
    private val type: Class<*>,
) : Binder(),
    InvocationHandler {
    private class Route(
        val service: Int,
        val target: Method,
        val picks: List<Int>,
    ) {
        val isUnlocked = target.isAnnotationPresent(Unlocked::class.java)
    }

    private val typeName = type.simpleName
    private val routes = ConcurrentHashMap<Method, List<Route>>()
    val proxy = Proxy.newProxyInstance(type.classLoader, arrayOf(type), this) as IInterface

    override fun queryLocalInterface(descriptor: String) = proxy

    override fun invoke(
        proxy: Any,
        method: Method,
        arguments: Array<Any?>?,
    ): Any? {
        if (method.declaringClass == Any::class.java) return method.call(this, arguments.orEmpty())
        if (method.name == "asBinder") return this
        checkAlive()
        val process = AppProcess.current
        val services = process?.system?.servicesFor(typeName) ?: return emptyValue(method.returnType)
        val route =
            routes.getOrPut(method) { services.indices.mapNotNull { route(services, it, method) } }.firstOrNull()
                ?: return emptyValue(method.returnType)
        val service = services[route.service]
        val picked = Array(route.picks.size) { arguments!![route.picks[it]] }
        val result = if (route.isUnlocked) route.target.call(service, picked) else process.locked { route.target.call(service, picked) }
        return if (route.target.returnType == Void.TYPE) emptyValue(method.returnType) else result
    }

    private fun route(
        services: List<Any>,
        index: Int,
        method: Method,
    ) = services[index].javaClass.methods.filter { it.name == method.name }.firstNotNullOfOrNull { target ->
        val offered = method.parameterTypes.withIndex().iterator()
        val picks = target.parameterTypes.map { wanted -> offered.asSequence().firstOrNull { wanted.isAssignableFrom(it.value) }?.index }
        if (null in picks) null else Route(index, target, picks.filterNotNull())
    }
}

private val endpoints = ConcurrentHashMap<Class<*>, Endpoint>()

fun <T> remote(type: Class<T>): T = type.cast(endpoints.getOrPut(type) { Endpoint(type) }.proxy)

private fun emptyValue(type: Class<*>): Any? =
    when {
        type == Void.TYPE -> {
            null
        }

        type.isPrimitive -> {
            java.lang.reflect.Array
                .get(
                    java.lang.reflect.Array
                        .newInstance(type, 1),
                    0,
                )
        }

        type.isArray -> {
            java.lang.reflect.Array
                .newInstance(type.componentType, 0)
        }

        type == List::class.java -> {
            ArrayList<Any>()
        }

        type == Map::class.java -> {
            HashMap<Any, Any>()
        }

        type == ParceledListSlice::class.java -> {
            ParceledListSlice.emptyList<Parcelable>()
        }

        IInterface::class.java.isAssignableFrom(type) -> {
            remote(type)
        }

        else -> {
            null
        }
    }

private object AnyService : Binder() {
    override fun queryLocalInterface(descriptor: String) = remote(Class.forName(descriptor)) as IInterface
}

@Replaces("android.os.ServiceManager.getService", "android.os.ServiceManager.checkService", "android.os.ServiceManager.waitForService")
fun findService(name: String): IBinder? = AnyService.takeUnless { name in ABSENT_SERVICES }

/** A token of the system's. The framework treats a local Binder differently. */
open class Token : IBinder by Binder()

/** The copy that another process would receive. */
fun <T : Parcelable> T.parcelled(): T {
    val parcel = Parcel.obtain()
    try {
        parcel.writeParcelable(this, 0)
        parcel.setDataPosition(0)
        return parcel.readParcelable(javaClass.classLoader, javaClass)!!
    } finally {
        parcel.recycle()
    }
}
