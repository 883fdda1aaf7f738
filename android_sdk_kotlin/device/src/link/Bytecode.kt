package espressogym.device.link

import org.objectweb.asm.ClassReader
import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.tree.AbstractInsnNode
import org.objectweb.asm.tree.AnnotationNode
import org.objectweb.asm.tree.ClassNode
import org.objectweb.asm.tree.InsnList
import org.objectweb.asm.tree.InsnNode
import org.objectweb.asm.tree.MethodInsnNode
import org.objectweb.asm.tree.MethodNode
import org.objectweb.asm.tree.VarInsnNode

val OBJECT: Type = Type.getObjectType("java/lang/Object")

fun parseClass(
    bytes: ByteArray,
    flags: Int = 0,
) = ClassNode().also { ClassReader(bytes).accept(it, flags) }

infix fun Int.has(flag: Int) = this and flag != 0

fun Int.madePublic() = this and (Opcodes.ACC_PRIVATE or Opcodes.ACC_PROTECTED).inv() or Opcodes.ACC_PUBLIC

val MethodNode.isStatic get() = access has Opcodes.ACC_STATIC

val Type.isReference get() = sort >= Type.ARRAY

fun List<AnnotationNode>?.named(simpleName: String) = this?.firstOrNull { it.desc.endsWith("/$simpleName;") }

operator fun AnnotationNode.get(key: String): Any? = values?.chunked(2)?.firstOrNull { it[0] == key }?.get(1)

fun code(vararg instructions: AbstractInsnNode) = InsnList().apply { instructions.forEach(::add) }

fun callStatic(
    owner: String,
    name: String,
    descriptor: String,
) = MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, descriptor, false)

/** A method's receiver or argument. */
class Operand(
    val type: Type,
    private val slot: Int,
) {
    fun load() = VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot)

    fun store() = VarInsnNode(type.getOpcode(Opcodes.ISTORE), slot)
}

fun MethodNode.operands(owner: String): List<Operand> {
    val receiver = if (isStatic) emptyList() else listOf(Type.getObjectType(owner))
    var slot = 0
    return (receiver + Type.getArgumentTypes(desc)).map { type -> Operand(type, slot).also { slot += type.size } }
}

fun MethodNode.returnInstruction() = InsnNode(Type.getReturnType(desc).getOpcode(Opcodes.IRETURN))

fun MethodNode.setBody(body: InsnList) {
    access = access and Opcodes.ACC_NATIVE.inv()
    instructions = body.apply { add(returnInstruction()) }
    tryCatchBlocks = ArrayList()
    localVariables = null
    visibleLocalVariableAnnotations = null
    invisibleLocalVariableAnnotations = null
}

/** Moves the method's code to a private method of another name. */
fun ClassNode.moveBody(
    method: MethodNode,
    newName: String,
) {
    val kept = method.access and (Opcodes.ACC_STATIC or Opcodes.ACC_NATIVE)
    val moved = MethodNode(kept or Opcodes.ACC_PRIVATE or Opcodes.ACC_SYNTHETIC, newName, method.desc, null, null)
    moved.instructions = method.instructions
    moved.tryCatchBlocks = method.tryCatchBlocks
    methods.add(moved)
}

fun ClassNode.callOwn(
    method: MethodNode,
    target: String,
) = InsnList().apply {
    method.operands(name).forEach { add(it.load()) }
    add(MethodInsnNode(if (method.isStatic) Opcodes.INVOKESTATIC else Opcodes.INVOKESPECIAL, name, target, method.desc, false))
}

fun MethodNode.insertBeforeReturns(addition: () -> InsnList) {
    instructions.filter { it.opcode in Opcodes.IRETURN..Opcodes.RETURN }.forEach { instructions.insertBefore(it, addition()) }
}

fun zeroOf(type: Type): InsnList =
    when (type.sort) {
        Type.VOID -> code()
        Type.LONG -> code(InsnNode(Opcodes.LCONST_0))
        Type.FLOAT -> code(InsnNode(Opcodes.FCONST_0))
        Type.DOUBLE -> code(InsnNode(Opcodes.DCONST_0))
        Type.ARRAY, Type.OBJECT -> code(InsnNode(Opcodes.ACONST_NULL))
        else -> code(InsnNode(Opcodes.ICONST_0))
    }

fun ClassNode.staticInitializer(): MethodNode =
    methods.firstOrNull { it.name == "<clinit>" }
        ?: MethodNode(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null).also {
            it.setBody(code())
            methods.add(it)
        }

fun ClassNode.unfreezeStatics() =
    fields.filter { it.access has Opcodes.ACC_STATIC && it.value == null }.forEach {
        it.access = it.access and Opcodes.ACC_FINAL.inv()
    }
