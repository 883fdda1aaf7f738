"""Decides whether a label can become an episode, whoever made it, and of what branches."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from espressogym.generate import checks
from espressogym.generate.branches import Branch, plan_branches, plan_cleanup
from espressogym.generate.eligibility import ineligibility
from espressogym.generate.pieces import Piece, write_steps
from espressogym.generate.refusal import RefusalError
from espressogym.generate.round_trips import contradicts, is_round_trip
from espressogym.generate.variables import Variables
from espressogym.source import syntax
from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Effect, Kind, Role, Verb
from espressogym.source.steps import Step
from espressogym.source.vocabulary.gestures import SYSTEM_UI
from espressogym.spec.label import Label, LabelledCheckpoint, Position
from espressogym.spec.reasons import Reason, Rejection


@dataclass
class PlannedCheckpoint:
    id: str
    steps: tuple[Step, ...]
    description: str
    invariant: bool
    # The task is a round trip, so this counts only once that checkpoint has passed.
    after: str | None = None
    inputs: tuple[Step, ...] = ()

    @property
    def checks(self) -> list[Effect]:
        return checks.checks_of(self.steps)

    @property
    def is_pollable(self) -> bool:
        return checks.is_pollable(self.steps, self.inputs)


@dataclass
class Plan:
    test: AnalysedTest
    setup: tuple[Step, ...]
    # From the start to the terminal's last check.
    task: tuple[Step, ...]
    # The terminal is last.
    checkpoints: tuple[PlannedCheckpoint, ...]
    # The depth of the frame that holds the episode, and the source to put there.
    level: int
    preamble: list[Piece]
    run_time_values: tuple[str, ...]
    branches: list[Branch]
    # The steps after the task that still run, once the episode ends.
    cleanup: list[Step]

    @property
    def terminal(self) -> PlannedCheckpoint:
        return self.checkpoints[-1]

    @cached_property
    def actions(self) -> list[Effect]:
        return agent_actions(self.task)

    @property
    def is_trivial(self) -> bool:
        """The source shows that the terminal holds before any action."""
        run = self.terminal.steps
        return not self.terminal.after and is_round_trip(self.setup, self.actions, run)

    @cached_property
    def flags(self) -> tuple[str, ...]:
        terminal, run = self.terminal.checks, self.test.run
        launches = {e.call.name for e in (*run.fixture, *run.effects) if e.verb is Verb.LIFECYCLE}
        flags = {
            "scroll_only": all(action.verb is Verb.SCROLL for action in self.actions),
            "mock_backed": any(check.verb is Verb.MOCK for check in terminal),
            "isolated_ui": any(re.match("setContent|launchFragment", name) for name in launches),
            "absence_only": all(map(checks.is_absence, terminal)),
            "transient": any(map(checks.is_transient, terminal)),
            "checked_at_end": not self.terminal.is_pollable,
            "system_ui": any(SYSTEM_UI.match(action.call.name) for action in self.actions),
            "manual_scheduler": any(e.verb is Verb.DRAIN for s in self.task for e in s.effects),
        }
        return tuple(name for name, holds in flags.items() if holds)


def agent_actions(steps: Sequence[Step]) -> list[Effect]:
    actions = [
        e for step in steps if step.role is not Role.CHECK for e in step.of_kind(Kind.ACTION)
    ]
    repeats = {id(action) for action, following in pairwise(actions) if _retries(action, following)}
    return [action for action in actions if id(action) not in repeats]


def _retries(action: Effect, following: Effect) -> bool:
    """A helper that tries again shows its one action twice, the first time guarded."""
    in_one_helper = bool(action.calls) and action.calls[:1] == following.calls[:1]
    is_same = checks.signature_of(action) == checks.signature_of(following)
    return (action.optional or action.waits) and in_one_helper and is_same


def plan_episode(test: AnalysedTest, label: Label) -> Plan | Rejection:
    return plan_markers(test, label.start, label.checkpoints, label.goal)


def plan_markers(
    test: AnalysedTest, start: Position, marked: Sequence[LabelledCheckpoint], goal: str = ""
) -> Plan | Rejection:
    try:
        return ineligibility(test) or _plan(test, start, marked, goal)
    except RefusalError as refusal:
        return refusal.rejection


def _plan(
    test: AnalysedTest, position: Position, marked: Sequence[LabelledCheckpoint], goal: str
) -> Plan:
    steps = test.steps
    checkpoints = _checkpoints(test, marked)
    start = _start(test, position, checkpoints)
    task = steps[start.index : checkpoints[-1].steps[-1].index + 1]
    for step in task:
        _require_possible_for_agent(test, step)
    involved = [*task, *(step for each in checkpoints for step in each.steps)]
    for step in (start, *(each.steps[0] for each in checkpoints)):
        if step.marker_offset is None and not step.is_delegated:
            in_helper = any(frame.is_helper for frame in step.frames)
            code = Reason.BODY_IN_HELPER if in_helper else Reason.UNSPLITTABLE_CHAIN
            raise RefusalError(code, "An expression body has no place for a marker.", step)

    *inner, outermost = _levels(involved)
    for level in inner:
        with suppress(RefusalError):
            return _plan_at(test, task, checkpoints, level, goal)
    return _plan_at(test, task, checkpoints, outermost, goal)


def _levels(steps: Sequence[Step]) -> Iterator[int]:
    """The frames that could hold an episode of these steps, innermost first."""
    for level, frame in reversed(list(enumerate(steps[0].frames))):
        if all(frame in step.frames for step in steps):
            yield level
            if not frame.reenterable:
                return


def _plan_at(
    test: AnalysedTest,
    task: tuple[Step, ...],
    checkpoints: tuple[PlannedCheckpoint, ...],
    level: int,
    goal: str,
) -> Plan:
    steps, start, terminal = test.steps, task[0], checkpoints[-1]
    last = max((each.steps[-1] for each in checkpoints), key=lambda step: step.index)
    variables = Variables(steps, range(start.index, task[-1].index + 1), level)
    values = tuple(dict.fromkeys(re.findall(r"\{\{(\w+)\}\}", goal)))
    for name in values:
        if not _is_in_scope(test, name) or not variables.expose(name):
            detail = f"The goal's {{{{{name}}}}} is no local or field that has its value at start."
            raise RefusalError(Reason.UNSTATED_INPUT, detail, start)
    branches = plan_branches(test, task, [each.steps for each in checkpoints], level, variables)
    opened = [s for s in steps[: start.index] if s.shares_statement(start, level)]
    hoisted = sorted(variables.hoisted, key=lambda step: step.index)
    preamble = write_steps(test, [*opened, *hoisted], level)
    cleanup = plan_cleanup(test, last, level, variables)
    setup = steps[: start.index]
    plan = Plan(test, setup, task, checkpoints, level, preamble, values, branches, cleanup)
    for each in checkpoints:
        each.inputs = next(branch.inputs for branch in branches if branch.steps == each.steps)
    terminal.after = _prerequisite(plan)
    if not terminal.is_pollable and "transient" in plan.flags:
        detail = "It checks a passing message, in a way that cannot be polled."
        raise RefusalError(Reason.TRANSIENT_ASSERTION, detail, terminal.steps[0])
    return plan


def _checkpoints(
    test: AnalysedTest, marked: Sequence[LabelledCheckpoint]
) -> tuple[PlannedCheckpoint, ...]:
    firsts = [_first_check(test, each) for each in marked]
    ordered = [
        first.index for each, first in zip(marked, firsts, strict=True) if not each.invariant
    ]
    if not ordered or ordered != sorted(ordered):
        detail = "Checkpoints must be in the test's order, and one must be no invariant."
        raise RefusalError(Reason.INVALID_LABEL, detail, firsts[0] if firsts else None)
    if min(len(set(firsts)), len({each.id for each in marked})) < len(marked):
        raise RefusalError(
            Reason.INVALID_LABEL, "Two checkpoints share an id or a place.", firsts[0]
        )
    planned = [
        PlannedCheckpoint(
            each.id, checks.check_run(test.steps, first, firsts), each.description, each.invariant
        )
        for each, first in zip(marked, firsts, strict=True)
    ]
    for each in planned:
        if all(map(checks.is_vacuous, each.checks)):
            raise RefusalError(Reason.VACUOUS_ASSERTION, "It compares constants.", each.steps[0])
        if each.invariant and not each.is_pollable:
            detail = "An invariant runs after every step, so it may neither scroll nor wait."
            raise RefusalError(Reason.INVALID_LABEL, detail, each.steps[0])
    terminal = next(each for each in reversed(planned) if not each.invariant)
    return (*(each for each in planned if each is not terminal), terminal)


def _step_at(test: AnalysedTest, position: Position) -> Step:
    step = test.step_at(position)
    if step is None:
        detail = f"No statement or chain link of the test begins on line {position.line}."
        raise RefusalError(Reason.INVALID_LABEL, detail, position.line)
    return step


def _first_check(test: AnalysedTest, checkpoint: LabelledCheckpoint) -> Step:
    """The label may point at the declarations before a check, or at the chain that ends in it."""
    first = _step_at(test, checkpoint.at)
    acting = None
    for step in test.steps[first.index :]:
        if step.role is Role.CHANGE or (acting and step.node is not acting.node):
            break
        if step.role is Role.CHECK:
            return step
        if step.role is Role.MIXED:
            raise mixed_refusal(step)
        acting = acting or (step if step.role is Role.ACTION else None)
    raise RefusalError(Reason.INVALID_LABEL, f"No check follows `{checkpoint.id}`.", first)


def mixed_refusal(step: Step) -> RefusalError:
    """Why a step that acts and checks cannot be a checkpoint."""
    node = step.node
    if isinstance(node, syntax.Loop) or all(e.repeated and not e.calls for e in step.effects):
        return RefusalError(Reason.INTERLEAVED_LOOP, "The loop both acts and checks.", step)
    if len({effect.calls[:1] for effect in step.effects if effect.kind is not Kind.WAIT}) > 1:
        detail = "The chain acts and checks, and its receiver cannot be made again without acting."
        return RefusalError(Reason.UNSPLITTABLE_CHAIN, detail, step)
    if not step.effects[-1].calls:
        return RefusalError(Reason.UNSUPPORTED_SHAPE, "The statement both acts and checks.", step)
    detail = f"Polling `{step.effects[-1].via[0]}` would act for the agent."
    return RefusalError(Reason.MIXED_TERMINAL_HELPER, detail, step)


def _start(test: AnalysedTest, at: Position, checkpoints: Sequence[PlannedCheckpoint]) -> Step:
    """The first step that acts or alters. What precedes it can as well be setup."""
    first = _step_at(test, at)
    earliest = next(each for each in checkpoints if not each.invariant).steps[0]
    for step in test.steps[first.index : earliest.index]:
        if step.role in (Role.ACTION, Role.MIXED, Role.CHANGE):
            return step
    detail = "No action stands between the start and the first checkpoint."
    raise RefusalError(Reason.INVALID_LABEL, detail, first)


def change_refusal(step: Step) -> RefusalError:
    change = step.of_kind(Kind.CHANGE)[0]
    return RefusalError(Reason.NON_UI_ACTION, f"An agent cannot call `{change.call.name}`.", step)


def _require_possible_for_agent(test: AnalysedTest, step: Step) -> None:
    if step.role is Role.CHANGE:
        raise change_refusal(step)
    pending = [step.node]
    while pending:
        node = pending.pop()
        if isinstance(node, syntax.Jump) and node.keyword.startswith("return"):
            raise RefusalError(Reason.UNSUPPORTED_SHAPE, "The task may return early.", step)
        if not isinstance(node, syntax.Lambda | syntax.AnonymousObject | syntax.LocalFunction):
            pending += node.children()


def _is_in_scope(test: AnalysedTest, name: str) -> bool:
    assert test.function
    assert test.function.owner
    declared = (step.node.names for step in test.steps if isinstance(step.node, syntax.Declare))
    members = test.symbols.statics(test.function.owner, name) + test.symbols.in_file(
        test.file, name
    )
    return bool(members) or any(name in names for names in declared)


def _prerequisite(plan: Plan) -> str | None:
    terminal = plan.terminal.steps
    earlier = [each for each in plan.checkpoints[:-1] if not each.invariant and each.is_pollable]
    opposite = [each for each in earlier if contradicts(each.steps, terminal)]
    if opposite:
        return opposite[-1].id
    if earlier and is_round_trip(plan.setup, plan.actions, terminal):
        same = set(map(checks.signature_of, plan.terminal.checks))
        different = [e for e in earlier if not set(map(checks.signature_of, e.checks)) <= same]
        return different[-1].id if different else None
    return None
