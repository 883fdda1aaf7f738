"""Stations on a Ray cluster. Each actor owns one embedded device, and nodes share no files."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from espressogym.control.actions import Action
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.errors import DeviceError
from espressogym.runtime.results import Health, HealthKind
from espressogym.spec.artifact import Blob, Instrumentation
from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.train.stations import Camera, LocalStation, Report

# A device mostly waits for its agent.
CPUS_PER_DEVICE = 0.25
_SCHEDULING_SECONDS = 120
_SHARED_SETTINGS = {"device", "maven_mirror", "trust"}


def ray_stations(size: int, address: str, settings: Settings) -> Iterator["RayStation"]:
    if not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise EspressoGymError(f"Cannot join a Ray cluster at {address}: {error}") from None
    return (RayStation(settings) for _ in range(size))


class _NodeStation(LocalStation):
    def __init__(self, shared: dict[str, Any]) -> None:
        settings = load_settings(**shared)
        super().__init__(EmbeddedDevice(settings), settings)
        self._store = BlobStore(settings)

    def lacking(self, blobs: list[Blob]) -> list[Blob]:
        return [blob for blob in blobs if not self._store.has(blob)]

    def receive(self, blob: Blob, data: bytes) -> None:
        self._store.add_bytes(data, blob.kind)

    def register(self, build: Instrumentation) -> None:
        for apk in build.apks:
            self._store.register_companion(apk)


class RayStation:
    """No call is repeated. A lost actor faults its episode, and the next one gets a new actor."""

    def __init__(self, settings: Settings) -> None:
        self._shared = settings.model_dump(include=_SHARED_SETTINGS)
        self._store = BlobStore(settings)
        self._actor: Any = None
        self._delivered: set[Instrumentation] = set()

    def prepare(self) -> str:
        if self._actor is not None:
            with suppress(DeviceError):
                return str(self._call("prepare"))
            self._dismiss()
        self._actor = (
            ray.remote(_NodeStation)
            .options(num_cpus=CPUS_PER_DEVICE, max_restarts=0, scheduling_strategy="SPREAD")
            .remote(self._shared)
        )
        self._call("__ray_ready__", timeout=_SCHEDULING_SECONDS)
        return str(self._call("prepare"))

    def begin(self, case: Case, seed: int, camera: Camera) -> Report:
        try:
            self._deliver(case.instrumentation)
        except DeviceError as error:
            return _lost(error)
        return self._report("begin", case, seed, camera)

    def step(self, action: Action | None) -> Report:
        return self._report("step", action)

    def end(self, reason: str) -> Report:
        return self._report("end", reason)

    def release(self) -> None:
        with suppress(DeviceError):
            self._call("release")

    def close(self) -> None:
        with suppress(DeviceError):
            self._call("close")
        self._dismiss()

    def _deliver(self, build: Instrumentation) -> None:
        if build not in self._delivered:
            for blob in self._call("lacking", list(self._store.blobs_of(build))):
                self._call("receive", blob, self._store.path(blob).read_bytes())
            self._call("register", build)
            self._delivered.add(build)

    def _report(self, method: str, *arguments: object) -> Report:
        try:
            report: Report = self._call(method, *arguments)
        except DeviceError as error:
            return _lost(error)
        return report

    def _call(self, method: str, *arguments: object, timeout: float | None = None) -> Any:
        # Ray would start a cluster of its own for a call that comes after its shutdown.
        if self._actor is None or not ray.is_initialized():
            raise DeviceError("The device's Ray actor is gone.")
        try:
            return ray.get(getattr(self._actor, method).remote(*arguments), timeout=timeout)
        except RayTaskError as error:
            if isinstance(error.cause, EspressoGymError):
                raise error.cause from None
            raise
        except GetTimeoutError:
            cause = "The cluster has no room for another device. Add a node, or shrink the pool."
        except RayError as error:
            cause = f"The device's Ray actor was lost: {error}"
        self._dismiss()
        raise DeviceError(cause)

    def _dismiss(self) -> None:
        actor, self._actor, self._delivered = self._actor, None, set()
        if actor is not None and ray.is_initialized():
            ray.kill(actor)


def _lost(error: DeviceError) -> Report:
    return Report(Health(kind=HealthKind.DEVICE_LOST, detail=str(error)))
