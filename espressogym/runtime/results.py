"""What an episode reports: the evidence of each checkpoint, and apart from it, health."""

from enum import StrEnum, auto
from typing import Literal

from pydantic import ConfigDict, computed_field

from espressogym.spec.record import Record


class CheckpointState(StrEnum):
    PASSED = "PASSED"
    FAILED = "FAILED"
    # The app is not in front or is busy, or the checkpoint has not been evaluated yet.
    NOT_OBSERVABLE = "NOT_OBSERVABLE"
    # There is no verdict. `health` says why.
    ERROR = "ERROR"


class HealthKind(StrEnum):
    OK = auto()
    SETUP_FAILED = auto()
    SOLVED_AT_START = auto()
    APP_CRASHED = auto()
    APP_EXITED = auto()
    NOT_RESPONDING = auto()
    PROCESS_DIED = auto()
    ASSERTION_ERROR = auto()
    NEEDS_EMULATOR = auto()
    TRANSPORT_LOST = auto()
    DEVICE_LOST = auto()


_FAILURES_OF_THE_APP = (HealthKind.APP_CRASHED, HealthKind.APP_EXITED, HealthKind.NOT_RESPONDING)


class Health(Record):
    # Its JSON also holds the computed fields.
    model_config = ConfigDict(extra="ignore")

    kind: HealthKind = HealthKind.OK
    detail: str = ""
    # The stack or the log lines that show the fault.
    log: str = ""
    # For an assertion's error: its checkpoint, and the class of what it threw.
    checkpoint: str | None = None
    exception: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return self.kind is HealthKind.OK

    @computed_field  # type: ignore[prop-decorator]
    @property
    def blame(self) -> Literal["app", "infrastructure"] | None:
        """The app is blamed only if it failed after the agent was given control."""
        if self.ok:
            return None
        return "app" if self.kind in _FAILURES_OF_THE_APP else "infrastructure"


class CheckpointResult(Record):
    id: str
    state: CheckpointState
    message: str = ""
    # The step in which it was evaluated, counted from 0 at `start()`.
    step: int | None = None
    seconds: float = 0
    # The class of the exception that the assertion threw.
    exception: str | None = None

    @property
    def passed(self) -> bool:
        return self.state is CheckpointState.PASSED


class StepResult(Record):
    step: int
    checkpoints: dict[str, CheckpointResult]
    terminal: CheckpointResult
    # The invariants that have been broken in this episode.
    violations: tuple[str, ...]
    health: Health
    seconds: float
    # Set by `end()` alone, and left None by a fault of the infrastructure.
    success: bool | None = None
    reason: str | None = None
    # The test's cleanup failed or was cut short. The verdicts were taken before it.
    cleanup_error: str | None = None

    def to_json(self) -> str:
        return self.model_dump_json()
