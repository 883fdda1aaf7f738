"""Goes through cases on one device, while the next shard's apps are installed ahead."""

import logging
from collections.abc import Generator, Iterator, Sequence

from espressogym.device.adb import connect
from espressogym.device.errors import DeviceError
from espressogym.device.install import ensure_installed
from espressogym.spec.artifact import Apk
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.store.case_sets import CaseSet, ReadyCase
from espressogym.store.cases import open_case

_log = logging.getLogger(__name__)


def feed(cases: CaseSet, serial: str, settings: Settings | None = None) -> Generator[ReadyCase]:
    store = BlobStore(settings or load_settings())

    def apks(some: Sequence[ReadyCase]) -> Iterator[Apk]:
        for ready in {ready.row.build: ready for ready in some}.values():
            yield from open_case(ready.config_path, store).instrumentation.apks

    def install(coming: Sequence[ReadyCase], in_use: Sequence[ReadyCase]) -> None:
        # Another build of a package in use would kill the running episode.
        taken = {apk.package for apk in apks(in_use)}
        for apk in apks(coming):
            if apk.package not in taken:
                taken.add(apk.package)
                try:
                    ensure_installed(connect(serial), apk, store)
                except DeviceError as error:
                    # The case's own start() tries again, and reports it as that case's fault.
                    _log.warning("Cannot install %s ahead: %s", apk.package, error)

    return cases.iterate(install)
