"""Plays a trace's steps, as the golden agent."""

from collections.abc import Iterable, Iterator

from espressogym.control.act import perform
from espressogym.control.targets import aim
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.results import StepResult
from espressogym.runtime.waiting import poll
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.trace import Gesture, Step

PATIENCE_SECONDS = 5.0


class TargetMissing(EspressoGymError):
    """The screen does not have what a step acts on."""


def await_target(env: RLEnvironment, step: Step, seconds: float) -> Gesture | None:
    """The step's gesture, once its target is on the screen and has stopped moving."""
    seen: list[Gesture | None] = [None]

    def steady(gesture: Gesture | None) -> bool:
        seen.append(gesture)
        return gesture is not None and gesture in (seen[-2], step.gesture)

    return poll(lambda: aim(env.screen(), step, env.values), steady, seconds)


def replay(env: RLEnvironment, steps: Iterable[Step]) -> Iterator[tuple[Step, StepResult]]:
    """Takes each step in a started episode, and yields it with its result."""
    for step in steps:
        gesture = await_target(env, step, PATIENCE_SECONDS)
        if gesture is None:
            raise TargetMissing(f"Cannot {step}: it is not on the screen of {env.serial}.")
        perform(env, gesture)
        yield step.model_copy(update={"gesture": gesture}), env.step_ended()
