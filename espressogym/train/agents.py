"""Agents that need no model. They mark the top and the bottom of the scale."""

import re
from collections.abc import Callable
from contextlib import suppress
from random import Random

from espressogym.control.act import perform
from espressogym.control.replay import TargetMissing, replay
from espressogym.control.targets import tap_on
from espressogym.runtime.environment import RLEnvironment
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.trace import BACK, Gesture
from espressogym.store.case_sets import ReadyCase

# Acts in a started episode, for at most the given number of steps.
Agent = Callable[[RLEnvironment, ReadyCase, Random, int], None]


def golden(env: RLEnvironment, case: ReadyCase, random: Random, steps: int) -> None:
    trace = case.trace()
    with suppress(TargetMissing):
        for _ in replay(env, trace.steps[:steps] if trace else ()):
            pass


def noop(env: RLEnvironment, case: ReadyCase, random: Random, steps: int) -> None:
    env.step_ended()


def at_random(env: RLEnvironment, case: ReadyCase, random: Random, steps: int) -> None:
    """Taps what can be tapped, types what the goal quotes, and sometimes goes back."""
    quoted = re.findall(r'"([^"]+)"', env.goal)
    for _ in range(steps):
        screen = env.screen()
        gestures = [BACK, *(tap_on(each).gesture for each in screen.elements if each.touchable)]
        if screen.focused_field:
            gestures += [Gesture(kind="type", text=text) for text in quoted]
        perform(env, random.choice(gestures))
        env.step_ended()


AGENTS: dict[str, Agent] = {"golden": golden, "noop": noop, "random": at_random}


def find_agent(name: str) -> Agent:
    if name not in AGENTS:
        raise EspressoGymError(f"There is no agent {name!r}. Choose from: {', '.join(AGENTS)}.")
    return AGENTS[name]
