"""Times steps and resets on one device. Every step is a gesture of the case's golden trace."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import adbutils

from espressogym.bench.figures import Figure, sample, seconds_of, timing
from espressogym.bench.subjects import Subject
from espressogym.control.act import perform
from espressogym.control.replay import PATIENCE_SECONDS, await_target
from espressogym.device.screenshots import Size, capture_png
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.results import StepResult
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.trace import Gesture

TakeStep = Callable[[RLEnvironment, Gesture], None]
_SMALL: Size = (540, 1200)


def healthy(result: StepResult) -> StepResult:
    if not result.health.ok:
        raise EspressoGymError(
            f"An episode failed with {result.health.kind}: {result.health.detail}"
        )
    return result


def sdk_step(env: RLEnvironment, gesture: Gesture) -> None:
    perform(env, gesture)
    env.screen()
    healthy(env.step_ended())


@contextmanager
def episode(env: RLEnvironment) -> Iterator[None]:
    started = env.start()
    try:
        healthy(started)
        yield
    finally:
        # A reset that fails may have ended it already.
        with suppress(EspressoGymError):
            env.end()


def play(env: RLEnvironment, subject: Subject, take: TakeStep = sdk_step) -> list[float]:
    """One episode. Gives the seconds of each step that changed the screen."""
    seconds = []
    with episode(env):
        for step in subject.steps:
            gesture = await_target(env, step, PATIENCE_SECONDS)
            if gesture is None:
                raise EspressoGymError(f"Cannot {step} in {subject.key}. Choose another case.")
            before = env.screen()
            elapsed = seconds_of(take, env, gesture)
            if env.screen().xml != before.xml:
                seconds.append(elapsed)
    return seconds


def steps(env: RLEnvironment, subject: Subject, seconds: float) -> dict[str, Figure]:
    def measure(take: TakeStep, target: str = "") -> Figure:
        play(env, subject, take)
        return timing(sample(lambda: play(env, subject, take), seconds), target)

    # The app's code is still being compiled at first.
    measure(sdk_step)
    plain = measure(sdk_step, "15 ms")
    small = measure(partial(_pictured_step, _SMALL), "25 ms")
    full = measure(partial(_pictured_step, None), "50 ms, 5x less")
    stock = measure(_stock_step)
    return {
        "step": plain,
        "step_540x1200": small,
        "step_full_screenshot": full.against(stock, "with stock adb"),
        "step_stock_adb": stock,
    }


def checks(env: RLEnvironment, seconds: float) -> dict[str, Figure]:
    """No action has been taken, so the terminal fails."""
    with episode(env):
        samples = sample(lambda: [seconds_of(lambda: healthy(env.step_ended()))], seconds)
    return {"step_ended": timing(samples, "3 ms")}


def resets(env: RLEnvironment, subject: Subject, seconds: float) -> dict[str, Figure]:
    def reset() -> None:
        healthy(env.end())
        healthy(env.start())

    with episode(env):
        samples = sample(lambda: [seconds_of(reset)], seconds)
    target = "500 ms, 10x less" if subject.toolkit == "compose" else "150 ms, 20x less"
    return {"reset": timing(samples, target)}


def _pictured_step(size: Size | None, env: RLEnvironment, gesture: Gesture) -> None:
    sdk_step(env, gesture)
    capture_png(env.device, size)


def _stock_step(env: RLEnvironment, gesture: Gesture) -> None:
    """It is let off the checkpoints, and off a process for any gesture but a tap."""

    def adb(*arguments: str) -> None:
        command = [adbutils.adb_path(), "-s", env.serial, *arguments]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise EspressoGymError(f"`adb {' '.join(arguments)}` failed on {env.serial}.")

    if gesture.kind == "tap":
        adb("shell", "input", "tap", *map(str, gesture.at))
    else:
        perform(env, gesture)
    adb("exec-out", "screencap", "-p")
    adb("exec-out", "uiautomator", "dump", "/dev/tty")
