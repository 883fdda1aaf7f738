"""One client's episodes, one after another."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from typing import Any

from espressogym.control.actions import InvalidAction
from espressogym.spec.errors import EspressoGymError
from espressogym.train.playing import EpisodeOptions, Move, Playable
from espressogym.train.rewards import score
from espressogym.train.server.house import House
from espressogym.train.server.wire import (
    Observation,
    RawReply,
    Refusal,
    Reset,
    Result,
    State,
    checked,
)

_log = logging.getLogger(__name__)
_FROM_STATE = ("episode_id", "task", "goal", "done", "reward", "result")


class Session:
    """Any thread may call it. It holds a device only while an episode runs."""

    def __init__(self, house: House) -> None:
        # Replaced whole, so that it can be read during a step.
        self.state = State()
        # Its client has probably moved on, so any reset may take its place.
        self.spare = False
        self._house = house
        self._episode: Playable | None = None
        self._held = ExitStack()
        self._why_idle = "No episode has been started."
        self._last_used = time.monotonic()
        self._lock = threading.RLock()

    def start(self, task: str, options: EpisodeOptions, asked: Reset) -> Observation:
        with self._working():
            self.close("The last reset failed.")
            self._held.enter_context(self._house.place(self))
            episode = self._held.enter_context(self._house.offer.episode(task, asked.seed, options))
            self._episode = episode
            self.state = State(
                episode_id=asked.episode_id or uuid.uuid4().hex,
                task=task,
                seed=asked.seed or 0,
                goal=episode.goal,
            )
            return self._observe(episode)

    def step(self, action: dict[str, Any]) -> Observation:
        with self._working():
            if (episode := self._episode) is None:
                raise Refusal(HTTPStatus.CONFLICT, f"{self._why_idle} Call /reset first.")
            turn = episode.step(self._move(action))
            self._update(step_count=self.state.step_count + 1, reward=0.0)
            return self._observe(episode, None if turn.valid else turn.explanation)

    def close(self, why: str = "The episode was closed.") -> None:
        """An episode that is left before its end has no reward."""
        with self._lock:
            if self._episode and not self.state.done:
                self._update(done=True, reward=None)
            self._episode, self._why_idle = None, why
            self._held.close()

    def give_way(self) -> bool:
        return self._close_if(lambda: self.spare, "A later reset took the episode's place.")

    def close_if_abandoned(self) -> None:
        limit = self._house.rules.idle_seconds
        why = f"The episode was closed after {limit:g} s without a step."
        if self._close_if(lambda: time.monotonic() - self._last_used > limit, why):
            _log.info("Freed the abandoned episode of %s", self.state.task)

    def _close_if(self, due: Callable[[], bool], why: str) -> bool:
        """Never in the middle of a request."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            if closing := self._episode is not None and due():
                self.close(why)
            return closing
        finally:
            self._lock.release()

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Refusal:
                raise
            except Exception as error:
                _log.error("%s", error, exc_info=not isinstance(error, EspressoGymError))
                self.close("The server could not go on with the episode.")
                raise Refusal(
                    HTTPStatus.SERVICE_UNAVAILABLE,
                    f"The fault is the server's, and the episode has no reward: {error}",
                ) from None
            finally:
                self._last_used = time.monotonic()

    def _move(self, action: dict[str, Any]) -> Move:
        # OpenEnv's typed actions all carry it.
        action = {name: value for name, value in action.items() if name != "metadata"}
        if "reply" in action:
            return checked(RawReply, action).reply
        try:
            return self._house.offer.move(action)
        except InvalidAction as error:
            raise Refusal(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                f"Malformed action, which cost no step. {error.reason} See /schema.",
            ) from None

    def _observe(self, episode: Playable, error: str | None = None) -> Observation:
        if episode.done:
            self._judge(episode)
        offer, state, sight = self._house.offer, self.state, episode.sight()
        return offer.observation.model_construct(
            **{name: getattr(state, name) for name in _FROM_STATE},
            steps_left=sight.steps_left,
            error=error,
            **offer.show(sight),
        )

    def _judge(self, episode: Playable) -> None:
        rollout, rules = episode.end(), self._house.rules
        reward, health = score(rollout, rules.reward, rules.weights), rollout.health
        calls = rollout.kind == "tool_calls"
        result = Result(
            success=rollout.success,
            ending=rollout.ending,
            breakdown=reward.breakdown if reward else {},
            invalid_actions=rollout.invalid_actions,
            violations=rollout.violations,
            fault=None if reward else f"{health.kind}: {health.detail}",
            call_scores=rollout.call_scores if calls else None,
            exact_calls=rollout.exact_calls if calls else None,
        )
        self._update(done=True, reward=reward.value if reward else None, result=result)
        self.close("The episode is over.")

    def _update(self, **fields: object) -> None:
        self.state = self.state.model_copy(update=fields)
