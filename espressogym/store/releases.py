"""Opens a release, or a selection from one."""

from pathlib import Path

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import Selection
from espressogym.store.blobs import BlobStore
from espressogym.store.case_sets import CaseSet
from espressogym.store.indexes import read_head
from espressogym.store.pulling import Puller
from espressogym.store.remote import Remote, is_url


def open_release(location: str, store: BlobStore, *, unproven: bool, out: Path | None) -> CaseSet:
    remote = Remote(location)
    puller = Puller(remote, read_head(remote).catalog, store, out)
    table = puller.catalog.table
    return CaseSet(table, [row for row in table.cases if row.proven or unproven], puller)


def open_selection(
    path: Path, store: BlobStore, *, mirror: str | None, out: Path | None
) -> CaseSet:
    """It holds just the cases that it names, proven or not. Any `mirror` of the release will do."""
    selection = Selection.read(path)
    named = selection.release
    location = mirror or (named if is_url(named) else str(path.parent / Path(named).expanduser()))
    puller = Puller(Remote(location), selection.catalog, store, out)
    table, keys = puller.catalog.table, set(selection.cases)
    rows = [row for row in table.cases if row.key in keys]
    if missing := keys.difference(row.key for row in rows):
        raise EspressoGymError(
            f"{path} names {min(missing)!r}, which is not in the catalog that it pins. "
            "Export the selection again."
        )
    return CaseSet(table, rows, puller)
