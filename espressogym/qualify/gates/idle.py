"""Shows that no timeout of the test ends the episode of a slow agent.

A timeout has to wrap the test, so it shows among the parked thread's callers. If they are all
known, and none has a timer running, there is nothing to wait for.
"""

import re
from collections.abc import Mapping
from typing import Any

from espressogym.qualify.bench import DEVICE_FAULTS, Bench
from espressogym.qualify.failures import GateFailed
from espressogym.qualify.gates.solvable import play_original
from espressogym.spec.case import Program
from espressogym.spec.reasons import Reason

# Past the longest default, which is 60 s.
IDLE_SECONDS = 65
_HARMLESS_TIMER_MILLIS = 24 * 3600 * 1000
_KNOWN_CALLERS = (
    *("java.", "jdk.", "sun.", "kotlin.", "kotlinx.coroutines.", "junit.", "org.junit."),
    *("android.app.", "android.test.", "android.support.test.", "androidx.test."),
    *("androidx.compose.ui.test.", "dagger.hilt.", "org.mockito.", "espressogym."),
)
_TEST_THREADS = ("InstrumentationThread", "FailOnTimeout$CallableStatement")

# Each test APK and suspect that an episode has outlived in this process.
_outlived: set[tuple[str, str]] = set()


def idle(bench: Bench) -> str:
    case = bench.case
    timeouts = bench.survey.timeouts
    if timeouts["junit_timer"]:
        raise GateFailed("A JUnit timeout is running.", Reason.IDLE_TIMEOUT)
    suspects = find_suspects(timeouts, case.program)
    if not suspects:
        return "No caller of the test can time it out."
    keys = {(case.instrumentation.test.file.sha256, suspect) for suspect in suspects}
    if keys <= _outlived:
        return f"Another case of this APK outlived {IDLE_SECONDS} s under the same callers."
    with bench.episode() as episode:
        episode.poll(episode.step, lambda r: r.terminal.passed or not r.health.ok, IDLE_SECONDS)
        if episode.last.terminal.passed:
            raise GateFailed("The terminal passes by waiting.", Reason.TRIVIAL_TERMINAL)
        if not episode.last.health.ok and episode.last.health.kind not in DEVICE_FAULTS:
            episode.excused = True
            raise GateFailed(f"While idle: {episode.last.health.detail}", Reason.IDLE_TIMEOUT)
        play_original(episode)
    _outlived.update(keys)
    return f"Solved after {IDLE_SECONDS} s of idling under {', '.join(sorted(suspects)[:3])}."


def find_suspects(timeouts: Mapping[str, Any], program: Program) -> frozenset[str]:
    """The callers and timers that might end the test."""
    callers: list[str] = timeouts["callers"]
    method = program.episode_method.partition("[")[0]
    lambdas = (f"{program.class_name}${method}", f"{program.class_name}$$")
    suspects = {
        caller
        for caller in callers
        if caller != program.class_name and not caller.startswith(_KNOWN_CALLERS + lambdas)
    }
    if not any(caller.endswith(_TEST_THREADS) for caller in callers):
        suspects.add(f"a thread of {program.class_name}'s own")
    if any(caller.startswith("kotlinx.coroutines.") for caller in callers):
        timers = " ".join(timeouts.get("coroutine_timers", ["timeMillis=0"]))
        limits = map(int, re.findall(r"timeMillis=(\d+)", timers))
        suspects |= {f"a timer of {limit} ms" for limit in limits if limit < _HARMLESS_TIMER_MILLIS}
    return frozenset(suspects)
