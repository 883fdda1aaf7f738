"""Episodes behind Gymnasium's `reset` and `step`."""

import logging
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from espressogym.device.adb import connect
from espressogym.device.errors import DeviceError
from espressogym.device.screenshots import capture_image
from espressogym.runtime.faults import device_fault
from espressogym.spec.errors import EspressoGymError
from espressogym.store.filters import unknown
from espressogym.train.adapters.arena import Arena, Seat, Source, describe_fault
from espressogym.train.adapters.gymnasium.spaces import Moves, UnicodeText
from espressogym.train.episode import Episode
from espressogym.train.playing import Move
from espressogym.train.rollout import Rollout

_log = logging.getLogger(__name__)
_LONGEST_TEXT = 65_536
_STARTS = 3
_RESET_OPTIONS = ("task", "seed")
_SEEDS = 2**31

Fields = dict[str, Any]


class EspressoGymEnv(gymnasium.Env[Fields, Move]):
    """One device, which starts at the first `reset`. `choices` are those of an Arena."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        source: Source,
        *,
        screenshot: bool = True,
        width: int = 540,
        height: int = 1200,
        render_mode: str | None = None,
        **choices: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render mode", str(render_mode), self.metadata["render_modes"])
        if height < 1:
            raise EspressoGymError(f"A screenshot cannot be {height} pixels high.")
        self._arena = Arena(source, width=width, **choices)
        self._seat = Seat(self._arena)
        self._takes_pictures = screenshot or render_mode == "rgb_array"
        self._size = (width, height)
        self._pixels = np.zeros((height, width, 3), np.uint8)
        self._text = ""
        self.render_mode = render_mode
        self.tasks = tuple(row.key for row in self._arena.cases.rows)
        # The record of the last episode that ran to its end.
        self.rollout: Rollout | None = None
        self.action_space = Moves()
        self.observation_space = self._fields = spaces.Dict(
            goal=UnicodeText(_LONGEST_TEXT), text=UnicodeText(_LONGEST_TEXT)
        )
        if screenshot:
            self._fields["screenshot"] = spaces.Box(0, 255, self._pixels.shape, np.uint8)

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        """`options` may name the `task` and the episode's `seed`. What they leave out is drawn."""
        super().reset(seed=seed)
        options = {name: value for name, value in (options or {}).items() if value is not None}
        if strangers := options.keys() - _RESET_OPTIONS:
            raise unknown("reset option", min(strangers), _RESET_OPTIONS)
        # `reset` has no way to report a fault, and an error would end a whole vector's run.
        for _ in range(_STARTS):
            task, drawn = map(int, self.np_random.integers((len(self.tasks), _SEEDS)))
            episode = self._seat.start(
                options.get("task", task), options.get("seed", drawn if seed is None else seed)
            )
            blind = self._look(episode)
            if not (blind or episode.done):
                return self._observation(episode), _info(episode)
            fault = self._end(blind)["fault"]
            _log.warning("%s did not start: %s", episode.task.key, fault)
        raise EspressoGymError(f"{_STARTS} episodes in a row did not start. The last: {fault}")

    def step(self, action: Move) -> tuple[Fields, float, bool, bool, Fields]:
        """The whole reward comes with the last step."""
        episode = self._seat.episode
        if isinstance(action, dict):
            action = {k: v.item() if isinstance(v, np.generic) else v for k, v in action.items()}
        turn = episode.step(action)
        blind = None if turn.finishes else self._look(episode)
        info = _info(episode)
        info.update(valid=turn.valid, explanation=turn.explanation)
        if not (blind or episode.done):
            return self._observation(episode), 0.0, False, False, info
        info |= self._end(blind)
        cut = info["ending"] in ("budget", "fault")
        return self._observation(episode), info.pop("reward", 0.0), not cut, cut, info

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return self._pixels.copy()
        return self._text if self.render_mode else None

    def close(self) -> None:
        self._seat.leave()
        self._arena.close()

    def _look(self, episode: Episode) -> DeviceError | None:
        """Gives what went wrong, if anything. Raw pixels spare making and reading a PNG."""
        self._text = episode.observation.text[:_LONGEST_TEXT]
        if self._takes_pictures and episode.health.ok:
            try:
                self._pixels = np.asarray(capture_image(connect(episode.serial), self._size))
            except DeviceError as error:
                return error
        return None

    def _observation(self, episode: Episode) -> Fields:
        seen: Fields = {"goal": episode.goal[:_LONGEST_TEXT], "text": self._text}
        if "screenshot" in self._fields.spaces:
            seen["screenshot"] = self._pixels.copy()
        return seen

    def _end(self, blind: DeviceError | None) -> Fields:
        rollout = self._seat.end()
        # Stopped for want of a screenshot, and not because the agent had hung the app.
        if blind and rollout.ending == "stopped":
            fault = {"success": None, "ending": "fault", "health": device_fault(blind).health}
            rollout = rollout.model_copy(update=fault)
        self.rollout, reward = rollout, self._arena.score(rollout)
        if reward is None:
            return {"ending": "fault", "fault": describe_fault(rollout)}
        return {
            "ending": rollout.ending,
            "success": rollout.success,
            "reward": reward.value,
            "breakdown": reward.breakdown,
        }


def _info(episode: Episode) -> Fields:
    return {
        "task": episode.task.key,
        "seed": episode.seed,
        "serial": episode.serial,
        "screen": episode.observation,
    }
