"""The SDK's core: runs episodes of one case, and reports evidence and health."""

import logging
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Self

from espressogym.device.adb import Device, connect
from espressogym.device.errors import DeviceError, DeviceTimeout, DeviceUnavailable, TransportLost
from espressogym.device.install import ensure_installed
from espressogym.device.lease import lease
from espressogym.device.time_skips import pass_time
from espressogym.runtime.deadlines import Deadlines
from espressogym.runtime.faults import Fault, device_fault, first_line
from espressogym.runtime.results import (
    CheckpointResult,
    CheckpointState,
    Health,
    HealthKind,
    StepResult,
)
from espressogym.runtime.scoreboard import (
    PolicyOverrides,
    Scoreboard,
    apply_overrides,
    find_checkpoint,
)
from espressogym.runtime.screen import Screen
from espressogym.runtime.session import Reply, Session
from espressogym.runtime.verdicts import judge, judge_anchor, stack_of
from espressogym.runtime.waiting import poll
from espressogym.spec.case import Case, Checkpoint, fill
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.store.cases import open_case

_log = logging.getLogger(__name__)
# One activity hands over to the next in less.
_TRANSITION_SECONDS = 1.0


class RLEnvironment:
    """One case on one device. The caller acts by any means, and owns reward and stopping.

    `policies` maps a checkpoint's id to a Policy, or to the N of "every N steps".
    """

    def __init__(
        self,
        config_path: str | PathLike[str] | Case,
        serial: str | None = None,
        *,
        settings: Settings | None = None,
        policies: PolicyOverrides | None = None,
        deadlines: Deadlines | None = None,
    ) -> None:
        self._settings = settings or load_settings()
        self._store = BlobStore(self._settings)
        self.case = (
            config_path
            if isinstance(config_path, Case)
            else open_case(Path(config_path), self._store)
        )
        self.deadlines = deadlines or Deadlines()
        # The values that the test made at run time for the current episode.
        self.values: dict[str, str] = {}
        self._checkpoints = apply_overrides(self.case, policies or {})
        self._owns_device = serial is None
        self._device = None if serial is None else connect(serial)
        self._owned = ExitStack()
        weakref.finalize(self, self._owned.close)
        self._lease = ExitStack()
        self._session: Session | None = None
        self._screen: Screen | None = None
        self._running = False
        self._health = Health()

    @property
    def goal(self) -> str:
        """Any `{{name}}` in it is filled in by `start()`."""
        return fill(self.case.goal, self.values)

    @property
    def device(self) -> Device:
        if self._device is None:
            # It brings in the toolchain, which a caller with a serial never needs.
            from espressogym.device.embedded import EmbeddedDevice

            embedded = self._owned.enter_context(EmbeddedDevice(self._settings))
            self._device = connect(embedded.serial)
        return self._device

    @property
    def serial(self) -> str:
        return self.device.serial

    def start(self, seed: int | None = None) -> StepResult:
        """Resets the app, installs it if needed, and runs the test's own setup."""
        if self._running:
            raise EspressoGymError("An episode is already running. Call end() before start().")
        began = time.perf_counter()
        self._recover()
        self._lease.enter_context(lease(self.serial))
        self._running, self._step, self._health, self.values = True, 0, Health(), {}
        self._board = Scoreboard(self.case, self._checkpoints)
        try:
            with suppress(Fault), self._watching(in_setup=True):
                self._set_up(seed)
        except BaseException:
            self._release(gracefully=False)
            raise
        return self._result(began)

    def step_ended(self) -> StepResult:
        """Evaluates the checkpoints that are due after the agent's action."""
        self._require_episode("step_ended")
        began = time.perf_counter()
        self._step += 1
        self._update(self._board.due_at(self._step), self.deadlines.idle)
        return self._result(began)

    def check(self, checkpoint_id: str) -> CheckpointResult:
        """Evaluates one checkpoint now, whatever its policy."""
        self._require_episode("check")
        self._update([find_checkpoint(self._checkpoints, checkpoint_id)], self.deadlines.idle)
        return self._results()[checkpoint_id]

    def end(self, reason: str = "caller_finished") -> StepResult:
        """Makes the final checks, runs the test's cleanup, and releases the device."""
        self._require_episode("end")
        began = time.perf_counter()
        try:
            with suppress(Fault):
                self._await_front()
            self._update(self._board.due_at_end(), self.deadlines.final_idle)
        finally:
            cleanup_error = self._release(gracefully=True)
        result = self._result(began)
        solved = result.terminal.passed and not result.violations
        success = None if self._health.blame == "infrastructure" else solved
        return result.model_copy(
            update={"success": success, "reason": reason, "cleanup_error": cleanup_error}
        )

    @property
    def health(self) -> Health:
        """Of the current episode, or else the last. A fault stands until the next `start()`."""
        return self._health

    def screen(self) -> Screen:
        """The app's tree, which is empty while it is not in front. Raises Fault."""
        xml = self.ask("screen")["xml"]
        if self._screen is None or self._screen.xml != xml:
            self._screen = Screen(xml)
        return self._screen

    def wait(self, seconds: float) -> None:
        """Lets time pass for the app, which on the embedded device takes less. Raises Fault."""
        self._require_episode("wait")
        try:
            pass_time(self.device, seconds, self.deadlines.response)
        except DeviceError:
            # The episode can tell a hung app from a lost device.
            self.ask("ping")
            raise

    def type_text(self, text: str) -> bool:
        """Types any Unicode text, and says whether a field had the focus. Raises Fault."""
        return bool(self.ask("type", text=text)["typed"])

    def ask(self, op: str, seconds: float = 0, **arguments: object) -> Reply:
        """A raw request to the episode, as the gates use to run the test's own actions."""
        self._require_episode(op)
        if self._session is None:
            raise Fault(self._health.kind, self._health.detail)
        with self._watching():
            return self._session.ask(op, seconds, **arguments)

    def close(self) -> None:
        """Ends a running episode, and stops the embedded device if this object started it."""
        if self._running:
            self._release(gracefully=True)
        if self._owns_device:
            self._device = None
            self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recover(self) -> None:
        """Replaces our own device if it is gone. Another's loss is reported by the setup."""
        if self._device is None or self._health.ok:
            return
        try:
            connect(self._device.serial).run("true", self.deadlines.response)
        except DeviceError:
            self.close()

    def _set_up(self, seed: int | None) -> None:
        try:
            self._launch(seed)
        except DeviceUnavailable:
            # An adb server that restarted between episodes has forgotten the device.
            self._device = connect(self.serial)
            self._launch(seed)
        assert self._session
        self.values = self._session.await_setup()
        self._await_front()
        for checkpoint in self._board.due_at_start():
            self._board.update(checkpoint, 0, lambda c: self._evaluate(c, self.deadlines.idle))
        if self._board.violations:
            broken = self._board.results[self._board.violations[0]]
            raise Fault(HealthKind.SETUP_FAILED, f"{broken.id!r} fails at once.", broken.message)
        if self._board.results[self.case.terminal.id].passed:
            detail = "The terminal holds before the agent has acted."
            self._health = Health(kind=HealthKind.SOLVED_AT_START, detail=detail)

    def _launch(self, seed: int | None) -> None:
        for apk in self.case.instrumentation.apks:
            ensure_installed(self.device, apk, self._store)
        self._session = Session(self.device, self.case, self.deadlines, seed)

    def _await_front(self) -> None:
        def settled(reply: Reply) -> bool:
            return bool(reply.get("away", "left") == "left")

        poll(lambda: self.ask("ping"), settled, _TRANSITION_SECONDS)

    def _update(self, due: Iterable[Checkpoint], idle: float) -> None:
        if not self._health.ok:
            return
        with suppress(Fault), self._watching():
            began = self._board.results.copy()
            for checkpoint in due:
                self._board.update(checkpoint, self._step, lambda c: self._evaluate(c, idle))
            if all(self._board.results[key] is result for key, result in began.items()):
                # Nothing was evaluated, but a fault must still be noticed.
                self.ask("ping")

    def _evaluate(self, checkpoint: Checkpoint, idle: float) -> CheckpointResult:
        assert self._session
        began = time.perf_counter()
        reply = self._session.ask(
            "check",
            self.deadlines.check,
            block=checkpoint.block,
            idle_ms=max(1, int(idle * 1000)),
            anywhere=checkpoint.outside_app,
        )
        verdict = judge(checkpoint, reply)
        if verdict.state is CheckpointState.PASSED and checkpoint.anchor:
            verdict = judge_anchor(checkpoint.anchor, self.screen(), self.values)
        result = CheckpointResult(
            id=checkpoint.id,
            step=self._step,
            seconds=time.perf_counter() - began,
            **verdict._asdict(),
        )
        if verdict.state is CheckpointState.ERROR:
            detail = f"{checkpoint.id!r} threw {verdict.exception}: {first_line(verdict.message)}"
            about = {"checkpoint": checkpoint.id, "exception": verdict.exception}
            raise Fault(HealthKind.ASSERTION_ERROR, detail, stack_of(reply), **about)
        return result

    @contextmanager
    def _watching(self, *, in_setup: bool = False) -> Iterator[None]:
        """Makes a fault the episode's health, and stops the test."""
        try:
            try:
                yield
            except (DeviceTimeout, DeviceUnavailable, TransportLost) as error:
                raise device_fault(error) from None
        except Fault as fault:
            self._health = fault.health
            if in_setup and fault.health.blame == "app":
                # The agent has not acted yet, so this is not held against it.
                self._health = fault.health.model_copy(update={"kind": HealthKind.SETUP_FAILED})
            _log.debug("%s: %s", self._health.kind, self._health.detail)
            # An assertion's error leaves the test alive, so its cleanup can still run.
            self._end_session(gracefully=fault.health.kind is HealthKind.ASSERTION_ERROR)
            raise

    def _end_session(self, *, gracefully: bool) -> str | None:
        session, self._session = self._session, None
        return session.close(gracefully=gracefully) if session else None

    def _release(self, *, gracefully: bool) -> str | None:
        self._running = False
        with self._lease:
            return self._end_session(gracefully=gracefully)

    def _require_episode(self, call: str) -> None:
        if not self._running:
            raise EspressoGymError(f"No episode is running. Call start() before {call}().")

    def _results(self) -> dict[str, CheckpointResult]:
        if self._health.ok:
            return dict(self._board.results)
        return {
            key: CheckpointResult(id=key, state=CheckpointState.ERROR, message=self._health.detail)
            for key in self._board.results
        }

    def _result(self, began: float) -> StepResult:
        results = self._results()
        return StepResult(
            step=self._step,
            checkpoints=results,
            terminal=results[self.case.terminal.id],
            violations=tuple(self._board.violations),
            health=self._health,
            seconds=time.perf_counter() - began,
        )
