"""Importing this registers `EspressoGym-v0` with Gymnasium."""

import gymnasium

from espressogym.train.adapters.gymnasium.environment import EspressoGymEnv
from espressogym.train.adapters.gymnasium.numbering import Numbered

__all__ = ["EspressoGymEnv", "Numbered"]

gymnasium.register(
    "EspressoGym-v0",
    f"{__name__}:EspressoGymEnv",
    # A blinking cursor can make two screenshots of one seed differ.
    nondeterministic=True,
    # That wrapper breaks every later step if the first `reset` raises, as for a mistyped task.
    disable_env_checker=True,
)
