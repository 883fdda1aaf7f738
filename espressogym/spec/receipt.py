"""The evidence that a case passed a gate."""

from enum import StrEnum, auto

from espressogym.spec.artifact import Sha256
from espressogym.spec.case import Case
from espressogym.spec.reasons import Rejection
from espressogym.spec.record import Record
from espressogym.spec.trace import Trace


class Gate(StrEnum):
    ORIGINAL = auto()
    GOLDEN = auto()
    NO_OP = "no-op"
    TRUNCATE = auto()
    MUTATE = auto()
    SHORTCUT = auto()
    DETOUR = auto()
    RESET = auto()
    ORDER = auto()
    PURITY = auto()
    GOAL = auto()
    IDLE = auto()
    OUTSIDE = auto()


# The outside gate only marks a case as proven solvable.
DECIDING_GATES = frozenset(Gate) - {Gate.OUTSIDE}


class Receipt(Record):
    gate: Gate
    passed: bool
    # The device's `ro.build.fingerprint`.
    device: str
    seed: int
    # `Case.digest()` of the case as it was after narrowing.
    case_sha256: Sha256
    apks: tuple[Sha256, ...]
    # Of the code that ran the gate and gave the verdicts.
    code_sha256: Sha256
    episodes: int
    seconds: float
    detail: str = ""


class Measures(Record):
    """How the device did while the gates ran. Times are medians."""

    episodes: int = 0
    reset_seconds: float = 0
    check_seconds: float = 0
    # By kind of health, of those that the gates did not cause on purpose.
    faults: dict[str, int] = {}  # noqa: RUF012


class Qualification(Record):
    # As narrowed.
    case: Case
    receipts: tuple[Receipt, ...]
    narrowings: tuple[str, ...] = ()
    trace: Trace | None = None
    rejection: Rejection | None = None
    measures: Measures = Measures()

    @property
    def proven(self) -> bool:
        """Plain gestures over adb solve it."""
        return any(each.gate is Gate.OUTSIDE and each.passed for each in self.receipts)
