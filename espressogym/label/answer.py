"""What a model may answer: a label, within bounds that llama.cpp can turn into a grammar."""

from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from espressogym.spec.label import Label, LabelledCheckpoint
from espressogym.spec.record import Record

_Flag = Literal["scroll_only", "mock_backed", "widget_exercise"]


class AnsweredCheckpoint(LabelledCheckpoint):
    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$")
    description: str = Field(default="", max_length=120)


class AnsweredLabel(Label):
    # Ids must be stable, so a model does not choose them.
    id: SkipJsonSchema[str] = "unnamed"
    goal: str = Field(min_length=1, max_length=600)
    checkpoints: tuple[AnsweredCheckpoint, ...] = Field(min_length=1, max_length=8)
    flags: tuple[_Flag, ...] = Field(default=(), max_length=3)


class Answer(Record):
    """Whether the test is a task, why, and if so its label."""

    is_task: bool
    why: str = Field(max_length=200)
    label: AnsweredLabel | None
