"""The commands that the JVM's window and activity managers answer."""

from espressogym.device.adbd.commands.pm import describe_package
from espressogym.device.adbd.jvm import HUNG_SECONDS, JvmUnavailable
from espressogym.device.adbd.shell.interpreter import standard_sink
from espressogym.device.adbd.shell.process import Command, CommandError, Process
from espressogym.device.adbd.streams import Capture, Write

_DEFAULT_DUMP = "/sdcard/window_dump.xml"
_SERVICES = {
    "activity": "am",
    "input": "input",
    "package": "pm",
    "settings": "settings",
    "window": "wm",
}


async def _ask_jvm(process: Process, argv: list[str], stdout: Write) -> int:
    try:
        return await process.system.jvm.run(argv, stdout, process.io.stderr, HUNG_SECONDS)
    except JvmUnavailable as error:
        service = "activity" if process.name in ("am", "monkey") else "window"
        text = f"cmd: Failure calling service {service}: Broken pipe (32)\nThe JVM is gone: {error}"
        raise CommandError(text, 224) from None


async def forward(process: Process) -> int:
    return await _ask_jvm(process, [process.name, *process.arguments], process.io.stdout)


async def am(process: Process) -> int:
    match process.arguments:
        case ["force-stop", *_, package]:
            await process.system.force_stop(package)
            return 0
        case ["instrument", *_]:
            return await _instrument(process)
    return await forward(process)


async def _instrument(process: Process) -> int:
    io, system = process.io, process.system
    try:
        status = await system.jvm.run(["am", *process.arguments], io.stdout, io.stderr, None)
    except JvmUnavailable as error:
        await process.print("INSTRUMENTATION_ABORTED: System has crashed.")
        raise CommandError(f"The JVM is gone: {error}") from None
    if status == 0 and "-w" in process.arguments:
        await system.remember_classes(process.arguments[-1].partition("/")[0])
    return status


async def _ask_into_file(process: Process, arguments: list[str], name: str) -> tuple[int, bool]:
    """The status, and whether anything was written. A failure leaves an old file as it was."""
    output = Capture()
    status = await _ask_jvm(process, [process.name, *arguments], output.write)
    if status or not output.data:
        return status, False
    path = process.path(name)
    if sink := standard_sink(path, process.io):
        await sink(memoryview(output.data))
    else:
        with process.files.create(path) as file:
            file.write(output.data)
    return status, True


async def screencap(process: Process) -> int:
    options, names = process.options("pd:")
    as_png = "p" in options or any(name.endswith(".png") for name in names)
    arguments = ["-p"] if as_png else []
    if not names:
        return await _ask_jvm(process, [process.name, *arguments], process.io.stdout)
    try:
        return (await _ask_into_file(process, arguments, names[0]))[0]
    except OSError as error:
        raise CommandError(f"Error opening file: {names[0]} ({error.strerror})") from None


async def uiautomator(process: Process) -> int:
    if process.arguments[:1] != ["dump"]:
        raise CommandError("Usage: uiautomator dump [--compressed] [file]")
    options = [argument for argument in process.arguments[1:] if argument.startswith("-")]
    names = [argument for argument in process.arguments[1:] if not argument.startswith("-")]
    name = names[-1] if names else _DEFAULT_DUMP
    status, written = await _ask_into_file(process, ["dump", *options], name)
    if written:
        # The misspelling is Android's, and clients match it.
        await process.print(f"UI hierchary dumped to: {name}")
    return status


async def dumpsys(process: Process) -> int:
    match process.arguments:
        case ["package", name]:
            await process.print(*describe_package(process.system, name))
            return 0
    return await forward(process)


async def cmd(process: Process) -> int:
    if not process.arguments:
        raise process.error("No service specified; use -l to list all running services", 20)
    if process.arguments == ["espressogym", "restore"]:
        await process.system.restore()
        return 0
    service, *arguments = process.arguments
    if service == "espressogym":
        return await _ask_jvm(process, process.arguments, process.io.stdout)
    program = _SERVICES.get(service)
    if program is None:
        raise process.error(f"Can't find service: {service}", 20)
    return await process.shell.execute([program, *arguments], process.io)


COMMANDS: dict[str, Command] = {
    "am": am,
    "cmd": cmd,
    "dumpsys": dumpsys,
    "input": forward,
    "monkey": forward,
    "screencap": screencap,
    "uiautomator": uiautomator,
}
