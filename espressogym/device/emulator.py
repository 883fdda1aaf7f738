"""A headless emulator with an AVD, a port and a snapshot of its own."""

import logging
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import adbutils

from espressogym.device.adb import Server
from espressogym.device.baseline import RESTORE_BASELINE, wait_until_booted
from espressogym.device.errors import DeviceBusy, DeviceError
from espressogym.device.install import ensure_installed
from espressogym.device.lease import lease
from espressogym.spec.artifact import Apk
from espressogym.spec.device import EmulatorProfile
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore

_log = logging.getLogger(__name__)
_AVD = "espressogym"
_SNAPSHOT = "clean"
_TOOL_TIMEOUT = 300
# Kills the emulator's process group when stdin closes, which it does however the owner ends.
_WITH_LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'


class Emulator:
    """Instances that share an AVD must be `-read-only`, and those refuse snapshots."""

    def __init__(
        self,
        profile: EmulatorProfile | None = None,
        settings: Settings | None = None,
        apks: Sequence[Apk] = (),
    ) -> None:
        """`apks` are installed before the snapshot is saved, so restoring keeps them."""
        self._apks = apks
        self._profile = profile or EmulatorProfile()
        self._settings = settings or load_settings()
        self._held = ExitStack()
        self._port: int | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def serial(self) -> str:
        if self._port is None:
            raise DeviceError("The emulator has no serial before start().")
        return f"emulator-{self._port}"

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Self:
        if self.alive:
            return self
        self.stop()
        try:
            self._boot()
        except BaseException:
            self.stop()
            raise
        return self

    def restore(self) -> None:
        """Loads the snapshot. This drops every adb stream, so do it between episodes."""
        self._console("avd", "snapshot", "load", _SNAPSHOT)
        self._wait_until_booted()

    def stop(self) -> None:
        self._held.close()
        self._process = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _boot(self) -> None:
        emulator, avdmanager = sdk_tools(self._profile)
        self._port = self._claim_port()
        home = self._settings.cache_dir / "avds" / str(self._port)
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        self._held.callback(shutil.rmtree, home, ignore_errors=True)
        environment = {**os.environ, "ANDROID_AVD_HOME": str(home)}
        self._create_avd(avdmanager, environment)
        # An emulator announces itself only to an adb server that already runs.
        Server().states()
        _log.info("Booting %s", self.serial)
        argv = [str(emulator), "-avd", _AVD, "-port", str(self._port), "-gpu", self._profile.gpu]
        argv += ["-no-window", "-no-audio", "-no-boot-anim", "-no-snapshot"]
        with (home / "emulator.log").open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _WITH_LIFELINE, "sh", *argv],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._held.enter_context(self._process)
        self._held.callback(_kill_group, self._process)
        try:
            device = wait_until_booted(
                self.serial, self._profile.boot_timeout_seconds, lambda: self.alive
            )
        except DeviceError as error:
            output = (home / "emulator.log").read_text(errors="replace")[-2000:].strip()
            raise DeviceError(f"{error} The emulator said:\n{output}") from None
        device.output(f"svc power stayon true; locksettings set-disabled true; {RESTORE_BASELINE}")
        for apk in self._apks:
            ensure_installed(device, apk, BlobStore(self._settings))
        self._console("avd", "snapshot", "save", _SNAPSHOT)
        self._wait_until_booted()

    def _claim_port(self) -> int:
        first, last = self._profile.first_port, self._profile.last_port
        for port in range(first, last + 1, 2):
            with suppress(DeviceBusy, OSError), ExitStack() as claim:
                claim.enter_context(lease(f"emulator-{port}", holder="emulator"))
                for needed in (port, port + 1):
                    socket.create_server(("127.0.0.1", needed)).close()
                self._held.push(claim.pop_all())
                return port
        raise DeviceError(f"No emulator port from {first} to {last} is free. Stop an emulator.")

    def _create_avd(self, avdmanager: Path, environment: dict[str, str]) -> None:
        argv = [str(avdmanager), "create", "avd", "--force", "-n", _AVD]
        argv += ["--package", self._profile.image, "--device", self._profile.hardware]
        # The "no" declines a custom hardware profile.
        created = _run_tool(argv, env=environment, answer="no\n")
        if created.returncode:
            raise DeviceError(f"avdmanager could not create an AVD: {created.stdout.strip()}")

    def _console(self, *words: str) -> None:
        """`adb emu` exits with 0 after a KO, and hides the OK if the console has no token."""
        finished = _run_tool([adbutils.adb_path(), "-s", self.serial, "emu", *words])
        answer = finished.stdout.strip()
        if finished.returncode or "KO" in answer:
            raise DeviceError(f"{self.serial} refused `{' '.join(words)}`: {answer}")

    def _wait_until_booted(self) -> None:
        wait_until_booted(self.serial, self._profile.boot_timeout_seconds, lambda: self.alive)


def sdk_tools(profile: EmulatorProfile) -> tuple[Path, Path]:
    if not (home := os.environ.get("ANDROID_HOME")):
        raise DeviceError("Emulators need an Android SDK. Set ANDROID_HOME to it.")
    emulator = Path(home, "emulator/emulator")
    avdmanager = Path(home, "cmdline-tools/latest/bin/avdmanager")
    needed = {
        "emulator": emulator,
        "cmdline-tools;latest": avdmanager,
        profile.image: Path(home, *profile.image.split(";")),
    }
    if missing := [f"'{package}'" for package, path in needed.items() if not path.exists()]:
        raise DeviceError(f"The SDK in {home} is incomplete. Run: sdkmanager {' '.join(missing)}")
    return emulator, avdmanager


def _run_tool(
    argv: list[str], env: dict[str, str] | None = None, answer: str = ""
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            argv,
            env=env,
            input=answer,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=_TOOL_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise DeviceError(f"`{' '.join(argv)}` did not end within {_TOOL_TIMEOUT} s.") from None


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
