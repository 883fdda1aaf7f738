"""Evaluates expressions and statements. Both arms of an undecided branch run, and a loop once."""

import operator
import re
from collections.abc import Callable
from typing import Any

from espressogym.source import syntax
from espressogym.source.effects import Kind, Verb
from espressogym.source.interpret.names import Names, held_by
from espressogym.source.interpret.objects import Closure, Env, Instance, Visit, unknown
from espressogym.source.values import Expr, concatenate, literal
from espressogym.source.vocabulary import calls as known

MAX_UNROLLED = 12
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CATCHES_FAILURE = re.compile(r"\b(Throwable|(Runtime)?Exception|Error)\b|Assert|NoMatch|Timeout")
_FAILURE = re.compile(r"Assert|Timeout|Perform|NoMatch|Fail")


class Flow(Names):
    def evaluate(self, node: syntax.Node, env: Env, discarded: bool = False) -> Expr:
        if isinstance(node, syntax.Call):
            return self.call(node, env, discarded)
        if isinstance(node, syntax.Literal):
            return Expr("literal", value=node.value)
        first = len(self.effects)
        if isinstance(node, syntax.Name):
            value = self.read_name(node.name, env)
        elif isinstance(node, syntax.Member):
            value = self.read_member(self.evaluate(node.receiver, env), node.name, env)
        else:
            value = self._evaluate_compound(node, env, discarded)
        if env.trace is not None and not isinstance(node, syntax.Block):
            env.trace.setdefault(node, []).append(Visit(first, len(self.effects), value))
        return value

    def call(self, node: syntax.Call, env: Env, discarded: bool) -> Expr:
        raise NotImplementedError

    def _evaluate_compound(self, node: syntax.Node, env: Env, discarded: bool) -> Expr:
        match node:
            case syntax.Lambda() | syntax.Reference():
                return Closure("lambda", code=node, env=env, stack=tuple(self.stack))
            case syntax.Operation():
                return self._operate(node, env, discarded)
            case syntax.Declare():
                return self._declare(node, env)
            case syntax.Block():
                return (self.run(node, env.inner(), discarded) or [unknown()])[-1]
            case syntax.Assign():
                self._assign(node.target, self.evaluate(node.value, env), env)
            case syntax.Branch():
                return self._branch(node, env, discarded)
            case syntax.Jump():
                self._jump(node, env)
            case syntax.Loop():
                self._loop(node, env.inner())
            case syntax.Try():
                return self._try(node, env.inner(), discarded)
            case syntax.AnonymousObject():
                declared = node.declaration
                args = tuple(self.evaluate(argument, env) for argument in declared.super_arguments)
                name = declared.supertypes[0] if declared.supertypes else ""
                return Instance("object", name, args, declaration=declared, enclosing=env)
            case syntax.LocalFunction():
                env.variables[node.function.name] = Closure("lambda", code=node.function, env=env)
        return unknown()

    def run(self, block: syntax.Block, env: Env, discarded: bool) -> list[Expr]:
        """The value of each statement. `discarded` is about the last."""
        first, values = len(self.effects), []
        for statement in block.statements:
            is_last = statement is block.statements[-1]
            values.append(self.evaluate(statement.node, env, discarded or not is_last))
            if self.jump:
                break
        if env.trace is not None:
            visit = Visit(first, len(self.effects), unknown(), depth=len(self.calls))
            visit.receiver = env.receivers[0] if env.receivers else None
            visit.repeated, visit.optional = (
                bool(self.loops),
                bool(self.branches or self.swallowing),
            )
            env.trace.setdefault(block, []).append(visit)
        return values

    def _operate(self, node: syntax.Operation, env: Env, discarded: bool) -> Expr:
        name = node.operator
        if name == "()":
            value = self.evaluate(node.operands[0], env, discarded)
            return self.typed(value, node.type, env.file, env.owner)
        if name == "?:":
            left = self.evaluate(node.operands[0], env)
            if left.kind == "literal" and left.value is None:
                return self.evaluate(node.operands[1], env)
            return left
        operands = [self.evaluate(operand, env) for operand in node.operands]
        is_text = any(one.text is not None or one.kind == "template" for one in operands)
        if name == "template" or (name == "+" and is_text):
            return concatenate(operands)
        return _fold(name, operands) or Expr("call", name, tuple(operands))

    def _declare(self, node: syntax.Declare, env: Env) -> Expr:
        value = self.evaluate(node.value, env) if node.value else unknown(node.names[0])
        for name in node.names:
            if len(node.names) > 1:
                value = Expr("call", "component", receiver=value)
            elif value.kind == "literal" and _may_change_unseen(name, value, node, env):
                value = unknown(name)
            value = self.typed(value, node.type, env.file, env.owner)
            self._set_local(env, name, value)
        return value

    def _set_local(self, env: Env, name: str, value: Expr) -> None:
        if env.function and env.function.is_test:
            held_by(value, name)
        env.variables[name] = value

    def _assign(self, target: syntax.Node, value: Expr, env: Env) -> None:
        given = value
        is_uncertain = self.branches or self.loops or self.view_actions or value.text is None
        if value.kind == "literal" and is_uncertain and not self.constructing:
            value = unknown()
        if isinstance(target, syntax.Call) and isinstance(target.receiver, syntax.Name):
            target, value = target.receiver, unknown()
        if isinstance(target, syntax.Name):
            holder = env.holding(target.name)
            is_own = holder or (self.test and self._declares(self.test, target.name))
            if is_own and self._is_read_by_others(target, env):
                self.emit(Kind.CHANGE, Verb.CALL, Expr("call", f"{target.name} =", (value,)))
            if holder:
                return self._set_local(holder, target.name, value)
            owners = [r for r in env.receivers if self._declares(r, target.name)]
            owner = (owners or env.receivers or [unknown()])[0]
        elif isinstance(target, syntax.Member):
            owner = self.evaluate(target.receiver, env)
        else:
            return None
        if isinstance(owner, Instance) and self._declares(owner, target.name):
            if not self.constructing:
                owner.writers[target.name] = self.calls[:1]
            self.write_field(owner, target.name, value)
            return None
        setter = f"set{target.name[0].upper()}{target.name[1:]}"
        self.library(Expr("call", setter, (given,), owner), env, discarded=True)
        return None

    def _is_read_by_others(self, target: syntax.Name, env: Env) -> bool:
        """A test that assigns what it never reads again is steering a fake or a composable."""
        if not env.function or not env.function.is_test or self.view_actions:
            return False
        name, source = re.escape(target.name.encode()), env.file.source
        is_state = re.search(rb"\b%s\b.* by .*mutable\w*StateOf" % name, source)
        return bool(is_state) or not re.search(
            rb"\b%s\b" % name, source[target.end : env.function.end]
        )

    def library(
        self, call: Expr, env: Env, discarded: bool, type_argument: str | None = None
    ) -> Expr:
        raise NotImplementedError

    def _declares(self, value: Expr, name: str) -> bool:
        if not isinstance(value, Instance):
            return False
        return name in value.fields or bool(self.symbols.in_class(value.declaration, name))

    def _branch(self, node: syntax.Branch, env: Env, discarded: bool) -> Expr:
        subject = self.evaluate(node.subject, env) if node.subject else None
        possible: list[syntax.Block] = []
        certain = False
        for condition, body in node.arms:
            holds: Expr | None = self.evaluate(condition, env) if condition else literal(True)
            if holds and subject and condition:
                holds = _fold("==", [subject, holds])
            decided = holds.value if holds and holds.kind == "literal" else None
            if decided is not False and body not in possible:
                possible.append(body)
            if decided is True:
                certain = True
                break
        if certain and len(possible) == 1:
            return self.evaluate(possible[0], env, discarded)
        values, jumps = [], []
        self.branches += 1
        for body in possible:
            values.append(self.evaluate(body, env, discarded))
            jumps.append(self.jump)
            self.jump = None
        self.branches -= 1
        if certain and all(jumps):
            self.jump = jumps[0]
        return one_of([value for value, jump in zip(values, jumps, strict=True) if not jump])

    def _jump(self, node: syntax.Jump, env: Env) -> None:
        value = self.evaluate(node.value, env) if node.value else unknown()
        if node.keyword == "throw" and self._is_verdict(value):
            self.emit(Kind.CHECK, Verb.STATE, Expr("call", "throw", (value,)))
        elif node.keyword == "return":
            env.returned.append(value)
        self.jump = node.keyword

    def _is_verdict(self, thrown: Expr) -> bool:
        """It reports a failed condition, rather than passing on a failure or refusing misuse."""
        if self.catching or thrown.kind not in ("call", "object"):
            return False
        last = self.effects[-1] if self.effects else None
        gave_up = bool(last and last.repeated and last.kind is Kind.WAIT and not last.waits)
        names = (getattr(link, "qualified", link.name) for link in thrown.chain())
        return gave_up or any(map(_FAILURE.search, names))

    def _loop(self, node: syntax.Loop, env: Env) -> None:
        header = [self.evaluate(part, env) for part in node.header]

        def once(item: Expr) -> None:
            env.variables.update(dict.fromkeys(node.variables, item))
            self.evaluate(node.body, env, discarded=True)
            self.jump = None

        self.for_each(header[0] if node.variables else None, node.body, once)

    def for_each(self, items: Expr | None, body: object, once: Callable[[Expr], object]) -> None:
        is_listed = items and items.name in known.LISTS and len(items.args) <= MAX_UNROLLED
        # A loop around a `try` is a retry, which ends at the first success.
        retries = isinstance(body, syntax.Node) and any(
            isinstance(n, syntax.Try) for n in body.walk()
        )
        if items and is_listed and not retries:
            for item in items.args:
                once(item)
        else:
            self.loops += 1
            once(Expr("call", "next", receiver=items) if items else unknown())
            self.loops -= 1

    def close(self, resource: Expr) -> None:
        """What `use` and try-with-resources do at their end."""
        call = Expr("call", "close", receiver=resource)
        if isinstance(resource, Instance):
            if function := self.choose(self.symbols.in_class(resource.declaration, "close"), call):
                self.inline(function, call, resource, discarded=True)
        elif known.LIFECYCLE.match(resource.name):
            self.emit(Kind.CHANGE, Verb.LIFECYCLE, call)

    def _try(self, node: syntax.Try, env: Env, discarded: bool) -> Expr:
        resources = [self.evaluate(resource, env) for resource in node.resources]
        catches = any(_CATCHES_FAILURE.search(name) for each in node.catches for name in each.types)
        swallows = catches and not (env.function and env.function.rethrows)
        retries = catches and bool(self.loops)
        self.swallowing += swallows
        self.retrying += retries
        value = self.evaluate(node.body, env, discarded)
        self.swallowing -= swallows
        jump, known_effects = self.jump, len(self.effects)
        self.branches += 1
        self.catching += 1
        for catch in node.catches:
            self.jump = None
            self.evaluate(catch.body, env, discarded)
        self.branches -= 1
        self.catching -= 1
        self.retrying -= retries
        if not catches:
            del self.effects[known_effects:]
        self.jump = None
        for resource in resources:
            self.close(resource)
        if node.cleanup:
            self.evaluate(node.cleanup, env, discarded=True)
        self.jump = None if catches else jump
        return value


def one_of(values: list[Expr]) -> Expr:
    """The result where any of several paths may have been taken."""
    if len(values) == 1:
        return values[0]
    objects = [value for value in values if isinstance(value, Instance | Closure)]
    if objects:
        return objects[0]
    return Expr("call", "either", tuple(values), unknown()) if values else unknown()


def _may_change_unseen(name: str, value: Expr, declaration: syntax.Declare, env: Env) -> bool:
    """A listener may change a `var` at any time. A helper's own text is taken to be safe."""
    if value.text and env.function and not env.function.is_test:
        return False
    end = env.function.end if env.function else declaration.end
    rest = env.file.source[declaration.end : end]
    if env.file.source.startswith((b"val ", b"final "), declaration.start):
        return False
    return bool(re.search(rb"\b%s\s*(?:\+\+|--|[-+]?=[^=])" % re.escape(name.encode()), rest))


def _fold(name: str, operands: list[Expr]) -> Expr | None:
    constants = [one.value for one in operands if one.kind == "literal"]
    is_constant = len(constants) == len(operands)
    if name in ("==", "!=") and len(operands) == 2:
        equal = _are_equal(*operands)
        return None if equal is None else literal(equal == (name == "=="))
    if name in ("&&", "||"):
        deciding = name == "||"
        if any(constant is deciding for constant in constants):
            return literal(deciding)
        return literal(not deciding) if is_constant else None
    if not is_constant or not all(isinstance(constant, int | float) for constant in constants):
        return None
    if len(constants) == 1 and name in ("!", "-"):
        return literal(not constants[0] if name == "!" else operator.neg(constants[0]))  # type: ignore[arg-type]
    if len(constants) == 2 and name in _ARITHMETIC:
        return literal(_ARITHMETIC[name](*constants))
    return None


def _are_equal(left: Expr, right: Expr) -> bool | None:
    kinds = {left.kind, right.kind}
    if kinds == {"literal"}:
        return left.value == right.value
    if kinds == {"name"} and left.name.rpartition(".")[2].isupper():
        return left.name.rpartition(".")[2] == right.name.rpartition(".")[2]
    if isinstance(left, Instance) and isinstance(right, Instance):
        are_entries = left.declaration.is_singleton and right.declaration.is_singleton
        return left.declaration is right.declaration if are_entries else None
    is_null = any(one.kind == "literal" and one.value is None for one in (left, right))
    other = right if left.kind == "literal" else left
    is_present = other.kind in ("template", "lambda") or "R." in other.name
    return False if is_null and is_present else None
