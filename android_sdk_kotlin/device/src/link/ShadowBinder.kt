package espressogym.device.link

import org.objectweb.asm.Opcodes
import org.objectweb.asm.Type
import org.objectweb.asm.tree.AnnotationNode
import org.objectweb.asm.tree.ClassNode
import org.objectweb.asm.tree.FieldInsnNode
import org.objectweb.asm.tree.FieldNode
import org.objectweb.asm.tree.FrameNode
import org.objectweb.asm.tree.InsnList
import org.objectweb.asm.tree.InsnNode
import org.objectweb.asm.tree.JumpInsnNode
import org.objectweb.asm.tree.LabelNode
import org.objectweb.asm.tree.LdcInsnNode
import org.objectweb.asm.tree.MethodInsnNode
import org.objectweb.asm.tree.MethodNode
import org.objectweb.asm.tree.TypeInsnNode
import org.objectweb.asm.tree.VarInsnNode

const val STATIC_INITIALIZER = "__staticInitializer__"
private const val CONSTRUCTOR = "__constructor__"
private const val ROBO = "\$\$robo\$"
private const val SHADOW = "${ROBO}shadow"

/**
 * Binds framework classes to Robolectric's shadows with plain calls. Robolectric's sandbox does
 * this at run time with invokedynamic, which costs seconds at every boot. The member names are
 * the ones that its reflectors and native library look for.
 */
class ShadowBinder(
    private val shadows: Map<String, ClassNode>,
    private val apiLevel: Int,
) {
    private val byTarget =
        shadows.values
            .filter { isChosenShadow(it.name) }
            .mapNotNull { shadow ->
                val annotation = shadow.visibleAnnotations.named("Implements")?.takeIf(::coversApiLevel) ?: return@mapNotNull null
                targetOf(annotation) to shadow
            }.toMap()

    /** The methods that a shadow calls by their direct name, as "class.method". */
    private val calledDirectly =
        byTarget.values.flatMap(::lineageOf).flatMap { it.innerClasses }.mapNotNull { shadows[it.name] }.flatMapTo(HashSet()) { reflector ->
            val target = reflector.visibleAnnotations.named("ForType")?.let(::targetOf)
            reflector.methods.filter { it.visibleAnnotations.named("Direct") != null }.map { "$target.${it.name}" }
        }

    fun bind(node: ClassNode) {
        val shadow = byTarget[node.name]
        val callsNatives = shadow?.visibleAnnotations.named("Implements")?.get("callNativeMethodsByDefault") == true
        val lineage = lineageOf(shadow)
        for (method in node.methods.toList()) {
            if (method.access has Opcodes.ACC_ABSTRACT) continue
            val implementation = find(lineage, method, "Implementation")
            if (method.access has Opcodes.ACC_NATIVE) bindNative(node, method, callsNatives)
            if (implementation != null) {
                implement(node, method, shadow!!, implementation)
            } else if ("${node.name}.${method.name}" in calledDirectly) {
                node.moveBody(method, directName(node, method))
                method.setBody(node.callOwn(method, directName(node, method)))
            }
            val filter = find(lineage, method, "Filter") ?: continue
            if ((filter.visibleAnnotations.named("Filter")!!["order"] as Array<*>?)?.get(1) == "AFTER") {
                method.insertBeforeReturns { callShadow(node, method, shadow!!, filter) }
            } else {
                method.instructions.insert(callShadow(node, method, shadow!!, filter))
            }
        }
        if (shadow != null) addShadowInstance(node, lineage)
    }

    /** A native method that nothing implements does nothing and returns zero. */
    private fun bindNative(
        node: ClassNode,
        method: MethodNode,
        callsNatives: Boolean,
    ) {
        val binding = "$ROBO\$${method.name}\$nativeBinding"
        node.moveBody(method, binding)
        method.setBody(if (callsNatives) node.callOwn(method, binding) else zeroOf(Type.getReturnType(method.desc)))
    }

    private fun implement(
        node: ClassNode,
        method: MethodNode,
        shadow: ClassNode,
        implementation: MethodNode,
    ) {
        val direct = directName(node, method)
        if (method.name == "<init>") {
            // The real constructor runs first, so the shadow's request to run it has nothing left to do.
            node.methods.add(MethodNode(Opcodes.ACC_PRIVATE, direct, method.desc, null, null).apply { setBody(code()) })
            method.insertBeforeReturns { callShadow(node, method, shadow, implementation) }
            return
        }
        if (method.name == "<clinit>") node.unfreezeStatics()
        node.moveBody(method, if (method.name == "<clinit>") STATIC_INITIALIZER else direct)
        val body = callShadow(node, method, shadow, implementation)
        val result = Type.getReturnType(method.desc)
        val given = Type.getReturnType(implementation.desc)
        when {
            result == given -> {}

            result.isReference && given.isReference -> {
                body.add(TypeInsnNode(Opcodes.CHECKCAST, result.internalName))
            }

            else -> {
                if (given.size > 0) body.add(InsnNode(if (given.size == 2) Opcodes.POP2 else Opcodes.POP))
                body.add(zeroOf(result))
            }
        }
        method.setBody(body)
    }

    private fun callShadow(
        node: ClassNode,
        method: MethodNode,
        shadow: ClassNode,
        target: MethodNode,
    ) = InsnList().apply {
        if (!target.isStatic) add(shadowOfThis(node, shadow))
        method.operands(node.name).drop(if (method.isStatic) 0 else 1).forEach { add(it.load()) }
        add(
            MethodInsnNode(
                if (target.isStatic) Opcodes.INVOKESTATIC else Opcodes.INVOKEVIRTUAL,
                shadow.name,
                target.name,
                target.desc,
                false,
            ),
        )
    }

    private fun shadowOfThis(
        node: ClassNode,
        shadow: ClassNode,
    ) = code(VarInsnNode(Opcodes.ALOAD, 0), MethodInsnNode(Opcodes.INVOKESPECIAL, node.name, SHADOW, "()L${shadow.name};", false))

    /** Gives each object a shadow object, made on first use. */
    private fun addShadowInstance(
        node: ClassNode,
        lineage: List<ClassNode>,
    ) {
        val shadow = lineage.first()
        val type = "L${shadow.name};"
        val self = { VarInsnNode(Opcodes.ALOAD, 0) }
        val exists = LabelNode()
        val body = code(self(), FieldInsnNode(Opcodes.GETFIELD, node.name, SHADOW, type), JumpInsnNode(Opcodes.IFNONNULL, exists))
        body.add(code(self(), TypeInsnNode(Opcodes.NEW, shadow.name), InsnNode(Opcodes.DUP)))
        body.add(MethodInsnNode(Opcodes.INVOKESPECIAL, shadow.name, "<init>", "()V", false))
        for (owner in lineage) {
            for (field in owner.fields) {
                val value =
                    when {
                        field.visibleAnnotations.named("RealObject") != null -> {
                            code(self())
                        }

                        field.visibleAnnotations.named("ReflectorObject") != null -> {
                            code(
                                LdcInsnNode(Type.getType(field.desc)),
                                self(),
                                callStatic(
                                    "org/robolectric/util/reflector/Reflector",
                                    "reflector",
                                    "(Ljava/lang/Class;Ljava/lang/Object;)Ljava/lang/Object;",
                                ),
                            )
                        }

                        else -> {
                            continue
                        }
                    }
                body.add(InsnNode(Opcodes.DUP))
                body.add(value)
                body.add(FieldInsnNode(Opcodes.PUTFIELD, owner.name, field.name, field.desc))
            }
        }
        body.add(code(FieldInsnNode(Opcodes.PUTFIELD, node.name, SHADOW, type), exists, FrameNode(Opcodes.F_SAME, 0, null, 0, null)))
        body.add(code(self(), FieldInsnNode(Opcodes.GETFIELD, node.name, SHADOW, type)))
        val hidden = Opcodes.ACC_PRIVATE or Opcodes.ACC_SYNTHETIC
        node.fields.add(FieldNode(hidden or Opcodes.ACC_TRANSIENT, SHADOW, type, null, null))
        node.methods.add(MethodNode(hidden, SHADOW, "()$type", null, null).apply { setBody(body) })
        node.methods.add(
            MethodNode(Opcodes.ACC_PUBLIC, "${ROBO}getData", "()$OBJECT", null, null).apply { setBody(shadowOfThis(node, shadow)) },
        )
        node.interfaces.add("org/robolectric/internal/bytecode/ShadowedObject")
    }

    private fun find(
        lineage: List<ClassNode>,
        method: MethodNode,
        kind: String,
    ): MethodNode? {
        if (lineage.isEmpty()) return null
        val parameters = Type.getArgumentTypes(method.desc)
        return lineage.asSequence().flatMap { it.methods }.firstOrNull { candidate ->
            val annotation = candidate.visibleAnnotations.named(kind) ?: return@firstOrNull false
            val offered = Type.getArgumentTypes(candidate.desc)
            (annotation["methodName"] ?: candidate.name) == shadowName(method) &&
                coversApiLevel(annotation) &&
                (candidate.isStatic || !method.isStatic) &&
                offered.size == parameters.size &&
                parameters.indices.all { offered[it] == parameters[it] || standsFor(candidate, it, parameters[it]) }
        }
    }

    private fun standsFor(
        candidate: MethodNode,
        index: Int,
        type: Type,
    ): Boolean {
        val name =
            candidate.visibleParameterAnnotations
                ?.get(index)
                .named("ClassName")
                ?.get("value")
        return name == type.className || name == type.descriptor.replace('/', '.')
    }

    private fun lineageOf(shadow: ClassNode?) = generateSequence(shadow) { shadows[it.superName] }.toList()

    private fun targetOf(annotation: AnnotationNode) =
        (annotation["className"] as String?)?.replace('.', '/') ?: (annotation["value"] as Type).internalName

    private fun directName(
        node: ClassNode,
        method: MethodNode,
    ) = "$ROBO\$${node.name.replace('/', '_').replace('$', '_')}\$${shadowName(method)}"

    private fun shadowName(method: MethodNode) =
        when (method.name) {
            "<init>" -> CONSTRUCTOR
            "<clinit>" -> STATIC_INITIALIZER
            else -> method.name
        }

    private fun coversApiLevel(annotation: AnnotationNode): Boolean {
        val highest = (annotation["maxSdk"] as Int?)?.takeIf { it > 0 } ?: apiLevel
        return apiLevel in (annotation["minSdk"] as Int? ?: 0)..highest
    }
}

/** Lets the framework's classes reach a shadow's members. */
fun openShadow(node: ClassNode) {
    node.access = node.access.madePublic()
    node.fields.forEach { it.access = it.access.madePublic() }
    node.methods
        .filter { it.name == "<init>" || it.visibleAnnotations != null || it.access has Opcodes.ACC_PROTECTED }
        .forEach { it.access = it.access.madePublic() }
}
