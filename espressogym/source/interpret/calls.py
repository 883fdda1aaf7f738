"""Follows calls into test code: helpers, robots, base classes, extensions and lambdas."""

from collections.abc import Sequence

from espressogym.source import syntax
from espressogym.source.declarations import Class, Declaration, Function, Property, type_name
from espressogym.source.effects import Effect, Kind, Verb
from espressogym.source.interpret.flow import Flow, one_of
from espressogym.source.interpret.machine import MAX_DEPTH, TooComplexError
from espressogym.source.interpret.objects import (
    Closure,
    Env,
    Instance,
    Named,
    Trace,
    Visit,
    unknown,
)
from espressogym.source.interpret.overloads import assign_arguments, fit
from espressogym.source.values import Expr
from espressogym.source.vocabulary import calls as known


class Calls(Flow):
    # The last call into the test's own file that finished, while that file is being recorded.
    _recorded: tuple[Expr, Function, Trace] | None = None
    _recording: Expr | None = None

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
                found = self.symbols.qualified(env.file, f"{receiver.qualified}.{call.name}")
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
        if function := self.choose(_plain_functions(members), call):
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
        functions = _plain_functions(found)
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

    def invoke(
        self, closure: Closure, args: Sequence[Expr], receiver: Expr | None, discarded: bool
    ) -> Expr:
        code = closure.code
        if isinstance(code, Function):
            call = Expr("call", code.name, tuple(args), receiver)
            return self.inline(code, call, None, discarded, closure.env)
        if code in self.stack:
            return unknown()
        running, self.stack = self.stack, [*closure.stack, code]
        env = closure.env.inner(receiver)
        if isinstance(code, syntax.Reference):
            value = self._call_reference(code, args, env, discarded)
        else:
            names = code.parameters or ["it"] * bool(args)
            env.variables.update({name: unknown(name) for name in names})
            env.variables.update(zip(names, args, strict=False))
            if env.file.language == "java":
                env.returned = []
            values = self.run(code.body, env, discarded)
            closure.args, self.jump = tuple(values), None
            returned = env.returned if env.file.language == "java" else []
            value = one_of(returned or values[-1:])
        self.stack = running
        return value

    def _call_reference(
        self, code: syntax.Reference, args: Sequence[Expr], env: Env, discarded: bool
    ) -> Expr:
        env.trace = None
        env.variables.update({f"${index}": value for index, value in enumerate(args)})
        names: list[syntax.Node] = [syntax.Name(0, 0, name) for name in env.variables]
        return self.call(syntax.Call(0, 0, code.receiver, code.name, 0, names), env, discarded)

    def choose(self, found: Sequence[Declaration], call: Expr) -> Function | None:
        """The overload that suits the arguments best. Recursion is not followed."""
        best, best_score = None, 0.0
        for function in found:
            if not isinstance(function, Function) or function in self.stack:
                continue
            parameters = function.signature.parameters
            given = assign_arguments(parameters, call.args, call.keywords)
            if given is None:
                given = self._with_inherited_defaults(function, found, call)
            if given is None:
                continue
            if len(found) == 1:
                return function
            score = sum(fit(self.symbols, p, v) for p in parameters for v in given.get(p.name, ()))
            score -= 0.1 * sum(p.vararg or p.name not in given for p in parameters)
            score -= 0 if function.body or not function.name else 0.5
            if best is None or score > best_score:
                best, best_score = function, score
        return best

    def _with_inherited_defaults(
        self, function: Function, found: Sequence[Declaration], call: Expr
    ) -> dict[str, list[Expr]] | None:
        """An override may not repeat the defaults of what it overrides."""
        if "override" not in function.modifiers:
            return None
        parameters = function.signature.parameters
        for other in _plain_functions(found):
            if [p.name for p in other.signature.parameters] == [p.name for p in parameters]:
                given = assign_arguments(other.signature.parameters, call.args, call.keywords)
                if given is not None:
                    return given
        return None

    def inline(
        self,
        function: Function,
        call: Expr,
        this: Expr | None,
        discarded: bool = False,
        enclosing: Env | None = None,
    ) -> Expr:
        self.budget -= 1
        if self.budget < 0:
            raise TooComplexError
        returns, owner = function.signature.returns, function.owner
        if not function.body or function in self.stack or len(self.calls) >= MAX_DEPTH:
            opaque = self.library(call, Env(function.file, owner), discarded and not function.body)
            return self.typed(opaque, returns, function.file, owner)
        if discarded and self._is_irrelevant(function, call, this):
            return unknown()
        if isinstance(this, Instance) and this.enclosing:
            enclosing = this.enclosing
        env = Env(function.file, enclosing.owner if enclosing else owner, function, enclosing)
        extended = call.receiver if function.signature.receiver else None
        env.receivers = (
            *filter(None, (extended, this)),
            *(enclosing.receivers if enclosing else ()),
        )
        if extended:
            self.typed(extended, function.signature.receiver, function.file, owner)
        if call is self._recording and self.test and function.file is self.test.declaration.file:
            env.trace = {}
        self.helpers[function] = None
        self.bind(function, call, env)
        outer = self.calls
        bound = env.variables
        invocation = Expr("call", function.name, tuple(bound.values()), keywords=tuple(bound))
        self.calls += (invocation,)
        self.stack.append(function)
        first = len(self.effects)
        values = self.run(function.body, env, discarded or function.body.braced)
        self.stack.pop()
        self.calls, self.jump = outer, None
        _excuse_hooks(self.effects[first:])
        if env.trace is not None:
            self._recorded = call, function, env.trace
        value = one_of(env.returned if function.body.braced else values)
        if isinstance(value, Instance) and value.enclosing and value not in invocation.args:
            # An anonymous matcher or action is best known by the helper that made it.
            value.name, value.args = invocation.name, invocation.args
            value.keywords = invocation.keywords
            value.receiver = this if this and this.args else None
        return self.typed(value, returns, function.file, owner)

    def _is_irrelevant(self, function: Function, call: Expr, this: Expr | None) -> bool:
        """Until the first action, the census needs only the helpers that may act."""
        if self.in_depth or self.has_acted or self.view_actions or self.constructing:
            return False
        runs_code = any(isinstance(each, Closure | Instance) for each in call.args)
        is_local = not function.owner or (isinstance(this, Instance) and bool(this.enclosing))
        is_nested = is_local and function.name not in function.file.functions
        return not (runs_code or is_nested or self.symbols.reach.may_act(function))

    def bind(self, function: Function, call: Expr, env: Env) -> None:
        parameters = function.signature.parameters
        given = assign_arguments(parameters, call.args, call.keywords)
        if given is None:
            given = {p.name: [value] for p, value in zip(parameters, call.args, strict=False)}
        for parameter in parameters:
            values = given.get(parameter.name, [])
            if parameter.vararg:
                spread = len(values) == 1 and values[0].name.endswith("rrayOf")
                value = values[0] if spread else Expr("call", "arrayOf", tuple(values))
            elif values or not parameter.default:
                value = values[0] if values else unknown(parameter.name)
                value = self.typed(value, type_name(parameter.type), env.file, env.owner)
            else:
                value = self.evaluate(parameter.default, env)
            if isinstance(value, Closure) and ".(" in parameter.type:
                inside = parameter.type.partition(".(")[2].partition(")")[0]
                value.has_receiver, value.arity = True, inside.count(",") + bool(inside)
            env.variables[parameter.name] = value

    def construct(
        self, declared: Class, args: Sequence[Expr], keywords: tuple[str | None, ...] = ()
    ) -> Instance:
        instance = Instance(
            "object", declared.name, tuple(args), keywords=keywords, declaration=declared
        )
        first = len(self.effects)
        self.constructing += 1
        self._initialize_as(declared, instance, instance)
        self.constructing -= 1
        kinds = {effect.kind for effect in self.effects[first:]}
        instance.rebuildable = kinds.isdisjoint({Kind.ACTION, Kind.CHANGE})
        return instance

    def _initialize_as(self, declared: Class, instance: Instance, call: Expr) -> None:
        if declared in self.stack:
            return
        constructor = self.choose(declared.constructors, call)
        if declared.file.language == "java":
            if constructor:
                self.inline(constructor, call, instance)
            return
        self.stack.append(declared)
        env = Env(declared.file, declared, receivers=(instance,))
        if constructor:
            self.bind(constructor, call, env)
            # Initializers, which run on first read, see plain parameters too.
            instance.fields = env.variables | instance.fields
        inherited = tuple(self.evaluate(argument, env) for argument in declared.super_arguments)
        for parent in self.symbols.lineage(declared)[1:2]:
            self._initialize_as(parent, instance, Expr("call", parent.name, inherited))
        for initializer in (*declared.initializers, constructor):
            if initializer and initializer.body:
                self.run(initializer.body, env, discarded=True)
        self.jump = None
        self.stack.pop()

    def _delegate_constructor(self, call: Expr, env: Env) -> Expr:
        this = env.receivers[0] if env.receivers else unknown()
        if env.file.language == "kotlin":
            return self._invoke_value(this, call, env, discarded=True)
        if env.owner and isinstance(this, Instance):
            for declared in self.symbols.lineage(env.owner)[call.name == "super" :][:1]:
                self._initialize_as(declared, this, call)
        return this


def _excuse_hooks(effects: list[Effect]) -> None:
    """A bare `Hook.notify()` beside a gesture in one helper only synchronises the test."""
    hooks = [
        effect
        for effect in effects
        if effect.verb is Verb.CALL and effect.kind is Kind.CHANGE and not effect.call.args
        if isinstance(effect.call.receiver, Named)
    ]
    if hooks and sum(effect.kind is Kind.ACTION for effect in effects) == 1:
        for hook in hooks:
            hook.kind, hook.verb = Kind.WAIT, Verb.IDLE


def _plain_functions(found: Sequence[Declaration]) -> list[Function]:
    return [one for one in found if isinstance(one, Function) and not one.signature.receiver]
