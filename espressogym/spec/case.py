"""A case: all that a training host needs to run one environment."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from espressogym.spec.artifact import Instrumentation
from espressogym.spec.label import Name, TestRef
from espressogym.spec.record import Record


class Policy(StrEnum):
    EVERY_STEP = "every_step"
    EVERY_N_STEPS = "every_n_steps"
    ON_DEMAND = "on_demand"
    AT_END = "at_end"


class Checkpoint(Record):
    id: Name
    description: str = ""
    # The branch of the episode's switch that holds its assertions.
    block: int = Field(ge=0)
    score: float = Field(default=1.0, ge=0)
    latch: bool = False
    invariant: bool = False
    # Counts only once that earlier checkpoint has passed.
    after: Name | None = None
    policy: Policy = Policy.EVERY_STEP
    every: int = Field(default=1, ge=1)


class Block(Record):
    """One branch of the episode's switch. Blocks are numbered from 0 in the test's order."""

    kind: Literal["action", "check"]
    # In the original file.
    line: int
    source: str
    # Known text that an action types, or that a check compares with.
    values: tuple[str, ...] = ()


class Program(Record):
    """The methods generated for one case, in the test's own class."""

    # The JVM's binary name, as `am instrument -e class` takes it.
    class_name: str
    untouched_method: str
    labelled_method: str
    episode_method: str
    blocks: tuple[Block, ...]


class Case(Record):
    format: Literal[1] = 1
    id: Name
    # `{{name}}` is filled in by `start()`.
    goal: str
    # The last one is the terminal.
    checkpoints: tuple[Checkpoint, ...] = Field(min_length=1)
    flags: tuple[Name, ...] = ()
    test: TestRef
    program: Program
    instrumentation: Instrumentation
