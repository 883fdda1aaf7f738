"""Arrays in and numbers out, for trainers that take only Gymnasium's own spaces."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from espressogym.control.actions import Action
from espressogym.spec.errors import EspressoGymError
from espressogym.train.adapters.gymnasium.environment import Fields
from espressogym.train.playing import Move, quoted_in


class Numbered(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Shows the screenshot alone, and numbers each screen's valid actions."""

    def __init__(self, env: gymnasium.Env[Any, Any], size: int = 64) -> None:
        super().__init__(env)
        fields = env.observation_space
        if not isinstance(fields, spaces.Dict) or "screenshot" not in fields.spaces:
            raise EspressoGymError("Numbered needs an environment with screenshots.")
        self.observation_space, self.action_space = fields["screenshot"], spaces.Discrete(size)
        self._size = size
        self._actions: list[Action] = []

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Any, Fields]:
        return self._show(*self.env.reset(seed=seed, options=options))

    def step(self, action: int) -> tuple[Any, SupportsFloat, bool, bool, Fields]:
        """A number that the mask rules out is an invalid action."""
        move: Move = self._actions[action] if 0 <= action < len(self._actions) else {}
        seen, reward, terminated, truncated, info = self.env.step(move)
        pixels, info = self._show(seen, info)
        return pixels, reward, terminated, truncated, info

    def _show(self, seen: Fields, info: Fields) -> tuple[Any, Fields]:
        valid = info["screen"].valid_actions(quoted_in(seen["goal"]))
        # What needs no element comes first, so that finishing has one number on every screen.
        anywhere = [each for each in reversed(valid) if not each.placed]
        self._actions = [*anywhere, *(each for each in valid if each.placed)][: self._size]
        mask = (np.arange(self._size) < len(self._actions)).astype(np.int8)
        return seen["screenshot"], {**info, "actions": tuple(self._actions), "action_mask": mask}
