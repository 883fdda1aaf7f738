"""The one episode loop: reads a move, plays it, and records what came of it."""

import threading
import time
from collections.abc import Mapping
from random import Random

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.controller import Outcome
from espressogym.control.dialects import Prompt, find_dialect
from espressogym.control.observation import Observation
from espressogym.runtime.results import CheckpointState, Health, HealthKind
from espressogym.spec.case import fill
from espressogym.spec.errors import EspressoGymError
from espressogym.train.playing import EpisodeOptions, Move, Reply, Sight, storable
from espressogym.train.rollout import Ending, Rollout, Turn
from espressogym.train.stations import Camera, Report, Station
from espressogym.train.tasks import Task

# What an episode shows if it could not start.
_NOTHING = Observation("<hierarchy/>", (1, 1))
_UNEARNED = Health(
    kind=HealthKind.SOLVED_AT_START, detail="The terminal holds though the agent never acted."
)


class Episode:
    """A pool starts it. No move raises, and a fault makes it `done`, even at its start."""

    def __init__(self, station: Station, task: Task, seed: int, options: EpisodeOptions) -> None:
        self.task, self.seed, self.options = task, seed, options
        self.budget = options.steps or task.budget
        self.observation = _NOTHING
        self.health = Health()
        self.turns: tuple[Turn, ...] = ()
        self._station: Station | None = station
        self._dialect = find_dialect(options.dialect)
        self._random = Random(f"{seed} {task.key}")
        self._states: list[dict[str, CheckpointState]] = []
        self._violations: tuple[str, ...] = ()
        self._ending: Ending | None = None
        self._sight: Sight | None = None
        self._rollout: Rollout | None = None
        self._lock = threading.Lock()
        self._began = time.perf_counter()
        camera = Camera(options.screenshot or self._dialect.needs_screenshot, options.width)
        report = station.begin(task.case, seed, camera)
        self.serial, self.values = report.serial, report.values
        self.goal = fill(task.case.goal, self.values)
        self._take(report)

    @property
    def done(self) -> bool:
        return self._ending is not None

    @property
    def prompt(self) -> Prompt:
        return self.sight().prompt

    def sight(self) -> Sight:
        if self._sight is None:
            left = 0 if self.done else self.budget - len(self.turns)
            self._sight = Sight(
                self.goal, self.observation, self.turns, left, self.options, self._random
            )
        return self._sight

    def step(self, move: Move) -> Turn:
        """An invalid move costs a step, and its turn explains it."""
        with self._lock:
            station = self._held()
            if self.done:
                raise EspressoGymError(f"The episode is over ({self._ending}). Call end().")
            seen, prompt = self.observation, self.sight().prompt_if_read
            if isinstance(move, Reply):
                prompt, move = move.prompt or prompt, move.text
            action, outcome = self._read(move)
            if action and action.kind == "finish":
                self._ending = "finished"
                self._states.append(self._states[-1])
            else:
                report = station.step(action)
                self._take(report)
                outcome = report.outcome if action else outcome
                self._end_if_due(report)
            turn = Turn(
                observation=seen,
                prompt=prompt,
                reply=storable(move) if isinstance(move, str) else None,
                action=action,
                well_formed=action is not None,
                valid=outcome.valid,
                explanation=outcome.explanation,
            )
            self.turns, self._sight = (*self.turns, turn), None
            return turn

    def end(self) -> Rollout:
        """Makes the final checks. A second call gives the same rollout."""
        with self._lock:
            if self._rollout is None:
                self._ending = self._ending or "stopped"
                station = self._held()
                # What has failed already has no verdict, and the release cleans up after it.
                report = station.end(self._ending) if self.health.ok else Report(self.health)
                self._take(report)
                self._rollout = self._record(bool(report.result and report.result.success))
            return self._rollout

    def abandon(self) -> None:
        """The pool calls this before it gives the device to anyone else."""
        with self._lock:
            self._station, self._ending = None, self._ending or "stopped"

    def _held(self) -> Station:
        if self._station is None:
            raise EspressoGymError("The episode's lease has ended. Play it inside its `with`.")
        return self._station

    def _read(self, move: object) -> tuple[Action | None, Outcome]:
        try:
            if isinstance(move, str):
                return self._dialect.parse(move, self.options.shown(self.observation)), Outcome()
            return Action.of(dict(move) if isinstance(move, Mapping) else move), Outcome()
        except InvalidAction as error:
            return None, Outcome(False, error.reason)

    def _take(self, report: Report) -> None:
        results = report.result.checkpoints.values() if report.result else ()
        self._states.append({each.id: each.state for each in results if each.step is not None})
        self.observation = report.observation or self.observation
        if report.result:
            self._violations = report.result.violations
        if self.health.ok and not report.health.ok:
            self._fail(report.health)

    def _fail(self, health: Health) -> None:
        if health.blame == "app" and len(self._states) == 1:
            # The agent has not been given control yet.
            health = health.model_copy(update={"kind": HealthKind.SETUP_FAILED})
        self.health, self._ending = health, "crash" if health.blame == "app" else "fault"

    def _end_if_due(self, report: Report) -> None:
        if self.done:
            return
        holds = report.result and report.result.terminal.passed and not self._violations
        if self.options.end_on_success and holds:
            self._ending = "solved"
        elif len(self.turns) + 1 >= self.budget:
            self._ending = "budget"

    def _record(self, solved: bool) -> Rollout:
        if solved and self.health.ok and not any(turn.acts for turn in self.turns):
            self._fail(_UNEARNED)
        case = self.task.case
        assert self._ending
        return Rollout(
            case=self.task.key,
            split=self.task.split,
            seed=self.seed,
            goal=self.goal,
            budget=self.budget,
            dialect=self.options.dialect,
            turns=self.turns,
            final=self.observation,
            success=None if self._ending == "fault" else solved and self.health.ok,
            ending=self._ending,
            health=self.health,
            violations=self._violations,
            scores={each.id: each.score for each in case.checkpoints if not each.invariant},
            terminal=case.terminal.id,
            states=tuple(self._states),
            seconds=time.perf_counter() - self._began,
        )
