"""A label: where a test's task starts, what proves it done, and how to ask for it."""

from typing import Annotated

from pydantic import Field

from espressogym.spec.record import Record

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=200)]


class TestRef(Record):
    """One test method of a repository."""

    __test__ = False

    # From the repository's root, with forward slashes.
    path: str
    # The innermost declaring class, without its package.
    class_name: str
    method: str


class Position(Record):
    """Where a statement, or a link of a call chain, begins in the original file."""

    line: int = Field(ge=1)
    # Counted from 0 in bytes. None means the first statement that begins on the line.
    column: int | None = Field(default=None, ge=0)


class LabelledCheckpoint(Record):
    """The run of assertions that begins at `at`."""

    id: Name
    at: Position
    description: str = Field(default="", max_length=500)
    invariant: bool = False


class Label(Record):
    """The last checkpoint that is no invariant is the terminal."""

    id: Name
    # `{{name}}` stands for a value that the test makes at run time.
    goal: str = Field(min_length=1, max_length=2000)
    start: Position
    checkpoints: tuple[LabelledCheckpoint, ...] = Field(min_length=1, max_length=50)
    # Weaknesses that users may filter on, such as "scroll_only" or "mock_backed".
    flags: tuple[Name, ...] = Field(default=(), max_length=10)
