"""One person's episodes, in the terms of the page."""

import threading
from contextlib import suppress
from typing import Any

from espressogym.control.act import perform
from espressogym.control.observe import screenshot
from espressogym.device.errors import DeviceError
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.faults import Fault
from espressogym.spec.trace import Gesture

State = dict[str, Any]


class Game:
    """Starts an episode at once. Any thread may call it."""

    def __init__(self, env: RLEnvironment) -> None:
        self._env = env
        self._turn = threading.RLock()
        self._running = False
        self._frame = b""
        self.restart()

    def restart(self) -> State:
        with self._turn:
            if self._running:
                self._running = False
                self._env.end("restarted")
            self._result = self._env.start()
            self._running = True
            self._history: list[str] = []
            return self.state()

    def act(self, gesture: Gesture | None) -> State:
        """One step. Without a gesture, it only looks at the checkpoints again."""
        with self._turn:
            if self._running and self._result.health.ok:
                if gesture:
                    # The step's health tells of either.
                    with suppress(Fault, DeviceError):
                        perform(self._env, gesture)
                self._history.append(str(gesture or "wait"))
                self._result = self._env.step_ended()
            return self.state()

    def finish(self) -> State:
        with self._turn:
            if self._running:
                # Ending closes the app, and the page keeps showing what was judged.
                self.frame()
                self._running = False
                self._result = self._env.end()
            return self.state()

    def frame(self) -> bytes:
        with self._turn:
            if self._running:
                with suppress(DeviceError):
                    self._frame = screenshot(self._env.device)
            return self._frame

    def state(self) -> State:
        with self._turn:
            case = self._env.case
            return {
                "case": case.id,
                "serial": self._env.serial,
                "goal": self._env.goal,
                "running": self._running,
                "history": list(self._history),
                "checkpoints": [each.model_dump(mode="json") for each in case.checkpoints],
                "result": self._result.model_dump(mode="json"),
            }
