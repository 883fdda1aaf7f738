package espressogym.device.link

import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.tree.InsnList
import org.objectweb.asm.tree.InsnNode
import org.objectweb.asm.tree.MethodInsnNode
import org.objectweb.asm.tree.MethodNode

/** Constructors that would ask the JDK for the time or for a seed, and what gives them ours. */
private val DEFAULT_ARGUMENTS =
    mapOf("java/util/Date" to ("ClockKt" to "currentTimeMillis"), "java/util/Random" to ("SeedKt" to "randomSeed"))

/** Rewrites calls to the JDK methods that have a [Redirects] patch. */
class CallRedirects(
    lines: List<String>,
) {
    private val byMethod = lines.map { it.split(' ') }.groupBy { it[0] }
    private val owners = byMethod.keys.mapTo(HashSet()) { it.substringBefore('.') }

    fun rewrite(method: MethodNode) {
        for (call in method.instructions) {
            if (call !is MethodInsnNode) continue
            // Some threads start a successor as they end.
            if (call.name == "start" && call.desc == "()V") method.instructions.insertBefore(call, checkAliveCall())
            if (!(call.owner.startsWith("java/") || call.owner in owners)) continue
            initializeOnReflection(method, call)
            // Such waits sit in loops that swallow interrupts.
            if (call.owner == "java/lang/Object" && call.name == "wait") method.instructions.insertBefore(call, checkAliveCall())
            if (call.name == "<init>" && call.desc == "()V" && call.owner in DEFAULT_ARGUMENTS) {
                val (owner, name) = DEFAULT_ARGUMENTS.getValue(call.owner)
                method.instructions.insertBefore(call, callStatic("espressogym/device/os/$owner", name, "()J"))
                call.desc = "(J)V"
            }
            if (call.owner !in owners || call.opcode == Opcodes.INVOKESPECIAL) continue
            val descriptor = if (call.opcode == Opcodes.INVOKESTATIC) call.desc else "(L${call.owner};${call.desc.drop(1)}"
            val (_, _, owner, name) = byMethod["${call.owner}.${call.name}"]?.firstOrNull { it[1] == descriptor } ?: continue
            method.instructions.set(call, callStatic(owner, name, descriptor))
        }
    }

    /** Reflection initializes classes too. These calls check their caller, so they stay where they are. */
    private fun initializeOnReflection(
        method: MethodNode,
        call: MethodInsnNode,
    ) {
        val findsClass = call.owner == "java/lang/Class" && call.name == "forName" && call.desc.startsWith("(Ljava/lang/String;")
        val usesField = call.owner == "java/lang/reflect/Field" && call.name.drop(1).startsWith("et") && call.desc.startsWith("($OBJECT")
        if (!findsClass && !usesField) return
        val arguments =
            Type.getArgumentTypes(call.desc).map { type ->
                Operand(type, method.maxLocals).also { method.maxLocals += type.size }
            }
        val before = InsnList()
        arguments.asReversed().forEach { before.add(it.store()) }
        if (usesField) before.add(code(InsnNode(Opcodes.DUP), callStatic(APP_STATICS, "initializeOwner", "(Ljava/lang/reflect/Field;)V")))
        arguments.forEach { before.add(it.load()) }
        method.instructions.insertBefore(call, before)
        val initializes = arguments.getOrNull(1)?.load() ?: InsnNode(Opcodes.ICONST_1)
        if (findsClass) {
            method.instructions.insert(
                call,
                code(InsnNode(Opcodes.DUP), initializes, callStatic(APP_STATICS, "initializeClass", "(Ljava/lang/Class;Z)V")),
            )
        }
    }

    companion object {
        const val APP_STATICS = "espressogym/device/process/AppStaticsKt"
        const val RESOURCE = "espressogym/redirects.txt"
    }
}

fun checkAliveCall() = callStatic("espressogym/device/process/ThreadsKt", "checkAlive", "()V")

/** Adapts calls to what Android's own `java.*` has and the JDK lacks. */
fun adaptLibcoreCalls(method: MethodNode) {
    for (call in method.instructions) {
        if (call !is MethodInsnNode) continue
        when ("${call.owner}.${call.name}") {
            "java/lang/System.arraycopy" -> {
                call.desc = "(Ljava/lang/Object;ILjava/lang/Object;II)V"
            }

            in DROPPED_CALLS -> {
                val operands =
                    Type.getArgumentTypes(call.desc).reversed() + listOfNotNull(OBJECT.takeIf { call.opcode != Opcodes.INVOKESTATIC })
                operands.forEach { method.instructions.insertBefore(call, InsnNode(if (it.size == 2) Opcodes.POP2 else Opcodes.POP)) }
                method.instructions.insertBefore(call, zeroOf(Type.getReturnType(call.desc)))
                method.instructions.set(call, InsnNode(Opcodes.NOP))
            }
        }
    }
}
