"""Turns the recording into gestures that solve the case from outside.

A test also acts without gestures: it scrolls to a view, or opens a drawer by calling it. Such a
gap is bridged by trying likely gestures until one gives a screen that the test saw next.
"""

from dataclasses import dataclass, replace

from espressogym.control.act import perform
from espressogym.control.replay import PATIENCE_SECONDS
from espressogym.control.targets import aim, field_end, find
from espressogym.qualify.bench import Bench
from espressogym.qualify.bridges import bridges, position_of
from espressogym.qualify.episode import Episode, Facts, Move
from espressogym.qualify.recording import Landmark
from espressogym.qualify.words import portable_facts
from espressogym.runtime.screen import Screen
from espressogym.spec.trace import Gesture, Step

_MOST_EPISODES = 12
_MOST_SWIPES = 60


class _Unsolved(Exception):
    pass


@dataclass(frozen=True)
class _Leg:
    """The way to one recorded step, or to a checkpoint with this id."""

    end: Step | str
    # What the test saw on the way, and after the step.
    waypoints: list[Facts]
    leads_to: Facts | None
    last_screen: Screen

    @property
    def step(self) -> Step | None:
        return self.end if isinstance(self.end, Step) else None


def find_path(bench: Bench) -> None:
    """Sets `bench.path`, falling back on the test's own action blocks."""
    solver = _Solver(bench)
    try:
        for _ in range(_MOST_EPISODES):
            with bench.episode(bench.raw_case(), astray=True) as episode:
                if solver.advance(episode):
                    bench.survey.finals.append(episode.facts())
                    bench.path, bench.unsolved = solver.moves, None
                    return
        raise solver.stuck()
    except _Unsolved as failure:
        bench.path, bench.unsolved = bench.survey.blocks, str(failure)


class _Solver:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._legs = _legs(bench)
        self._tried: list[Step] = []
        # No screen can take much longer to come than all of the test's actions did.
        self._patience = min(bench.survey.seconds + 0.2, PATIENCE_SECONDS)
        self.moves: list[Move] = []

    def advance(self, episode: Episode) -> bool:
        """False means that a try went wrong, and that the next needs a new episode."""
        self._episode, self._env = episode, episode.env
        episode.settle(self._bench.survey.screens[0][0])
        if not all(map(episode.take, self.moves)):
            raise _Unsolved("The same gestures do not lead to the same screens twice.")
        self._screen = self._env.screen()
        while self._legs:
            leg = self._legs[0]
            if not self._reach(leg):
                return False
            if leg.step and self._needs_focus(leg.step):
                self.moves.append(self._make(_focusing(leg.step), None))
                if not self._await(self._patience) or self._needs_focus(leg.step):
                    raise _Unsolved(f"A tap does not give {leg.step.target} the focus.")
            if leg.step:
                self.moves.append(self._make(leg.step, leg.leads_to))
            self._legs.pop(0)
            self._tried = []
        if not self.moves:
            raise _Unsolved("The test's actions left no gesture.")
        return True

    def stuck(self) -> _Unsolved:
        leg = self._legs[0]
        return _Unsolved(f"Found no way to {leg.step or f'pass {leg.end!r}'}.")

    def _reach(self, leg: _Leg) -> bool:
        while not self._await(0 if self._tried else self._patience):
            before = self._screen
            candidates = bridges(before, leg.last_screen, self._bench.case)
            step = next((each for each in candidates if each not in self._tried), None)
            if step is None:
                raise self.stuck()
            self._tried.append(step)
            moves = self._try(step, leg)
            # A stray tap that satisfies a weak terminal is no solution.
            arrived = self._look() and (step.scroll or leg.step is not None)
            if arrived or self._progress(self._screen, leg) > self._progress(before, leg):
                self.moves += moves
                self._tried = []
            elif self._screen.xml != before.xml or not step.scroll:
                # Even a tap that shows nothing may have done something.
                return False
        return True

    def _await(self, seconds: float) -> bool:
        return self._episode.poll(self._look, bool, seconds)

    def _look(self) -> bool:
        self._screen = self._env.screen()
        step = self._legs[0].end
        if isinstance(step, str):
            return self._env.check(step).passed
        wanted = _focusing(step) if self._needs_focus(step) else step
        return aim(self._screen, wanted, self._env.values) is not None

    def _progress(self, screen: Screen, leg: _Leg) -> int:
        facts = self._episode.facts(screen)
        return max((i for i, seen in enumerate(leg.waypoints) if seen == facts), default=0)

    def _needs_focus(self, step: Step) -> bool:
        if step.target is None or step.gesture.kind not in ("type", "key"):
            return False
        field = find(self._screen, step.target, self._env.values)
        return field is None or field is not self._screen.focused_field

    def _scroll(self, step: Step) -> list[Move]:
        moves: list[Move] = []
        while len(moves) < _MOST_SWIPES:
            moves.append(self._make(step, None))
            if self._look() or self._screen.xml == moves[-1].before.xml:
                break
        return moves

    def _make(self, step: Step, expected: Facts | None) -> Move:
        before = self._screen
        if gesture := aim(before, step, self._env.values):
            perform(self._env, gesture)
        self._screen = self._episode.settle(expected)
        return Move(step, before, self._episode.facts(self._screen))

    def _slide(self, step: Step, wanted: float) -> list[Move]:
        """Bisects a slider. A tap sets its value outright, so only the last one is kept."""
        assert step.target
        before = self._screen
        low, high = step.target.bounds[0], step.target.bounds[2] - 1
        while True:
            x = (low + high) // 2
            gesture = Gesture(kind="tap", at=(x, step.gesture.at[1]))
            move = self._make(Step(gesture=gesture, target=step.target), None)
            value = position_of(find(self._screen, step.target, self._env.values))
            if value is None or value == wanted or low >= high:
                return [replace(move, before=before)]
            low, high = (x + 1, high) if value < wanted else (low, x - 1)

    def _try(self, step: Step, leg: _Leg) -> list[Move]:
        if step.scroll:
            return self._scroll(step)
        wanted = position_of(find(leg.last_screen, step.target, {}) if step.target else None)
        return [self._make(step, None)] if wanted is None else self._slide(step, wanted)


def _legs(bench: Bench) -> list[_Leg]:
    recording = bench.survey.recording
    entries = [*recording.entries, Landmark(bench.case.terminal.id, recording.screens)]
    ways = [[portable_facts(s.facts, recording.values) for s in each.screens] for each in entries]
    return [
        _Leg(each.checkpoint, ways[i], None, each.screens[-1])
        if isinstance(each, Landmark)
        else _Leg(each.step, ways[i], ways[i + 1][-1], each.screens[-1])
        for i, each in enumerate(entries)
    ]


def _focusing(step: Step) -> Step:
    assert step.target
    return Step(gesture=Gesture(kind="tap", at=field_end(step.target.bounds)), target=step.target)
