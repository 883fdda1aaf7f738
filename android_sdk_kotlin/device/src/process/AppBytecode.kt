package espressogym.device.process

import espressogym.device.link.CallRedirects
import espressogym.device.link.STATIC_INITIALIZER
import espressogym.device.link.callStatic
import espressogym.device.link.checkAliveCall
import espressogym.device.link.code
import espressogym.device.link.has
import espressogym.device.link.isStatic
import espressogym.device.link.setBody
import espressogym.device.link.staticInitializer
import espressogym.device.link.zeroOf
import org.objectweb.asm.ClassReader
import org.objectweb.asm.ClassWriter
import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.tree.ClassNode
import org.objectweb.asm.tree.FieldInsnNode
import org.objectweb.asm.tree.FieldNode
import org.objectweb.asm.tree.InsnList
import org.objectweb.asm.tree.JumpInsnNode
import org.objectweb.asm.tree.LabelNode
import org.objectweb.asm.tree.LdcInsnNode
import org.objectweb.asm.tree.MethodNode

private val redirects = CallRedirects(ClassLoader.getSystemResource(CallRedirects.RESOURCE).readText().lines())
private const val HIDDEN = Opcodes.ACC_PRIVATE or Opcodes.ACC_STATIC or Opcodes.ACC_SYNTHETIC

/** Rewrites an app's class so that its process can be killed and started afresh inside one JVM. */
class AppBytecode(
    bytes: ByteArray,
    private val statics: AppStatics,
) {
    private val reader = ClassReader(bytes)
    private val node = ClassNode().also { reader.accept(it, ClassReader.SKIP_FRAMES) }
    private val staticFields = node.fields.filter { it.access has Opcodes.ACC_STATIC }
    private val state = staticFields.filter { it.value == null || !(it.access has Opcodes.ACC_FINAL) }
    private val isStateful = state.isNotEmpty() || node.methods.any { it.name == "<clinit>" }

    fun adapted(): ByteArray {
        // ART lets reflection call a public method of a class that is not public.
        node.access = node.access or Opcodes.ACC_PUBLIC
        // A finalizer would run the code of a dead process.
        node.methods.removeAll { it.name == "finalize" && it.desc == "()V" }
        node.methods.forEach(::adapt)
        if (isStateful) makeResettable()
        return ClassWriter(0).also(node::accept).toByteArray()
    }

    private fun adapt(method: MethodNode) {
        if (method.instructions.size() == 0) return
        redirects.rewrite(method)
        method.localVariables = null
        method.maxStack += 2
        // A loop can also close through its handler. One that would catch the unwinding itself must let it pass.
        for (handler in method.tryCatchBlocks.filter { it.type?.endsWith("Exception") == true }.mapTo(HashSet()) { it.handler }) {
            if (method.tryCatchBlocks.none { it.handler === handler && it.type?.endsWith("Exception") != true }) {
                method.instructions.insert(handler, checkAliveCall())
            }
        }
        val initializesOwnClass = method.isStatic || method.name == "<init>"
        val passed = HashSet<LabelNode>()
        for (instruction in method.instructions) {
            when (instruction) {
                is LabelNode -> {
                    passed.add(instruction)
                }

                is JumpInsnNode -> {
                    if (instruction.label in passed) method.instructions.insertBefore(instruction, checkAliveCall())
                }

                is FieldInsnNode -> {
                    siteOf(
                        instruction,
                        initializesOwnClass,
                    )?.let { method.instructions.insertBefore(instruction, initialize(it)) }
                }
            }
        }
        if (isStateful && initializesOwnClass &&
            method.name != "<clinit>"
        ) {
            method.instructions.insert(initialize(statics.siteOf(node.name)))
        }
    }

    private fun siteOf(
        access: FieldInsnNode,
        isOwnClassReady: Boolean,
    ): Int? =
        when {
            access.opcode != Opcodes.GETSTATIC && access.opcode != Opcodes.PUTSTATIC -> null
            access.owner.startsWith("java/") -> null
            access.owner != node.name || staticFields.none { it.name == access.name } -> statics.siteOf(access.owner, access.name)
            isOwnClassReady -> null
            else -> statics.siteOf(node.name)
        }

    private fun initialize(site: Int) = code(LdcInsnNode(site), callStatic(CallRedirects.APP_STATICS, "initializeSite", "(I)V"))

    private fun makeResettable() {
        statics.declaredStatics[node.name.replace('/', '.')] = staticFields.mapTo(HashSet(), FieldNode::name)
        // Interfaces have had static methods only since Java 8.
        if (node.access has Opcodes.ACC_INTERFACE && node.version and 0xffff < Opcodes.V1_8) node.version = Opcodes.V1_8
        node.staticInitializer().run {
            name = STATIC_INITIALIZER
            access = HIDDEN
        }
        val clearing = InsnList()
        for (field in state) {
            field.access = field.access and Opcodes.ACC_FINAL.inv()
            clearing.add(field.value?.let { code(LdcInsnNode(it)) } ?: zeroOf(Type.getType(field.desc)))
            clearing.add(FieldInsnNode(Opcodes.PUTSTATIC, node.name, field.name, field.desc))
        }
        node.methods.add(MethodNode(HIDDEN, STATIC_CLEARER, "()V", null, null).apply { setBody(clearing) }.apply { maxStack = 2 })
    }
}
