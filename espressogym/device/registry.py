"""The user's running embedded devices, each a folder that its daemon keeps locked."""

import fcntl
import json
import os
import re
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from espressogym.device.errors import DeviceError

# The path of a Unix socket holds about 100 bytes.
_MAX_TEMP_PATH = 50
_POLL_SECONDS = 0.01
_SERIAL = re.compile(r"127\.0\.0\.1:(\d{1,5})")


@dataclass(frozen=True)
class Entry:
    serial: str
    folder: Path
    pid: int
    # It has no owner, and runs until it is stopped.
    detached: bool


def run_folder() -> Path:
    """A private folder for what lives no longer than a process: devices and leases."""
    temp = tempfile.gettempdir()
    folder = Path(temp if len(temp) <= _MAX_TEMP_PATH else "/tmp") / f"espressogym-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise DeviceError(f"{folder} is not a private folder of yours. Remove it, or set TMPDIR.")
    return folder


def lease_file(serial: str, holder: str) -> Path:
    return run_folder() / f"{quote(serial, safe='')}.{holder}.lease"


def create(port: int) -> tuple[Path, int]:
    """A new device's folder, and the descriptor that keeps it from being swept."""
    folder = run_folder() / str(port)
    guard = _lock(folder.parent)
    try:
        _sweep()
        folder.mkdir()
        return folder, _lock(folder)
    finally:
        os.close(guard)


def announce(folder: Path, *, detached: bool) -> None:
    partial = folder / "daemon.partial"
    partial.write_text(json.dumps({"pid": os.getpid(), "detached": detached}))
    partial.replace(folder / "daemon.json")


def find(serial: str) -> Entry | None:
    match = _SERIAL.fullmatch(serial)
    if not match or not _is_locked(folder := run_folder() / match[1]):
        return None
    try:
        return Entry(serial, folder, **json.loads((folder / "daemon.json").read_text()))
    except FileNotFoundError:
        return None


def running() -> list[Entry]:
    return [entry for folder in _folders() if (entry := find(serial_of(folder)))]


def serial_of(folder: Path) -> str:
    return f"127.0.0.1:{folder.name}"


def wait_until_released(folder: Path, timeout: float) -> bool:
    """Unlike the daemon's pid, which lasts until its parent asks, the lock ends with it."""
    deadline = time.monotonic() + timeout
    while _is_locked(folder):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def remove(folder: Path) -> None:
    for lease in folder.parent.glob(f"{quote(serial_of(folder), safe='')}.*.lease"):
        lease.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        _make_removable(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _make_removable(folder: Path) -> None:
    """An app may have taken the permissions off its own folders."""
    with suppress(OSError):
        folder.chmod(0o700)
        for child in folder.iterdir():
            if child.is_dir() and not child.is_symlink():
                _make_removable(child)


def _sweep() -> None:
    """Removes what is left when a daemon and its owner were killed together."""
    for folder in _folders():
        if not _is_locked(folder):
            remove(folder)


def _folders() -> list[Path]:
    return sorted(path for path in run_folder().iterdir() if path.name.isdigit())


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    return descriptor


def _is_locked(folder: Path) -> bool:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
