package espressogym.device.os

import java.lang.reflect.Field
import java.lang.reflect.InvocationTargetException
import java.lang.reflect.Method
import java.util.concurrent.ConcurrentHashMap

private class Members(
    private val type: Class<*>,
) {
    private val fields = ConcurrentHashMap<String, Field>()
    private val methods = ConcurrentHashMap<String, List<Method>>()
    private val lineage get() = generateSequence(type) { it.superclass }

    fun field(name: String): Field =
        fields.getOrPut(name) {
            val field = lineage.firstNotNullOfOrNull { owner -> runCatching { owner.getDeclaredField(name) }.getOrNull() }
            (field ?: throw NoSuchFieldException("${type.name}.$name")).apply { isAccessible = true }
        }

    fun methods(name: String): List<Method> =
        methods.getOrPut(name) {
            val found = lineage.map { owner -> owner.declaredMethods.filter { it.name == name } }.firstOrNull { it.isNotEmpty() }
            (found ?: throw NoSuchMethodException("${type.name}.$name")).onEach { it.isAccessible = true }
        }
}

private val members =
    object : ClassValue<Members>() {
        override fun computeValue(type: Class<*>) = Members(type)
    }

// On a Class, these reach its static members.
private fun Any.members() = members.get(this as? Class<*> ?: javaClass)

@Suppress("UNCHECKED_CAST")
fun <T> Any.field(name: String): T = members().field(name).get(this) as T

fun Any.setField(
    name: String,
    value: Any?,
) = members().field(name).set(this, value)

fun Any.setFields(vararg values: Pair<String, Any?>) = values.forEach { (name, value) -> setField(name, value) }

/** Calls the overload that takes this many arguments. */
fun Any.call(
    name: String,
    vararg arguments: Any?,
): Any? = members().methods(name).first { it.parameterCount == arguments.size }.call(this, arguments)

/** Calls a method whose later parameters vary with the API level. Those get null. */
fun Any.callPadded(
    name: String,
    vararg arguments: Any?,
): Any? = members().methods(name).first().let { it.call(this, arguments.copyOf(it.parameterCount)) }

fun Method.call(
    receiver: Any?,
    arguments: Array<out Any?>,
): Any? =
    try {
        invoke(receiver, *arguments)
    } catch (wrapped: InvocationTargetException) {
        throw wrapped.targetException
    }

fun <T> Class<T>.construct(): T = getDeclaredConstructor().apply { isAccessible = true }.newInstance()
