"""Deals a task's steps out to the branches of the episode's switch, and picks its cleanup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from espressogym.generate.pieces import Piece, write_steps
from espressogym.generate.refusal import RefusalError
from espressogym.generate.variables import Variables
from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Kind, Role, Verb
from espressogym.source.steps import Step
from espressogym.spec.reasons import Reason


@dataclass
class Branch:
    kind: Literal["action", "check"]
    steps: tuple[Step, ...]
    pieces: list[Piece]
    # For a check: the other steps that it repeats to get its variables.
    inputs: tuple[Step, ...] = ()


def plan_branches(
    test: AnalysedTest,
    task: Sequence[Step],
    runs: Sequence[tuple[Step, ...]],
    level: int,
    variables: Variables,
) -> list[Branch]:
    """In the test's order. Each of `runs` is a checkpoint's."""
    # Nothing else would run the app's queued work while an agent acts.
    pump = [
        step
        for step in task
        if len(step.frames) == level + 1
        and not variables.writers(step)
        and {effect.verb for effect in step.effects} == {Verb.DRAIN}
    ][:1]
    branches = []
    for run in runs:
        polled = [step for step in run if step.role is Role.CHECK]
        needed = variables.needed_by(polled)
        steps = sorted([*needed, *polled], key=lambda step: step.index)
        variables.require_fresh(steps)
        pieces = write_steps(test, pump, level) + write_steps(test, steps, level, replayed=steps)
        branches.append(Branch("check", run, pieces, tuple(needed)))
    taken = {step for run in runs for step in run} | variables.hoisted
    rest = [step for step in task if step not in taken and step.role is not Role.MARKER]
    for group in _group_actions(rest, [run[0].index for run in runs], level, variables):
        needed = variables.needed_by(group)
        steps = sorted([*needed, *group], key=lambda step: step.index)
        branches.append(Branch("action", tuple(group), write_steps(test, steps, level, needed)))
    return sorted(branches, key=lambda branch: branch.steps[0].index)


def _group_actions(
    steps: Sequence[Step], cuts: Sequence[int], level: int, variables: Variables
) -> list[list[Step]]:
    """One group for each statement that acts, with the waits and plain checks that follow it."""
    groups: list[list[Step]] = []
    for step in steps:
        group = groups[-1] if groups else []
        is_cut = not group or any(group[-1].index < cut < step.index for cut in cuts)
        is_next_action = (
            not is_cut
            and _acts([each for each in steps if each.node is step.node])
            and _acts(group)
            and not step.continuation
            and all(frame.reenterable for s in (group[-1], step) for frame in s.frames[level + 1 :])
            and all(map(variables.is_constant, group))
        )
        if is_cut or is_next_action:
            groups.append([step])
        else:
            group.append(step)
    # What neither acts nor waits for an action has no part in the golden path.
    return [group for group in groups if _acts(group)]


def _acts(steps: Sequence[Step]) -> bool:
    return any(step.role in (Role.ACTION, Role.MIXED) for step in steps)


def plan_cleanup(test: AnalysedTest, last: Step, level: int, variables: Variables) -> list[Step]:
    """What follows the test's last check and leaves the UI alone. Trailing taps are dropped."""
    for step in test.steps[last.index + 1 :]:
        if (
            step.effects
            and step.source
            and any(_continues_chain(step, last, outer) for outer in range(level))
        ):
            detail = "The chain goes on after the scope that holds the task."
            raise RefusalError(Reason.UNSPLITTABLE_CHAIN, detail, step)
    final_check = max(step.index for step in test.steps if step.of_kind(Kind.CHECK) and step.source)
    kept: list[Step] = []
    for step in test.steps[final_check + 1 :]:
        is_quiet = all(e.kind is Kind.CHANGE or e.verb is Verb.IDLE for e in step.effects)
        is_placed = step.is_statement and step.frames == last.frames[: len(step.frames)]
        is_own = len(step.frames) <= level + 1 and step.node not in _nodes(last)
        touches_ui = any(effect.target or effect.verb is Verb.ROTATE for effect in step.effects)
        has_inputs = all(writer in kept for writer in variables.writers(step))
        if is_quiet and is_placed and is_own and has_inputs and not touches_ui:
            kept.append(step)
    return kept


def _continues_chain(step: Step, last: Step, level: int) -> bool:
    """It follows the lambda that holds `last`, in the same statement of the frame at `level`."""
    scope = last.frames[level + 1]
    return step.shares_statement(last, level) and scope not in step.frames and scope.name != "if"


def _nodes(step: Step) -> list[object]:
    return [statement.node for statement in step.statements]
