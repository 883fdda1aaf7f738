"""A station without a device, for the order of events that a real one cannot be held to."""

import threading
from collections import defaultdict

from espressogym.control.observation import Observation
from espressogym.runtime.results import CheckpointResult, Health, StepResult
from espressogym.spec.artifact import Blob
from espressogym.train.stations import Report
from espressogym.train.tasks import Task
from tests.runtime.cases import case_with

SCREEN = Observation("<hierarchy/>", (100, 200), "com.example")
# `back` makes the terminal hold, and `home` undoes that.
SOLVE, UNDO, FINISH = ({"kind": kind} for kind in ("back", "home", "finish"))


def task(key="example", build="0", trace=None):
    case = case_with(f"Do {key}.", done={})
    apk = case.instrumentation.test
    apk = apk.model_copy(update={"file": Blob(sha256=build * 64, size=0, kind="apk")})
    instrumentation = case.instrumentation.model_copy(update={"test": apk})
    return Task(key, None, case.model_copy(update={"instrumentation": instrumentation}), trace)


class Gate:
    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()


class ScriptedStation:
    def __init__(self, name="device"):
        self.name, self.calls = name, []
        # By method: a Gate to stop at, or what to raise or report there, once each.
        self.script = defaultdict(list)
        self.held = self.solved = self.closed = False
        self.health = Health()

    def prepare(self):
        assert not self.held
        self._follow("prepare")
        self.held = True
        return self.name

    def begin(self, case, seed, camera):
        self.health, self.solved = Health(), False
        return self._report("begin")

    def step(self, action):
        self.solved = {"back": True, "home": False}.get(action and action.kind, self.solved)
        return self._report("step")

    def end(self, reason):
        return self._report("end")

    def release(self):
        self.held = False

    def close(self):
        self.closed = True

    def _follow(self, method):
        self.calls.append(method)
        event = self.script[method].pop(0) if self.script[method] else None
        if isinstance(event, Gate):
            event.reached.set()
            assert event.opened.wait(60)
        elif isinstance(event, Exception):
            raise event
        elif event == "solve":
            self.solved = True
        elif event:
            self.health = Health(kind=event, detail="Scripted.")

    def _report(self, method):
        assert self.held
        self._follow(method)
        solved = self.solved and self.health.ok
        done = CheckpointResult(id="done", state="PASSED" if solved else "FAILED", step=0)
        result = StepResult(
            step=0,
            checkpoints={"done": done},
            terminal=done,
            violations=(),
            health=self.health,
            seconds=0,
            success=solved,
        )
        return Report(self.health, result, SCREEN, serial=self.name)
