"""Looks off the golden path for a pass that was not earned."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from espressogym.control.targets import find, tap_on, target_of
from espressogym.qualify.bench import Bench, changed
from espressogym.qualify.episode import Episode, Move, Pass
from espressogym.qualify.failures import GateFailed
from espressogym.qualify.narrowing import narrow, narrow_by_screen
from espressogym.qualify.walks import passing_walks
from espressogym.qualify.words import states
from espressogym.runtime.results import HealthKind
from espressogym.runtime.screen import Element, Screen
from espressogym.spec.reasons import Reason
from espressogym.spec.trace import BACK, HOME, Gesture, Step

_MOST_TYPINGS = 6
_MOST_TAPS = 10
# Of a long list of like rows, a few stand for all.
_MOST_TAPS_OF_A_KIND = 3


@dataclass(frozen=True)
class _Probe:
    # How many golden moves come first.
    after: int
    steps: tuple[Step, ...]


def shortcut(bench: Bench) -> str:
    random = bench.random()
    typings = list(_typings(bench))
    typings = random.sample(typings, min(len(typings), _MOST_TYPINGS))
    keys = [_Probe(0, (Step(gesture=key),)) for key in (BACK, HOME)]
    keys = [each for each in keys if each.steps[0] != bench.path[0].step]
    probes = [*typings, *_taps(bench)[:_MOST_TAPS], *keys]
    for probe in _suspects(bench, probes):
        _try(bench, probe)
    _try_reopening(bench)
    _demand_a_presence(bench)
    _demand_the_way_out(bench)
    for after, steps, wrong in passing_walks(bench):
        detail = (
            f"The terminal passes on `{', '.join(map(str, steps))}` after {after} golden moves."
        )
        _refuse(bench, _Probe(after, tuple(steps)), wrong, detail)
    return f"None passed. Typings: {len(typings)}. Taps and keys: {len(probes) - len(typings)}."


def _suspects(bench: Bench, probes: list[_Probe]) -> Iterator[_Probe]:
    """Sifts the probes, as many to an episode as can be undone, since resets are the cost."""
    if not bench.case.terminal.polled:
        yield from probes
        return
    pending = deque(sorted(probes, key=lambda probe: probe.after))
    while pending:
        suspect = None
        with bench.episode(astray=True) as episode:
            episode.settle(bench.survey.screens[0][0])
            probe = pending.popleft()
            episode.follow(bench.path[: probe.after])
            while True:
                before = episode.env.screen()
                for step in probe.steps:
                    episode.take(Move(step, before))
                if episode.passing():
                    suspect = probe
                    break
                if not pending or not _undo(episode, probe, before):
                    break
                if not all(map(episode.take, _between(bench, probe, pending[0]))):
                    break
                if not episode.can_take(Move(pending[0].steps[0], before)):
                    break
                probe = pending.popleft()
        if suspect:
            yield suspect


def _between(bench: Bench, done: _Probe, coming: _Probe) -> Iterator[Move]:
    # What a probe did to the focus or to hidden state may have closed the golden path.
    return (move.off_path() for move in bench.path[done.after : coming.after])


def _undo(episode: Episode, probe: _Probe, before: Screen) -> bool:
    last, wanted = probe.steps[-1], episode.facts(before)
    if episode.facts() != wanted and last.target:
        field = find(before, last.target, episode.env.values)
        if last.gesture.kind == "type" and field:
            restoring = last.gesture.model_copy(update={"text": field.text})
            step = Step(gesture=restoring, target=last.target)
        else:
            step = last if last.target.checkable else Step(gesture=BACK)
        episode.take(Move(step, before))
    return episode.facts() == wanted and not episode.last.violations and not episode.passing()


def _try(bench: Bench, probe: _Probe) -> None:
    screen = bench.path[probe.after].before
    taken = bench.path[: probe.after]
    wrong = bench.attempt([*taken, *(Move(step, screen) for step in probe.steps)])
    if wrong:
        detail = f"The terminal passes on `{probe.steps[-1]}` after {probe.after} golden moves."
        _refuse(bench, probe, wrong, detail)


def _try_reopening(bench: Bench) -> None:
    """The launcher may open another screen than the test did, behind the back of its rule."""
    for key in (BACK, HOME):
        probe, wrong = _Probe(0, (Step(gesture=key),)), None
        with bench.episode(astray=True) as episode:
            episode.take(Move(probe.steps[0], episode.settle(bench.survey.screens[0][0])))
            if episode.reopen():
                wrong = episode.conclude()
        if wrong:
            _refuse(bench, probe, wrong, f"The terminal passes on `{key}` and opening the app.")


def _demand_a_presence(bench: Bench) -> None:
    """Too many wrong states lack the same thing for any search to find them all."""
    anchor = bench.case.terminal.anchor
    if "absence_only" in bench.case.flags and not (anchor and anchor.shows):
        # What differs from this is what the golden path brought onto the screen.
        unchanged = bench.survey.screens[0][0].intersection(*bench.survey.finals)
        weakness = GateFailed("The terminal checks only for an absence.", Reason.PASSES_SHORTCUT)
        narrow_by_screen(bench, Pass(unchanged, frozenset()), weakness)


def _demand_the_way_out(bench: Bench) -> None:
    """Outside the app no screen tells one way of leaving from another, but a checkpoint may."""
    if bench.case.terminal.outside_app:
        weakness = GateFailed("The terminal passes outside the app.", Reason.PASSES_SHORTCUT)
        narrow(bench, Pass(frozenset(), frozenset()), weakness)


def _refuse(bench: Bench, probe: _Probe, wrong: Pass, detail: str) -> None:
    weakness = GateFailed(detail, Reason.PASSES_SHORTCUT)
    narrow_by_screen(bench, wrong, weakness)
    # The golden run's own screen was reached. That is another solution, unless it skips a value.
    entered = _entered(bench, probe.after) | {step.gesture.text for step in probe.steps}
    skips = any(text not in entered and states(bench.case.goal, text) for text in bench.typed)
    # Outside the app there is no screen to compare, and every way of leaving looks like the task.
    has_left = bench.case.terminal.outside_app or probe.steps[0].gesture == HOME
    if skips or has_left or _rests_on_its_anchor(bench):
        narrow(bench, wrong, weakness)
        raise weakness


def _rests_on_its_anchor(bench: Bench) -> bool:
    """If the test's own check holds from the start, nothing shows that another way did the task."""
    terminal = bench.case.terminal
    if terminal.anchor is None:
        return False
    with bench.episode(changed(bench.case, terminal, anchor=None)) as episode:
        episode.excused = episode.env.health.kind is HealthKind.SOLVED_AT_START
        return episode.excused or episode.conclude() is not None
    return False


def _typings(bench: Bench) -> Iterator[_Probe]:
    """Each expected text in each field, on the screen where that field first shows."""
    checked = [v for b in bench.case.program.blocks if b.kind == "check" for v in b.values]
    texts = [text for text in dict.fromkeys([*checked, *bench.typed]) if text.strip()]
    seen = set()
    for index, move in enumerate(bench.path):
        for field in move.before.elements:
            if field.editable and (key := (field.resource_id, field.name)) not in seen:
                seen.add(key)
                for text in texts:
                    gesture = Gesture(kind="type", text=text, replace=True)
                    yield _Probe(
                        index, (tap_on(field), Step(gesture=gesture, target=target_of(field)))
                    )


def _taps(bench: Bench) -> list[_Probe]:
    """Likeliest to pass first: the neighbours of the last targets, then the first screen."""
    recording, random = bench.survey.recording, bench.random()
    ranked: list[tuple[int, float, _Probe]] = []
    seen = set()
    last = len(bench.path) - 1
    for index in dict.fromkeys([last, 0, *range(last)]):
        move = bench.path[index]
        steps = bench.steps_of(move)
        golden = [find(move.before, s.target, recording.values) for s in steps if s.target]
        of_a_kind: dict[tuple[str, str], int] = {}
        for element in move.before.elements:
            key = (*_kind(element), element.name, bool(_entered(bench, index)))
            if not element.is_button or element in golden or key in seen:
                continue
            seen.add(key)
            count = of_a_kind[_kind(element)] = of_a_kind.get(_kind(element), 0) + 1
            alike = any(each and each.class_name == element.class_name for each in golden)
            rank = 0 if index == last and alike else 1 if index in (0, last) else 2
            if count > _MOST_TAPS_OF_A_KIND:
                rank += 3
            ranked.append((rank, random.random(), _Probe(index, (tap_on(element),))))
    return [probe for _, _, probe in sorted(ranked, key=lambda each: each[:2])]


def _entered(bench: Bench, moves: int) -> set[str]:
    steps = (step for move in bench.path[:moves] for step in bench.steps_of(move))
    return {step.gesture.text.strip("\n") for step in steps if step.gesture.text}


def _kind(element: Element) -> tuple[str, str]:
    return element.class_name, element.resource_id
