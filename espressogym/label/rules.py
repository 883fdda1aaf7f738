"""Places a test's markers by rules, or reads those that it already has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import ValidationError

from espressogym.generate import checks
from espressogym.generate.eligibility import ineligibility
from espressogym.generate.plan import (
    Plan,
    agent_actions,
    change_refusal,
    mixed_refusal,
    plan_markers,
)
from espressogym.generate.round_trips import checks_at_start
from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Kind, Role, Verb
from espressogym.source.languages.lowering import unescape
from espressogym.source.steps import Step
from espressogym.spec.label import LabelledCheckpoint, Position
from espressogym.spec.reasons import Reason, Rejection

# Longer tasks need goals that read like scripts, so their first actions become setup.
MAX_GESTURES = 12
MAX_PROGRESS_CHECKPOINTS = 5
MAX_TERMINALS = 8
MAX_STARTS = 6

_STRING = r'"((?:[^"\\]|\\.)*)"'
Run = tuple[Step, ...]


@dataclass(frozen=True)
class Placement:
    start: Position
    checkpoints: tuple[LabelledCheckpoint, ...]
    plan: Plan
    # From the test's own @TrainerCase.
    id: str | None = None
    goal: str | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        return self.plan.flags


def place_markers(test: AnalysedTest) -> Placement | Rejection:
    """The best placement, or why the most natural one fails."""
    rejections = []
    for attempt in _attempts(test):
        if isinstance(attempt, Placement):
            return attempt
        rejections.append(attempt)
    return rejections[0]


def placements(test: AnalysedTest) -> Iterator[Placement]:
    """Every convertible placement: later terminals first, and for each, longer tasks first."""
    return (attempt for attempt in _attempts(test) if isinstance(attempt, Placement))


def _attempts(test: AnalysedTest) -> Iterator[Placement | Rejection]:
    if rejection := ineligibility(test):
        yield rejection
        return
    if test.marked:
        yield _read_markers(test)
        return
    runs = _check_runs(test.steps)
    last = next(
        (step for step in reversed(test.steps) if step.source and step.of_kind(Kind.CHECK)), None
    )
    if last and last.role is Role.MIXED:
        yield mixed_refusal(last).rejection
    elif last and last.role is Role.CHANGE:
        yield change_refusal(last).rejection
    weak = []
    for terminal in islice(reversed(runs), MAX_TERMINALS):
        for attempt in _attempts_ending_at(test, terminal, runs):
            if isinstance(attempt, Placement) and "scroll_only" in attempt.flags:
                weak.append(attempt)
            else:
                yield attempt
    yield from weak
    code, detail = Reason.UNSUPPORTED_SHAPE, "No check that can stand alone follows an action."
    if last and not agent_actions(test.steps[: last.index]):
        code, detail = Reason.NOT_A_TASK, "It only scrolls to what it checks."
    yield Rejection(code=code, detail=detail, line=last.line if last else None)


def _check_runs(steps: Sequence[Step]) -> list[Run]:
    runs: list[Run] = []
    for step in steps:
        is_new = not runs or step.index > runs[-1][-1].index
        if is_new and step.role is Role.CHECK and not checks.is_precondition(steps, step):
            runs.append(checks.check_run(steps, step))
    return runs


def _attempts_ending_at(
    test: AnalysedTest, terminal: Run, runs: list[Run]
) -> Iterator[Placement | Rejection]:
    window: list[Step] = []
    for step in reversed(test.steps[: terminal[0].index]):
        if step.role is Role.CHANGE or terminal[0].host not in step.frames:
            if not agent_actions(window) and any(
                s.of_kind(Kind.ACTION) for s in test.steps[: step.index + 1]
            ):
                yield _blocked_by(step)
            break
        window.insert(0, step)
    for start in _starts(window, terminal):
        progress = [run for run in runs if _shows_progress(test, run, start, terminal)]
        attempt = _place(test, start, [*progress[-MAX_PROGRESS_CHECKPOINTS:], terminal])
        if isinstance(attempt, Rejection) and progress:
            attempt = _place(test, start, [terminal])
        yield attempt


def _blocked_by(step: Step) -> Rejection:
    if step.role is Role.CHANGE:
        return change_refusal(step).rejection
    detail = "The actions and the check lie in different scopes."
    return Rejection(code=Reason.LIFECYCLE_COUPLED, detail=detail, line=step.line)


def _starts(window: list[Step], terminal: Run) -> list[Step]:
    """A task begins best where the test had paused to check something."""
    acting = [
        step
        for step in window
        if step.host is terminal[0].host
        # An action that may be skipped, such as closing a dialog, belongs to the setup.
        and any(not action.optional or action.repeated for action in agent_actions([step]))
    ] or [step for step in window if step.host is terminal[0].host and agent_actions([step])]
    fitting = [step for step in acting if _gestures(window[window.index(step) :]) <= MAX_GESTURES]
    natural = [
        step
        for step in fitting
        if step is acting[0] or window[window.index(step) - 1].role is Role.CHECK
    ]
    return list(dict.fromkeys([*natural, *fitting, *acting[-1:]]))[:MAX_STARTS]


def _gestures(steps: Sequence[Step]) -> int:
    return sum(action.verb is not Verb.SCROLL for action in agent_actions(steps))


def _shows_progress(test: AnalysedTest, run: Run, start: Step, terminal: Run) -> bool:
    """It lies within the task, can be polled, and is not known to hold from the start."""
    if not start.index < run[0].index < terminal[0].index or run[0].host is not start.host:
        return False
    if not checks.is_pollable(run):
        return False
    given = checks_at_start(test.steps[: start.index])
    return any(
        not (check.optional or checks.is_absence(check) or checks.signature_of(check) in given)
        for check in checks.checks_of(run)
    )


def _place(test: AnalysedTest, start: Step, runs: list[Run]) -> Placement | Rejection:
    ids = [*(f"step_{number}" for number in range(1, len(runs))), "done"]
    firsts = [run[0] for run in runs]
    for step in (start, *firsts):
        if test.step_at(step.position) is not step:
            detail = "The task begins or ends inside a helper that the test calls again later."
            return Rejection(code=Reason.BODY_IN_HELPER, detail=detail, line=step.line)
    marked = [LabelledCheckpoint(id=i, at=s.position) for i, s in zip(ids, firsts, strict=True)]
    plan = plan_markers(test, start.position, marked)
    if isinstance(plan, Rejection):
        return plan
    if plan.is_trivial:
        detail = "The last check already holds before the first action."
        return Rejection(code=Reason.TRIVIAL_TERMINAL, detail=detail, line=firsts[-1].line)
    return Placement(start.position, tuple(marked), plan)


def _read_markers(test: AnalysedTest) -> Placement | Rejection:
    assert test.function
    markers = [(step, e.call) for step in test.steps for e in step.of_kind(Kind.MARKER)]
    starts = [step for step, call in markers if call.name == "start"]
    line = markers[0][0].line
    if len(starts) != 1 or any(len(step.effects) > 1 for step, _ in markers):
        detail = (
            "A marked test needs one Trainer.start(), and each marker as a statement of its own."
        )
        return Rejection(code=Reason.INVALID_LABEL, detail=detail, line=line)
    try:
        marked = tuple(
            LabelledCheckpoint(
                id=(call.args[0].text or "") if call.args else "",
                at=_marked_check(test, step).position,
                invariant=call.name == "invariant",
            )
            for step, call in markers
            if call.name != "start"
        )
    except ValidationError:
        detail = "A checkpoint's id must be a literal of letters, digits, `_`, `.` and `-`."
        return Rejection(code=Reason.INVALID_LABEL, detail=detail, line=line)
    annotation = test.function.annotations.get("TrainerCase", "")
    case_id = _annotation_text(annotation, "value", 0)
    goal = _annotation_text(annotation, "goal", 1)
    plan = plan_markers(test, starts[0].position, marked, goal or "")
    if isinstance(plan, Rejection):
        return plan
    return Placement(starts[0].position, marked, plan, case_id, goal)


def _marked_check(test: AnalysedTest, marker: Step) -> Step:
    """Several markers before one chain stand for its last runs of checks."""
    later = test.steps[marker.index + 1 :]
    first = next((step for step in later if step.role is not Role.MARKER), marker)
    level = len(marker.frames) - 1
    runs = [run for run in _check_runs(test.steps) if run[0].shares_statement(first, level)]
    from_end = first.index - marker.index
    return runs[-from_end][0] if len(runs) >= from_end > 0 and len(runs) > 1 else first


def _annotation_text(arguments: str, keyword: str, index: int) -> str | None:
    """An argument that is a string, or several joined by `+`."""
    found = re.findall(rf"(?:(\w+)\s*=\s*)?((?:{_STRING}\s*\+?\s*)+)", arguments)
    for position, (name, strings, _) in enumerate(found):
        if name == keyword or (not name and position == index):
            return "".join(map(unescape, re.findall(_STRING, strings))) or None
    return None
