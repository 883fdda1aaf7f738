"""One way to open cases, wherever they are."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from espressogym.release.clusters import WORDS
from espressogym.release.inputs import find_bundles
from espressogym.release.making import arrange
from espressogym.release.survey import Survey
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow, Recipe, Selection
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle
from espressogym.store.case_sets import CaseSet
from espressogym.store.cases import bundle_of
from espressogym.store.layout import HEAD, PAGE
from espressogym.store.releases import open_release, open_selection
from espressogym.store.remote import is_url


def open_cases(
    source: str | os.PathLike[str],
    *,
    unproven: bool = False,
    mirror: str | None = None,
    out: Path | None = None,
    settings: Settings | None = None,
) -> CaseSet:
    """Opens a release's folder or address, a selection, a bundle, a mint's --out, or a config.

    Cases that are not proven solvable are left out, unless the source names them or `unproven`
    is set. `mirror` replaces the release that a selection names. Downloads go to `out`, or
    else to the cache.
    """
    location, store = os.fspath(source), BlobStore(settings or load_settings())
    path = Path(location).expanduser()
    is_release = is_url(location) or path.name in (HEAD, PAGE) or (path / HEAD).exists()
    holder = bundle_of(path) if path.is_file() else None
    if not is_release and not holder and path.is_file():
        return open_selection(path, store, mirror=mirror, out=out)
    if mirror:
        raise EspressoGymError(f"Only a selection takes a mirror. Open {mirror} itself.")
    if is_release:
        return open_release(location, store, unproven=unproven, out=out)
    if not path.exists():
        raise EspressoGymError(f"{path} does not exist. Give a release, a selection or a bundle.")
    survey = Survey(find_bundles([holder.folder if holder else path]), {})
    table = arrange(survey, WORDS, Recipe(clustering=WORDS.name), {}, None)
    rows = [row for row in table.cases if row.proven or unproven]
    if holder:
        rows = [row for row in table.cases if row.id == path.resolve().parent.name]
    return CaseSet(table, rows, _InPlace(survey.bundles))


class _InPlace:
    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self._bundles = bundles

    def fetch(self, rows: Sequence[CaseRow], stop: threading.Event) -> None:
        """They are here already."""

    def config_path(self, row: CaseRow) -> Path:
        return self._bundles[row.bundle].config_path(row.id)

    def selection(self, keys: Sequence[str]) -> Selection:
        raise EspressoGymError("These are bundles. Make a release of them: `espressogym release`.")
