"""Takes cases through the gates on a pool of devices, each case once."""

import logging
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from multiprocessing.pool import ThreadPool

from espressogym.device.pool import DevicePool
from espressogym.factory.keys import stage_key
from espressogym.factory.ledger import Ledger
from espressogym.qualify.run import BrokenDevice, Qualification, qualify
from espressogym.spec.case import Case
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore

log = logging.getLogger(__name__)

_DEVICE_ATTEMPTS = 3
# A further embedded device repays its start only from this many cases.
_CASES_PER_DEVICE = 4


def neighbours_of(case: Case, cases: Sequence[Case]) -> list[Case]:
    """The other cases of the same test APK, which the order gate runs in between."""
    apk = case.instrumentation.test.file
    return [
        other for other in cases if other.id != case.id and other.instrumentation.test.file == apk
    ]


class Judge:
    def __init__(
        self, ledger: Ledger, settings: Settings, serials: Sequence[str], devices: int
    ) -> None:
        self._ledger = ledger
        self._settings = settings
        self._store = BlobStore(settings)
        self._serials = serials
        self._devices = devices

    def judge(
        self, cases: Sequence[Case], on_progress: Callable[[int], None]
    ) -> dict[str, Qualification | BrokenDevice]:
        """By case id. A broken device is no verdict, so the next run tries that case again."""
        verdicts: dict[str, Qualification | BrokenDevice] = {
            case.id: known for case in cases if (known := self._recall(case))
        }
        if due := [case for case in cases if case.id not in verdicts]:
            on_progress(len(verdicts))
            with closing(self._qualify_all(due, cases)) as judged:
                for case_id, verdict in judged:
                    verdicts[case_id] = verdict
                    log.info("[%d/%d] %s: %s", len(verdicts), len(cases), case_id, _say(verdict))
                    on_progress(len(verdicts))
        return {case.id: verdicts[case.id] for case in cases}

    def _qualify_all(
        self, cases: Sequence[Case], everyone: Sequence[Case]
    ) -> Generator[tuple[str, Qualification | BrokenDevice], None, None]:
        size = max(1, min(self._devices, len(cases) // _CASES_PER_DEVICE))
        pool = DevicePool.attached_or_embedded(self._serials, size, self._settings)
        log.info("Qualifying %d cases", len(cases))
        # Unlike an executor's threads, these do not hold up Ctrl-C until their case is done.
        with pool, ThreadPool(len(pool)) as threads:
            yield from threads.imap_unordered(
                lambda case: (case.id, self._qualify(case, everyone, pool)), cases
            )

    def _qualify(
        self, case: Case, everyone: Sequence[Case], pool: DevicePool
    ) -> Qualification | BrokenDevice:
        for apk in case.instrumentation.apks:
            self._store.register_companion(apk)
        neighbours = neighbours_of(case, everyone)
        for _ in range(_DEVICE_ATTEMPTS):
            started = time.monotonic()
            try:
                with pool.acquire() as serial:
                    verdict = qualify(case, serial, self._settings, neighbours=neighbours)
            except BrokenDevice as error:
                fault = error
            else:
                self._ledger.remember(
                    "qualify", self.key(case), verdict, time.monotonic() - started
                )
                return verdict
        return fault

    def _recall(self, case: Case) -> Qualification | None:
        known = self._ledger.recall("qualify", self.key(case), Qualification)
        if known is None:
            return None
        verdict, _ = known
        frames = verdict.trace.blobs if verdict.trace else ()
        return verdict if all(map(self._store.has, frames)) else None

    def key(self, case: Case) -> str:
        device = sorted(self._serials) or self._settings.device.digest()
        return stage_key("qualify", case.digest(), device)


def _say(verdict: Qualification | BrokenDevice) -> str:
    if isinstance(verdict, BrokenDevice):
        return "not judged"
    if verdict.rejection:
        return f"rejected, {verdict.rejection.code}"
    return "qualified" if verdict.proven else "qualified, not proven solvable"
