"""Runs `am instrument -w -r`, and reads what it reports."""

import codecs
import shlex
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

from espressogym.device import frames
from espressogym.device.adb import DEFAULT_TIMEOUT, Device, read_frames
from espressogym.device.errors import DeviceTimeout, TransportLost
from espressogym.spec.artifact import Instrumentation

_PREFIX = "INSTRUMENTATION_"
_COMPLETED = -1


class Status(IntEnum):
    STARTED = 1
    PASSED = 0
    ERROR = -1
    FAILED = -2
    IGNORED = -3
    ASSUMPTION_FAILED = -4


_STATUS_BY_CODE = {str(status.value): status for status in Status}


@dataclass
class TestOutcome:
    __test__ = False

    class_name: str
    method: str
    # STARTED means that the test never reported its end.
    status: Status
    stack: str = ""


@dataclass
class Report:
    tests: list[TestOutcome] = field(default_factory=list)
    # The closing bundle: `stream`, or `shortMsg` and `longMsg` when the process died.
    result: dict[str, str] = field(default_factory=dict)
    code: int | None = None
    # Why `am` could not run the instrumentation at all.
    error: str | None = None
    # The system died under the run.
    aborted: bool = False
    # The adb stream broke before `am` exited.
    lost: bool = False
    output: str = ""

    @property
    def completed(self) -> bool:
        return self.code == _COMPLETED

    @property
    def crashed(self) -> bool:
        return self.code == 0

    @property
    def passed(self) -> bool:
        """At least one test ran, and all of them passed."""
        return self.completed and {test.status for test in self.tests} == {Status.PASSED}

    @property
    def summary(self) -> str:
        """The most telling text about a run that did not pass."""
        stack = next((test.stack for test in self.tests if test.stack), "")
        closing = (self.result.get(key, "") for key in ("shortMsg", "longMsg"))
        told = "\n".join(filter(None, [self.error, *closing, stack]))
        return (told or self.output[-2000:]).strip()


def parse_report(output: str) -> Report:
    """Reads the raw output of `am instrument -r`, whole or cut short."""
    report = Report(output=output)
    block: dict[str, str] = {}
    for kind, text in _entries(output):
        key, _, value = text.partition("=")
        first_line = text.partition("\n")[0].strip()
        if kind == "STATUS":
            block[key] = value
        elif kind == "STATUS_CODE":
            _record(report, block, _STATUS_BY_CODE.get(first_line))
            block = {}
        elif kind == "RESULT":
            report.result[key] = value
        elif kind == "CODE":
            with suppress(ValueError):
                report.code = int(first_line)
        elif kind == "ABORTED":
            report.aborted = True
        elif kind == "FAILED":
            report.error = report.error or f"Cannot start the instrumentation {first_line}"
    return report


def _entries(output: str) -> list[tuple[str, str]]:
    """Values span lines, unescaped, until the next prefix."""
    pieces = ("\n" + output.replace("\r\n", "\n").removesuffix("\n")).split("\n" + _PREFIX)
    return [piece.partition(": ")[::2] for piece in pieces[1:]]


def _record(report: Report, block: dict[str, str], status: Status | None) -> None:
    if "Error" in block:
        report.error = block["Error"]
    if status is None or "class" not in block or "test" not in block:
        return
    outcome = TestOutcome(block["class"], block["test"], status, block.get("stack", ""))
    last = report.tests[-1] if report.tests else None
    same_test = last and (last.class_name, last.method) == (outcome.class_name, outcome.method)
    if same_test and last and last.status is Status.STARTED and status is not Status.STARTED:
        report.tests.pop()
    report.tests.append(outcome)


class InstrumentationRun:
    """A running instrumentation. A thread drains its output, so `am` never blocks."""

    def __init__(
        self,
        device: Device,
        instrumentation: Instrumentation,
        arguments: Mapping[str, str],
        options: Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
        before: str = "",
    ) -> None:
        """`before` is a shell line that must succeed first, sent in the same adb command."""
        pairs = [word for pair in arguments.items() for word in ("-e", *pair)]
        component = f"{instrumentation.test.package}/{instrumentation.runner}"
        line = shlex.join(["am", "instrument", "-w", "-r", *options, *pairs, component])
        self._channel = device.open_command(f"{before} && {line}" if before else line, timeout)
        self._printed = threading.Condition()
        self._output: list[str] = []
        self._lost = False
        self.ended = threading.Event()
        threading.Thread(target=self._drain, name="am instrument", daemon=True).start()

    @property
    def report(self) -> Report:
        """What has been reported so far."""
        report = parse_report("".join(self._output))
        report.lost = self._lost
        if self.ended.is_set() and not (report.lost or report.aborted) and report.code is None:
            report.error = report.error or report.output.strip() or "`am` printed nothing."
        return report

    def wait(self, timeout: float) -> Report | None:
        """The final report, or None if the run is still going after `timeout` seconds."""
        return self.report if self.ended.wait(timeout) else None

    def wait_for_output(self, text: str, timeout: float) -> bool:
        """Whether `text` was printed before the run ended or `timeout` seconds passed."""

        def seen() -> bool:
            return text in "".join(self._output)

        with self._printed:
            self._printed.wait_for(lambda: seen() or self.ended.is_set(), timeout)
        return seen()

    def close(self) -> None:
        """Hangs up. The test keeps running until its package is force-stopped."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self.ended.wait()
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drain(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        try:
            for kind, data in read_frames(self._channel, None):
                if kind != frames.EXIT:
                    with self._printed:
                        self._output.append(decoder.decode(data))
                        self._printed.notify_all()
        except (OSError, EOFError):
            self._lost = True
        finally:
            with self._printed:
                self.ended.set()
                self._printed.notify_all()


def run_instrumentation(
    device: Device,
    instrumentation: Instrumentation,
    arguments: Mapping[str, str],
    timeout: float,
    options: Sequence[str] = (),
) -> Report:
    """Runs to the end. Raises if time runs out or the device fails, but not if a test does."""
    with InstrumentationRun(device, instrumentation, arguments, options) as run:
        report = run.wait(timeout)
        if report is None:
            device.run(["am", "force-stop", instrumentation.target_package])
            raise DeviceTimeout(f"The tests on {device.serial} did not end within {timeout:g} s.")
    if report.lost or report.aborted:
        raise TransportLost(f"{device.serial} went away during the tests. Check `adb devices`.")
    return report
