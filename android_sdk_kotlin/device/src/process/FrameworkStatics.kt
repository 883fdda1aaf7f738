package espressogym.device.process

import android.app.SystemServiceRegistry
import android.util.LongSparseArray
import android.util.LruCache
import android.util.Singleton
import android.util.SparseArray
import espressogym.device.link.STATIC_INITIALIZER
import espressogym.device.os.call
import espressogym.device.os.field
import espressogym.device.os.setField
import java.lang.reflect.Field
import java.lang.reflect.Modifier
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.atomic.AtomicReference

/** Puts the framework's static state back to what a newly forked process would find. */
object FrameworkStatics {
    private val restorers = ConcurrentHashMap<Class<*>, List<() -> Unit>>()
    private val reinitialized = ConcurrentHashMap.newKeySet<Class<*>>()

    /** Free lists are linked through their objects, so an old head would hand out objects in use. */
    private val FREE_LIST = Regex("Pool(Size)?$|Recycle|^sCached$")

    /** The linker calls this at the end of each class's initialization. */
    @JvmStatic
    fun remember(type: Class<*>) {
        restorers[type] = type.declaredFields.filter { Modifier.isStatic(it.modifiers) && !it.isSynthetic }.flatMap(::restorersOf)
    }

    /** The linker calls this instead for a class whose final statics cannot be reused. */
    @JvmStatic
    fun reinitializeLater(type: Class<*>) {
        reinitialized.add(type)
    }

    /** Takes in what booting has changed. */
    fun rememberAgain() = restorers.keys.forEach(::remember)

    fun restore() {
        reinitialized.forEach { it.call(STATIC_INITIALIZER) }
        restorers.values.toList().forEach { list -> list.forEach { it() } }
        for (fetcher in SystemServiceRegistry::class.java.field<Map<String, Any>>("SYSTEM_SERVICE_FETCHERS").values) {
            if (fetcher.javaClass.superclass.simpleName
                    .startsWith("Static")
            ) {
                fetcher.setField("mCachedInstance", null)
            }
        }
    }

    private fun restorersOf(field: Field): List<() -> Unit> {
        val isFinal = Modifier.isFinal(field.modifiers)
        if ((isFinal && field.type.isPrimitive) || (!isFinal && FREE_LIST.containsMatchIn(field.name))) return emptyList()
        field.isAccessible = true
        val value = field.get(null)
        return listOfNotNull({ field.set(null, value) }.takeUnless { isFinal }, contentRestorer(value))
    }

    /** A container that starts out filled is a table. One that starts out empty is a cache or a registry. */
    @Suppress("UNCHECKED_CAST")
    private fun contentRestorer(value: Any?): (() -> Unit)? =
        when (value) {
            is MutableMap<*, *> -> {
                (

                    fun() {
                        if (value.isNotEmpty()) value.clear()
                    }
                ).takeIf { value.isEmpty() }
            }

            is MutableCollection<*> -> {
                (

                    fun() {
                        if (value.isNotEmpty()) value.clear()
                    }
                ).takeIf { value.isEmpty() }
            }

            is SparseArray<*> -> {
                value::clear.takeIf { value.size() == 0 }
            }

            is LongSparseArray<*> -> {
                value::clear.takeIf { value.size() == 0 }
            }

            is LruCache<*, *> -> {
                value::evictAll
            }

            is Singleton<*> -> {
                fun() = value.setField("mInstance", null)
            }

            is AtomicInteger -> {
                value.get().let { first -> { value.set(first) } }
            }

            is AtomicReference<*> -> {
                value.get().let { first -> { (value as AtomicReference<Any?>).set(first) } }
            }

            else -> {
                null
            }
        }
}
