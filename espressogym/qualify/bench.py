"""What all the gates of one case share: the device, the case so far, and its golden path."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from statistics import median

from espressogym.qualify.episode import Episode, Facts, Move, Pass
from espressogym.qualify.failures import GateFailed, Interrupted, Narrowed
from espressogym.qualify.recording import Recording
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.faults import Fault
from espressogym.runtime.results import Health, HealthKind
from espressogym.runtime.session import Reply
from espressogym.spec.case import Case, Checkpoint, Policy
from espressogym.spec.reasons import Reason
from espressogym.spec.receipt import Measures
from espressogym.spec.settings import Settings
from espressogym.spec.trace import Step, Trace

DEVICE_FAULTS = (HealthKind.TRANSPORT_LOST, HealthKind.DEVICE_LOST)
# After this many, it is the app that ends its process, not the machine.
_DEATHS_PUT_DOWN_TO_CHANCE = 2
# These tell of the harness or the network, not of a task that is still undone.
_NEVER_A_VERDICT = ("java.io.", "java.net.", "Cancellation", "Interrupted", "Error")


@dataclass
class Survey:
    """What two runs of the test's own actions showed."""

    recording: Recording
    # For each run, the screen before every action block and the final one.
    screens: list[list[Facts]]
    blocks: list[Move]
    seconds: float
    finals: list[Facts]
    # What the episode says of its callers and timers.
    timeouts: Reply


@dataclass
class Bench:
    case: Case
    serial: str
    settings: Settings
    seed: int
    # Other cases of the same APKs.
    neighbours: Sequence[Case]
    survey: Survey = field(init=False)
    # Gestures if they solve the case, and else the test's action blocks.
    path: list[Move] = field(default_factory=list)
    # Why gestures do not solve it.
    unsolved: str | None = None
    trace: Trace | None = None
    episodes: int = 0
    _deaths: int = 0
    _resets: list[float] = field(default_factory=list)
    _checks: list[float] = field(default_factory=list)
    _faults: Counter[str] = field(default_factory=Counter)

    @property
    def measures(self) -> Measures:
        return Measures(
            episodes=self.episodes,
            reset_seconds=median(self._resets or [0]),
            check_seconds=median(self._checks or [0]),
            faults=self._faults,
        )

    @property
    def typed(self) -> list[str]:
        """Each text that the test's actions enter."""
        texts = [each.step.gesture.text for each in self.survey.recording.steps]
        if self.unsolved:
            blocks = self.case.program.blocks
            texts += [value for each in blocks if each.kind == "action" for value in each.values]
        return list(dict.fromkeys(text.strip("\n") for text in texts if text.strip()))

    def steps_of(self, move: Move) -> list[Step]:
        recorded = self.survey.recording.steps
        return [move.step] if move.step else [e.step for e in recorded if e.block == move.action]

    def random(self) -> random.Random:
        return random.Random(self.seed)

    def flag(self, name: str) -> None:
        self.case = flagged(self.case, name)

    def raw_case(self) -> Case:
        """The case with nothing evaluated unasked, and nothing remembered between evaluations."""
        plain = {"policy": Policy.ON_DEMAND, "after": None, "latch": False, "invariant": False}
        checkpoints = tuple(each.model_copy(update=plain) for each in self.case.checkpoints)
        return self.case.model_copy(update={"checkpoints": checkpoints})

    @contextmanager
    def episode(
        self, case: Case | None = None, *, astray: bool = False, seed: int | None = None
    ) -> Iterator[Episode]:
        """A fault leaves the block early. If `astray` of the golden path, the app may fail."""
        self.episodes += 1
        with RLEnvironment(case or self.case, self.serial, settings=self.settings) as env:
            # Unseeded as a rule, so that a case which depends on chance or on the time shows it.
            episode = Episode(env, env.start(seed))
            started = episode.last
            if not env.health.ok and env.health.kind is not HealthKind.SOLVED_AT_START:
                self._inspect(episode, astray=False)
            try:
                with suppress(Fault):
                    yield episode
            except GateFailed:
                self._inspect(episode, astray=astray)
                raise
            self._inspect(episode, astray=astray)
            if episode.last.success is not None:
                self._resets.append(started.seconds + episode.last.seconds)
            self._checks += episode.step_seconds

    def attempt(self, moves: Sequence[Move]) -> Pass | None:
        """Takes what it can of moves that ought to earn nothing."""
        with self.episode(astray=True) as episode:
            for move in moves:
                if not episode.take(move) and move.leads_to is not None:
                    raise GateFailed(f"Could not {move}.")
            return episode.conclude()
        return None

    def _inspect(self, episode: Episode, *, astray: bool) -> None:
        health = episode.env.health
        if health.ok or episode.excused:
            return
        self._faults[health.kind] += 1
        if health.kind in DEVICE_FAULTS:
            raise Interrupted(health.detail)
        if health.kind is HealthKind.PROCESS_DIED and self._deaths < _DEATHS_PUT_DOWN_TO_CHANCE:
            self._deaths += 1
            raise Interrupted(health.detail)
        if health.kind is HealthKind.ASSERTION_ERROR:
            self._learn_failure(health)
            raise GateFailed(health.detail, Reason.MUTATION_UNHEALTHY if astray else None)
        if health.kind is HealthKind.NEEDS_EMULATOR and not astray:
            raise GateFailed(health.detail, Reason.NEEDS_EMULATOR)
        if not astray or health.kind is HealthKind.SOLVED_AT_START:
            raise GateFailed(health.detail)

    def _learn_failure(self, health: Health) -> None:
        """An assertion may trip over a state that its author never pictured: an empty list."""
        for checkpoint in self.case.checkpoints:
            thrown = health.exception
            if checkpoint.id != health.checkpoint or not thrown or thrown in checkpoint.fails_with:
                continue
            if not any(mark in thrown for mark in _NEVER_A_VERDICT):
                case = changed(self.case, checkpoint, fails_with=(*checkpoint.fails_with, thrown))
                raise Narrowed(case, f"{thrown} counts as a failure of {checkpoint.id!r}")


def changed(case: Case, checkpoint: Checkpoint, **fields: object) -> Case:
    checkpoints = tuple(
        each.model_copy(update=fields) if each.id == checkpoint.id else each
        for each in case.checkpoints
    )
    return case.model_copy(update={"checkpoints": checkpoints})


def flagged(case: Case, name: str) -> Case:
    return case.model_copy(update={"flags": tuple(dict.fromkeys((*case.flags, name)))})
