"""Turns the recording into gestures that solve the case from outside."""

from collections.abc import Callable

from espressogym.control.act import perform
from espressogym.control.targets import aim, find, scroll_gesture
from espressogym.qualify.bench import Bench
from espressogym.qualify.episode import Episode, Facts, Move
from espressogym.qualify.failures import GateFailed
from espressogym.qualify.recording import Recorded
from espressogym.qualify.words import portable_facts
from espressogym.runtime.screen import Screen
from espressogym.runtime.waiting import poll
from espressogym.spec.trace import Gesture, Step

_MOST_SWIPES = 60
_PATIENCE_SECONDS = 2.0


def find_path(bench: Bench) -> None:
    """Sets `bench.path`, falling back on the test's own action blocks."""
    try:
        with bench.episode(bench.raw_case()) as episode:
            bench.path = _Solver(bench, episode).solve()
            bench.survey.finals.append(episode.facts())
        bench.unsolved = None
    except GateFailed as failure:
        bench.path, bench.unsolved = bench.survey.blocks, failure.detail


class _Solver:
    def __init__(self, bench: Bench, episode: Episode) -> None:
        self._recording = bench.survey.recording
        self._terminal = bench.case.terminal
        self._episode = episode
        self._env = episode.env
        self._moves: list[Move] = []
        self._screen = episode.settle(bench.survey.screens[0][0])

    def solve(self) -> list[Move]:
        steps = self._recording.steps
        following = [each.screens for each in steps[1:]] + [self._recording.screens]
        for recorded, screens in zip(steps, following, strict=False):
            self._take(recorded, self._facts(screens[-1]))
        self._finish()
        return self._moves

    def _take(self, recorded: Recorded, expected: Facts) -> None:
        step = recorded.step
        keyed = step.gesture.kind in ("type", "key")
        if keyed and step.target and not self._focused(step):
            left, top, right, bottom = step.target.bounds
            centre = Gesture(kind="tap", at=((left + right) // 2, (top + bottom) // 2))
            self._reach_and_make(Step(gesture=centre, target=step.target), None)
        self._reach_and_make(step, expected)

    def _focused(self, step: Step) -> bool:
        field = step.target and find(self._screen, step.target, self._env.values)
        return field is not None and field is self._screen.focused_field

    def _reach_and_make(self, step: Step, expected: Facts | None) -> None:
        if not self._reach(lambda: aim(self._screen, step, self._env.values) is not None):
            raise GateFailed(f"Found no way to {step}.")
        self._make(step, expected)

    def _finish(self) -> None:
        if not self._reach(lambda: self._env.check(self._terminal.id).passed):
            raise GateFailed("The terminal does not pass after the recorded gestures.")

    def _reach(self, there: Callable[[], bool]) -> bool:
        """Waits, and then scrolls each list each way, as the test may have done by other means."""

        def look() -> bool:
            self._screen = self._env.screen()
            return there()

        if poll(look, bool, _PATIENCE_SECONDS):
            return True
        lists = [each for each in self._screen.elements if "scrollable" in each.flags]
        lists.sort(key=lambda each: "horizontal" in each.flags)
        for scrollable in lists:
            for forward in (True, False):
                step = Step(gesture=scroll_gesture(scrollable, forward=forward), scroll=True)
                for _ in range(_MOST_SWIPES):
                    self._make(step, None)
                    if there():
                        return True
                    if self._screen.xml == self._moves[-1].before.xml:
                        self._moves.pop()
                        break
        return False

    def _make(self, step: Step, expected: Facts | None) -> None:
        before = self._screen
        gesture = aim(before, step, self._env.values)
        assert gesture
        perform(self._env, gesture)
        self._screen = self._episode.settle(expected)
        self._moves.append(Move(step, before, self._episode.facts(self._screen)))

    def _facts(self, recorded: Screen) -> Facts:
        return portable_facts(recorded.facts, self._recording.values)
