"""Opens a case config for use."""

from pathlib import Path

from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import MANIFEST, Bundle


def open_case(config_path: Path, store: BlobStore) -> Case:
    """Reads a case, and makes its APKs and their companions available in `store`."""
    if not config_path.is_file():
        raise EspressoGymError(
            f"There is no case file at {config_path}. Give a config_path that `mint` printed, "
            "such as BUNDLE/cases/ID/case.json."
        )
    case = Case.read(config_path)
    if bundle := bundle_of(config_path):
        case = bundle.case(config_path.resolve().parent.name)
        bundle.unpack(bundle.blobs_of(case.instrumentation), store)
    elif not store.holds(case.instrumentation):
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
    is_bundled = path.match("cases/*/case.json") and (folder / MANIFEST).is_file()
    return Bundle(folder) if is_bundled else None
