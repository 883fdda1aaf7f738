"""The device's side of an episode. It runs where the device is: here, or on a Ray node."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Protocol

from espressogym.control.actions import Action
from espressogym.control.controller import Controller, Outcome
from espressogym.control.observation import Observation
from espressogym.device.errors import DeviceError
from espressogym.device.pool import DevicePool, Member
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.faults import Fault, device_fault
from espressogym.runtime.results import Health, HealthKind, StepResult
from espressogym.spec.case import Case
from espressogym.spec.settings import Settings


@dataclass(frozen=True)
class Camera:
    screenshot: bool
    width: int | None


@dataclass(frozen=True)
class Report:
    """What came of one call. After a fault it may hold nothing but `health`."""

    health: Health
    result: StepResult | None = None
    observation: Observation | None = None
    outcome: Outcome = field(default_factory=Outcome)
    # Of the start alone.
    serial: str = ""
    values: dict[str, str] = field(default_factory=dict)


class Station(Protocol):
    def prepare(self) -> str:
        """Takes hold of a working device, and gives its name. Raises DeviceError."""

    def begin(self, case: Case, seed: int, camera: Camera) -> Report: ...

    def step(self, action: Action | None) -> Report:
        """Without an action, only time has passed."""

    def end(self, reason: str) -> Report: ...

    def release(self) -> None:
        """Ends what is still running, and lets go of the device."""

    def close(self) -> None: ...


class LocalStation:
    def __init__(self, member: Member, settings: Settings) -> None:
        self._device = DevicePool([member])
        self._settings = settings
        self._held = ExitStack()

    def prepare(self) -> str:
        self._serial = self._held.enter_context(self._device.acquire(timeout=0))
        return self._serial

    def begin(self, case: Case, seed: int, camera: Camera) -> Report:
        try:
            env = RLEnvironment(case, self._serial, settings=self._settings)
            result = self._held.enter_context(env).start(seed)
        except DeviceError as error:
            return Report(Health(kind=HealthKind.SETUP_FAILED, detail=str(error)))
        self._env, self._controller, self._camera = env, Controller(env), camera
        health, seen = self._observe()
        return Report(health, result, seen, serial=self._serial, values=env.values)

    def step(self, action: Action | None) -> Report:
        outcome = Outcome()
        try:
            # The next result tells of a Fault.
            with suppress(Fault):
                outcome = self._controller.act(action) if action else outcome
        except DeviceError as error:
            return Report(self._blame(error))
        result = self._env.step_ended()
        health, seen = self._observe()
        return Report(health, result, seen, outcome)

    def end(self, reason: str) -> Report:
        result = self._env.end(reason)
        return Report(result.health, result)

    def release(self) -> None:
        self._held.close()

    def close(self) -> None:
        self.release()
        self._device.close()

    def _observe(self) -> tuple[Health, Observation | None]:
        try:
            if self._env.health.ok:
                seen = self._controller.observe(**vars(self._camera))
                return self._env.health, seen
        except Fault:
            pass
        except DeviceError as error:
            return self._blame(error), None
        return self._env.health, None

    def _blame(self, error: DeviceError) -> Health:
        """A command also fails when the app hangs or dies, and that is no fault of ours."""
        with suppress(Fault):
            self._env.ask("ping")
        return device_fault(error).health if self._env.health.ok else self._env.health
