"""Injects a fault at a random moment of each episode, and prints what was reported.

    python -m tests.runtime.fault_campaign CONFIG_PATH EPISODES SEED

The case must be one of the unsound sample's "Tap Send". It kills the adb server that
ANDROID_ADB_SERVER_PORT names, so give it one of its own.
"""

import atexit
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress

import adbutils

from espressogym import RLEnvironment
from espressogym.control.act import perform
from espressogym.control.targets import tap_on
from espressogym.device import registry
from espressogym.device.errors import DeviceError
from espressogym.runtime.deadlines import Deadlines
from espressogym.runtime.faults import Fault
from espressogym.runtime.waiting import poll

DEADLINES = Deadlines(response=3, check=3)
# The sum of the waits that one call can meet, the last being the time to stop a hung app.
LONGEST_CALL = DEADLINES.check + 3 * DEADLINES.response + DEADLINES.cleanup + 5
LATEST_MOMENT = 0.15


def crash_app(env):
    env.device.run("input keyevent KEYCODE_F2")


def exit_app(env):
    env.device.run("input keyevent KEYCODE_F3")


def hang_main_thread(env):
    with suppress(DeviceError):
        env.device.run("input keyevent KEYCODE_F1", DEADLINES.response)


def kill_test_process(env):
    env.device.run(["am", "force-stop", env.case.instrumentation.target_package])


def kill_device(env):
    os.kill(registry.find(env.serial).pid, signal.SIGKILL)
    poll(lambda: registry.find(env.serial), lambda entry: entry is None, 10)


def kill_adb_server(env):
    subprocess.run([adbutils.adb_path(), "kill-server"], capture_output=True)


def cut_socket(env):
    env._session._socket.shutdown(socket.SHUT_RDWR)


FAULTS = {
    crash_app: {"app_crashed"},
    exit_app: {"app_exited"},
    hang_main_thread: {"not_responding"},
    kill_test_process: {"process_died"},
    kill_device: {"device_lost", "transport_lost"},
    kill_adb_server: {"device_lost", "transport_lost"},
    cut_socket: {"transport_lost"},
}
DURING_SETUP = (kill_test_process, kill_device, kill_adb_server)


def send(env):
    button = next(each for each in env.screen().elements if each.resource_id.endswith("/send"))
    perform(env, tap_on(button).gesture)


class Campaign:
    def __init__(self, env, seed):
        self.env = env
        self.random = random.Random(seed)
        self.reported = Counter()
        self.problems = []
        self.longest_call = 0

    def timed(self, call):
        began = time.monotonic()
        result = call()
        self.longest_call = max(self.longest_call, time.monotonic() - began)
        return result

    def expect(self, holds, problem, result):
        if not holds:
            self.problems.append(f"{problem}: {result.terminal.state}, {result.health.detail}")

    def faulty_episode(self, inject):
        env = self.env
        started = self.start_clean(f"before {inject.__name__}")
        if inject in DURING_SETUP and self.random.random() < 0.3:
            env.end()
            injector = self.schedule(inject, started.seconds)
            self.timed(env.start)
            injector.join()
            if not self.timed(env.step_ended).health.ok:
                return self.conclude(inject, " in setup")
            # It came before there was anything to break, so the episode must be sound.
        # Half of the faults meet a terminal that passes, and half one that fails.
        solved = self.random.random() < 0.5
        if solved:
            send(env)
        injector = self.schedule(inject, LATEST_MOMENT)
        while injector.is_alive() and env.health.ok:
            if self.random.random() < 0.3:
                with suppress(Fault):
                    self.timed(env.screen)
            result = self.timed(env.step_ended)
            truth = "ERROR" if not result.health.ok else "PASSED" if solved else "FAILED"
            self.expect(result.terminal.state == truth, f"wrong during {inject.__name__}", result)
            injector.join(0.005)
        injector.join()
        return self.conclude(inject, "")

    def schedule(self, inject, latest):
        injector = threading.Timer(self.random.uniform(0, latest), inject, [self.env])
        injector.start()
        return injector

    def conclude(self, inject, moment):
        name, result = inject.__name__ + moment, self.timed(self.env.end)
        self.reported[f"{name}: {result.health.kind}"] += 1
        self.expect(result.health.kind in FAULTS[inject], f"{name} was misreported", result)
        self.expect(result.terminal.state == "ERROR", f"{name} left a verdict", result)
        self.expect(not result.success, f"{name} was rewarded", result)

    def start_clean(self, when):
        result = self.env.start()
        self.expect(result.health.ok and result.terminal.state == "FAILED", f"dirty {when}", result)
        return result

    def run(self, episodes):
        for number in range(episodes):
            self.faulty_episode(list(FAULTS)[number % len(FAULTS)])
            print(number + 1, self.problems[-1:], file=sys.stderr, flush=True)
        self.start_clean("at the end")
        send(self.env)
        result = self.env.end()
        self.expect(result.success, "unsolvable at the end", result)
        if self.longest_call > LONGEST_CALL:
            self.problems.append(f"a call took {self.longest_call:.1f} s")


if __name__ == "__main__":
    atexit.register(kill_adb_server, None)
    with RLEnvironment(sys.argv[1], deadlines=DEADLINES) as environment:
        campaign = Campaign(environment, int(sys.argv[3]))
        campaign.run(int(sys.argv[2]))
    summary = {key: getattr(campaign, key) for key in ("reported", "problems", "longest_call")}
    print(json.dumps(summary, indent=2))
