"""What labelling one test gave, and what it cost."""

from dataclasses import dataclass, field

from espressogym.spec.label import Label
from espressogym.spec.reasons import Rejection
from espressogym.spec.record import Record

# An earlier label, and why the guard, the compiler or a gate refused it.
Attempt = tuple[Label, Rejection]


class Usage(Record):
    requests: int = 0
    # Answers that were sent back with their errors.
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None if the model's price is unknown.
    cost_usd: float | None = 0.0
    seconds: float = 0.0
    cached: bool = False


@dataclass(frozen=True)
class Outcome:
    result: Label | Rejection
    usage: Usage = field(default_factory=Usage)
