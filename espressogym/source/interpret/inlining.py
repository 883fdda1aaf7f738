"""Runs the body of a function, a lambda or a constructor with its parameters bound."""

from collections.abc import Sequence

from espressogym.source import syntax
from espressogym.source.declarations import Class, Declaration, Function, type_name
from espressogym.source.effects import Effect, Kind, Verb
from espressogym.source.interpret.flow import Flow, one_of
from espressogym.source.interpret.machine import MAX_DEPTH, TooComplexError
from espressogym.source.interpret.objects import (
    Closure,
    Env,
    Instance,
    Named,
    Trace,
    unknown,
)
from espressogym.source.interpret.overloads import assign_arguments, fit
from espressogym.source.values import Expr


class Inlining(Flow):
    # While the test's own file is recorded: the call being resolved, and the last one that ended.
    _recording: Expr | None = None
    _recorded: tuple[Expr, Function, Trace] | None = None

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
            score: float = sum(
                fit(self.symbols, p, v) for p in parameters for v in given.get(p.name, ())
            )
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
        for other in plain_functions(found):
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


def plain_functions(found: Sequence[Declaration]) -> list[Function]:
    return [one for one in found if isinstance(one, Function) and not one.signature.receiver]
