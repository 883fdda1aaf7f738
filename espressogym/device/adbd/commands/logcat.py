"""`logcat` and `log`."""

import re
from collections.abc import Callable

from espressogym.device.adbd.commands.patterns import compile_pattern
from espressogym.device.adbd.logbuffer import Entry, timestamp
from espressogym.device.adbd.shell.process import Command, Process

_PRIORITIES = "VDIWEFS"
_CRASH_TAG = "AndroidRuntime"
_FORMATS = {
    "brief": "{priority}/{tag:<8}({pid:5}): {message}",
    "long": "[ {time} {pid:5}:{tid:5} {priority}/{tag:<8} ]\n{message}\n",
    "process": "{priority}({pid:5}) {message}  ({tag})",
    "raw": "{message}",
    "tag": "{priority}/{tag:<8}: {message}",
    "thread": "{priority}({pid:5}:{tid:5}) {message}",
    "threadtime": "{time} {pid:5} {tid:5} {priority} {tag:<8}: {message}",
    "time": "{time} {priority}/{tag:<8}({pid:5}): {message}",
}
_MODIFIERS = {"color", "descriptive", "printable", "uid", "usec", "UTC", "year", "zone"}
_LONG_OPTIONS = {"buffer": "b", "clear": "c", "format": "v", "max-count": "m", "regex": "e"}


async def logcat(process: Process) -> None:
    pairs, filters = process.option_list(
        "b:cde:G:m:st:T:v:", "buffer=", "clear", "format=", "max-count=", "pid=", "regex="
    )
    options: dict[str, str] = {}
    for name, value in pairs:
        name = _LONG_OPTIONS.get(name, name)
        options[name] = f"{options[name]},{value}" if name in "bv" and name in options else value
    log = process.system.log
    if "c" in options:
        log.clear()
    if "c" in options or "G" in options:
        return
    form = _format(process, options.get("v", ""))
    wanted = _filter(process, options, filters)
    remaining = process.integer(options["m"]) if "m" in options else None
    entries = _starting_from(process, log.since(0), options.get("t") or options.get("T"))
    while True:
        seen = log.count
        shown = [entry for entry in entries if wanted(entry)][:remaining]
        await process.print(*(form.format(**entry._asdict()) for entry in shown))
        if remaining is not None:
            remaining -= len(shown)
        if "d" in options or "t" in options or remaining == 0:
            return
        await log.wait_past(seen)
        entries = log.since(seen)


def _format(process: Process, names: str) -> str:
    form = _FORMATS["threadtime"]
    for name in filter(None, re.split(r"[, ]", names)):
        if name not in _FORMATS and name not in _MODIFIERS:
            raise process.error(f"Invalid parameter '{name}' to -v.")
        form = _FORMATS.get(name, form)
    return form


def _starting_from(process: Process, entries: list[Entry], start: str | None) -> list[Entry]:
    """`start` is a count of entries, a time of day, or seconds since the epoch."""
    if start is None:
        return entries
    if start.isdecimal():
        return entries[-max(1, int(start)) :]
    if re.fullmatch(r"\d{1,10}\.\d+", start):
        start = timestamp(float(start))
    if not (match := re.search(r"\d\d-\d\d \d\d:\d\d:\d\d\.\d+$", start)):
        raise process.error(f"-t '{start}' not in time format.")
    return [entry for entry in entries if entry.time >= match[0]]


def _filter(process: Process, options: dict[str, str], specs: list[str]) -> Callable[[Entry], bool]:
    lowest = {"*": _PRIORITIES.index("S" if "s" in options else "V")}
    for spec in re.findall(r"[^\s,]+", " ".join(specs)):
        tag, _, priority = spec.partition(":")
        lowest[tag] = _PRIORITIES.find((priority or "V")[0].upper().replace("*", "V"))
        if lowest[tag] < 0:
            raise process.error(f"Invalid filter expression '{spec}'.")
    buffers = set(options.get("b", "main").split(","))
    everything = bool(buffers & {"all", "default", "main", "system"})
    pid = process.integer(options["pid"]) if "pid" in options else None
    pattern = compile_pattern(process, options.get("e", ""), extended=True)

    def wanted(entry: Entry) -> bool:
        return (
            _PRIORITIES.index(entry.priority) >= lowest.get(entry.tag, lowest["*"])
            and (everything or ("crash" in buffers and entry.tag == _CRASH_TAG))
            and pid in (None, entry.pid)
            and pattern.search(entry.message) is not None
        )

    return wanted


async def log(process: Process) -> None:
    options, words = process.options("p:t:")
    priority = options.get("p", "i").upper()
    if len(priority) != 1 or priority not in _PRIORITIES[:-1]:
        raise process.error(f"bad -p '{options['p']}'")
    process.system.log.log(priority, options.get("t", "log"), " ".join(words))


COMMANDS: dict[str, Command] = {"log": log, "logcat": logcat}
