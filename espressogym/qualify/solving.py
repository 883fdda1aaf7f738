"""Turns the recording into gestures that solve the case from outside.

A test also acts without gestures: it scrolls to a view, or opens a drawer by calling it. Such a
gap is bridged by trying likely gestures until one gives a screen that the test saw next.
"""

import re
from dataclasses import dataclass

from espressogym.control.act import perform
from espressogym.control.targets import aim, find, scroll_gesture, tap_on
from espressogym.qualify.bench import Bench
from espressogym.qualify.episode import Episode, Facts, Move
from espressogym.qualify.words import mentions, portable_facts
from espressogym.runtime.screen import Element, Screen
from espressogym.runtime.waiting import poll
from espressogym.spec.trace import BACK, ENTER, Gesture, Step

_MOST_EPISODES = 12
_MOST_SWIPES = 60
_PATIENCE_SECONDS = 2.0
_OPENS_MORE = re.compile(r"drawer|navigat|menu|more|open", re.IGNORECASE)


class _Unsolved(Exception):
    pass


@dataclass(frozen=True)
class _Leg:
    """The way to one recorded step, or without one, to the terminal."""

    step: Step | None
    # What the test saw on the way, and after the step.
    waypoints: list[Facts]
    leads_to: Facts | None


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
                if not poll(self._look, bool, _PATIENCE_SECONDS) or self._needs_focus(leg.step):
                    raise _Unsolved(f"A tap does not give {leg.step.target} the focus.")
            if leg.step:
                self.moves.append(self._make(leg.step, leg.leads_to))
            self._legs.pop(0)
            self._tried = []
        if not self.moves:
            raise _Unsolved("The test's actions left no gesture.")
        return True

    def stuck(self) -> _Unsolved:
        step = self._legs[0].step
        return _Unsolved(f"Found no way to {step or 'pass the terminal after the last gesture'}.")

    def _reach(self, leg: _Leg) -> bool:
        while not poll(self._look, bool, 0 if self._tried else _PATIENCE_SECONDS):
            before = self._screen
            step = next((s for s in self._bridges(before, leg) if s not in self._tried), None)
            if step is None:
                raise self.stuck()
            self._tried.append(step)
            moves = self._scroll(step) if step.scroll else [self._make(step, None)]
            # A stray tap that satisfies a weak terminal is no solution.
            arrived = self._look() and (step.scroll or leg.step is not None)
            if arrived or self._progress(self._screen, leg) > self._progress(before, leg):
                self.moves += moves
                self._tried = []
            elif self._screen.xml != before.xml or not step.scroll:
                # Even a tap that shows nothing may have done something.
                return False
        return True

    def _look(self) -> bool:
        self._screen = self._env.screen()
        step = self._legs[0].step
        if step is None:
            return self._env.check(self._bench.case.terminal.id).passed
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

    def _bridges(self, screen: Screen, leg: _Leg) -> list[Step]:
        """The likeliest first."""
        if not screen.windows:
            return []
        lists = [each for each in screen.elements if "scrollable" in each.flags]
        lists.sort(key=lambda each: "horizontal" in each.flags)
        scrolls = [
            Step(gesture=scroll_gesture(each, forward=forward), scroll=True)
            for forward in (True, False)
            for each in lists
        ]
        source = " ".join(block.source for block in self._bench.case.program.blocks)
        coming = " ".join(leg.waypoints[-1] - self._episode.facts(screen))

        def unlikeliness(element: Element) -> int:
            names = (element.name, element.resource_id.rpartition("/")[2])
            if any(mentions(source, name) or mentions(coming, name) for name in names):
                return 0
            return 1 if _OPENS_MORE.search(element.description) else 2

        buttons = [each for each in screen.elements if each.touchable and not each.editable]
        likely, hinted, others = (
            [tap_on(each) for each in buttons if unlikeliness(each) == rank] for rank in range(3)
        )
        enter = [Step(gesture=ENTER)] if screen.focused_field else []
        return [*scrolls, *likely, *hinted, *enter, *_pulls(screen), Step(gesture=BACK), *others]


def _legs(bench: Bench) -> list[_Leg]:
    recording = bench.survey.recording
    ways = [
        [portable_facts(screen.facts, recording.values) for screen in screens]
        for screens in (*(each.screens for each in recording.steps), recording.screens)
    ]
    legs = [_Leg(each.step, ways[i], ways[i + 1][-1]) for i, each in enumerate(recording.steps)]
    return [*legs, _Leg(None, ways[-1], None)]


def _focusing(step: Step) -> Step:
    assert step.target
    left, top, right, bottom = step.target.bounds
    # Near the end of the field, so that the cursor lands after any text.
    at = (right - (right - left) // 5, (top + bottom) // 2)
    return Step(gesture=Gesture(kind="tap", at=at), target=step.target)


def _pulls(screen: Screen) -> list[Step]:
    """A drawer from either edge, and a pull to refresh."""
    left, top, right, bottom = screen.windows[0].bounds
    x, y = screen.windows[0].centre
    ends = [((left + 1, y), (right - 1, y)), ((right - 1, y), (left + 1, y))]
    ends.append(((x, (top + y) // 2), (x, (y + bottom) // 2)))
    return [Step(gesture=Gesture(kind="swipe", at=at, to=to)) for at, to in ends]
