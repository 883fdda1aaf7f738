"""Sees any device's screen. During an episode, `RLEnvironment.screen()` is the quicker tree."""

from espressogym.device.adb import Device
from espressogym.device.errors import DeviceError
from espressogym.runtime.screen import Screen

_DUMP = "/data/local/tmp/espressogym-window.xml"


def screenshot(device: Device) -> bytes:
    """A PNG of the whole display."""
    return device.output("screencap -p")


def hierarchy(device: Device) -> Screen:
    """The tree of whichever app is in front. It needs the UiAutomation slot to be free."""
    # A failed dump exits with 0 and leaves the old file.
    output = device.run(f"rm -f {_DUMP}; uiautomator dump {_DUMP} && cat {_DUMP}")
    text = output.stdout.decode(errors="replace")
    if "<hierarchy" not in text:
        raise DeviceError(f"{device.serial} gave no tree: {output.text[:500]}")
    return Screen(text[text.index("<hierarchy") :])
