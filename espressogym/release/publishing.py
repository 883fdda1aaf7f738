"""Copies a release to where others can pull it, without what may not be passed on."""

import logging
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from espressogym.release.shards import assign_shards
from espressogym.release.splits import named_by
from espressogym.release.writing import write_release
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseTable, Catalog, Head, Inventory, Pin, Statistics
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore, sha256_of
from espressogym.store.bundles import Bundle
from espressogym.store.indexes import read_head, read_index
from espressogym.store.layout import HEAD, PAGE
from espressogym.store.pulling import Puller, in_parallel
from espressogym.store.remote import Remote

log = logging.getLogger(__name__)

_COPYLEFT = re.compile(r"GPL|MPL|EPL|EUPL|CDDL")


@dataclass(frozen=True)
class Publication:
    location: str
    statistics: Statistics
    # Projects whose licence does not permit it.
    withheld: list[str]
    files_sent: int
    files_kept: int


def publish(folder: Path, destination: str, settings: Settings, *, repair: bool) -> Publication:
    """Sends only what is missing there, or with `repair` everything. The catalog goes last."""
    if not folder.is_dir():
        raise EspressoGymError(f"{folder} is no folder. Give the --out of `espressogym release`.")
    head = read_head(Remote(str(folder)))
    catalog = read_index(Catalog, _checked(folder, head.catalog))
    withheld = sorted({each.project for each in catalog.table.bundles if not each.redistributable})
    if not any(each.redistributable for each in catalog.table.bundles):
        raise EspressoGymError(
            f"Nothing was published: no licence permits passing on {', '.join(withheld)}. "
            "The NOTICE.txt of each bundle says why. Add a licence and mint again."
        )
    target = Remote(destination)
    if target.folder == folder.resolve():
        raise EspressoGymError("A release cannot be published onto itself. Give another place.")
    if target.folder:
        target.folder.mkdir(parents=True, exist_ok=True)
    _warn_of_missing_source(catalog.table)
    if not withheld:
        counts = _send(folder, head, target, repair)
        return Publication(target.location, catalog.statistics, [], *counts)
    log.warning("Not published, as no licence permits it: %s", ", ".join(withheld))
    with _permitted_part(folder, head, settings) as (part, numbers):
        counts = _send(part, Head.read(part / HEAD), target, repair)
        return Publication(target.location, numbers, withheld, *counts)


def _warn_of_missing_source(table: CaseTable) -> None:
    for index, licence in sorted({(row.bundle, row.licence) for row in table.cases}):
        bundle = table.bundles[index]
        if bundle.redistributable and not bundle.names_source and _COPYLEFT.search(licence):
            log.warning(
                "%s is under %s, but was minted from files with no public address. "
                "Offer that source beside the release.",
                bundle.project,
                licence,
            )


def _send(folder: Path, head: Head, target: Remote, repair: bool) -> tuple[int, int]:
    page = (folder / PAGE).read_bytes()
    # The page of an interrupted `release` could tell of projects that may not be published.
    if head.catalog.sha256.encode() not in page:
        raise EspressoGymError(f"{folder / PAGE} is of another catalog. Run `release` again.")
    files = [*read_index(Inventory, _checked(folder, head.inventory)).files, head.inventory]
    sent = []

    def send(pin: Pin) -> None:
        if repair or target.size(pin.path) != pin.size:
            target.upload(pin.path, _checked(folder, pin))
            if target.size(pin.path) != pin.size:
                raise EspressoGymError(f"{target.location} did not keep {pin.path}. Check it.")
            sent.append(pin)

    log.info("Publishing %d files to %s", len(files), target.location)
    in_parallel(send, files, threading.Event())
    target.upload(PAGE, page)
    target.upload(HEAD, head.to_bytes())
    return len(sent), len(files) - len(sent)


@contextmanager
def _permitted_part(
    folder: Path, head: Head, settings: Settings
) -> Iterator[tuple[Path, Statistics]]:
    """A release of its own, since catalog, shards and page all tell of the other projects."""
    settings.cache_dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="publish-", dir=settings.cache_dir) as temporary:
        # The cache and a release both keep their files in blobs/, so one copy serves both.
        part = Path(temporary)
        store = BlobStore(settings.model_copy(update={"cache_dir": part}))
        puller = Puller(Remote(str(folder)), head.catalog, store, None)
        whole = puller.catalog
        rows = [row for row in whole.table.cases if whole.table.bundles[row.bundle].redistributable]
        puller.fetch(rows, threading.Event())
        kept = {row.bundle: puller.folder(row) for row in rows}
        table = assign_shards(_only(whole.table, sorted(kept)), len(whole.shards))
        bundles = [Bundle(kept[index]) for index in sorted(kept)]
        hold_out = tuple(each for each in whole.recipe.hold_out if named_by(each, rows))
        recipe = whole.recipe.model_copy(update={"hold_out": hold_out})
        yield part, write_release(part, whole.name, recipe, table, bundles).statistics


def _only(table: CaseTable, bundles: list[int]) -> CaseTable:
    bundle_at = {old: new for new, old in enumerate(bundles)}
    rows = [row for row in table.cases if row.bundle in bundle_at]
    build_at = {old: new for new, old in enumerate(sorted({row.build for row in rows}))}
    parts = sorted({part for build in build_at for part in table.builds[build]})
    part_at = {old: new for new, old in enumerate(parts)}
    return CaseTable(
        bundles=tuple(table.bundles[index] for index in bundles),
        part_sizes=tuple(table.part_sizes[part] for part in parts),
        builds=tuple(tuple(part_at[part] for part in table.builds[build]) for build in build_at),
        cases=tuple(
            row.model_copy(update={"bundle": bundle_at[row.bundle], "build": build_at[row.build]})
            for row in rows
        ),
    )


def _checked(folder: Path, pin: Pin) -> Path:
    path = folder / pin.path
    if not path.is_file() or sha256_of(path) != pin.sha256:
        raise EspressoGymError(f"{path} is missing or damaged. Run `espressogym release` again.")
    return path
