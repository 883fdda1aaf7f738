"""Opens a case config for use."""

from pathlib import Path

from espressogym.spec.case import Case
from espressogym.store.blobs import BlobStore


def open_case(config_path: Path, store: BlobStore) -> Case:
    """Reads a case, and makes its APKs and their companions available in `store`."""
    case = Case.read(config_path)
    for apk in case.instrumentation.apks:
        store.register_companion(apk)
    return case
