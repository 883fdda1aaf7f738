"""What a server offers: cases on devices, or tool-call tasks."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

from espressogym.control.actions import Action, InvalidAction
from espressogym.store.case_sets import CaseSet
from espressogym.train.playing import EpisodeOptions, Move, Playable, Sight
from espressogym.train.pools import EpisodePool
from espressogym.train.server.wire import ChatObservation, Observation, ScreenObservation
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.replies import Calls, read_calls
from espressogym.train.toolcalls.rows import Call
from espressogym.train.toolcalls.tasks import ToolTask

Listing = dict[str, Any]


class Offer(ABC):
    # The forms of an action, and one of each.
    actions: ClassVar[Any]
    examples: ClassVar[list[dict[str, Any]]]
    observation: ClassVar[type[Observation]]
    # What /tasks shows of each task. It holds no answer.
    listings: list[Listing]
    # How many episodes can run at once, if devices limit that.
    devices: int | None = None

    @abstractmethod
    def episode(
        self, task: str, seed: int | None, options: EpisodeOptions
    ) -> AbstractContextManager[Playable]: ...

    @abstractmethod
    def move(self, action: dict[str, Any]) -> Move:
        """Raises InvalidAction if it has none of the forms."""

    @abstractmethod
    def show(self, sight: Sight) -> dict[str, Any]:
        """The fields of `observation` that are its own."""


class Screens(Offer):
    actions = Action
    examples: ClassVar = [
        {"kind": "tap", "element": 3},
        {"kind": "type", "element": 3, "text": "Milk"},
        {"kind": "scroll", "direction": "down"},
        {"kind": "finish"},
    ]
    observation = ScreenObservation

    def __init__(self, cases: CaseSet, pool: EpisodePool) -> None:
        self._cases, self._pool, self.devices = cases, pool, len(pool)
        shown = {"id", "goal", "split", "difficulty", "app"}
        self.listings = [
            {"task": row.key, **row.model_dump(mode="json", include=shown)} for row in cases.rows
        ]

    def episode(
        self, task: str, seed: int | None, options: EpisodeOptions
    ) -> AbstractContextManager[Playable]:
        return self._pool.episode(self._cases.get(task), seed, options)

    def move(self, action: dict[str, Any]) -> Move:
        try:
            return Action.of(action)
        except InvalidAction as error:
            example = '{"kind": "tap", "element": 3} or {"kind": "finish"}'
            raise InvalidAction(f"{error.reason.rstrip('.')}. Send one like {example}.") from None

    def show(self, sight: Sight) -> dict[str, Any]:
        seen = sight.observation
        assert seen
        return {
            **seen.to_json(),
            "valid_actions": [each.to_json() for each in seen.valid_actions()],
            "screenshot": seen.screenshot and base64.b64encode(seen.screenshot).decode(),
            "messages": (
                sight.prompt.openai() if "dialect" in sight.options.model_fields_set else None
            ),
        }


class Chats(Offer):
    actions = Calls | Call
    examples: ClassVar = [
        {"tool_calls": [{"name": "set_alarm", "arguments": {"hour": 6, "minute": 30}}]},
        {"name": "set_alarm", "arguments": {"hour": 6, "minute": 30}},
    ]
    observation = ChatObservation

    def __init__(self, tasks: Sequence[ToolTask]) -> None:
        self._tasks = {task.key: task for task in tasks}
        self.listings = [{"task": t.key, "goal": t.goal, "split": t.split} for t in tasks]

    def episode(
        self, task: str, seed: int | None, options: EpisodeOptions
    ) -> AbstractContextManager[Playable]:
        return nullcontext(ToolEpisode(self._tasks[task], seed, options))

    def move(self, action: dict[str, Any]) -> Move:
        read_calls(action)
        return action

    def show(self, sight: Sight) -> dict[str, Any]:
        return {"messages": sight.prompt.openai(), "tools": list(sight.tools)}
