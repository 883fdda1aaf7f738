"""`adb shell` with no command: a script on stdin, or a person at a terminal."""

import asyncio
from contextlib import suppress

from espressogym.device.adbd.shell.interpreter import NAME, Shell
from espressogym.device.adbd.shell.process import Io, Unwind
from espressogym.device.adbd.shell.syntax import ShellSyntaxError, parse
from espressogym.device.adbd.streams import Bytes, Reader, decode, encode, read_nothing

_INTERRUPT, _END, _ERASE = b"\x03", b"\x04", (b"\x7f", b"\x08")
_INTERRUPTED = 130


async def converse(shell: Shell, io: Io, *, terminal: bool) -> int:
    try:
        await (_Terminal(shell, io).run() if terminal else _run_piped(shell, io))
    except Unwind as unwind:
        return unwind.status
    return shell.status


async def _run_piped(shell: Shell, io: Io) -> None:
    source = ""
    async for line in io.stdin.lines():
        source += decode(line)
        # A line that does not parse may be the first of several.
        with suppress(ShellSyntaxError):
            script, source = parse(source), ""
            await shell.run(script, io)
    if source:
        shell.status = await shell.run_script(source, io)


class _Terminal:
    """The client's terminal is raw, so echo, erasing and Ctrl-C are done here."""

    def __init__(self, shell: Shell, io: Io) -> None:
        self._shell = shell
        self._io = io
        self._keys: asyncio.Queue[bytes] = asyncio.Queue()
        self._command: asyncio.Task[int] | None = None

    async def run(self) -> None:
        listening = asyncio.create_task(self._listen())
        try:
            while (line := await self._prompt()) is not None:
                await self._execute(line)
        finally:
            for task in filter(None, (listening, self._command, *self._shell.jobs)):
                task.cancel()

    async def _listen(self) -> None:
        while key := await self._io.stdin.read(1):
            if key == _INTERRUPT and self._command and not self._command.done():
                self._command.cancel()
            else:
                self._keys.put_nowait(key)
        self._keys.put_nowait(b"")

    async def _prompt(self) -> str | None:
        await self._show(encode(f"embedded:{self._shell.folder} # "))
        line = b""
        while (key := await self._keys.get()) not in (b"\r", b"\n", _INTERRUPT):
            if not key or (key == _END and not line):
                return None
            if key in _ERASE and line:
                line = encode(decode(line)[:-1])
                await self._show(b"\b \b")
            elif key >= b" " and key not in _ERASE:
                line += key
                await self._show(key)
        await self._show(b"\n")
        return "" if key == _INTERRUPT else decode(line)

    async def _execute(self, line: str) -> None:
        try:
            script = parse(line)
        except ShellSyntaxError as error:
            await self._show(encode(f"{NAME}: {error}\n"))
            return
        io = Io(Reader(read_nothing), self._show, self._show)
        self._command = asyncio.create_task(self._shell.run(script, io))
        await asyncio.wait([self._command])
        self._shell.status = _INTERRUPTED if self._command.cancelled() else self._command.result()

    async def _show(self, data: Bytes) -> None:
        await self._io.stdout(bytes(data).replace(b"\n", b"\r\n"))
