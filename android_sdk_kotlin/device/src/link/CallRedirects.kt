package espressogym.device.link

import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.tree.InsnNode
import org.objectweb.asm.tree.MethodInsnNode
import org.objectweb.asm.tree.MethodNode

/** Rewrites calls to the JDK methods that have a [Redirects] patch. */
class CallRedirects(lines: List<String>) {
    private val byMethod = lines.map { it.split(' ') }.groupBy { it[0] }
    private val owners = byMethod.keys.mapTo(HashSet()) { it.substringBefore('.') }

    fun rewrite(method: MethodNode) {
        for (call in method.instructions) {
            if (call !is MethodInsnNode || call.owner !in owners || call.opcode == Opcodes.INVOKESPECIAL) continue
            val descriptor = if (call.opcode == Opcodes.INVOKESTATIC) call.desc else "(L${call.owner};${call.desc.drop(1)}"
            val (_, _, owner, name) = byMethod["${call.owner}.${call.name}"]?.firstOrNull { it[1] == descriptor } ?: continue
            method.instructions.set(call, callStatic(owner, name, descriptor))
        }
    }

    companion object {
        const val RESOURCE = "espressogym/redirects.txt"
    }
}

/** Adapts calls to what Android's own `java.*` has and the JDK lacks. */
fun adaptLibcoreCalls(method: MethodNode) {
    for (call in method.instructions) {
        if (call !is MethodInsnNode) continue
        when ("${call.owner}.${call.name}") {
            "java/lang/System.arraycopy" -> call.desc = "(Ljava/lang/Object;ILjava/lang/Object;II)V"
            in DROPPED_CALLS -> {
                val operands = Type.getArgumentTypes(call.desc).reversed() + listOfNotNull(OBJECT.takeIf { call.opcode != Opcodes.INVOKESTATIC })
                operands.forEach { method.instructions.insertBefore(call, InsnNode(if (it.size == 2) Opcodes.POP2 else Opcodes.POP)) }
                method.instructions.insertBefore(call, zeroOf(Type.getReturnType(call.desc)))
                method.instructions.set(call, InsnNode(Opcodes.NOP))
            }
        }
    }
}
