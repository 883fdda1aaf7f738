"""What a command sees while it runs."""

import asyncio
import getopt
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from espressogym.device.adbd.filesystem import resolve
from espressogym.device.adbd.streams import Reader, Write, encode
from espressogym.device.adbd.system import System

if TYPE_CHECKING:
    from espressogym.device.adbd.shell.interpreter import Shell

_CHUNK = 256 * 1024


class CommandError(Exception):
    """Ends a command with this text on stderr."""

    def __init__(self, text: str, status: int = 1) -> None:
        super().__init__(text)
        self.status = status


class Unwind(Exception):
    """`exit`, `break` or `continue` on its way out."""

    def __init__(self, keyword: str, status: int) -> None:
        self.keyword = keyword
        self.status = status


@dataclass(frozen=True)
class Io:
    stdin: Reader
    stdout: Write
    stderr: Write


def file_reader(file: BinaryIO) -> Reader:
    async def read() -> bytes:
        # A large file must not hold up the other streams.
        await asyncio.sleep(0)
        return file.read(_CHUNK)

    return Reader(read)


class Process:
    def __init__(self, shell: "Shell", argv: list[str], io: Io) -> None:
        self.shell = shell
        self.system: System = shell.system
        self.files = shell.system.files
        self.name, *self.arguments = argv
        self.io = io
        self.status = 0

    async def print(self, *lines: object) -> None:
        await self.io.stdout(encode("".join(f"{line}\n" for line in lines)))

    def path(self, name: str) -> str:
        return resolve(name, self.shell.folder)

    def options(self, short: str, *long: str, least: int = 0) -> tuple[dict[str, str], list[str]]:
        """Options by name without their dashes, and at least `least` operands."""
        pairs, operands = self.option_list(short, *long, least=least)
        return dict(pairs), operands

    def option_list(
        self, short: str, *long: str, least: int = 0
    ) -> tuple[list[tuple[str, str]], list[str]]:
        try:
            pairs, operands = getopt.gnu_getopt(self.arguments, short, list(long))
        except getopt.GetoptError as error:
            cause = "Missing argument to" if "requires" in error.msg else "Unknown option"
            raise self.error(f"{cause} '{error.opt}' (see \"{self.name} --help\")") from None
        if len(operands) < least:
            needed = f"{least} argument{'s' * (least > 1)}"
            raise self.error(f'Needs {needed} (see "{self.name} --help")')
        return [(name.lstrip("-"), value) for name, value in pairs], operands

    def integer(self, text: str) -> int:
        try:
            return int(text)
        except ValueError:
            raise self.error(f"not integer: {text}") from None

    def error(self, text: str, status: int = 1) -> CommandError:
        return CommandError(f"{self.name}: {text}", status)

    async def complain(self, name: str, error: OSError) -> None:
        """Reports one operand's failure. The command goes on, and fails in the end."""
        if isinstance(error, BrokenPipeError):
            raise error
        self.status = 1
        await self.io.stderr(encode(f"{self.name}: {name}: {error.strerror}\n"))

    async def each(self, names: list[str], act: Callable[[str], object]) -> None:
        for name in names:
            try:
                act(self.path(name))
            except OSError as error:
                await self.complain(name, error)

    async def inputs(self, names: list[str]) -> AsyncIterator[tuple[str, Reader]]:
        """The named files, or stdin if there are none."""
        for name in names or ["-"]:
            try:
                with self._reading(name) as reader:
                    yield name, reader
            except OSError as error:
                await self.complain(name, error)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Reader]:
        if name == "-":
            yield self.io.stdin
            return
        with self.files.open(self.path(name)) as file:
            yield file_reader(file)


# Returns its exit status, or nothing for the process's own.
Command = Callable[[Process], Awaitable[int | None]]
