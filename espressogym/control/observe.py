"""Sees any device's screen. During an episode, `RLEnvironment.screen()` is the quicker tree."""

import re

from espressogym.device.adb import Device
from espressogym.device.errors import DeviceError
from espressogym.device.screenshots import capture_png
from espressogym.runtime.screen import Screen
from espressogym.spec.trace import Point

_DUMP = "/data/local/tmp/espressogym-window.xml"


def screenshot(device: Device) -> bytes:
    """A PNG of the whole display."""
    return capture_png(device)


def scaled(size: Point, width: int | None) -> Point:
    """With at most `width` pixels on its shorter side."""
    ratio = min(1, width / min(size)) if width else 1
    return round(size[0] * ratio), round(size[1] * ratio)


def package_of(screen: Screen) -> str:
    found = re.search(r' package="([\w.]+)"', screen.xml)
    return found[1] if found else ""


def hierarchy(device: Device) -> Screen:
    """The tree of whichever app is in front. It needs the UiAutomation slot to be free."""
    # A failed dump exits with 0 and leaves the old file.
    output = device.run(f"rm -f {_DUMP}; uiautomator dump {_DUMP} && cat {_DUMP}")
    text = output.stdout.decode(errors="replace")
    if "<hierarchy" not in text:
        raise DeviceError(f"{device.serial} gave no tree: {output.text[:500]}")
    return Screen(text[text.index("<hierarchy") :])
