package espressogym.device.link

import org.objectweb.asm.Type
import org.objectweb.asm.tree.ClassNode
import org.objectweb.asm.tree.InsnList
import org.objectweb.asm.tree.MethodNode
import java.util.concurrent.ConcurrentHashMap

/** Wires the device's own patches into the framework. */
class Patcher(
    deviceClasses: List<ClassNode>,
) {
    private class Patch(
        val kind: String,
        val target: String,
        val isOptional: Boolean,
        val owner: String,
        val function: MethodNode,
    )

    private val patches =
        deviceClasses.flatMap { owner ->
            owner.methods.flatMap { function ->
                listOf("Replaces", "Before", "After", "Redirects").flatMap { kind ->
                    val targets = function.invisibleAnnotations.named(kind)?.get("value") as List<*>?
                    targets.orEmpty().map { "$it" }.map { Patch(kind, it.removeSuffix("?"), it.endsWith("?"), owner.name, function) }
                }
            }
        }
    private val wired = patches.filter { it.kind != "Redirects" }
    private val byClass = wired.sortedBy { it.kind != "Replaces" }.groupBy { classOf(it.target) }
    private val silenced = SILENCED_METHODS.groupBy(::classOf) { it.substringAfterLast('.') }
    private val applied = ConcurrentHashMap.newKeySet<Patch>()

    /** One line for each redirected call, as [CallRedirects] reads them. */
    val redirects =
        patches.filter { it.kind == "Redirects" }.map {
            "${classOf(it.target)}.${it.target.substringAfterLast('.')} ${it.function.desc} ${it.owner} ${it.function.name}"
        }

    /** The targets that no patch fitted. */
    fun unmatched() = wired.filter { it !in applied && !it.isOptional }.map { it.target }

    fun patch(node: ClassNode) {
        node.methods.filter { it.name in silenced[node.name].orEmpty() }.forEach { it.setBody(zeroOf(Type.getReturnType(it.desc))) }
        for (patch in byClass[node.name].orEmpty()) {
            for (method in node.methods.filter { it.name == patch.target.substringAfterLast('.') }) {
                val operands = pick(method.operands(node.name), Type.getArgumentTypes(patch.function.desc)) ?: continue
                val call = { call(patch, operands) }
                when (patch.kind) {
                    "Before" -> {
                        method.instructions.insert(call())
                    }

                    "After" -> {
                        method.insertBeforeReturns(call)
                    }

                    else -> {
                        if (!returnsAlike(method, patch.function)) continue
                        node.moveBody(method, originalOf(method.name))
                        method.setBody(call())
                    }
                }
                applied.add(patch)
            }
        }
    }

    private fun returnsAlike(
        method: MethodNode,
        patch: MethodNode,
    ) = listOf(method, patch).map { Type.getReturnType(it.desc) }.let { (wanted, given) ->
        wanted ==
            given ||
            (wanted.isReference && given.isReference)
    }

    private fun call(
        patch: Patch,
        operands: List<Operand>,
    ) = InsnList().apply {
        operands.forEach { add(it.load()) }
        add(callStatic(patch.owner, patch.function.name, patch.function.desc))
    }

    private fun pick(
        operands: List<Operand>,
        wanted: Array<Type>,
    ): List<Operand>? {
        val remaining = operands.iterator()
        return wanted.map { type ->
            remaining.asSequence().firstOrNull { it.type == type || (type == OBJECT && it.type.isReference) } ?: return null
        }
    }

    private fun classOf(target: String) = target.substringBeforeLast('.').replace('.', '/')
}
