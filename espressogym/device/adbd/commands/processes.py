"""`ps`, `pidof` and `kill`, for the one app process that the JVM runs."""

import re
from contextlib import suppress

from espressogym.device.adbd.jvm import HUNG_SECONDS, JvmUnavailable
from espressogym.device.adbd.shell.interpreter import NAME
from espressogym.device.adbd.shell.process import Command, CommandError, Process
from espressogym.device.adbd.streams import Capture, decode, discard

_RECORD = re.compile(r"ProcessRecord\{\w+ (\d+):([\w.:]+)/")
_HEADING = "USER           PID  PPID        VSZ    RSS WCHAN            ADDR S NAME"


async def _running(process: Process) -> dict[str, str]:
    """Package names by pid."""
    output = Capture()
    if process.system.jvm.ready:
        with suppress(JvmUnavailable):
            argv = ["dumpsys", "activity", "processes"]
            await process.system.jvm.run(argv, output.write, discard, HUNG_SECONDS)
    return dict(_RECORD.findall(decode(bytes(output.data))))


async def ps(process: Process) -> None:
    rows = (
        f"u0_a100 {pid:>10}     1          0      0 0                   0 S {name}"
        for pid, name in (await _running(process)).items()
    )
    await process.print(_HEADING, *rows)


async def pidof(process: Process) -> int:
    names = process.options("s")[1]
    pids = [pid for pid, name in (await _running(process)).items() if name in names]
    await process.print(*pids)
    return int(not pids)


async def kill(process: Process) -> None:
    """Knows only the signals that end an app, and 0."""
    signals = [word for word in process.arguments if word.startswith("-")]
    pids = [word for word in process.arguments if not word.startswith("-")]
    if not pids or set(signals) - {"-0", "-9", "-15", "-KILL", "-SIGKILL", "-SIGTERM", "-TERM"}:
        raise CommandError("usage: kill [-0|-9|-15] pid ...")
    running = await _running(process)
    for pid in pids:
        if pid not in running:
            raise CommandError(f"{NAME}: kill: {pid}: No such process")
        if "-0" not in signals:
            await process.system.force_stop(running[pid])


COMMANDS: dict[str, Command] = {"kill": kill, "pidof": pidof, "ps": ps}
