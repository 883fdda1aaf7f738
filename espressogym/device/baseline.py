"""The state that a device must be in before an episode."""

import time
from collections.abc import Callable

from espressogym.device.adb import Device, connect
from espressogym.device.errors import DeviceError, DeviceTimeout
from espressogym.device.fixed_settings import FIXED_SETTINGS

_POLL_SECONDS = 0.05
_MAX_POLL_SECONDS = 1.0
_PROBE_SECONDS = 15.0
_ON_ANDROID = "; ".join(
    [
        *(
            f"settings put {table} {key} {value}"
            for table, values in FIXED_SETTINGS.items()
            for key, value in values.items()
        ),
        "input keyevent KEYCODE_WAKEUP",
        "wm dismiss-keyguard",
    ]
)

# A shell line for any device, which succeeds in silence. An agent can change settings and shared
# storage, and `pm clear` undoes neither. Only the embedded device's storage is ours to empty.
# Quoted, the part for Android costs the embedded device no parsing.
RESTORE_BASELINE = f"{{ cmd espressogym restore || sh -c '{_ON_ANDROID}; true'; }} >/dev/null 2>&1"


def is_booted(device: Device, timeout: float = _PROBE_SECONDS) -> bool:
    """The property is set a moment before the package manager answers."""
    answer = device.run("getprop sys.boot_completed && pm path android", timeout)
    return answer.status == 0 and answer.text.split()[:1] == ["1"]


def wait_until_booted(
    serial: str, timeout: float, alive: Callable[[], bool] = lambda: True
) -> Device:
    """Waits through the time in which the serial is unknown or offline, too."""
    deadline = time.monotonic() + timeout
    pause = _POLL_SECONDS
    while alive():
        obstacle = "Android has not finished booting."
        try:
            device = connect(serial)
            if is_booted(device, min(timeout, _PROBE_SECONDS)):
                return device
        except DeviceError as error:
            obstacle = str(error)
        if time.monotonic() > deadline:
            raise DeviceTimeout(f"{serial} was not ready within {timeout:g} s. {obstacle}")
        time.sleep(pause)
        pause = min(pause * 1.5, _MAX_POLL_SECONDS)
    raise DeviceError(f"{serial} has stopped running.")
