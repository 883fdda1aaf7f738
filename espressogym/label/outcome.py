"""What labelling one test gave, and what it cost."""

from dataclasses import dataclass, field
from typing import Self

from pydantic import Field, model_validator

from espressogym.spec.label import Label
from espressogym.spec.reasons import Reason, Rejection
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


class Verdict(Record):
    """A label, or why the test is no task that a person would want done."""

    not_a_task: str | None = Field(default=None, min_length=1, max_length=300)
    label: Label | None = None

    @model_validator(mode="after")
    def _is_not_both(self) -> Self:
        if self.label and self.not_a_task:
            raise ValueError("give a label or not_a_task, not both")
        return self

    def result(self) -> Label | Rejection:
        if self.not_a_task:
            return Rejection(code=Reason.NOT_A_TASK, detail=self.not_a_task)
        return self.label or Rejection(
            code=Reason.NO_LABEL, detail="Neither a label nor not_a_task was given."
        )
