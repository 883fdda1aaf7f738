"""Times steps and resets on one device. Every step is a gesture of the case's golden trace."""

import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial

import adbutils

from espressogym.bench.figures import Figure, sample, timing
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
_CHECKS_IN_A_BATCH = 50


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


def play(env: RLEnvironment, subject: Subject, take: TakeStep = sdk_step) -> list[float]:
    """One episode. Gives the seconds of each step that changed the screen."""
    seconds = []
    try:
        healthy(env.start())
        for step in subject.steps:
            gesture = await_target(env, step, PATIENCE_SECONDS)
            if gesture is None:
                raise EspressoGymError(f"Cannot {step} in {subject.key}. Choose another case.")
            before, began = env.screen(), time.perf_counter()
            take(env, gesture)
            elapsed = time.perf_counter() - began
            if env.screen().xml != before.xml:
                seconds.append(elapsed)
    finally:
        env.end()
    return seconds


def time_steps(env: RLEnvironment, subject: Subject, take: TakeStep, seconds: float) -> list[float]:
    play(env, subject, take)
    return sample(iter(lambda: play(env, subject, take), None), seconds)


def steps(env: RLEnvironment, subject: Subject, seconds: float) -> dict[str, Figure]:
    def measure(take: TakeStep, target: str = "") -> Figure:
        return timing(time_steps(env, subject, take, seconds), target)

    stock = measure(_stock_step)
    return {
        "step": measure(sdk_step, "15 ms"),
        "step_540x1200": measure(partial(_pictured_step, _SMALL), "25 ms"),
        "step_full_screenshot": measure(partial(_pictured_step, None), "50 ms, 5x less").against(
            stock, "with stock adb"
        ),
        "step_stock_adb": stock,
    }


def checks(env: RLEnvironment, seconds: float) -> dict[str, Figure]:
    """No action has been taken, so the terminal fails."""

    def batches() -> Iterator[list[float]]:
        while True:
            yield [healthy(env.step_ended()).seconds for _ in range(_CHECKS_IN_A_BATCH)]

    try:
        healthy(env.start())
        figure = timing(sample(batches(), seconds), "3 ms")
    finally:
        env.end()
    return {"step_ended": figure}


def resets(env: RLEnvironment, subject: Subject, seconds: float) -> dict[str, Figure]:
    def reset() -> list[float]:
        began = time.perf_counter()
        healthy(env.end())
        healthy(env.start())
        return [time.perf_counter() - began]

    target = "500 ms, 10x less" if subject.toolkit == "compose" else "150 ms, 20x less"
    try:
        healthy(env.start())
        figure = timing(sample(iter(reset, None), seconds), target)
    finally:
        env.end()
    return {"reset": figure}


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
