"""A case: all that a training host needs to run one environment."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field, model_validator

from espressogym.spec.artifact import Instrumentation, PackageName
from espressogym.spec.label import Name, TestRef
from espressogym.spec.record import Record


class Policy(StrEnum):
    EVERY_STEP = "every_step"
    EVERY_N_STEPS = "every_n_steps"
    ON_DEMAND = "on_demand"
    AT_END = "at_end"


class Anchor(Record):
    """Facts of the screen, as `Screen.facts` words them, that a checkpoint also demands."""

    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()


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
    anchor: Anchor | None = None
    # Exception classes that mean "not done yet" here, such as indexing a list that is still empty.
    fails_with: tuple[str, ...] = ()
    # The test itself checks this while the app is not in front.
    outside_app: bool = False

    @property
    def polled(self) -> bool:
        return self.policy in (Policy.EVERY_STEP, Policy.EVERY_N_STEPS)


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
    # The last one that is no invariant is the terminal.
    checkpoints: tuple[Checkpoint, ...] = Field(min_length=1)
    flags: tuple[Name, ...] = ()
    test: TestRef
    program: Program
    instrumentation: Instrumentation
    # Granted to the app at each start, because its test takes them for granted.
    permissions: tuple[PackageName, ...] = ()

    @model_validator(mode="after")
    def _check_checkpoints(self) -> Self:
        earlier: set[str] = set()
        blocks = self.program.blocks
        for checkpoint in self.checkpoints:
            if checkpoint.id in earlier:
                raise ValueError(f"two checkpoints are called {checkpoint.id!r}")
            if checkpoint.after is not None and checkpoint.after not in earlier:
                raise ValueError(f"{checkpoint.id!r} comes after no earlier checkpoint")
            # Polling an action block would play for the agent.
            if checkpoint.block >= len(blocks) or blocks[checkpoint.block].kind != "check":
                raise ValueError(f"{checkpoint.id!r} names no check block")
            earlier.add(checkpoint.id)
        if all(checkpoint.invariant for checkpoint in self.checkpoints):
            raise ValueError("every checkpoint is an invariant, so there is no terminal")
        return self

    @property
    def terminal(self) -> Checkpoint:
        return next(each for each in reversed(self.checkpoints) if not each.invariant)


def fill(text: str, values: Mapping[str, str]) -> str:
    """Puts an episode's run-time values in the place of their `{{name}}`."""
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values.get(found[1], found[0]), text)
