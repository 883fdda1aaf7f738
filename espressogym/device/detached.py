"""Embedded devices that outlive the command that starts them."""

from contextlib import ExitStack
from pathlib import Path

from espressogym.device.adb import connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.install import ensure_installed
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.store.cases import open_case


def start_detached(count: int, config_path: Path | None, settings: Settings) -> list[str]:
    """Starts all of them or none, with the APKs of a case if one is given."""
    store = BlobStore(settings)
    apks = open_case(config_path, store).instrumentation.apks if config_path else ()
    serials = []
    with ExitStack() as started:
        for _ in range(count):
            device = EmbeddedDevice(settings).start(detach=True)
            started.callback(device.stop)
            for apk in apks:
                ensure_installed(connect(device.serial), apk, store)
            serials.append(device.serial)
        started.pop_all()
    return serials
