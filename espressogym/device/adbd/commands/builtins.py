"""The shell's own commands, and the small ones that scripts lean on."""

import asyncio
import operator
import re
import stat
import time
from collections.abc import Callable

from espressogym.device.adbd.shell.interpreter import NAME
from espressogym.device.adbd.shell.process import Command, CommandError, Process, Unwind
from espressogym.device.adbd.shell.terminal import converse
from espressogym.device.adbd.streams import Capture, decode, encode

_ESCAPES = {"\\": "\\", "a": "\a", "b": "\b", "e": "\x1b", "n": "\n", "r": "\r", "t": "\t"}
_CONVERSION = re.compile(r"%([-0]?\d{0,3}(?:\.\d{0,3})?)([sdx%])")
_NUMERIC_TESTS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_FILE_TESTS: dict[str, Callable[[int], bool]] = {"-d": stat.S_ISDIR, "-e": bool, "-f": stat.S_ISREG}
_TIMED_OUT = 124


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


async def echo(process: Process) -> None:
    words, flags = list(process.arguments), ""
    while words and re.fullmatch(r"-[neE]+", words[0]):
        flags += words.pop(0)
    # mksh reads escapes even without -e.
    text = " ".join(words) if "E" in flags else unescape(" ".join(words))
    await process.io.stdout(encode(text if "n" in flags else f"{text}\n"))


async def printf(process: Process) -> None:
    if not process.arguments:
        raise process.error("Needs 1 argument")
    form, *values = process.arguments

    def convert(found: re.Match[str]) -> str:
        if found[2] == "%":
            return "%"
        value = values.pop(0) if values else ""
        return found[0] % (value if found[2] == "s" else process.integer(value or "0"))

    while True:
        before = len(values)
        await process.io.stdout(encode(_CONVERSION.sub(convert, unescape(form))))
        if len(values) in (0, before):
            return


async def test(process: Process) -> int:
    words = process.arguments[:-1] if process.name == "[" else process.arguments
    return int(not _holds(process, words))


def _holds(process: Process, words: list[str]) -> bool:
    match words:
        case [] | [_]:
            return any(words)
        case [left, "=" | "==" | "!=" as symbol, right]:
            return (left == right) != (symbol == "!=")
        case [left, symbol, right] if symbol in _NUMERIC_TESTS:
            compare = getattr(operator, symbol[1:])
            return bool(compare(process.integer(left), process.integer(right)))
        case ["!", *rest]:
            return not _holds(process, rest)
        case ["-n" | "-z" as symbol, text]:
            return bool(text) == (symbol == "-n")
        case ["-s", name]:
            path = process.path(name)
            return bool(process.files.mode(path) and process.files.stat(path).st_size)
        case [symbol, name] if symbol in _FILE_TESTS:
            return _FILE_TESTS[symbol](process.files.mode(process.path(name)))
    raise CommandError(f"{NAME}: {process.name}: {words[-1]}: unexpected operator/operand", 2)


async def cd(process: Process) -> None:
    name = process.arguments[0] if process.arguments else "/"
    if not process.files.is_folder(process.path(name)):
        raise CommandError(f"{NAME}: cd: {name}: No such file or directory", 2)
    process.shell.folder = process.path(name)


async def pwd(process: Process) -> None:
    await process.print(process.shell.folder)


async def export(process: Process) -> None:
    for name, equals, value in (word.partition("=") for word in process.arguments):
        if equals:
            process.shell.variables[name] = value


async def read(process: Process) -> int:
    names = process.options("r")[1] or ["REPLY"]
    line = decode(await process.io.stdin.line())
    values = line.strip().split(None, len(names) - 1)
    process.shell.variables.update(zip(names, values + [""] * len(names), strict=False))
    return int(not line.endswith("\n"))


async def unwind(process: Process) -> None:
    status = process.integer(process.arguments[0]) if process.arguments else process.shell.status
    raise Unwind(process.name, status)


async def exec_(process: Process) -> None:
    if process.arguments:
        raise Unwind("exit", await process.shell.execute(process.arguments, process.io))


async def run_rest(process: Process) -> int:
    """`nohup`, `toybox` and `su USER`, which change nothing here."""
    argv = process.arguments[process.name == "su" :]
    return await process.shell.execute(argv, process.io) if argv else 0


async def sh(process: Process) -> int:
    shell = process.shell.fork()
    match process.arguments:
        case []:
            return await converse(shell, process.io, terminal=False)
        case ["-c", source, *_]:
            return await shell.run_script(source, process.io)
    script = Capture()
    async for _, reader in process.inputs(process.arguments[:1]):
        while chunk := await reader.read():
            await script.write(chunk)
        return await shell.run_script(decode(bytes(script.data)), process.io)
    return 127


def _seconds(process: Process, text: str) -> float:
    if not (match := re.fullmatch(r"(\d+\.?\d*|\.\d+)([smh]?)", text)):
        raise process.error(f"Not a number '{text}'")
    return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


async def sleep(process: Process) -> None:
    await asyncio.sleep(_seconds(process, process.options("", least=1)[1][0]))


async def timeout(process: Process) -> int:
    if len(process.arguments) < 2:
        raise process.error("Needs 2 arguments", 125)
    try:
        async with asyncio.timeout(_seconds(process, process.arguments[0])):
            return await process.shell.execute(process.arguments[1:], process.io)
    except TimeoutError:
        return _TIMED_OUT


async def wait(process: Process) -> None:
    while process.shell.jobs:
        await process.shell.jobs.pop()


async def seq(process: Process) -> None:
    if not 1 <= len(process.arguments) <= 3:
        raise process.error("Needs 1 argument")
    *head, last = map(process.integer, process.arguments)
    first, step = [*head, 1, 1][:2]
    for number in range(first, last + (1 if step > 0 else -1), step) if step else ():
        await process.print(number)
        await asyncio.sleep(0)


async def date(process: Process) -> None:
    options, operands = process.options("u")
    form = operands[0] if operands else "+%a %b %e %H:%M:%S %Z %Y"
    if not form.startswith("+") or "\0" in form:
        raise process.error("cannot set date: Operation not permitted")
    now = time.time()
    form = form[1:].replace("%N", f"{int(now % 1 * 1e9):09d}").replace("%s", str(int(now)))
    await process.print(time.strftime(form, (time.gmtime if options else time.localtime)(now)))


async def which(process: Process) -> int:
    found = [name for name in process.arguments if name in process.shell.commands]
    await process.print(*(f"/system/bin/{name}" for name in found))
    return int(found != process.arguments)


def _constant(status: int, *lines: str) -> Command:
    async def command(process: Process) -> int:
        await process.print(*lines)
        return status

    return command


COMMANDS: dict[str, Command] = {
    ":": _constant(0),
    "[": test,
    "break": unwind,
    "cd": cd,
    "continue": unwind,
    "date": date,
    "echo": echo,
    "exec": exec_,
    "exit": unwind,
    "export": export,
    "false": _constant(1),
    "id": _constant(0, "uid=0(root) gid=0(root) groups=0(root)"),
    "nohup": run_rest,
    "printf": printf,
    "pwd": pwd,
    "read": read,
    "seq": seq,
    "sh": sh,
    "sleep": sleep,
    "su": run_rest,
    "sync": _constant(0),
    "test": test,
    "timeout": timeout,
    "toybox": run_rest,
    "true": _constant(0),
    "wait": wait,
    "which": which,
    "whoami": _constant(0, "root"),
}
