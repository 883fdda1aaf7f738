"""An agent is a function from what it sees to its next move."""

from collections.abc import Callable

from espressogym.spec.errors import EspressoGymError
from espressogym.train.playing import Move, Playable, Sight
from espressogym.train.rollout import Rollout

# `sight` holds the history and the seeded randomness, so one agent can play many episodes at once.
Agent = Callable[[Sight], Move]


class AgentFault(EspressoGymError):
    """What the agent runs on has failed, such as its model's server. The episode has no reward."""


def play(episode: Playable, agent: Agent) -> Rollout:
    while not episode.done:
        episode.step(agent(episode.sight()))
    return episode.end()
