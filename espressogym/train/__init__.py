"""Episodes for agents: one loop, its rewards, pools of devices, and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from espressogym.train.agents import Agent, play
    from espressogym.train.episode import Episode
    from espressogym.train.playing import AsyncEpisode, EpisodeOptions, Reply, Sight
    from espressogym.train.pools import EpisodePool
    from espressogym.train.rewards import Reward, find_preset, score
    from espressogym.train.rollout import Rollout, Turn

# Imported on first use, so that rescoring needs no device code.
_HOMES = {
    "Agent": "agents",
    "AsyncEpisode": "playing",
    "Episode": "episode",
    "EpisodeOptions": "playing",
    "EpisodePool": "pools",
    "Reply": "playing",
    "Reward": "rewards",
    "Rollout": "rollout",
    "Sight": "playing",
    "Turn": "rollout",
    "find_preset": "rewards",
    "play": "agents",
    "score": "rewards",
}

__all__ = [
    "Agent",
    "AsyncEpisode",
    "Episode",
    "EpisodeOptions",
    "EpisodePool",
    "Reply",
    "Reward",
    "Rollout",
    "Sight",
    "Turn",
    "find_preset",
    "play",
    "score",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
