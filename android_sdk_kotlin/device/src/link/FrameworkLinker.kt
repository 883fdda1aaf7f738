package espressogym.device.link

import org.objectweb.asm.ClassReader
import org.objectweb.asm.ClassWriter
import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.commons.ClassRemapper
import org.objectweb.asm.commons.SimpleRemapper
import org.objectweb.asm.tree.ClassNode
import org.objectweb.asm.tree.LdcInsnNode
import java.util.zip.ZipFile

/** Turns one class of Android or Robolectric into the class that the device runs. */
class FrameworkLinker(
    device: ZipFile,
    shadowJar: ZipFile,
    apiLevel: Int,
) {
    val patcher = Patcher(outlines(device, "espressogym/"))
    private val binder = ShadowBinder(outlines(shadowJar, "${SHADOWS}Shadow").associateBy { it.name }, apiLevel)
    private val redirects = CallRedirects(patcher.redirects)
    private val renames = SimpleRemapper(Opcodes.ASM9, mapOf("sun/misc/Cleaner" to "espressogym/device/os/Cleaner"))

    fun link(bytes: ByteArray): ByteArray {
        val node = ClassNode()
        val reader = ClassReader(bytes)
        reader.accept(
            if (reader.className.startsWith("android/") ||
                reader.className.startsWith("libcore/")
            ) {
                ClassRemapper(node, renames)
            } else {
                node
            },
            0,
        )
        if (node.name.startsWith("org/robolectric/")) {
            if (node.name.startsWith(SHADOWS)) openShadow(node)
        } else {
            node.methods.forEach(::adaptLibcoreCalls)
            node.methods.forEach(redirects::rewrite)
            binder.bind(node)
        }
        patcher.patch(node)
        if (hasPerProcessStatics(node.name)) reportStatics(node)
        return ClassWriter(ClassWriter.COMPUTE_MAXS).also(node::accept).toByteArray()
    }

    /** Has the class announce itself once initialized, so that its statics can be put back. */
    private fun reportStatics(node: ClassNode) {
        val holdsState =
            node.fields.any {
                it.access has Opcodes.ACC_STATIC && (!(it.access has Opcodes.ACC_FINAL) || CONTAINER.containsMatchIn(it.desc))
            }
        if (!holdsState || node.access has Opcodes.ACC_INTERFACE) return
        val initializer = node.staticInitializer()
        // A process's death shuts its executors down, so the next one needs new ones.
        val ownsThreads = node.fields.any { it.access has Opcodes.ACC_STATIC && it.access has Opcodes.ACC_FINAL && "Executor" in it.desc }
        if (ownsThreads) {
            node.unfreezeStatics()
            node.moveBody(initializer, STATIC_INITIALIZER)
            initializer.setBody(node.callOwn(initializer, STATIC_INITIALIZER))
        }
        initializer.insertBeforeReturns {
            code(
                LdcInsnNode(Type.getObjectType(node.name)),
                callStatic(
                    "espressogym/device/process/FrameworkStatics",
                    if (ownsThreads) "reinitializeLater" else "remember",
                    "(Ljava/lang/Class;)V",
                ),
            )
        }
    }

    private fun outlines(
        jar: ZipFile,
        prefix: String,
    ) = jar
        .stream()
        .filter { it.name.startsWith(prefix) && it.name.endsWith(".class") }
        .map { parseClass(jar.getInputStream(it).readAllBytes(), ClassReader.SKIP_CODE) }
        .toList()

    private companion object {
        val CONTAINER = Regex("^L(java|android)/util/")
    }
}
