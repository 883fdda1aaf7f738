"""Supervises the confined JVM, and speaks its protocol."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from espressogym.device import frames
from espressogym.device.adbd.config import DaemonConfig
from espressogym.device.adbd.logbuffer import LogBuffer
from espressogym.device.adbd.streams import Bytes, Reader, Write, discard

# Longer than any gesture with its settling, and than Android's own 60 s for unanswered input.
HUNG_SECONDS = 90
_BOOT_SECONDS = 150
_CHUNK = 256 * 1024
_SMALL_CHUNK = 16 * 1024
_MAX_LINE = 1 << 16


class JvmUnavailable(Exception):
    """The JVM did not boot, died under a request, or hung."""


class Channel:
    """One request's connection."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._loop = asyncio.get_running_loop()
        self._chunk = _SMALL_CHUNK
        self.reader = Reader(self._receive)

    async def write(self, data: Bytes) -> None:
        await self._loop.sock_sendall(self._socket, data)

    def close(self) -> None:
        # A cancelled read is still registered until its callback runs.
        self._loop.remove_reader(self._socket.fileno())
        self._loop.remove_writer(self._socket.fileno())
        self._socket.close()

    async def _receive(self) -> bytes:
        try:
            data = await self._loop.sock_recv(self._socket, self._chunk)
        except ConnectionError:
            return b""
        # Large buffers for small answers would riddle the heap with holes.
        self._chunk = _CHUNK if len(data) >= _SMALL_CHUNK else _SMALL_CHUNK
        return data


class _Life:
    """One JVM process, from its launch to its end."""

    def __init__(self, config: DaemonConfig, log: LogBuffer, on_end: Callable[[], None]) -> None:
        self._log = log
        self._on_end = on_end
        self._first_entry = log.count
        self.ready = False
        # Set once it is ready, or has ended without ever being so.
        self.settled = asyncio.Event()
        self.killed_for: str | None = None
        self.process = subprocess.Popen(
            config.jvm_argv,
            env=config.jvm_env,
            cwd=config.shared,
            # The JVM exits when this closes, so even an unconfined one ends with the daemon.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.ended = asyncio.get_running_loop().create_task(self._watch())

    def kill(self, reason: str) -> None:
        self.killed_for = self.killed_for or reason
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def last_words(self) -> str:
        return "\n".join(entry.message for entry in self._log.since(self._first_entry)[-20:])

    async def _watch(self) -> None:
        loop = asyncio.get_running_loop()
        output = asyncio.StreamReader(limit=_MAX_LINE)
        await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(output), self.process.stdout
        )
        impatience = loop.call_later(_BOOT_SECONDS, self.kill, "it took too long to boot")
        while not output.at_eof():
            with suppress(ValueError):  # An overlong line is dropped.
                line = (await output.readline()).decode(errors="replace").rstrip("\r\n")
                if line == "READY" and not self.ready:
                    impatience.cancel()
                    self.ready = True
                    self.settled.set()
                else:
                    self._log.add_output(line, "W", "System.err")
        impatience.cancel()
        self.kill("it exited")
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()
        self._log.log("I", "EspressoGym", f"The JVM ended: {self.killed_for}")
        self.settled.set()
        # Not a callback of the task: a request could run between the two, and take this life.
        self._on_end()


class Jvm:
    """Keeps one JVM running. One that dies or hangs is replaced."""

    def __init__(self, config: DaemonConfig, log: LogBuffer, prepare: Callable[[], None]) -> None:
        self._config = config
        self._log = log
        self._prepare = prepare
        self._socket_path = Path(config.shared, "app.sock")
        self._stopping = False
        self._stale = False
        self._life: _Life | None = None

    @property
    def ready(self) -> bool:
        return self._life is not None and self._life.ready and not self._life.killed_for

    def start(self) -> _Life:
        self._prepare()
        self._stale = False
        self._life = _Life(self._config, self._log, self._replace)
        return self._life

    async def stop(self) -> None:
        self._stopping = True
        if life := self._life:
            life.kill("the device was stopped")
            await asyncio.shield(life.ended)

    async def booted(self) -> _Life:
        if self._life and self._life.killed_for:
            await asyncio.shield(self._life.ended)
        if self._stopping:
            raise JvmUnavailable("The embedded device is stopping.")
        life = self._life or self.start()
        await life.settled.wait()
        if not life.ready:
            raise JvmUnavailable(f"The embedded device's JVM did not boot:\n{life.last_words()}")
        return life

    async def reload(self) -> None:
        """Makes it read system.json again: now if it runs, else before the next request."""
        self._stale = True
        if self.ready:
            with suppress(JvmUnavailable):
                await self._catch_up()

    async def run(
        self, argv: list[str], stdout: Write, stderr: Write, timeout: float | None
    ) -> int:
        """Runs a command. If it takes longer than `timeout`, the JVM counts as hung."""
        await self._catch_up()
        return await self._request({"op": "command", "argv": argv}, stdout, stderr, timeout)

    async def connect(self, **address: str | int) -> Channel | None:
        """Pipes a socket that the app listens on: an abstract `name`, or a loopback `port`."""
        if not self.ready:
            return None
        try:
            channel = await self._open({"op": "connect", **address})
        except OSError:
            return None
        try:
            if await channel.reader.read(1) == b"\1":
                return channel
        except BaseException:
            channel.close()
            raise
        channel.close()
        return None

    def _replace(self) -> None:
        was_ready = self._life is not None and self._life.ready
        self._life = None
        # One that never booted is tried again only on demand, so that it cannot spin.
        if was_ready and not self._stopping:
            self.start()

    async def _catch_up(self) -> None:
        await self.booted()
        if self._stale:
            self._stale = False
            await self._request({"op": "reload"}, discard, discard, HUNG_SECONDS)

    async def _request(
        self, request: dict[str, Any], stdout: Write, stderr: Write, timeout: float | None
    ) -> int:
        life, channel = await self._deliver(request)
        loop = asyncio.get_running_loop()
        watchdog = loop.call_later(timeout, life.kill, "it hung") if timeout else None
        try:
            while True:
                header = await channel.reader.exactly(frames.HEADER.size)
                kind, length = frames.HEADER.unpack(header)
                # A large answer is ready, so from here on any delay may be the client's.
                if watchdog and length >= _CHUNK:
                    watchdog.cancel()
                if kind == frames.EXIT:
                    return (await channel.reader.exactly(1))[0]
                while length:
                    if not (chunk := await channel.reader.read(length)):
                        raise EOFError
                    length -= len(chunk)
                    await (stdout if kind == frames.STDOUT else stderr)(chunk)
        except EOFError:
            life.kill("it exited")
            raise JvmUnavailable(life.killed_for) from None
        finally:
            if watchdog:
                watchdog.cancel()
            channel.close()

    async def _deliver(self, request: dict[str, Any]) -> tuple[_Life, Channel]:
        # One that died a moment ago has seen nothing of the request, so the next can take it.
        for _ in range(2):
            life = await self.booted()
            try:
                return life, await self._open(request)
            except OSError:
                life.kill("it stopped listening")
        raise JvmUnavailable(life.killed_for)

    async def _open(self, request: dict[str, Any]) -> Channel:
        connection = socket.socket(socket.AF_UNIX)
        channel = Channel(connection)
        try:
            connection.setblocking(False)
            _connect_without_following(connection, self._socket_path)
            await channel.write(json.dumps(request).encode() + b"\n")
        except BaseException:
            channel.close()
            raise
        return channel


def _connect_without_following(connection: socket.socket, path: Path) -> None:
    """App code could swap the socket for a link to one of the host's."""
    if sys.platform != "linux":
        connection.connect(str(path))
        return
    pinned = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        connection.connect(f"/proc/self/fd/{pinned}")
    finally:
        os.close(pinned)
