"""The ring buffer behind `logcat`."""

import asyncio
import os
import re
import time
from collections import deque
from typing import NamedTuple

_CAPACITY = 5000
# logd's limit for one entry.
_MAX_MESSAGE = 4068
_THREADTIME = re.compile(
    r"(\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}) +(\d+) +(\d+) ([VDIWEFA]) (.*?) *:(?: |$)(.*)"
)


class Entry(NamedTuple):
    time: str
    pid: int
    tid: int
    priority: str
    tag: str
    message: str


def timestamp(seconds: float) -> str:
    milliseconds = int(seconds % 1 * 1000)
    return f"{time.strftime('%m-%d %H:%M:%S', time.localtime(seconds))}.{milliseconds:03d}"


class LogBuffer:
    def __init__(self) -> None:
        self._entries: deque[Entry] = deque(maxlen=_CAPACITY)
        # How many entries there have ever been.
        self.count = 0
        self._grew = asyncio.Event()

    def log(self, priority: str, tag: str, message: str) -> None:
        pid = os.getpid()
        for line in message.splitlines():
            self._add(Entry(timestamp(time.time()), pid, pid, priority, tag, line[:_MAX_MESSAGE]))

    def add_output(self, line: str, priority: str, tag: str) -> None:
        """A line in threadtime form keeps its own fields."""
        match = _THREADTIME.fullmatch(line[:_MAX_MESSAGE])
        if match is None:
            self.log(priority, tag, line)
            return
        when, pid, tid, priority, tag, message = match.groups()
        self._add(Entry(when, int(pid), int(tid), priority.replace("A", "F"), tag, message))

    def clear(self) -> None:
        self._entries.clear()

    def since(self, count: int) -> list[Entry]:
        fresh = min(self.count - count, len(self._entries))
        if fresh == len(self._entries):
            return list(self._entries)
        return [self._entries[index] for index in range(-fresh, 0)]

    async def wait_past(self, count: int) -> None:
        while self.count == count:
            self._grew.clear()
            await self._grew.wait()

    def _add(self, entry: Entry) -> None:
        self._entries.append(entry)
        self.count += 1
        self._grew.set()
