"""Gives each branch of the episode the variables that it reads.

Branches run in any order, and an agent's episode runs no action branch at all. So a branch
declares again what it needs, and a value made at random is declared once, before the loop.
"""

import re
from collections.abc import Sequence
from functools import cache

from espressogym.generate.refusal import RefusalError
from espressogym.source import syntax
from espressogym.source.effects import Kind, Role
from espressogym.source.stability import Stability, stability
from espressogym.source.steps import Step
from espressogym.spec.reasons import Reason

_FILLS_ARGUMENT = re.compile(
    r"get(Location\w+|\w*Rect|\w*Frame|Pixels|Values|(Real)?(Size|Metrics))$"
)


class Variables:
    def __init__(self, steps: Sequence[Step], task: range, level: int) -> None:
        """`level` is the depth of the frame that holds the episode."""
        self._steps, self._task, self._level = steps, task, level
        self._writes = cache(_written_names)
        self._settled = frozenset(
            name for step in steps if self._is_settled(step) for name in self._writes(step)
        )
        self.hoisted: set[Step] = set()
        for step in steps[task.start : task.stop]:
            if self._stability(step) is Stability.GENERATED:
                self._hoist(step)

    def needed_by(self, block: Sequence[Step]) -> list[Step]:
        """The steps outside the block that it must repeat."""
        needed: set[Step] = set()
        pending = list(block)
        while pending:
            reader = pending.pop()
            for writer in self.writers(reader):
                if writer not in needed and writer not in block:
                    self._require_repeatable(writer, reader)
                    needed.add(writer)
                    pending.append(writer)
        return sorted(needed, key=lambda step: step.index)

    def require_fresh(self, block: Sequence[Step]) -> None:
        """A poll must leave nothing behind for the next one, as `count += 1` would."""
        declared = {name for step in block for name in _declared_names(step)}
        for step in block:
            if names := _accumulated_names(step) - declared:
                detail = f"Each poll would alter {', '.join(sorted(names))} for the next one."
                raise RefusalError(Reason.MID_TRAJECTORY_CAPTURE, detail, step)

    def expose(self, name: str) -> bool:
        """Makes a local readable before the loop, if it can be. Other names are left alone."""
        declarations = [step for step in self._steps if name in _declared_names(step)]
        if not declarations:
            return not any(name in self._writes(step) for step in self._steps[self._task.start :])
        return any(self._is_settled(step) or self._hoist(step) for step in declarations)

    def writers(self, reader: Step) -> list[Step]:
        """The steps that give `reader` its variables, but for those that run before the loop."""
        found = []
        names = _read_names(reader)
        for step in reversed(self._steps[: reader.index]):
            declared = _declared_names(step)
            if declared and step.frames != reader.frames[: len(step.frames)]:
                continue
            if names & self._writes(step):
                if not self._is_settled(step) and step not in self.hoisted:
                    found.append(step)
                names -= declared
        return found

    def is_constant(self, step: Step) -> bool:
        return not self._writes(step) or self._stability(step) is Stability.CONSTANT

    def _is_settled(self, step: Step) -> bool:
        is_visible = len(step.frames) <= self._level + 1 or not _declared_names(step)
        return step.index < self._task.start and is_visible

    def _stability(self, step: Step) -> Stability:
        if step.replay and step.value:
            return Stability.CONSTANT
        if isinstance(step.node, syntax.LocalFunction):
            return Stability.CONSTANT
        if not step.value or step.effects:
            return Stability.READ
        if isinstance(step.node, syntax.Declare) and isinstance(
            step.node.value, syntax.Literal | None
        ):
            return Stability.CONSTANT
        return stability(step.value, self._settled)

    def _hoist(self, step: Step) -> bool:
        is_movable = (
            isinstance(step.node, syntax.Declare)
            and step.index in self._task
            and len(step.frames) == self._level + 1
            and not step.effects
            and self._stability(step) is not Stability.READ
        )
        if step in self.hoisted or (is_movable and all(map(self._hoist, self.writers(step)))):
            self.hoisted.add(step)
        return step in self.hoisted

    def _require_repeatable(self, writer: Step, reader: Step) -> None:
        kind = self._stability(writer)
        if kind is Stability.CONSTANT:
            return
        since = self._steps[writer.index : reader.index]
        is_stale = any(step.of_kind(Kind.ACTION) or step.role is Role.CHANGE for step in since)
        if is_stale or kind is Stability.GENERATED:
            names = ", ".join(sorted(self._writes(writer)))
            raise RefusalError(
                Reason.MID_TRAJECTORY_CAPTURE,
                f"Line {reader.line} reads {names}, which was captured between actions.",
                writer,
            )


def _declared_names(step: Step) -> set[str]:
    node = step.node
    if isinstance(node, syntax.LocalFunction):
        return {node.function.name}
    each = node.operands if isinstance(node, syntax.Operation) else [node]
    return {name for one in each if isinstance(one, syntax.Declare) for name in one.names}


def _written_names(step: Step) -> set[str]:
    """What it declares, assigns, or alters by a call such as `list.add(x)`."""
    assigned = [node.target for node in _nodes(step) if isinstance(node, syntax.Assign)]
    calls = [node for node in _nodes(step) if isinstance(node, syntax.Call)]
    assigned += [out for call in calls if _FILLS_ARGUMENT.match(call.name) for out in call.args]
    return _outer_names(step, assigned) | _accumulated_names(step) | _declared_names(step)


def _accumulated_names(step: Step) -> set[str]:
    """What it writes in a way that may keep part of the old value."""
    targets: list[syntax.Node] = []
    for node in _nodes(step):
        if isinstance(node, syntax.Branch | syntax.Loop | syntax.Try):
            targets += [inner.target for inner in node.walk() if isinstance(inner, syntax.Assign)]
        elif isinstance(node, syntax.Assign):
            read = {part.name for part in node.value.walk() if isinstance(part, syntax.Name)}
            targets += [node.target] if _root_name(node.target) in read else []
    if step.role is Role.NEUTRAL:
        blocks = [node for node in _nodes(step) if isinstance(node, syntax.Block)]
        statements = [step.node, *(s.node for block in blocks for s in block.statements)]
        targets += [s for s in statements if isinstance(s, syntax.Call) and _alters(s)]
    return _outer_names(step, targets)


def _nodes(step: Step) -> list[syntax.Node]:
    return list(step.node.walk()) if step.is_statement else []


def _outer_names(step: Step, targets: list[syntax.Node]) -> set[str]:
    inner = {name for n in _nodes(step) if isinstance(n, syntax.Declare) for name in n.names}
    return {_root_name(target) for target in targets} - inner - {""}


def _alters(call: syntax.Call) -> bool:
    return bool(call.receiver and re.match(r"add|put|set|append|remove|clear|roll", call.name))


def _root_name(node: syntax.Node) -> str:
    while isinstance(node, syntax.Call | syntax.Member) and node.receiver:
        if isinstance(node.receiver, syntax.Name) and node.receiver.name == "this":
            return node.name
        node = node.receiver
    return node.name if isinstance(node, syntax.Name) else ""


def _read_names(step: Step) -> set[str]:
    openings = " ".join(frame.opening for frame in step.frames)
    if not step.is_statement or (step.replay and step.value):
        texts = re.sub(r'"[^"$\n]*"', "", f"{openings} {step.replay or step.source}")
        return set(re.findall(r"(?<![.\w])\w+", texts))
    nodes = list(step.node.walk())
    names = {node.name for node in nodes if isinstance(node, syntax.Name)}
    called = {node.name for node in nodes if isinstance(node, syntax.Call) and not node.receiver}
    return names | called | set(re.findall(r"\w+", openings))
