"""Takes a case through every gate, narrowing it where that saves it."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from espressogym.device.adb import connect
from espressogym.device.errors import DeviceError
from espressogym.qualify.bench import Bench
from espressogym.qualify.failures import BrokenDevice, GateFailed, Interrupted, Narrowed
from espressogym.qualify.gates import idle, repeatable, shortcut, solvable, unearned
from espressogym.qualify.solving import find_path
from espressogym.qualify.survey import take_survey
from espressogym.spec.case import Case, Checkpoint
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.receipt import Gate, Qualification, Receipt
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import digest_of_code

__all__ = ["BrokenDevice", "Qualification", "qualify"]

_log = logging.getLogger(__name__)
_PACKAGE = Path(__file__).parents[1]
_MOST_INTERRUPTIONS = 3
_MOST_NARROWINGS = 16

Check = Callable[[Bench], str]
# Those that may narrow the case come first, so that few have to be run again.
_GATES: dict[Gate, tuple[Check, Reason]] = {
    Gate.PURITY: (repeatable.purity, Reason.IMPURE_CHECK),
    Gate.NO_OP: (unearned.no_op, Reason.TRIVIAL_TERMINAL),
    Gate.GOLDEN: (solvable.golden, Reason.GOLDEN_FAILED),
    Gate.TRUNCATE: (unearned.truncate, Reason.FLAKY),
    Gate.MUTATE: (unearned.mutate, Reason.MUTATION_UNHEALTHY),
    Gate.SHORTCUT: (shortcut.shortcut, Reason.MUTATION_UNHEALTHY),
    Gate.GOAL: (unearned.goal, Reason.UNSTATED_INPUT),
    Gate.DETOUR: (solvable.detour, Reason.DETOUR_FAILED),
    Gate.ORDER: (repeatable.order, Reason.ORDER_DEPENDENT),
    Gate.RESET: (repeatable.reset, Reason.RESET_FAILED),
    Gate.IDLE: (idle.idle, Reason.IDLE_TIMEOUT),
}


@dataclass
class _Finding:
    passed: bool
    detail: str
    # What the gate judged. It runs again if a later gate narrows them.
    checkpoints: tuple[Checkpoint, ...]
    episodes: int
    seconds: float


class _Rejected(Exception):
    def __init__(self, rejection: Rejection) -> None:
        self.rejection = rejection


def qualify(
    case: Case, serial: str, settings: Settings, *, neighbours: Sequence[Case] = (), seed: int = 0
) -> Qualification:
    """`neighbours` are cases of the same APKs, for the order gate. Raises BrokenDevice."""
    try:
        fingerprint = connect(serial).output("getprop ro.build.fingerprint").decode().strip()
    except DeviceError as error:
        raise BrokenDevice(str(error)) from None
    bench = Bench(case, serial, settings, seed, neighbours)
    judge = _Judge(bench)
    rejection = None
    try:
        judge.run_all()
    except _Rejected as rejected:
        rejection = rejected.rejection
    code = digest_of_code(*(_PACKAGE / name for name in ("control", "qualify", "runtime")))
    receipts = tuple(
        Receipt(
            gate=gate,
            passed=found.passed,
            device=fingerprint,
            seed=seed,
            case_sha256=bench.case.digest(),
            apks=tuple(apk.file.sha256 for apk in case.instrumentation.apks),
            code_sha256=code,
            episodes=found.episodes,
            seconds=round(found.seconds, 3),
            detail=found.detail,
        )
        for gate in Gate
        if (found := judge.findings.get(gate))
    )
    return Qualification(
        case=bench.case,
        receipts=receipts,
        narrowings=tuple(judge.notes),
        trace=bench.trace,
        rejection=rejection,
        measures=bench.measures,
    )


class _Judge:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._weakness: GateFailed | None = None
        self.findings: dict[Gate, _Finding] = {}
        self.notes: list[str] = []

    def run_all(self) -> None:
        try:
            self._decide(Gate.ORIGINAL, solvable.original, Reason.ORIGINAL_FAILED)
        except _Rejected as rejected:
            if (
                rejected.rejection.code is not Reason.ORIGINAL_FAILED
                or not self._passes_if_permitted()
            ):
                raise
        self._decide(Gate.GOLDEN, _prepare, Reason.GOLDEN_FAILED)
        self.findings[Gate.GOLDEN].checkpoints = ()
        while stale := [gate for gate in _GATES if not self._is_current(gate)]:
            for gate in stale:
                self._decide(gate, *_GATES[gate])
        self._run(Gate.OUTSIDE, solvable.outside)

    def _passes_if_permitted(self) -> bool:
        """Many harnesses install with `-g`, so a test may never have met the app's prompts."""
        bench, case, finding = self._bench, self._bench.case, self.findings[Gate.ORIGINAL]
        bench.case = case.model_copy(update={"permissions": solvable.requested_permissions(bench)})
        if bench.case != case and self._run(Gate.ORIGINAL, solvable.original) is None:
            self.notes.append("The test passes only with the app's permissions granted.")
            return True
        bench.case, self.findings[Gate.ORIGINAL] = case, finding
        return False

    def _is_current(self, gate: Gate) -> bool:
        found = self.findings.get(gate)
        return found is not None and found.checkpoints == self._bench.case.checkpoints

    def _decide(self, gate: Gate, check: Check, reason: Reason) -> None:
        failure = self._run(gate, check)
        if failure is None:
            return
        if failure.reason is None and self._run(gate, check) is None:
            detail = f"The {gate} gate failed once and then passed. {failure.detail}"
            failure = GateFailed(detail, Reason.FLAKY, failure.line)
        elif failure.reason is None and gate is Gate.GOLDEN and self._weakness:
            failure = self._weakness
        self.findings[gate].passed, self.findings[gate].detail = False, failure.detail
        code = failure.reason or reason
        raise _Rejected(Rejection(code=code, detail=failure.detail, line=failure.line))

    def _run(self, gate: Gate, check: Check) -> GateFailed | None:
        bench = self._bench
        began, episodes = time.monotonic(), bench.episodes
        failure = None
        try:
            detail = self._persist(check)
        except GateFailed as failed:
            failure, detail = failed, failed.detail
        _log.debug("%s: %s gate, %.1f s: %s", bench.case.id, gate, time.monotonic() - began, detail)
        earlier = self.findings.get(gate) or _Finding(True, "", (), 0, 0)
        self.findings[gate] = _Finding(
            passed=failure is None,
            detail=detail,
            checkpoints=bench.case.checkpoints,
            episodes=earlier.episodes + bench.episodes - episodes,
            seconds=earlier.seconds + time.monotonic() - began,
        )
        return failure

    def _persist(self, check: Check) -> str:
        interruptions = 0
        while True:
            try:
                return check(self._bench)
            except Narrowed as narrowed:
                _log.debug("%s: %s", self._bench.case.id, narrowed.note)
                if len(self.notes) == _MOST_NARROWINGS:
                    raise narrowed.weakness or GateFailed(narrowed.note) from None
                self._bench.case = narrowed.case
                self._weakness = narrowed.weakness or self._weakness
                self.notes.append(narrowed.note)
            except (Interrupted, DeviceError) as error:
                interruptions += 1
                if interruptions > _MOST_INTERRUPTIONS:
                    raise BrokenDevice(f"{self._bench.serial} keeps failing: {error}") from None


def _prepare(bench: Bench) -> str:
    take_survey(bench)
    if not bench.survey.blocks:
        raise GateFailed("The test has no action.", Reason.TRIVIAL_TERMINAL)
    find_path(bench)
    return "The test's own actions passed."
