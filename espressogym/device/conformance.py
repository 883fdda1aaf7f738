"""Checks that a device does what the SDK relies on."""

import io
import random
import re
import struct
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image

from espressogym.device.adb import Device, connect, translating_errors
from espressogym.device.baseline import is_booted
from espressogym.device.errors import DeviceError
from espressogym.device.install import ensure_installed
from espressogym.device.instrument import run_instrumentation
from espressogym.device.lease import lease
from espressogym.spec.case import Case
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.store.cases import open_case

_TEST_TIMEOUT = 300
_LAUNCH_TIMEOUT = 30


@dataclass(frozen=True)
class Finding:
    name: str
    # None if the check passed.
    fault: str | None
    seconds: float


def check_device(serial: str, config_path: Path | None, settings: Settings) -> Iterator[Finding]:
    """With a case, its app is installed, tested, launched and cleared too."""
    device = connect(serial)
    checks: dict[str, Callable[[], None]] = {
        name: partial(check, device) for name, check in _DEVICE_CHECKS.items()
    }
    if config_path:
        store = BlobStore(settings)
        case = open_case(config_path, store)
        checks["install"] = partial(_install, device, case, store)
        checks |= {name: partial(check, device, case) for name, check in _APP_CHECKS.items()}
    with lease(serial):
        for name, check in checks.items():
            began, fault = time.monotonic(), None
            try:
                with translating_errors(serial):
                    check()
            except (DeviceError, ElementTree.ParseError, struct.error) as error:
                fault = str(error)
            yield Finding(name, fault, time.monotonic() - began)


def _expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise DeviceError(f"{what}: expected {wanted!r:.200}, but got {found!r:.200}")


def _search(device: Device, command: str, pattern: str) -> re.Match[str]:
    output = device.output(command).decode(errors="replace")
    if not (match := re.search(pattern, output)):
        raise DeviceError(f"`{command}` printed nothing like {pattern}: {output!r:.200}")
    return match


def _unique() -> str:
    return f"espressogym_{uuid.uuid4().hex}"


def _boot(device: Device) -> None:
    _expect("booted", is_booted(device), True)
    _search(device, "getprop ro.build.version.sdk", r"^\d+")


def _shell(device: Device) -> None:
    result = device.run("echo a && echo b >&2; false || echo $? | grep 1; exit 7")
    _expect("streams", (result.stdout, result.stderr, result.status), (b"a\n1\n", b"b\n", 7))
    text = 'it\'s "é" $HOME; * `x`'
    _expect("quoting", device.output(["echo", text]).decode(errors="replace"), f"{text}\n")
    _expect("an unknown command's status", device.run(_unique()).status, 127)


def _files(device: Device) -> None:
    path, content = f"/data/local/tmp/{_unique()}", random.Random(0).randbytes(200_000)
    try:
        device.sync.push(content, path)
        _expect("the pulled file", device.sync.read_bytes(path), content)
        _expect("the file through cat", device.output(["cat", path]), content)
    finally:
        device.run(["rm", "-f", path])


def _screenshot(device: Device) -> None:
    # An override is printed last, and wins.
    size = sorted(map(int, _search(device, "wm size", r"(\d+)x(\d+)\s*$").groups()))
    raw = device.output("screencap")
    width, height = struct.unpack_from("<II", raw)
    _expect("the raw size", sorted((width, height)), size)
    _expect("a header of 12 or 16 bytes", len(raw) - width * height * 4 in (12, 16), True)
    with Image.open(io.BytesIO(device.output("screencap -p"))) as image:
        _expect("the PNG's size", image.size, (width, height))


def _hierarchy(device: Device) -> None:
    root = ElementTree.fromstring(device.dump_hierarchy())
    _expect("a node with bounds", root.find("node[@bounds]") is not None, True)


def _input(device: Device) -> None:
    _expect("the output", device.output("input keyevent KEYCODE_WAKEUP"), b"")


def _foreground(device: Device) -> None:
    _search(device, "dumpsys window", "mCurrentFocus=")
    _search(device, "dumpsys display", r"orientation=\d")


def _settings(device: Device) -> None:
    key = _unique()
    try:
        _search(device, f"settings put global {key} 7 && settings get global {key}", r"^7$")
    finally:
        device.run(["settings", "delete", "global", key])


def _logcat(device: Device) -> None:
    word = _unique()
    _search(device, f"log -t EspressoGym {word} && logcat -m 1 -e {word} -s EspressoGym", word)


def _socket(device: Device) -> None:
    _expect("a socket that nobody listens on", device.open_socket(_unique()), None)


def _install(device: Device, case: Case, store: BlobStore) -> None:
    for apk in case.instrumentation.apks:
        ensure_installed(device, apk, store)
        _expect("needing a second install", ensure_installed(device, apk, store), False)


def _instrument(device: Device, case: Case) -> None:
    _clear(device, case)
    test = f"{case.program.class_name}#{case.program.untouched_method}"
    report = run_instrumentation(device, case.instrumentation, {"class": test}, _TEST_TIMEOUT)
    if not report.passed:
        raise DeviceError(f"{test} did not pass: {report.summary}")


def _launch(device: Device, case: Case) -> None:
    # A library's test APK has nothing for a launcher to start.
    if case.instrumentation.app is None:
        return
    package = case.instrumentation.target_package
    device.output(f"monkey -p {package} -c android.intent.category.LAUNCHER 1")
    in_front = f"dumpsys window | grep -q 'mCurrentFocus=.* {package}/'"
    device.output(f"until {in_front}; do sleep 0.1; done", _LAUNCH_TIMEOUT)
    _expect("the app in the hierarchy", f'package="{package}"' in device.dump_hierarchy(), True)


def _clear(device: Device, case: Case) -> None:
    _search(device, f"pm clear {case.instrumentation.target_package}", "^Success")


_DEVICE_CHECKS = {
    "boot": _boot,
    "shell": _shell,
    "files": _files,
    "input": _input,
    "screenshot": _screenshot,
    "hierarchy": _hierarchy,
    "foreground": _foreground,
    "settings": _settings,
    "logcat": _logcat,
    "socket": _socket,
}
_APP_CHECKS = {"instrument": _instrument, "launch": _launch, "clear": _clear}
