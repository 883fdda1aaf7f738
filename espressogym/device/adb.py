"""Reaches any serial through the user's adb server."""

import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import adbutils
from filelock import FileLock

from espressogym.device import frames, registry
from espressogym.device.errors import DeviceError, DeviceTimeout, DeviceUnavailable, TransportLost

Command = str | Sequence[str]
DEFAULT_TIMEOUT = 60.0
# adb spells the length of a request with four hex digits.
_MAX_REQUEST_BYTES = 0xFFFF


@dataclass(frozen=True)
class Output:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace").strip()


class _Connection(adbutils.AdbConnection):  # type: ignore[misc]
    def _safe_connect(self) -> socket.socket:
        try:
            connection: socket.socket = self._create_socket()
        except adbutils.AdbError:
            # Of two `adb start-server` at once, one fails.
            with FileLock(registry.run_folder() / "start-server.lock"):
                connection = super()._safe_connect()
        return connection

    def close(self) -> None:
        # adbutils sleeps for 10 ms on every close, which is most of a step's budget.
        if not self.closed:
            self.conn.close()


class Server(adbutils.AdbClient):  # type: ignore[misc]
    """The adb server that ANDROID_ADB_SERVER_PORT names. Using it starts it."""

    def make_connection(self, timeout: float | None = None) -> adbutils.AdbConnection:
        try:
            connection = _Connection(self.host, self.port)
        except (adbutils.AdbError, subprocess.TimeoutExpired) as error:
            raise TransportLost(
                f"No adb server answers at {self.host}:{self.port}: {error}. "
                "Run `adb start-server` to see why."
            ) from None
        connection.conn.settimeout(timeout or DEFAULT_TIMEOUT)
        connection.conn.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def states(self) -> dict[str, str]:
        with translating_errors("the adb server"):
            return {entry.serial: entry.state for entry in self.list()}


class Device(adbutils.AdbDevice):  # type: ignore[misc]
    """An adbutils device, plus calls that have a deadline and raise only DeviceError."""

    serial: str

    def run(self, command: Command, timeout: float = DEFAULT_TIMEOUT) -> Output:
        """Runs a shell line, or an argument list whose items stay text."""
        streams: dict[int, list[bytes]] = {frames.STDOUT: [], frames.STDERR: [], frames.EXIT: []}
        deadline = time.monotonic() + timeout
        with self.open_command(command, timeout) as channel, translating_errors(self.serial):
            for kind, data in read_frames(channel, deadline):
                streams[kind].append(data)
        stdout, stderr, status = (b"".join(parts) for parts in streams.values())
        return Output(status[0], stdout, stderr)

    def output(self, command: Command, timeout: float = DEFAULT_TIMEOUT) -> bytes:
        """The stdout of a command that must succeed."""
        result = self.run(command, timeout)
        if result.status:
            raise DeviceError(
                f"`{_line(command)}` failed on {self.serial} with status {result.status}: "
                f"{result.text[-2000:]}"
            )
        return result.stdout

    def open_command(self, command: Command, timeout: float = DEFAULT_TIMEOUT) -> socket.socket:
        """Starts a command. Read its output with `read_frames`."""
        channel = self.open_service(f"shell,v2,raw:{_line(command)}", timeout)
        if channel is None:
            raise TransportLost(f"{self.serial} refused a shell. Android 7 or newer is needed.")
        return channel

    def open_socket(self, name: str, timeout: float = DEFAULT_TIMEOUT) -> socket.socket | None:
        """Connects to an abstract socket, or gives None if nothing listens there."""
        return self.open_service(f"localabstract:{name}", timeout)

    def open_service(self, service: str, timeout: float) -> socket.socket | None:
        if len(service.encode()) > _MAX_REQUEST_BYTES:
            raise DeviceError("adb carries commands of up to 64 KiB. Send this one in parts.")
        with translating_errors(self.serial):
            connection = self.open_transport(timeout=timeout)
            try:
                connection.send_command(service)
                connection.check_okay()
            except BaseException as error:
                connection.close()
                if isinstance(error, adbutils.AdbError) and str(error) == "closed":
                    return None
                raise
        channel: socket.socket = connection.conn
        return channel

    def open_transport(
        self, command: str | None = None, timeout: float | None = 600
    ) -> adbutils.AdbConnection:
        if command:
            return super().open_transport(command, timeout)
        # adbutils would first ask for the server's version, on a connection of its own.
        connection = self._client.make_connection(timeout)
        try:
            connection.send_command(f"host:transport:{self.serial}")
            connection.check_okay()
        except BaseException:
            connection.close()
            raise
        return connection


def connect(serial: str) -> Device:
    """The device with this serial, which must be online."""
    server = Server()
    state = server.states().get(serial)
    if state != "device" and registry.find(serial):
        state = _reattach(server, serial)
    if state != "device":
        raise _unavailable(serial, state)
    return Device(server, serial)


def _reattach(server: Server, serial: str) -> str | None:
    """A restarted adb server has forgotten the embedded devices."""
    with translating_errors(serial), suppress(adbutils.AdbTimeout):
        server.connect(serial, timeout=15)
        server.wait_for(serial, timeout=3)
    return server.states().get(serial)


def read_frames(channel: socket.socket, deadline: float | None) -> Iterator[tuple[int, bytes]]:
    """A command's output up to and including its exit frame, by a `time.monotonic` deadline."""
    kind = None
    while kind != frames.EXIT:
        kind, length = frames.HEADER.unpack(_read_exactly(channel, frames.HEADER.size, deadline))
        yield kind, _read_exactly(channel, length, deadline)


def _read_exactly(channel: socket.socket, count: int, deadline: float | None) -> bytes:
    parts = []
    while count:
        channel.settimeout(None if deadline is None else max(deadline - time.monotonic(), 1e-6))
        if sys.platform == "linux":
            # The adb server holds a small write until the last is acknowledged, up to 40 ms later.
            channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        parts.append(channel.recv(count))
        if not parts[-1]:
            raise EOFError("the stream ended early")
        count -= len(parts[-1])
    return b"".join(parts)


@contextmanager
def translating_errors(serial: str) -> Iterator[None]:
    """Turns what adbutils and sockets raise into a DeviceError."""
    try:
        yield
    except (adbutils.AdbTimeout, TimeoutError):
        raise DeviceTimeout(f"{serial} did not answer in time. Restart it.") from None
    except (adbutils.AdbError, OSError, EOFError) as error:
        for state in ("not found", "offline", "unauthorized"):
            if isinstance(error, adbutils.AdbError) and state in str(error):
                raise _unavailable(serial, None if state == "not found" else state) from None
        raise TransportLost(
            f"The adb connection to {serial} broke ({error}). Check `adb devices`."
        ) from None


def _unavailable(serial: str, state: str | None) -> DeviceUnavailable:
    if state is None:
        return DeviceUnavailable(
            f"adb knows no device {serial!r}. `espressogym device list` shows the serials; "
            "give none to use an embedded device."
        )
    remedy = "Accept the debugging prompt on it" if state == "unauthorized" else "Restart it"
    return DeviceUnavailable(f"Device {serial!r} is {state}. {remedy}, then check `adb devices`.")


def _line(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(command)
