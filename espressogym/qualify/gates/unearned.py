"""The gates that look for a reward without the work: no-op, truncate, mutate and goal."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from espressogym.device.time_skips import skip_time
from espressogym.qualify.bench import Bench
from espressogym.qualify.episode import Episode, Move, Pass
from espressogym.qualify.failures import GateFailed, Narrowed
from espressogym.qualify.narrowing import narrow, without_checkpoints, without_value
from espressogym.qualify.words import mentions, states, wrong_value
from espressogym.runtime.results import HealthKind
from espressogym.spec.case import fill
from espressogym.spec.reasons import Reason
from espressogym.spec.trace import BACK, Step

_LONGEST_WAIT_SECONDS = 30
_SKIPS = (1, 2, 4, 8, 15, 30)
# An app that draws all the while makes skipping slow.
_SKIPPING_BUDGET_SECONDS = 1
_MOST_DROPS = 6
_MOST_SWAPS = 2


def no_op(bench: Bench) -> str:
    # A test that only waits passes after as long as its actions took.
    seconds = min(bench.survey.seconds, _LONGEST_WAIT_SECONDS)
    with bench.episode() as episode:
        if episode.env.health.kind is HealthKind.SOLVED_AT_START:
            wrong: Pass | None = Pass(episode.facts(), frozenset(episode.reached))
        else:
            episode.poll(episode.step, lambda result: result.terminal.passed, seconds)
            seconds += _skip_ahead(episode)
            wrong = episode.passing() or episode.conclude()
        if wrong:
            episode.excused = True
            _refuse(bench, wrong, "The terminal passes with no action.", Reason.TRIVIAL_TERMINAL)
        if episode.last.violations:
            raise GateFailed(f"{episode.last.violations[0]!r} breaks with no action.")
    free = {c.id for c in bench.case.checkpoints if c.id in episode.reached and not c.invariant}
    if free:
        note = f"{', '.join(sorted(free))} passed with no action and is left out"
        raise Narrowed(without_checkpoints(bench.case, free), note)
    return f"Nothing passed in {seconds:.1f} s."


def truncate(bench: Bench) -> str:
    for taken, wrong in _early_passes(bench):
        left = [move for move in bench.path[taken:] if not _incidental(bench, move)]
        if left:
            detail = f"The terminal passes without `{left[-1]}`."
            firm = any(_deliberate(bench, move) for move in left)
            _refuse(bench, wrong, detail, Reason.PASSES_TRUNCATED, firm=firm)
    return f"Stopping early earned nothing. Moves: {len(bench.path)}."


def mutate(bench: Bench) -> str:
    path, random = bench.path, bench.random()
    values = [] if bench.unsolved else [v for v in bench.typed if states(bench.case.goal, v)]
    for value in values:
        _try_wrong_value(bench, value)
    # The last move is the truncate gate's.
    inner = [i for i, move in enumerate(path[:-1]) if not _incidental(bench, move)]
    drops = random.sample(inner, min(len(inner), _MOST_DROPS))
    for i in sorted(drops):
        _try_dropping(bench, i)
    swaps = random.sample(inner, min(len(inner), _MOST_SWAPS))
    for i in swaps:
        bench.attempt([*path[:i], *_astray([path[i + 1], path[i], *path[i + 2 :]])])
    return f"Wrong values: {len(values)}. Dropped moves: {len(drops)}. Swaps: {len(swaps)}."


def goal(bench: Bench) -> str:
    unstated = [text for text in bench.typed if not states(bench.case.goal, text)]
    for text in unstated:
        if bench.unsolved or not bench.attempt(_retyped(bench.path, text, wrong_value(text))):
            detail = f'The checks depend on "{text}", which the goal does not give.'
            raise GateFailed(detail, Reason.UNSTATED_INPUT)
    if unfilled := re.search(r"\{\{\w+\}\}", fill(bench.case.goal, bench.survey.recording.values)):
        raise GateFailed(f"The test gives no value for {unfilled[0]}.", Reason.UNSTATED_INPUT)
    return f"Typed values: {len(bench.typed)}. Unstated, and shown not to matter: {len(unstated)}."


def _skip_ahead(episode: Episode) -> float:
    """Where time can be skipped, an agent can wait a minute for nothing. Gives the seconds."""
    deadline, skipped = time.monotonic() + _SKIPPING_BUDGET_SECONDS, 0
    for seconds in _SKIPS:
        is_over = episode.last.terminal.passed or time.monotonic() > deadline
        if is_over or not skip_time(episode.env.device, seconds):
            break
        skipped += seconds
        episode.step()
    return skipped


def _refuse(bench: Bench, wrong: Pass, detail: str, reason: Reason, *, firm: bool = True) -> None:
    weakness = GateFailed(detail, reason)
    narrow(bench, wrong, weakness)
    if firm:
        raise weakness


def _early_passes(bench: Bench) -> list[tuple[int, Pass]]:
    counts = range(1, len(bench.path))
    if not bench.case.terminal.polled:
        return [(n, wrong) for n in counts if (wrong := bench.attempt(bench.path[:n]))]
    found = []
    with bench.episode() as episode:
        for n in counts:
            episode.follow(bench.path[n - 1 : n])
            if wrong := episode.passing():
                found.append((n, wrong))
    return found


def _try_wrong_value(bench: Bench, value: str) -> None:
    wrong = bench.attempt(_retyped(bench.path, value, wrong_value(value)))
    if wrong is None:
        return
    weakness = GateFailed(f'Another text passes in place of "{value}".', Reason.PASSES_MUTATED)
    narrow(bench, wrong, weakness)
    optional = bench.attempt(_retyped(bench.path, value, "")) is not None
    if reworded := without_value(bench.case, value, optional=optional):
        raise Narrowed(reworded, f'nothing checks "{value}", so the goal does not ask for it')
    raise weakness


def _try_dropping(bench: Bench, index: int) -> None:
    move = bench.path[index]
    step = move.step
    # Without its effect the screen would have been the same.
    idle = move.leads_to == _facts_before(bench, index)
    wrong = bench.attempt([*bench.path[:index], *_astray(bench.path[index + 1 :])])
    if wrong is None or idle:
        return
    if step and step.gesture.kind == "type" and not states(bench.case.goal, step.gesture.text):
        return
    toggles = bool(step and step.target and step.target.checkable)
    named = step is not None and _named_by(bench.case.goal, step)
    if named:
        detail = f"The terminal passes without `{move}`."
        _refuse(bench, wrong, detail, Reason.PASSES_MUTATED, firm=toggles)
    bench.flag("unchecked_step")


def _named_by(goal: str, step: Step) -> bool:
    target = step.target
    words = [step.gesture.text]
    if target:
        short_id = target.resource_id.rpartition("/")[2]
        words += [target.name, short_id, short_id.replace("_", " ")]
    return any(mentions(goal.lower(), each.lower()) for each in words)


def _retyped(path: Sequence[Move], value: str, other: str) -> list[Move]:
    """The path of an agent that types `other`, and later looks for it on the screen."""

    def swap(move: Move) -> Move:
        assert move.step
        gesture, target = move.step.gesture, move.step.target
        if gesture.text.strip("\n") == value:
            gesture = gesture.model_copy(update={"text": gesture.text.replace(value, other)})
        if target and mentions(target.name, value):
            target = target.model_copy(update={"name": target.name.replace(value, other)})
        return replace(move, action=Step(gesture=gesture, target=target))

    first = next(i for i, m in enumerate(path) if m.step and value in m.step.gesture.text)
    return [*path[:first], *_astray(list(map(swap, path[first:])))]


def _astray(moves: Sequence[Move]) -> Iterator[Move]:
    return (move.off_path() for move in moves)


def _facts_before(bench: Bench, index: int) -> frozenset[str] | None:
    return bench.path[index - 1].leads_to if index else bench.survey.screens[0][0]


def _incidental(bench: Bench, move: Move) -> bool:
    """It only scrolls, gives a field the focus, or waits."""
    steps = bench.steps_of(move)
    if not steps:
        return move.leads_to == _facts_before(bench, bench.path.index(move))

    def incidental(step: Step) -> bool:
        gesture = step.gesture
        if gesture.kind == "swipe":
            across, down = (abs(a - b) for a, b in zip(gesture.at, gesture.to, strict=True))
            return step.scroll or down > across
        return gesture.kind == "tap" and step.target is not None and step.target.editable

    return all(map(incidental, steps))


def _deliberate(bench: Bench, move: Move) -> bool:
    """Back may only close the keyboard, and a swipe may only show what is already there."""
    gestures = [step.gesture for step in bench.steps_of(move)]
    return any(each != BACK and each.kind != "swipe" for each in gestures)
