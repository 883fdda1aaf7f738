"""Starts and stops an embedded device from the process that owns it."""

import atexit
import json
import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from espressogym.device import registry
from espressogym.device.adb import Server
from espressogym.device.adbd.config import DaemonConfig
from espressogym.device.baseline import RESTORE_BASELINE, wait_until_booted
from espressogym.device.embedded.jvm_build import ALLOCATOR, JvmLaunch, jvm_launch
from espressogym.device.embedded.keys import own_public_keys
from espressogym.device.errors import DeviceError
from espressogym.device.inventory import STOP_TIMEOUT, clean_up_after
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.confine import confined

_BOOT_TIMEOUT = 180.0
_RECOVERY_TIMEOUT = 30.0


class EmbeddedDevice:
    """A serial on the user's adb server. It ends with `stop()`, or with this process."""

    def __init__(self, settings: Settings | None = None, launch: JvmLaunch | None = None) -> None:
        self._settings = settings or load_settings()
        self._launch = launch
        self._daemon: subprocess.Popen[bytes] | None = None
        self._folder: Path | None = None
        self._owner = os.getpid()

    @property
    def serial(self) -> str:
        if self._folder is None:
            raise DeviceError("The embedded device has no serial before start().")
        return registry.serial_of(self._folder)

    @property
    def alive(self) -> bool:
        return self._daemon is not None and self._daemon.poll() is None

    @property
    def pid(self) -> int | None:
        """The daemon's process. The JVM is among its descendants."""
        return self._daemon.pid if self._daemon else None

    def start(self, *, wait: bool = True, detach: bool = False) -> Self:
        """Boots the device. A device that has died comes back under a new serial.

        Without `wait` this returns once adb lists the serial. Installing then overlaps the JVM's
        boot, and commands that need the JVM wait for it. With `detach` the device outlives this
        process, until `espressogym device stop`.
        """
        if self.alive:
            return self
        self.stop()
        launch = self._launch or jvm_launch(self._settings)
        self._owner = os.getpid()
        atexit.register(self.stop)
        try:
            self._boot(launch, wait, detach)
        except BaseException:
            self.stop()
            raise
        if detach:
            atexit.unregister(self.stop)
        return self

    def restore(self) -> None:
        """Brings back the settings and the empty shared storage of a new device."""
        wait_until_booted(self.serial, _RECOVERY_TIMEOUT, lambda: self.alive).output(
            RESTORE_BASELINE
        )

    def stop(self) -> None:
        # A forked child inherits this object, but not the device.
        if self._daemon is None or self._folder is None or os.getpid() != self._owner:
            return
        atexit.unregister(self.stop)
        daemon, self._daemon = self._daemon, None
        with daemon:
            daemon.terminate()
            try:
                daemon.wait(STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                daemon.kill()
        if daemon.returncode:
            clean_up_after(self._folder)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _boot(self, launch: JvmLaunch, wait: bool, detach: bool) -> None:
        folder = self._spawn_daemon()
        server = Server()
        self._tell(asdict(self._configure(launch, folder, server, detach)))
        # The JVM is booting by now, so starting the adb server costs nothing.
        self._tell(list(own_public_keys(server)))
        awaited = {"attached", "booted"} if wait else {"attached"}
        while awaited:
            awaited.discard(self._next_event(folder))

    def _spawn_daemon(self) -> Path:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._folder, lock = registry.create(listener.getsockname()[1])
            # The daemon must import this same copy of the package.
            home = str(Path(__file__).parents[3])
            arguments = [str(listener.fileno()), str(self._folder), str(os.getpid())]
            try:
                with (self._folder / "daemon.log").open("wb") as log:
                    self._daemon = subprocess.Popen(
                        [sys.executable, "-m", "espressogym.device.adbd", *arguments],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=log,
                        bufsize=0,
                        pass_fds=(listener.fileno(), lock),
                        cwd=home,
                        # Ctrl-C and kills of the owner's group must leave it time to clean up.
                        start_new_session=True,
                    )
            finally:
                os.close(lock)
        return self._folder

    def _configure(
        self, launch: JvmLaunch, folder: Path, server: Server, detach: bool
    ) -> DaemonConfig:
        store = BlobStore(self._settings)
        shared = folder / "shared"
        shared.mkdir()
        command = confined(
            [*launch.argv, str(shared)],
            settings=self._settings,
            read_only=[*launch.read_only, store.folder],
            writable=[shared],
            network=False,
            cwd=shared,
            env=ALLOCATOR,
        )
        return DaemonConfig(
            jvm_argv=list(command.argv),
            jvm_env=dict(command.env),
            confined=command.is_confined,
            shared=str(shared),
            profile=self._settings.device.model_dump(),
            cache=str(self._settings.cache_dir),
            server_host=server.host,
            server_port=server.port,
            detach=detach,
        )

    def _tell(self, message: object) -> None:
        assert self._daemon
        assert self._daemon.stdin
        # A daemon that has gone is reported by _next_event, with its log.
        with suppress(BrokenPipeError):
            self._daemon.stdin.write(json.dumps(message).encode() + b"\n")

    def _next_event(self, folder: Path) -> str:
        assert self._daemon
        assert self._daemon.stdout
        events = select.poll()
        events.register(self._daemon.stdout, select.POLLIN)
        if not events.poll(_BOOT_TIMEOUT * 1000):
            raise DeviceError(f"The embedded device did not boot within {_BOOT_TIMEOUT:g} s.")
        line = self._daemon.stdout.readline()
        if not line:
            log = folder / "daemon.log"
            cause = log.read_text(errors="replace")[-2000:] if log.exists() else "it was stopped"
            raise DeviceError(f"The embedded device's daemon ended while booting: {cause}")
        event, detail = json.loads(line)
        if event == "failed":
            raise DeviceError(detail)
        return str(event)
