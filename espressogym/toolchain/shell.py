"""A confined shell that runs one command after another within time and memory limits."""

import contextlib
import os
import selectors
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import psutil

from espressogym.toolchain.confine import Command

MAX_OUTPUT_BYTES = 64 * 1024 * 1024
Limit = Literal["time", "memory", "output"]


@dataclass(frozen=True)
class Outcome:
    ok: bool
    # Standard output and error, interleaved.
    output: str
    seconds: float
    exceeded: Limit | None = None


class Shell:
    """What a command leaves running (a Gradle daemon) serves the next, and ends at `close`."""

    def __init__(self, command: Command) -> None:
        self.is_confined = command.is_confined
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self._process = subprocess.Popen(
            command.argv,
            env=command.env,
            cwd=command.cwd,
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.PIPE,
            bufsize=0,
        )

    @property
    def is_open(self) -> bool:
        return not self._output.closed

    def run(
        self, argv: Sequence[str], *, seconds: float, memory_mb: int, watch: Callable[[str], None]
    ) -> Outcome:
        """Runs `argv`, showing `watch` its output as it comes. Passing a limit closes the shell."""
        assert self._process.stdin
        assert self._process.stderr
        started = time.monotonic()
        # The shell shares this file position.
        self._output.seek(0)
        self._output.truncate()
        output = bytearray()
        exceeded: Limit | None = None
        with contextlib.suppress(BrokenPipeError):
            line = f"{shlex.join(argv)} </dev/null 2>&1; echo $? >&2\n"
            self._process.stdin.write(os.fsencode(line))
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stderr, selectors.EVENT_READ)
            while not exceeded:
                finished = selector.select(timeout=1)
                news = os.pread(self._output.fileno(), MAX_OUTPUT_BYTES, len(output))
                output += news
                watch(news.decode(errors="replace"))
                if finished:
                    break
                if time.monotonic() - started > seconds:
                    exceeded = "time"
                elif self._resident_mb() > memory_mb:
                    exceeded = "memory"
                elif len(output) > MAX_OUTPUT_BYTES:
                    exceeded = "output"
        status = b"" if exceeded else self._process.stderr.read(4096).strip()
        if not status.isdigit():
            # The shell is gone or must go. What it said, if anything, is the reason.
            output += status
            self.close()
        text = output.decode(errors="replace")
        return Outcome(status == b"0", text, time.monotonic() - started, exceeded)

    def close(self) -> None:
        if not self.is_open:
            return
        descendants = self._descendants()
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.kill()
        self._process.communicate()
        self._output.close()

    def _descendants(self) -> list[psutil.Process]:
        try:
            return psutil.Process(self._process.pid).children(recursive=True)
        except psutil.Error:
            return []

    def _resident_mb(self) -> int:
        total = 0
        for process in self._descendants():
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        return total >> 20
