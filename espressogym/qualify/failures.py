"""The ways in which a gate stops short."""

from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.reasons import Reason


class BrokenDevice(EspressoGymError):
    """The device kept failing, which says nothing about the case."""


class Interrupted(Exception):
    """The infrastructure failed once. The gate starts over."""


class GateFailed(Exception):
    """Without a reason, the gate's own applies, provided that it fails a second time."""

    def __init__(self, detail: str, reason: Reason | None = None, line: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.reason = reason
        self.line = line


class Narrowed(Exception):
    """The gate found a weakness that a stricter case does not have."""

    def __init__(self, case: Case, note: str, weakness: GateFailed | None = None) -> None:
        super().__init__(note)
        self.case = case
        self.note = note
        # The verdict if the stricter case turns out to be unsolvable.
        self.weakness = weakness
