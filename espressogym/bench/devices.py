"""Measures embedded devices as wholes: their start, memory, idleness and scaling."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median

import psutil

from espressogym.bench.figures import Figure, timing
from espressogym.bench.stepping import healthy, play
from espressogym.bench.subjects import Subject
from espressogym.device import registry
from espressogym.runtime.environment import RLEnvironment
from espressogym.spec.settings import Settings

_CROWD = 8
_EARLY_EPISODES, _LATE_EPISODES = 50, 2000
# The heap swings between collections, so memory is the median over this many last episodes.
_READINGS = 20


def cold_starts(subject: Subject, settings: Settings, seconds: float) -> dict[str, Figure]:
    """A fresh JVM for each episode, which is also the baseline of a reset."""
    starts: list[float] = []
    cycles: list[float] = []
    deadline = time.monotonic() + seconds
    while len(starts) < 3 or time.monotonic() < deadline:
        began = time.perf_counter()
        with RLEnvironment(subject.config_path, settings=settings) as env:
            healthy(env.start())
            starts.append(time.perf_counter() - began)
            env.end()
        cycles.append(time.perf_counter() - began)
    # The first may have filled the cache.
    return {"cold_start": timing(starts[1:], "1500 ms"), "reset_fresh_jvm": timing(cycles[1:])}


def idleness(subject: Subject, settings: Settings, seconds: float) -> dict[str, Figure]:
    """In an episode, as while an agent thinks."""
    with _devices(subject, settings, 1) as (env,):
        play(env, subject)
        healthy(env.start())
        time.sleep(seconds / 2)
        used = -_cpu_seconds(env)
        time.sleep(2 * seconds)
        used += _cpu_seconds(env)
    return {"idle_cpu": Figure(round(100 * used / (2 * seconds), 2), "% of a core", target="1%")}


def scaling(subject: Subject, settings: Settings, seconds: float) -> dict[str, Figure]:
    """Whole episodes, resets included, with a thread of this process for each device."""

    def rate(env: RLEnvironment) -> float:
        began, steps = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            steps += len(play(env, subject))
        return steps / (time.monotonic() - began)

    with _devices(subject, settings, 2) as envs, ThreadPoolExecutor() as threads:
        # Compiling the app would take the second core.
        for _ in range(2):
            list(threads.map(rate, envs))
        before, both, after = rate(envs[0]), sum(threads.map(rate, envs)), rate(envs[1])
    one = round((before + after) / 2, 1)
    figure = Figure(round(both, 1), "steps/s", one, "on one device", target="1.7x more")
    return {"two_devices": figure}


def crowd_memory(subject: Subject, settings: Settings) -> dict[str, Figure]:
    with _devices(subject, settings, _CROWD) as envs:
        for env in envs:
            for _ in range(_EARLY_EPISODES):
                play(env, subject)
            healthy(env.start())
        sizes = [_megabytes(env) for env in envs]
    figure = Figure(median(sizes), "MB", p99=max(sizes), samples=_CROWD, target="200 MB")
    return {"memory_of_eight": figure}


def memory_growth(subject: Subject, settings: Settings) -> dict[str, Figure]:
    def after(env: RLEnvironment, episodes: int) -> float:
        sizes = []
        for left in range(episodes, 0, -1):
            play(env, subject)
            if left <= _READINGS:
                sizes.append(_megabytes(env))
        return round(median(sizes), 1)

    with _devices(subject, settings, 1) as (env,):
        early = after(env, _EARLY_EPISODES)
        late = after(env, _LATE_EPISODES - _EARLY_EPISODES)
    figure = Figure(late, "MB", early, f"after {_EARLY_EPISODES}", target="1.1x more at most")
    return {f"memory_after_{_LATE_EPISODES}": figure}


@contextmanager
def _devices(subject: Subject, settings: Settings, count: int) -> Iterator[list[RLEnvironment]]:
    with ExitStack() as stack:
        yield [
            stack.enter_context(RLEnvironment(subject.config_path, settings=settings))
            for _ in range(count)
        ]


def _processes(env: RLEnvironment) -> list[psutil.Process]:
    """The daemon, the sandbox and the JVM."""
    entry = registry.find(env.serial)
    assert entry
    daemon = psutil.Process(entry.pid)
    return [daemon, *daemon.children(recursive=True)]


def _cpu_seconds(env: RLEnvironment) -> float:
    return sum(
        times.user + times.system for times in map(psutil.Process.cpu_times, _processes(env))
    )


def _megabytes(env: RLEnvironment) -> float:
    """PSS. Where the system does not tell it, RSS, which is larger."""
    memories = [each.memory_full_info() for each in _processes(env)]
    return round(sum(getattr(each, "pss", each.rss) for each in memories) / 1e6, 1)
