"""The services that an adb server or the JVM can open."""

import asyncio
import json
from contextlib import suppress
from functools import partial

from espressogym.device import frames
from espressogym.device.adbd.commands import COMMANDS
from espressogym.device.adbd.jvm import Channel
from espressogym.device.adbd.shell.interpreter import Shell
from espressogym.device.adbd.shell.process import Io
from espressogym.device.adbd.shell.terminal import converse
from espressogym.device.adbd.streams import Bytes, Reader, read_nothing
from espressogym.device.adbd.sync import serve_sync
from espressogym.device.adbd.system import System
from espressogym.device.adbd.transport import Stream


async def open_service(system: System, name: str, stream: Stream) -> None:
    head, _, argument = name.partition(":")
    service, *options = head.split(",")
    if service in ("shell", "exec"):
        await _serve_shell(system, argument, options, stream)
    elif service == "sync":
        stream.accept()
        await serve_sync(system.files, stream)
    elif service == "localabstract":
        await _pipe(await system.jvm.connect(name=argument), stream)
    elif service == "tcp" and argument.isdecimal():
        # The app's own loopback, never the host's.
        await _pipe(await system.jvm.connect(port=int(argument)), stream)
    elif service == "root":
        stream.accept()
        await stream.write(b"adbd is already running as root\n")


async def _serve_shell(system: System, line: str, options: list[str], stream: Stream) -> None:
    stream.accept()
    task = asyncio.current_task()
    assert task
    stream.on_hang_up = task.cancel

    async def write_frame(kind: int, data: Bytes) -> None:
        await stream.write(frames.HEADER.pack(kind, len(data)), data)

    if "v2" in options:
        stdin = Reader(_FramedInput(stream).read)
        io = Io(stdin, partial(write_frame, frames.STDOUT), partial(write_frame, frames.STDERR))
    else:
        io = Io(Reader(stream.read), stream.write, stream.write)
    shell = Shell(system, COMMANDS)
    if line:
        status = await shell.run_script(line, io)
    else:
        status = await converse(shell, io, terminal="raw" not in options)
    if "v2" in options:
        await write_frame(frames.EXIT, bytes([status & 0xFF]))


class _FramedInput:
    def __init__(self, stream: Stream) -> None:
        self._reader = Reader(stream.read)
        self._open = True

    async def read(self) -> bytes:
        with suppress(EOFError):
            while self._open:
                kind, length = frames.HEADER.unpack(await self._reader.exactly(frames.HEADER.size))
                data = await self._reader.exactly(length)
                if kind == frames.STDIN and data:
                    return data
                self._open = kind != frames.CLOSE_STDIN
        return b""


async def _pipe(channel: Channel | None, stream: Stream) -> None:
    if channel is None:
        return
    stream.accept()

    async def to_host() -> None:
        with suppress(ConnectionError):
            while data := await channel.reader.read():
                await stream.write(data)

    async def to_app() -> None:
        with suppress(ConnectionError):
            while data := await stream.read():
                await channel.write(data)
            downstream.cancel()

    downstream = asyncio.create_task(to_host())
    upstream = asyncio.create_task(to_app())
    try:
        await asyncio.wait([downstream])
    finally:
        upstream.cancel()
        downstream.cancel()
        channel.close()


async def serve_jvm_request(
    system: System, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Runs a shell line for code in the JVM, such as `UiAutomation.executeShellCommand`."""

    async def write_frame(kind: int, data: Bytes) -> None:
        writer.write(frames.HEADER.pack(kind, len(data)) + data)
        await writer.drain()

    stdout, stderr = partial(write_frame, frames.STDOUT), partial(write_frame, frames.STDERR)
    try:
        line = str(json.loads(await reader.readline())["command"])
        status = await Shell(system, COMMANDS).run_script(
            line, Io(Reader(read_nothing), stdout, stderr)
        )
        await write_frame(frames.EXIT, bytes([status & 0xFF]))
    except (ConnectionError, ValueError, KeyError, TypeError):
        pass
    finally:
        writer.close()
