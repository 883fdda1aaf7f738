package espressogym.device.process

import espressogym.device.link.CallRedirects
import espressogym.device.link.callStatic
import espressogym.device.link.parseClass
import org.objectweb.asm.ClassReader
import org.objectweb.asm.ClassWriter
import org.objectweb.asm.Opcodes
import org.objectweb.asm.tree.JumpInsnNode
import org.objectweb.asm.tree.LabelNode
import org.objectweb.asm.tree.MethodNode

private val redirects = CallRedirects(ClassLoader.getSystemResource(CallRedirects.RESOURCE).readText().lines())

fun adaptAppClass(bytes: ByteArray): ByteArray {
    val node = parseClass(bytes, ClassReader.SKIP_FRAMES)
    node.access = node.access or Opcodes.ACC_PUBLIC
    node.methods.removeAll { it.name == "finalize" && it.desc == "()V" }
    for (method in node.methods) {
        redirects.rewrite(method)
        checkAliveInLoops(method)
    }
    return ClassWriter(0).also(node::accept).toByteArray()
}

private fun checkAliveInLoops(method: MethodNode) {
    val passed = HashSet<LabelNode>()
    for (instruction in method.instructions) {
        if (instruction is LabelNode) passed.add(instruction)
        if (instruction is JumpInsnNode && instruction.label in passed) {
            method.instructions.insertBefore(instruction, callStatic("espressogym/device/process/ThreadsKt", "checkAlive", "()V"))
        }
    }
}
