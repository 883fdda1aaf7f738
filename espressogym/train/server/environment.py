"""A session as OpenEnv's server wants it, for WebSocket clients and the task API."""

from importlib.metadata import version
from typing import Any

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import EnvironmentMetadata

from espressogym.train.server.house import House
from espressogym.train.server.offers import Listing
from espressogym.train.server.session import Session
from espressogym.train.server.wire import AnyAction, Observation, Reset, State, checked

NAME = "espressogym"


class SessionEnvironment(Environment[AnyAction, Observation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, house: House) -> None:
        super().__init__()
        self._house, self._session = house, Session(house)

    def reset(self, seed: Any = None, episode_id: Any = None, **more: Any) -> Observation:
        asked = checked(Reset, {"seed": seed, "episode_id": episode_id, **more})
        return self._session.start(*self._house.choose(asked), asked)

    def step(self, action: AnyAction, timeout_s: float | None = None, **_: Any) -> Observation:
        return self._session.step(action.model_extra or {})

    @property
    def state(self) -> State:
        return self._session.state

    def close(self) -> None:
        self._session.close()

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(
            name=NAME,
            version=version(NAME),
            description="Android tasks. GET /tasks lists them, and GET /schema gives the actions.",
        )

    def list_splits(self) -> list[str]:
        return list(self._house.splits)

    def list_tasks(self, split: str) -> list[Listing]:
        return self._house.tasks(split)

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def get_task(self, split: str, index: int) -> Listing:
        return self.list_tasks(split)[index]

    def get_task_range(self, split: str, start: int | None, stop: int | None) -> list[Listing]:
        return self.list_tasks(split)[start:stop]
