"""One run of a case's episode method, and the control socket to it."""

import json
import secrets
import socket
from contextlib import suppress
from typing import Any

from espressogym.device.adb import Device
from espressogym.device.baseline import RESTORE_BASELINE
from espressogym.device.errors import DeviceError
from espressogym.device.instrument import InstrumentationRun
from espressogym.runtime.deadlines import Deadlines
from espressogym.runtime.faults import Fault, crash, diagnose, first_line
from espressogym.runtime.results import HealthKind
from espressogym.spec.case import Case

Reply = dict[str, Any]
_PROTOCOL = 1
_LISTENING = "espressogym=listening"


def reset_command(case: Case) -> str:
    """Stops the app, wipes its data, and undoes what an agent may have done to the settings."""
    clears = [f"pm clear {apk.package}" for apk in case.instrumentation.apks]
    app = case.instrumentation.target_package
    # Android refuses those that it grants at install time, or does not know.
    grants = [f"{{ pm grant {app} {name} || true; }} >/dev/null 2>&1" for name in case.permissions]
    return " && ".join([*clears, *grants, RESTORE_BASELINE])


class Session:
    """Every method but `close` raises Fault, or DeviceError, when the episode cannot go on."""

    def __init__(self, device: Device, case: Case, deadlines: Deadlines, seed: int | None) -> None:
        self._device = device
        self._package = case.instrumentation.target_package
        self._deadlines = deadlines
        self._name = f"espressogym-{secrets.token_hex(8)}"
        self._token = secrets.token_hex(16)
        self._socket: socket.socket | None = None
        arguments = {
            "class": f"{case.program.class_name}#{case.program.episode_method}",
            "classLoader": "espressogym.EarlyHook",
            "espressogym.socket": self._name,
            "espressogym.token": self._token,
        }
        if seed is not None:
            arguments["espressogym.seed"] = str(seed)
        self._run = InstrumentationRun(
            device,
            case.instrumentation,
            arguments,
            options=["--no-hidden-api-checks"],
            timeout=deadlines.response,
            before=reset_command(case),
        )

    def await_setup(self) -> dict[str, str]:
        """Gives the run-time values of the goal."""
        if not self._run.wait_for_output(_LISTENING, self._deadlines.setup):
            raise self._diagnose(silent=not self._run.ended.is_set())
        self._socket = self._device.open_socket(self._name, self._deadlines.response)
        if self._socket is None:
            raise self._diagnose(silent=False)
        self._lines = self._socket.makefile("rb")
        hello = self._exchange(self._token, self._deadlines.response)
        if hello["protocol"] != _PROTOCOL:
            detail = "This case was minted by another version of EspressoGym. Mint it again."
            raise Fault(HealthKind.SETUP_FAILED, detail)
        return dict(hello["values"])

    def ask(self, op: str, seconds: float = 0, **arguments: object) -> Reply:
        """`seconds` is allowed on top of the time that the main thread has to respond."""
        response = self._deadlines.response
        request = json.dumps({"op": op, "main_ms": int(response * 1000), **arguments})
        reply = self._exchange(request, seconds + response + 1)
        if "crash" in reply:
            raise crash(reply["crash"])
        if "stuck" in reply:
            detail = f"The app's main thread did not respond for {response:g} s."
            raise Fault(HealthKind.NOT_RESPONDING, detail, reply["stuck"])
        if "broken" in reply:
            detail = f"The episode runtime failed: {first_line(reply['broken'])}"
            raise Fault(HealthKind.ASSERTION_ERROR, detail, reply["broken"])
        return reply

    def close(self, *, gracefully: bool) -> str | None:
        """Ends the test, and says what went wrong with its cleanup. Never raises."""
        report = None
        if self._socket:
            if gracefully:
                with suppress(OSError):
                    self._socket.sendall(b'{"op":"end"}\n')
                report = self._run.wait(self._deadlines.cleanup)
            self._lines.close()
            self._socket.close()
        if report is None or not report.completed:
            with suppress(DeviceError):
                self._device.run(["am", "force-stop", self._package], self._deadlines.response)
        self._run.close()
        if report is None:
            return "The cleanup did not finish in time." if gracefully else None
        return None if report.passed else report.summary[:2000]

    def _exchange(self, line: str, seconds: float) -> Reply:
        assert self._socket
        try:
            self._socket.settimeout(seconds)
            self._socket.sendall(line.encode() + b"\n")
            answer = self._lines.readline()
        except TimeoutError:
            raise self._diagnose(silent=True) from None
        except OSError:
            answer = b""
        if not answer.endswith(b"\n"):
            raise self._diagnose(silent=False)
        reply: Reply = json.loads(answer.decode(errors="replace"))
        return reply

    def _diagnose(self, *, silent: bool) -> Fault:
        if not silent:
            # Whatever closed the socket also ends the test, whose report then tells why.
            self._run.wait(self._deadlines.cleanup)
        return diagnose(
            self._device,
            self._package,
            self._run.report,
            silent=silent,
            parked=self._socket is not None,
            timeout=self._deadlines.response,
        )
