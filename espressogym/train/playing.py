"""What every kind of episode has in common, with a device or without."""

import asyncio
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from random import Random
from typing import Any, Protocol

from pydantic import Field, field_validator

from espressogym.control.actions import Action
from espressogym.control.dialects import DEFAULT_DIALECT, Exchange, Prompt, find_dialect
from espressogym.control.dialects.base import LONGEST_REPLY
from espressogym.control.dialects.chat import Message
from espressogym.control.observation import Observation
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import Record
from espressogym.train.rollout import Rollout, Turn

MAX_STEPS = 10_000


class EpisodeOptions(Record):
    # The step budget. By default 50, or twice the golden trace if that is more.
    steps: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    # In which a reply of text is read.
    dialect: str = DEFAULT_DIALECT
    # A dialect that cannot do without screenshots gets them anyway.
    screenshot: bool = False
    # Whether prompts show them. Otherwise they are only for the record.
    vision: bool = True
    # Of the screenshot's shorter side. None keeps the screen's own.
    width: int | None = Field(default=None, ge=32, le=4096)
    # Off by default, because trying every option would then pay.
    end_on_success: bool = False

    @field_validator("dialect")
    @classmethod
    def _check_dialect(cls, name: str) -> str:
        find_dialect(name)
        return name

    def shown(self, seen: Observation) -> Observation:
        """As a prompt shows it, which decides what a reply's coordinates mean."""
        sees = self.vision or find_dialect(self.dialect).needs_screenshot
        return seen if sees or not seen.screenshot else replace(seen, screenshot=None)


@dataclass(frozen=True)
class Reply:
    """A model's answer, with a prompt of the agent's own making for the rollout to keep."""

    text: str
    prompt: Prompt | None = None


# An action, an action's JSON object, or a reply in the episode's dialect.
Move = Action | Mapping[str, Any] | str | Reply


@dataclass(frozen=True)
class Sight:
    """All that an agent may know. It holds no checkpoint."""

    goal: str
    # None in a tool-call task.
    observation: Observation | None
    turns: tuple[Turn, ...]
    steps_left: int
    options: EpisodeOptions
    # Seeded by the case and the seed, and kept from turn to turn.
    random: Random
    # A tool-call task's conversation so far, and its tools.
    messages: tuple[Message, ...] = ()
    tools: tuple[Message, ...] = ()

    @cached_property
    def prompt(self) -> Prompt:
        """The request to a model, in the episode's dialect. Once read, the turn records it."""
        if self.observation is None:
            return Prompt(self.messages)
        dialect, shown = find_dialect(self.options.dialect), self.options.shown
        history = [
            Exchange(
                shown(turn.observation), turn.reply or str(turn.action or ""), turn.explanation
            )
            for turn in self.turns
            if turn.observation
        ]
        return dialect.prompt(self.goal, shown(self.observation), history)

    @property
    def prompt_if_read(self) -> Prompt | None:
        return vars(self).get("prompt")


class Playable(Protocol):
    @property
    def goal(self) -> str: ...

    @property
    def done(self) -> bool: ...

    def sight(self) -> Sight: ...

    def step(self, move: Move) -> Turn: ...

    def end(self) -> Rollout: ...


class AsyncEpisode:
    """An episode whose `step` and `end` are awaited. Either may be cancelled."""

    def __init__(self, episode: Playable, run: Callable[[Callable[[], Any]], Future[Any]]) -> None:
        self._episode, self._run = episode, run

    def __getattr__(self, name: str) -> Any:
        return getattr(self._episode, name)

    async def step(self, move: Move) -> Turn:
        turn: Turn = await asyncio.wrap_future(self._run(lambda: self._episode.step(move)))
        return turn

    async def end(self) -> Rollout:
        rollout: Rollout = await asyncio.wrap_future(self._run(self._episode.end))
        return rollout


def storable(reply: str) -> str:
    return reply[:LONGEST_REPLY].encode(errors="replace").decode()


def check_seed(seed: int | None) -> int:
    if seed is not None and not (isinstance(seed, Integral) and 0 <= int(seed) < 2**64):
        raise EspressoGymError(f"{seed!r} is no seed. Give a whole number from 0 to 2**64 - 1.")
    return int(seed or 0)


def quoted_in(goal: str) -> list[str]:
    """The texts that an agent with no words of its own can type."""
    return re.findall(r'"([^"]+)"', goal)
