"""Finds out why an episode stopped answering."""

import re
from contextlib import suppress

from espressogym.device.adb import Device
from espressogym.device.errors import DeviceError, DeviceTimeout, DeviceUnavailable
from espressogym.device.instrument import Report, Status
from espressogym.runtime.results import Health, HealthKind
from espressogym.spec.errors import EspressoGymError

NEEDS_EMULATOR = "NEEDS_EMULATOR"
_LONGEST_LOG = 8000
_LOG_SECONDS = 5
_EXITED = (HealthKind.APP_EXITED, "The app ended its own process.")
_CRASHED = (HealthKind.APP_CRASHED, "The app crashed.")
_KILLED = (HealthKind.PROCESS_DIED, "The test's process died.")
# By the reason in Android's ApplicationExitInfo. An app's `killProcess` of itself is a signal.
_DEATHS = {
    "1": _EXITED,
    "2": _EXITED,
    "4": _CRASHED,
    "5": _CRASHED,
    "6": (HealthKind.NOT_RESPONDING, "The app ignored input."),
}


class Fault(EspressoGymError):
    """The episode cannot go on. Calls that return a result report it as health instead."""

    def __init__(self, kind: HealthKind, detail: str, log: str = "", **about: str | None) -> None:
        if lacking := needs_emulator(log):
            kind, detail = HealthKind.NEEDS_EMULATOR, lacking
        super().__init__(f"{detail} Call end(), then start() again.")
        self.health = Health(kind=kind, detail=detail, log=log[:_LONGEST_LOG], **about)


def needs_emulator(log: str) -> str | None:
    """What the embedded device says that it lacks."""
    _, found, rest = log.partition(NEEDS_EMULATOR)
    what = rest.partition("\n")[0].strip(" :")
    return f"This case needs an emulator: {what}" if found else None


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300]


def crash(stack: str) -> Fault:
    return Fault(HealthKind.APP_CRASHED, f"The app crashed: {first_line(stack)}", stack)


def device_fault(error: DeviceError) -> Fault:
    lost = isinstance(error, DeviceUnavailable | DeviceTimeout)
    return Fault(HealthKind.DEVICE_LOST if lost else HealthKind.TRANSPORT_LOST, str(error))


def recent_errors(device: Device) -> str:
    with suppress(DeviceError):
        return device.run("logcat -d -t 60 '*:W'", _LOG_SECONDS).text[-_LONGEST_LOG:]
    return ""


def diagnose(
    device: Device, package: str, report: Report, *, silent: bool, parked: bool, timeout: float
) -> Fault:
    """`silent` means that the socket stayed open but nothing came in time."""
    stack = next((test.stack for test in report.tests if test.stack), "")
    if "Process crashed while executing" in report.output or (report.crashed and stack):
        return crash(stack or report.output)
    try:
        device.run("true", timeout)
    except DeviceError as error:
        return device_fault(error)
    if report.aborted:
        return Fault(HealthKind.DEVICE_LOST, "The device's system crashed.", report.output)
    if report.lost:
        return Fault(HealthKind.TRANSPORT_LOST, "The adb stream of the test broke.", report.output)
    if "TimedOut" in report.result.get("shortMsg", ""):
        return Fault(HealthKind.NOT_RESPONDING, "The app ignored input.", report.summary)
    if report.crashed:
        return Fault(*_DEATHS.get(_exit_reason(device, package), _KILLED), _log(device, report))
    if report.error or any(
        test.status not in (Status.STARTED, Status.PASSED) for test in report.tests
    ):
        kind = HealthKind.PROCESS_DIED if parked else HealthKind.SETUP_FAILED
        return Fault(kind, f"The test ended early: {first_line(report.summary)}", report.summary)
    if silent:
        return Fault(HealthKind.NOT_RESPONDING, "The test did not answer.", _log(device, report))
    return Fault(HealthKind.TRANSPORT_LOST, "The control socket was closed.", report.output)


def _exit_reason(device: Device, package: str) -> str:
    """Of the app's last main process. Android tells it from version 11 on."""
    with suppress(DeviceError):
        exits = device.run(["dumpsys", "activity", "exit-info", package], _LOG_SECONDS).text
        if latest := re.search(rf"process={re.escape(package)}\s+reason=(\d+)", exits):
            return latest[1]
    return ""


def _log(device: Device, report: Report) -> str:
    # A line from an earlier episode must not decide this one's kind.
    lines = recent_errors(device).splitlines()
    return "\n".join([report.summary, *(line for line in lines if NEEDS_EMULATOR not in line)])
