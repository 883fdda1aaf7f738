"""Agents that need no model. They mark the top and the bottom of the scale."""

import logging

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.gestures import action_of
from espressogym.control.replay import PATIENCE_SECONDS
from espressogym.control.targets import aim
from espressogym.train.agents import Agent
from espressogym.train.episode import Episode
from espressogym.train.playing import Sight, quoted_in

_log = logging.getLogger(__name__)
_FINISH = Action(kind="finish")
_WAIT = Action(kind="wait", seconds=1)


def noop(sight: Sight) -> Action:
    return _FINISH


def at_random(sight: Sight) -> Action:
    """Takes any valid action but waiting and finishing, and types what the goal quotes."""
    assert sight.observation
    actions = sight.observation.valid_actions(quoted_in(sight.goal))
    return sight.random.choice([each for each in actions if each.kind not in ("wait", "finish")])


def golden(episode: Episode) -> Agent:
    """The one agent that is told the answer. It waits for a target that has not appeared yet."""
    steps = episode.task.trace.steps if episode.task.trace else ()

    def follow(sight: Sight) -> Action:
        assert sight.observation
        taken = [number for number, turn in enumerate(sight.turns, start=1) if turn.did_something]
        waited = len(sight.turns) - max(taken, default=0)
        if len(taken) == len(steps) or waited > PATIENCE_SECONDS:
            return _FINISH
        gesture = aim(sight.observation.screen, steps[len(taken)], episode.values)
        try:
            return action_of(gesture, sight.observation) if gesture else _WAIT
        except InvalidAction as error:
            _log.warning("%s: no action makes its golden step. %s", episode.task.key, error)
            return _FINISH

    return follow
