"""Runs a parsed shell line."""

import asyncio
import copy
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import BinaryIO

from espressogym.device.adbd.filesystem import resolve
from espressogym.device.adbd.shell import tree
from espressogym.device.adbd.shell.expansion import Fields, apply_operator, calculate
from espressogym.device.adbd.shell.process import (
    Command,
    CommandError,
    Io,
    Process,
    Unwind,
    file_reader,
)
from espressogym.device.adbd.shell.syntax import ShellSyntaxError, parse
from espressogym.device.adbd.streams import Bytes, Capture, Reader, Write, decode, encode
from espressogym.device.adbd.system import System

NAME = "/system/bin/sh"
_BROKEN_PIPE = 141
_MAX_NESTING = 20
_ENVIRONMENT = {"EXTERNAL_STORAGE": "/sdcard", "PATH": "/system/bin", "TMPDIR": "/data/local/tmp"}


class Shell:
    def __init__(self, system: System, commands: Mapping[str, Command]) -> None:
        self.system = system
        self.commands = commands
        self.folder = "/"
        self.variables = dict(_ENVIRONMENT)
        self.status = 0
        self.jobs: list[asyncio.Task[int]] = []
        self._nesting = 0

    def fork(self) -> "Shell":
        child = copy.copy(self)
        child.variables = dict(self.variables)
        child.jobs = []
        child._nesting += 1
        if child._nesting > _MAX_NESTING:
            raise CommandError(f"{NAME}: can't fork - try again")
        return child

    async def run_script(self, source: str, io: Io) -> int:
        """Runs to the end, with any background jobs, as a shell of its own does."""
        try:
            return await self._run_to_exit(parse(source), io)
        except ShellSyntaxError as error:
            await io.stderr(encode(f"{NAME}: {error}\n"))
            return 1

    async def run(self, node: tree.Node, io: Io) -> int:
        try:
            self.status = await self._run(node, io)
        except CommandError as error:
            await io.stderr(encode(f"{error}\n"))
            self.status = error.status
        return self.status

    async def execute(self, argv: list[str], io: Io) -> int:
        name = argv[0].removeprefix("/system/bin/")
        if name not in self.commands:
            raise CommandError(f"{NAME}: {argv[0]}: inaccessible or not found", 127)
        process = Process(self, [name, *argv[1:]], io)
        try:
            status = await self.commands[name](process)
        except OSError as error:
            await process.complain(error.filename, error)
            status = None
        return process.status if status is None else status

    async def _run_to_exit(self, node: tree.Node, io: Io) -> int:
        try:
            status = await self.run(node, io)
            for job in self.jobs:
                await job
            return status
        except Unwind as unwind:
            return unwind.status
        except BrokenPipeError:
            return _BROKEN_PIPE
        finally:
            for job in self.jobs:
                job.cancel()

    async def _run(self, node: tree.Node, io: Io) -> int:
        match node:
            case tree.Simple():
                return await self._run_simple(node, io)
            case tree.Chain(links):
                status = 0
                for operator, link in links:
                    if operator == ";" or (operator == "&&") == (status == 0):
                        status = await self.run(link, io)
                return status
            case tree.Redirected(body, redirections):
                with ExitStack() as opened:
                    for redirection in redirections:
                        io = await self._redirect(redirection, io, opened)
                    return await self.run(body, io)
            case tree.Pipeline(stages):
                return await self._run_pipeline(stages, io)
            case tree.Prefixed("!", body):
                return int(not await self.run(body, io))
            case tree.Prefixed("&", body):
                self.jobs.append(asyncio.create_task(self.fork()._run_to_exit(body, io)))
                return 0
            case tree.Prefixed(_, body):
                return await self.fork()._run_to_exit(body, io)
            case tree.If(condition, then, otherwise):
                return await self.run(otherwise if await self.run(condition, io) else then, io)
            case tree.While(condition, body):
                status, going = 0, True
                while going and not await self.run(condition, io):
                    status, going = await self._run_iteration(body, io)
                return status
            case tree.For(name, words, body):
                status = 0
                for value in await self._expand(words, io):
                    self.variables[name] = value
                    status, going = await self._run_iteration(body, io)
                    if not going:
                        break
                return status

    async def _run_iteration(self, body: tree.Node, io: Io) -> tuple[int, bool]:
        # An endless loop must not hold up the other streams.
        await asyncio.sleep(0)
        try:
            return await self.run(body, io), True
        except Unwind as unwind:
            if unwind.keyword == "exit":
                raise
            return 0, unwind.keyword == "continue"

    async def _run_simple(self, node: tree.Simple, io: Io) -> int:
        argv = await self._expand(node.words, io)
        for name, word in node.assignments:
            self.variables[name] = await self._join(word, io)
        if argv:
            return await self.execute(argv, io)
        parts = (part for _, word in node.assignments for part in word)
        return self.status if any(isinstance(part, tree.Substitution) for part in parts) else 0

    async def _run_pipeline(self, stages: tuple[tree.Node, ...], io: Io) -> int:
        pipes = [_Pipe() for _ in stages[1:]]
        shells = [self.fork() for _ in stages]

        async def run_stage(index: int) -> int:
            source = pipes[index - 1] if index else None
            sink = pipes[index] if index < len(pipes) else None
            stdin = Reader(source.read) if source else io.stdin
            own = Io(stdin, sink.write if sink else io.stdout, io.stderr)
            try:
                return await shells[index]._run_to_exit(stages[index], own)
            finally:
                for pipe in filter(None, (source, sink)):
                    pipe.close()

        return (await asyncio.gather(*map(run_stage, range(len(stages)))))[-1]

    async def _redirect(self, redirection: tree.Redirection, io: Io, opened: ExitStack) -> Io:
        name = await self._join(redirection.target, io)
        path = resolve(name, self.folder)
        files = self.system.files
        try:
            if redirection.operator == "<":
                return replace(io, stdin=file_reader(opened.enter_context(files.open(path))))
            if redirection.operator == ">&":
                sink = io.stderr if name == "2" else io.stdout
            elif not (standard := standard_sink(path, io)):
                file = files.create(path, append=redirection.operator == ">>")
                sink = _file_sink(opened.enter_context(file))
            else:
                sink = standard
        except OSError as error:
            verb = "open" if redirection.operator == "<" else "create"
            raise CommandError(f"{NAME}: can't {verb} {name}: {error.strerror}") from None
        if redirection.descriptor == 2:
            return replace(io, stderr=sink)
        return replace(io, stdout=sink) if redirection.descriptor == 1 else io

    async def _expand(self, words: tuple[tree.Word, ...], io: Io) -> list[str]:
        arguments: list[str] = []
        for word in words:
            fields = Fields()
            for part in word:
                text = await self._value(part, io)
                if part.quoted or isinstance(part, tree.Text):
                    fields.add(text, quoted=part.quoted)
                else:
                    fields.add_split(text)
            arguments += fields.arguments(self.system.files, self.folder)
        return arguments

    async def _join(self, word: tree.Word, io: Io) -> str:
        return "".join([await self._value(part, io) for part in word])

    async def _value(self, part: tree.Part, io: Io) -> str:
        match part:
            case tree.Text(text):
                return text
            case tree.Variable(name, _, operator, operand):
                special = {"?": str(self.status), "#": "0", "PWD": self.folder}
                value = special.get(name) or self.variables.get(name, "")
                return apply_operator(value, operator, operand)
            case tree.Arithmetic(expression):
                return str(calculate(expression, self.variables))
            case tree.Substitution(script):
                output = Capture()
                self.status = await self.fork()._run_to_exit(
                    script, replace(io, stdout=output.write)
                )
                return decode(bytes(output.data)).rstrip("\n")


def standard_sink(path: str, io: Io) -> Write | None:
    """The stream behind a name such as /dev/tty."""
    if path in ("/dev/tty", "/dev/stdout", "/proc/self/fd/1"):
        return io.stdout
    return io.stderr if path == "/dev/stderr" else None


def _file_sink(file: BinaryIO) -> Write:
    async def write(data: Bytes) -> None:
        # A background job may outlive the redirection.
        with suppress(ValueError):
            file.write(data)

    return write


class _Pipe:
    def __init__(self) -> None:
        self._chunk = b""
        self._closed = False
        self._changed = asyncio.Event()

    async def write(self, data: Bytes) -> None:
        while self._chunk and not self._closed:
            await self._change()
        if self._closed:
            raise BrokenPipeError
        self._chunk = bytes(data)
        self._changed.set()

    async def read(self) -> bytes:
        while not self._chunk and not self._closed:
            await self._change()
        chunk, self._chunk = self._chunk, b""
        self._changed.set()
        return chunk

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
