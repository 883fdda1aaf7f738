"""Lists devices, and stops embedded ones that another process started."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import adbutils
import psutil

from espressogym.device import registry
from espressogym.device.adb import Server
from espressogym.device.errors import DeviceError

STOP_TIMEOUT = 10.0


@dataclass(frozen=True)
class Listing:
    serial: str
    kind: str
    # adb's word for it, or "elsewhere" for an embedded device on another adb server.
    state: str


def list_devices() -> list[Listing]:
    embedded = {entry.serial: "elsewhere" for entry in registry.running()}
    return [
        Listing(serial, "embedded" if serial in embedded else _kind(serial), state)
        for serial, state in sorted((embedded | Server().states()).items())
    ]


def _kind(serial: str) -> str:
    return "emulator" if serial.startswith("emulator-") else "attached"


def detached_serials() -> list[str]:
    return [entry.serial for entry in registry.running() if entry.detached]


def stop_embedded(serial: str) -> None:
    if (entry := registry.find(serial)) is None:
        raise DeviceError(
            f"{serial!r} is no running embedded device of yours. "
            "`espressogym device list` shows them."
        )
    with suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(entry.pid)
        daemon.terminate()
        if not registry.wait_until_released(entry.folder, STOP_TIMEOUT):
            daemon.kill()
            clean_up_after(entry.folder)


def clean_up_after(folder: Path) -> None:
    """Does what a killed daemon could not."""
    with suppress(DeviceError, adbutils.AdbError, OSError):
        Server().disconnect(registry.serial_of(folder))
    registry.remove(folder)
