"""One episode as a gate drives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from espressogym.control.act import launch, perform
from espressogym.control.replay import PATIENCE_SECONDS, await_target
from espressogym.qualify.failures import GateFailed
from espressogym.qualify.words import portable_facts
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.faults import first_line, needs_emulator
from espressogym.runtime.results import CheckpointResult, StepResult
from espressogym.runtime.screen import Screen
from espressogym.runtime.session import Reply
from espressogym.runtime.verdicts import stack_of
from espressogym.runtime.waiting import T, poll
from espressogym.spec.case import Checkpoint
from espressogym.spec.reasons import Reason
from espressogym.spec.trace import Step

Facts = frozenset[str]
# With no screen to wait for, one that has stood still this long has settled.
_QUIET_SECONDS = 0.04
_QUIET_SECONDS_IF_EXPECTING = 0.3
_LONGEST_SETTLE_SECONDS = 2.0
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Move:
    """A gesture, or for a case that gestures cannot solve, a block of the test's own actions."""

    action: Step | int
    # The screens around it on the golden path.
    before: Screen
    leads_to: Facts | None = None

    @property
    def step(self) -> Step | None:
        return self.action if isinstance(self.action, Step) else None

    def off_path(self) -> "Move":
        return replace(self, leads_to=None)

    def __str__(self) -> str:
        return str(self.step or f"action block {self.action}")


@dataclass(frozen=True)
class Pass:
    """The state in which the terminal passed."""

    facts: Facts
    # The checkpoints that had passed by then.
    reached: frozenset[str]


class Episode:
    def __init__(self, env: RLEnvironment, started: StepResult) -> None:
        self.env = env
        self.case = env.case
        self.last = started
        self.step_seconds: list[float] = []
        # Set by a gate whose finding is the episode's ill health.
        self.excused = False
        self.reached = {key for key, result in started.checkpoints.items() if result.passed}

    def facts(self, screen: Screen | None = None) -> Facts:
        return portable_facts((screen or self.env.screen()).facts, self.env.values)

    def settle(self, expected: Facts | None = None) -> Screen:
        """Waits for the expected screen, or for whichever comes to stay."""
        quiet = _QUIET_SECONDS if expected is None else _QUIET_SECONDS_IF_EXPECTING
        first_seen: dict[str, float] = {}
        waited = 0.0

        def wait(seconds: float) -> None:
            nonlocal waited
            seconds = max(seconds, _QUIET_SECONDS)
            self.env.wait(seconds)
            waited += seconds

        def settled(screen: Screen) -> bool:
            still_for = waited - first_seen.setdefault(screen.xml, waited)
            return self.facts(screen) == expected or still_for >= quiet - _ROUNDING

        return poll(self.env.screen, settled, _LONGEST_SETTLE_SECONDS, wait)

    def poll(self, look: Callable[[], T], until: Callable[[T], object], seconds: float) -> T:
        """Counts the device's seconds."""
        return poll(look, until, seconds, self.env.wait)

    def act(self, block: int, *, record: bool = False) -> Reply:
        return self.env.ask("act", self.env.deadlines.action, block=block, record=record)

    def must_act(self, block: int, *, record: bool = False) -> Reply:
        reply = self.act(block, record=record)
        if "thrown" in reply:
            stack = stack_of(reply)
            line = self.case.program.blocks[block].line
            if lacking := needs_emulator(stack):
                raise GateFailed(lacking, Reason.NEEDS_EMULATOR, line)
            raise GateFailed(f"The test's own action threw {first_line(stack)}", line=line)
        return reply

    def can_take(self, move: Move) -> bool:
        return move.step is None or await_target(self.env, move.step, 0) is not None

    def take(self, move: Move) -> bool:
        """Makes the move if its target is there, and ends the step."""
        if isinstance(move.action, int):
            taken = "thrown" not in self.act(move.action)
        else:
            patience = 0 if move.leads_to is None else PATIENCE_SECONDS
            gesture = await_target(self.env, move.action, patience)
            if taken := gesture is not None:
                perform(self.env, gesture)
        if taken:
            self.settle(move.leads_to)
            self.step()
        return taken

    def reopen(self) -> bool:
        """Opens the app as its icon would, if it has been left, and ends the step."""
        has_left = self.env.ask("ping").get("away") == "left"
        if has_left:
            launch(self.env, self.case.instrumentation.target_package)
            self.settle()
            self.step()
        return has_left

    def follow(self, moves: Sequence[Move]) -> None:
        for move in moves:
            if not self.take(move):
                raise GateFailed(f"Could not {move}.")

    def step(self) -> StepResult:
        self.last = self.env.step_ended()
        self.step_seconds.append(self.last.seconds)
        self.reached |= {key for key, result in self.last.checkpoints.items() if result.passed}
        return self.last

    def await_checkpoint(self, checkpoint: Checkpoint) -> CheckpointResult:
        def evaluate() -> CheckpointResult:
            self.step()
            return self.env.check(checkpoint.id)

        first = self.env.check(checkpoint.id)
        if first.passed:
            return first
        return self.poll(evaluate, lambda it: it.state in ("PASSED", "ERROR"), PATIENCE_SECONDS)

    def passing(self) -> Pass | None:
        """By the last step. Only a terminal that is polled can be seen this way."""
        if not self.last.terminal.passed or self.last.violations:
            return None
        return Pass(self.facts(), frozenset(self.reached))

    def conclude(self) -> Pass | None:
        """Ends an episode that ought to have earned nothing."""
        if not self.env.health.ok:
            return None
        passed = not self.case.terminal.polled and self.env.check(self.case.terminal.id).passed
        state = Pass(self.facts(), frozenset(self.reached))
        result = self.end()
        return state if result.success or (passed and not result.violations) else None

    def must_succeed(self) -> None:
        if self.case.terminal.polled:
            self.await_checkpoint(self.case.terminal)
        else:
            self.settle()
        result = self.end()
        if result.violations:
            raise GateFailed(f"The golden path broke the invariant {result.violations[0]!r}.")
        if not result.success:
            raise self.unmet(self.case.terminal, result.terminal)

    def unmet(self, checkpoint: Checkpoint, result: CheckpointResult) -> GateFailed:
        return GateFailed(
            f"{checkpoint.id!r} is {result.state} on the golden path: {first_line(result.message)}",
            line=self.case.program.blocks[checkpoint.block].line,
        )

    def end(self) -> StepResult:
        self.last = self.env.end()
        return self.last
