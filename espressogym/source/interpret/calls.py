"""Finds what a call means in test code: helpers, robots, base classes, extensions and lambdas."""

from collections.abc import Sequence

from espressogym.source import syntax
from espressogym.source.declarations import Class, Declaration, Function, Property
from espressogym.source.effects import Kind, Verb
from espressogym.source.interpret.inlining import Inlining, plain_functions
from espressogym.source.interpret.objects import (
    Closure,
    Env,
    Instance,
    Named,
    Visit,
    unknown,
)
from espressogym.source.values import Expr
from espressogym.source.vocabulary import calls as known
from espressogym.source.vocabulary.gestures import verb_of


class Calls(Inlining):
    def call(self, node: syntax.Call, env: Env, discarded: bool) -> Expr:
        first = len(self.effects)
        receiver = self.evaluate(node.receiver, env) if node.receiver else None
        args = tuple([self.evaluate(argument, env) for argument in node.args])
        call = Expr("call", node.name, args, receiver, keywords=node.keywords)
        if env.trace is not None:
            self._recording = call
        if receiver is None:
            value = self._call_unqualified(call, node, env, discarded)
        else:
            value = self._call_member(call, receiver, node, env, discarded)
        value = value or self.library(call, env, discarded, node.type_argument)
        if env.trace is not None:
            visit = Visit(first, len(self.effects), value)
            if self._recorded and self._recorded[0] is call:
                _, visit.function, visit.trace = self._recorded
            env.trace.setdefault(node, []).append(visit)
        return value

    def _call_unqualified(
        self, call: Expr, node: syntax.Call, env: Env, discarded: bool
    ) -> Expr | None:
        name = call.name
        if node.constructs:
            declared = self.symbols.find_class(env.file, env.owner, name)
            call.name = name.rpartition(".")[2]
            return self.construct(declared, call.args) if declared else None
        if name in ("this", "super"):
            return self._delegate_constructor(call, env)
        if env.file.language == "kotlin" and (holder := env.holding(name)):
            held = holder.variables[name]
            if isinstance(held, Closure) or any(isinstance(arg, Closure) for arg in call.args):
                return self._invoke_value(held, call, env, discarded)
        for receiver in env.receivers:
            if isinstance(receiver, Instance):
                value = self._call_method(receiver, call, env, discarded)
                if value:
                    return value
        visible = self.visible(name, env)
        if not visible:
            return None
        for receiver in env.receivers:
            if value := self._call_extension(visible, call, receiver, env, discarded):
                return value
        value = self._call_declared(visible, call, env, discarded)
        if not value and env.parent and (discarded or not verb_of(name)):
            # A library may have lent its lambda a receiver.
            lent = Expr("call", "this")
            value = self._call_extension(visible, call, lent, env, discarded)
        if not value and env.function in visible and name not in env.file.imports and self.catching:
            # It calls itself to try again.
            self.emit(Kind.WAIT, Verb.IDLE, call, waits=True)
            return call
        return value

    def _call_member(
        self, call: Expr, receiver: Expr, node: syntax.Call, env: Env, discarded: bool
    ) -> Expr | None:
        if isinstance(receiver, Closure) and call.name in known.INVOCATIONS:
            return self._invoke_value(receiver, call, env, discarded)
        value = None
        if isinstance(receiver, Instance):
            is_super = isinstance(node.receiver, syntax.Name) and node.receiver.name == "super"
            if is_super and env.owner:
                inherited = self.symbols.in_class(env.owner, call.name)
                function = self.choose([f for f in inherited if f.owner is not env.owner], call)
                return self.inline(function, call, receiver, discarded) if function else None
            value = self._call_method(receiver, call, env, discarded)
        elif isinstance(receiver, Named):
            if receiver.declaration:
                found = self.symbols.statics(receiver.declaration, call.name)
            else:
                is_local = receiver.qualified.endswith("Kt") and "." not in receiver.qualified
                package = f"{env.file.package}." if is_local else ""
                found = self.symbols.qualified(
                    env.file, f"{package}{receiver.qualified}.{call.name}"
                )
            value = self._call_declared(found, call, env, discarded)
        if value or env.file.language == "java":
            return value
        holder = env.holding(call.name)
        held = holder.variables[call.name] if holder else None
        if isinstance(held, Closure) and (held.has_receiver or isinstance(held.code, Function)):
            return self.invoke(held, call.args, receiver, discarded)
        found = self.visible(call.name, env)
        for implicit in env.receivers:
            if isinstance(implicit, Instance):
                found = self.symbols.in_class(implicit.declaration, call.name) + found
        return self._call_extension(found, call, receiver, env, discarded) if found else None

    def _call_method(self, this: Instance, call: Expr, env: Env, discarded: bool) -> Expr | None:
        name = call.name
        members = self.symbols.in_class(this.declaration, name)
        if function := self.choose(plain_functions(members), call):
            return self.inline(function, call, this, discarded)
        if name.startswith("get") and not call.args:
            return self.read_field(this, name[3:4].lower() + name[4:])
        if env.file.language == "kotlin" and (held := self.read_field(this, name)):
            is_callable = isinstance(held, Closure) or any(a.kind == "lambda" for a in call.args)
            return self._invoke_value(held, call, env, discarded) if is_callable else None
        nested = [member for member in members if isinstance(member, Class)]
        return self._call_declared(nested, call, env, discarded)

    def _call_declared(
        self, found: Sequence[Declaration], call: Expr, env: Env, discarded: bool
    ) -> Expr | None:
        functions = plain_functions(found)
        if env.file.language == "java" and not functions:
            # Java passes an extension's receiver as the first argument.
            shifted = Expr("call", call.name, call.args[1:], call.args[0] if call.args else None)
            if shifted.receiver and (function := self.choose(found, shifted)):
                return self.inline(function, shifted, None, discarded)
        if function := self.choose(functions, call):
            owner = function.owner
            this = self.singleton(owner) if owner and owner.is_singleton else None
            return self.inline(function, call, this, discarded)
        for one in found if env.file.language == "kotlin" else ():
            if isinstance(one, Class) and one.is_singleton:
                return self._invoke_value(self.singleton(one), call, env, discarded)
            if isinstance(one, Class):
                if one.companion and "invoke" in one.companion.functions:
                    return self._invoke_value(self.singleton(one.companion), call, env, discarded)
                return self.construct(one, call.args, call.keywords)
            if isinstance(one, Property) and not call.receiver and not functions:
                held = self.read_name(call.name, env)
                if isinstance(held, Closure) or any(arg.kind == "lambda" for arg in call.args):
                    return self._invoke_value(held, call, env, discarded)
        return None

    def _call_extension(
        self, found: Sequence[Declaration], call: Expr, receiver: Expr, env: Env, discarded: bool
    ) -> Expr | None:
        suitable = [f for f in found if isinstance(f, Function) and self._extends(f, receiver)]
        function = self.choose(suitable, call)
        if not function or (
            not call.receiver
            and not discarded
            and call.name in env.file.imports
            and function.file is env.file
        ):
            return None
        call.receiver = receiver
        owner, this = function.owner, None
        if owner and owner.is_singleton:
            this = self.singleton(owner)
        elif owner:
            instances = (r for r in env.receivers if isinstance(r, Instance))
            this = next((r for r in instances if self._is_a(r, owner.name)), None)
        return self.inline(function, call, this, discarded)

    def _extends(self, function: Function, receiver: Expr) -> bool:
        extended = function.signature.receiver
        if not extended:
            return False
        simple = extended.rpartition(".")[2]
        if len(simple) == 1 or simple == "Any":
            return True
        if isinstance(receiver, Instance):
            is_outside = not self.symbols.find_class(function.file, function.owner, extended)
            names = self.symbols.type_names(receiver.declaration)
            return simple in names or (is_outside and len(names) > 1 and simple in known.CONTEXTS)
        if isinstance(receiver, Named) and receiver.name.endswith(("Actions", "Espresso")):
            return False
        return receiver.kind == "unknown" or not self.symbols.find_class(
            function.file, function.owner, extended
        )

    def _invoke_value(self, value: Expr, call: Expr, env: Env, discarded: bool) -> Expr:
        if isinstance(value, Closure):
            takes_receiver = value.has_receiver and len(call.args) > value.arity
            if takes_receiver:
                return self.invoke(value, call.args[1:], call.args[0], discarded)
            receiver = env.receivers[0] if value.has_receiver and env.receivers else None
            return self.invoke(value, call.args, receiver, discarded)
        invocation = Expr("call", "invoke", call.args, value, keywords=call.keywords)
        if isinstance(value, Instance):
            operators = self.symbols.in_class(value.declaration, "invoke")
            if function := self.choose(operators, invocation):
                return self.inline(function, invocation, value, discarded)
        return self.library(invocation, env, discarded)

    def _delegate_constructor(self, call: Expr, env: Env) -> Expr:
        this = env.receivers[0] if env.receivers else unknown()
        if env.file.language == "kotlin":
            return self._invoke_value(this, call, env, discarded=True)
        if env.owner and isinstance(this, Instance):
            for declared in self.symbols.lineage(env.owner)[call.name == "super" :][:1]:
                self._initialize_as(declared, this, call)
        return this
