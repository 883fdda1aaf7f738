package espressogym.device.process

import espressogym.device.link.Redirects
import espressogym.device.link.STATIC_INITIALIZER
import espressogym.device.os.call
import espressogym.device.os.field
import espressogym.device.os.setField
import sun.misc.Unsafe
import java.lang.invoke.MethodHandles
import java.lang.invoke.MethodType
import java.lang.reflect.Field
import java.lang.reflect.InvocationHandler
import java.lang.reflect.Method
import java.lang.reflect.Modifier
import java.lang.reflect.Proxy
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.ConcurrentLinkedQueue

const val STATIC_CLEARER = "__staticClearer__"
private const val MAX_SITES = 1 shl 20

/** Whether the class behind each site has been initialized in this process. */
private val isReady = BooleanArray(MAX_SITES)

/** App code calls this wherever the JVM would initialize a class. */
fun initializeSite(site: Int) {
    if (!isReady[site]) AppCode.loaded!!.statics.initialize(site)
}

fun initializeClass(
    type: Class<*>,
    isWanted: Boolean,
) {
    if (isWanted) (type.classLoader as? AppClassLoader)?.statics?.stateOf(type)?.initialize()
}

fun initializeOwner(field: Field) = initializeClass(field.declaringClass, Modifier.isStatic(field.modifiers))

@Redirects("java.lang.reflect.Proxy.newProxyInstance")
fun newProxy(
    loader: ClassLoader?,
    interfaces: Array<Class<*>>,
    handler: InvocationHandler,
): Any = Proxy.newProxyInstance(loader, interfaces, handler).also { (loader as? AppClassLoader)?.statics?.proxyClasses?.add(it.javaClass) }

/**
 * Initializes the app's classes in the JVM's place, so that they can be uninitialized again.
 *
 * Each process thus starts with untouched statics and runs the same initializers in the same order,
 * while the classes stay loaded and compiled. The method is that of Bell and Kaiser's VMVM.
 */
class AppStatics(
    private val loader: ClassLoader,
) {
    /** A class, or a use of a static field, which may be inherited from another. */
    private class Site(
        val owner: String,
        val field: String?,
    ) {
        var state: ClassState? = null
    }

    inner class ClassState(
        private val type: Class<*>,
    ) {
        private val isStateful = type.classLoader === loader && declaredStatics.containsKey(type.name)
        private val initializer by lazy { find(STATIC_INITIALIZER) }
        private val clearer by lazy { find(STATIC_CLEARER) }
        private var hasStarted = false
        private var hasFailed = false

        @Volatile var isDone = false
            private set

        fun initialize() {
            if (!isDone) initializeLocked()
        }

        /** As in the JVM, other threads wait, and the initializing thread sees the class as it is so far. */
        @Synchronized
        private fun initializeLocked() {
            if (hasFailed) throw NoClassDefFoundError("Could not initialize class ${type.name}")
            if (hasStarted) return
            hasStarted = true
            touched.add(this)
            try {
                type.superclass?.let { initializeClass(it, true) }
                if (isStateful) initializer.invoke()
                isDone = true
            } catch (failure: Throwable) {
                hasFailed = true
                throw failure as? Error ?: ExceptionInInitializerError(failure)
            }
        }

        @Synchronized
        fun reset() {
            if (isStateful) clearer.invoke()
            hasStarted = false
            hasFailed = false
            isDone = false
        }

        /** Reflection would load every type that the class's methods name, and some may be absent. */
        private fun find(name: String) =
            MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findStatic(type, name, MethodType.methodType(Void.TYPE))
    }

    private val sites = ArrayList<Site>()
    private val siteNumbers = HashMap<String, Int>()
    private val states = ConcurrentHashMap<Class<*>, ClassState>()
    private val touched = ConcurrentLinkedQueue<ClassState>()

    /** The static fields of each class that has state to reset. */
    val declaredStatics = ConcurrentHashMap<String, Set<String>>()
    val definedClasses = ConcurrentLinkedQueue<Class<*>>()
    val proxyClasses: MutableSet<Class<*>> = ConcurrentHashMap.newKeySet()

    @Synchronized
    fun siteOf(
        owner: String,
        field: String? = null,
    ) = siteNumbers.getOrPut("$owner;$field") { sites.size.also { sites.add(Site(owner, field)) } }

    fun stateOf(type: Class<*>): ClassState = states[type] ?: states.computeIfAbsent(type, ::ClassState)

    fun initialize(number: Int) {
        // The framework's finalizers call into objects that a dead process left behind.
        if (Thread.currentThread().name == "Finalizer") throw ProcessKilled()
        val site = synchronized(this) { sites[number] }
        val state = site.state ?: resolve(site).also { site.state = it }
        state.initialize()
        if (state.isDone) isReady[number] = true
    }

    fun reset() {
        generateSequence(touched::poll).forEach(ClassState::reset)
        isReady.fill(false, 0, synchronized(this) { sites.size })
        definedClasses.forEach(ReflectionCaches::clear)
        proxyClasses.forEach(ReflectionCaches::clearProxy)
    }

    private fun resolve(site: Site): ClassState {
        val owner =
            try {
                Class.forName(site.owner.replace('/', '.'), false, loader)
            } catch (missing: ClassNotFoundException) {
                throw NoClassDefFoundError(site.owner).initCause(missing)
            }
        return stateOf(site.field?.let { declarer(owner, it) } ?: owner)
    }

    private fun declarer(
        type: Class<*>,
        field: String,
    ): Class<*>? =
        if (field in
            declaredStatics[type.name].orEmpty()
        ) {
            type
        } else {
            (type.interfaces.asList() + listOfNotNull(type.superclass)).firstNotNullOfOrNull { declarer(it, field) }
        }
}

/** What the JDK remembers about a class includes objects that its initializer made, such as enum constants. */
private object ReflectionCaches {
    private val fields =
        listOf("enumConstants", "enumConstantDirectory", "annotationData", "annotationType", "classValueMap", "reflectionData").map {
            Class::class.java.getDeclaredField(it).apply { isAccessible = true }
        }

    fun clear(type: Class<*>) = fields.forEach { it.set(type, null) }

    /** A proxy class keeps a Method for each of its methods, and each of those keeps its annotations. */
    fun clearProxy(type: Class<*>) {
        val unsafe = Unsafe::class.java.field<Unsafe>("theUnsafe")
        // Its module is closed to reflection.
        for (field in type.declaredFields.filter { it.type == Method::class.java }) {
            val method = unsafe.getObject(type, unsafe.staticFieldOffset(field)) ?: continue
            listOfNotNull(method, method.call("getRoot")).forEach { it.setField("declaredAnnotations", null) }
        }
    }
}
