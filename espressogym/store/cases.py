"""Opens a case config for use."""

import hashlib
from pathlib import Path

from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle
from espressogym.store.layout import MANIFEST, SEAL, blob_file


def open_case(config_path: Path, store: BlobStore) -> Case:
    """Reads a case, and makes its APKs and their companions available in `store`."""
    if not config_path.is_file():
        raise EspressoGymError(
            f"There is no case file at {config_path}. "
            "Give a `config_path` that `espressogym mint --json` printed."
        )
    if bundle := bundle_of(config_path):
        case = _open_bundled(bundle, config_path.resolve().parent.name, store)
    elif not store.holds((case := Case.read(config_path)).instrumentation):
        raise EspressoGymError(
            f"{config_path} lies outside its bundle, and its APKs are not in the cache. "
            "Open the case in its bundle."
        )
    for apk in case.instrumentation.apks:
        store.register_companion(apk)
    return case


def bundle_of(config_path: Path) -> Bundle | None:
    path = config_path.resolve()
    folder = path.parent.parent.parent
    has_manifest = any((folder / name).is_file() for name in (MANIFEST, SEAL))
    return Bundle(folder) if path.match("cases/*/case.json") and has_manifest else None


def _open_bundled(bundle: Bundle, case_id: str, store: BlobStore) -> Case:
    """Verifies all that the case uses. Large files are hashed again only once they change."""
    case = bundle.bundled(case_id).case
    blobs = bundle.blobs_of(case.instrumentation)
    state = hashlib.sha256()
    for blob in blobs:
        found = bundle.status(blob_file(blob))
        state.update(f"{blob.name} {found.st_ino} {found.st_ctime_ns}\n".encode())
    stamp = store.folder.with_name("verified") / state.hexdigest()
    if not stamp.exists():
        for blob in blobs:
            bundle.require(blob)
            bundle.checked(blob_file(blob))
        stamp.parent.mkdir(exist_ok=True)
        stamp.touch()
    bundle.unpack(blobs, store)
    return case
