"""Lets time pass on a device. The embedded one need not sit it out."""

from espressogym.device.adb import DEFAULT_TIMEOUT, Device

_LONGEST_SECONDS = 60


def pass_time(device: Device, seconds: float, timeout: float = DEFAULT_TIMEOUT) -> None:
    """Returns once all that was due within `seconds` has happened. `timeout` comes on top."""
    while (part := min(seconds, _LONGEST_SECONDS)) > 0:
        device.output(f"cmd espressogym wait {_millis(part)} || sleep {part:.3f}", part + timeout)
        seconds -= part


def skip_time(device: Device, seconds: float, timeout: float = DEFAULT_TIMEOUT) -> bool:
    """Fires only the timers that take no waiting for. False on a device that cannot."""
    return device.run(f"cmd espressogym skip {_millis(seconds)}", timeout).status == 0


def _millis(seconds: float) -> int:
    return max(1, round(seconds * 1000))
