"""Writes a release's folder. Its files are named by hash, and release.json comes last."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from espressogym.release.details import details_script
from espressogym.release.rendering import CASES_PER_CHUNK, render_page
from espressogym.release.statistics import statistics_of
from espressogym.spec.artifact import Blob, Instrumentation
from espressogym.spec.files import replacing, write_atomically
from espressogym.spec.release import (
    CaseRow,
    CaseTable,
    Catalog,
    Head,
    Inventory,
    Pin,
    Recipe,
    Shard,
)
from espressogym.store.blobs import sha256_of
from espressogym.store.bundles import Bundle, BundledCase
from espressogym.store.indexes import zip_index
from espressogym.store.layout import CASE_PARTS, HEAD, MANIFEST, NOTICE, PAGE, blob_file, case_file
from espressogym.store.remote import pin_of


def write_release(
    out: Path, name: str, recipe: Recipe, table: CaseTable, bundles: Sequence[Bundle]
) -> Catalog:
    """Files of earlier releases stay, so that their selections go on working."""
    writer = _Writer(out, bundles)
    shards = [writer.shard(rows) for _, rows in groupby(table.cases, lambda row: row.shard)]
    chunks = [
        writer.chunk(start // CASES_PER_CHUNK, table.cases[start : start + CASES_PER_CHUNK])
        for start in range(0, len(table.cases), CASES_PER_CHUNK)
    ]
    origins = [bundle.manifest.provenance for bundle in bundles]
    catalog = Catalog(
        name=name,
        recipe=recipe,
        statistics=statistics_of(table, origins, recipe.clustering),
        table=table,
        shards=tuple(shards),
    )
    pin = writer.add(zip_index(catalog), "gz")
    inventory = Inventory(files=tuple(writer.pins[path] for path in sorted(writer.pins)))
    head = Head(catalog=pin, inventory=writer.add(zip_index(inventory), "gz"))
    write_atomically(out / PAGE, render_page(catalog, pin, chunks))
    head.write(out / HEAD)
    return catalog


class _Writer:
    def __init__(self, out: Path, bundles: Sequence[Bundle]) -> None:
        self.pins: dict[str, Pin] = {}
        self._out = out
        self._bundles = bundles
        self._builds: set[Instrumentation] = set()

    def shard(self, rows: Iterable[CaseRow]) -> Pin:
        texts: dict[str, dict[str, str]] = defaultdict(dict)
        for row in rows:
            bundle = self._bundles[row.bundle]
            names = [case_file(row.id, part) for part in CASE_PARTS]
            if bundle.sha256 not in texts:
                texts[bundle.sha256][MANIFEST] = bundle.manifest_bytes.decode()
                names.append(NOTICE)
            for name in filter(bundle.manifest.files.__contains__, names):
                texts[bundle.sha256][name] = bundle.read(name).decode()
        return self.add(zip_index(Shard(texts=texts)), "gz")

    def chunk(self, number: int, rows: Sequence[CaseRow]) -> Pin:
        """Writes what the page shows of these cases, and all the blobs that they need."""
        bundles = [self._bundles[row.bundle] for row in rows]
        cases = [
            (bundle, bundle.bundled(row.id)) for bundle, row in zip(bundles, rows, strict=True)
        ]
        for bundle, each in cases:
            for blob in self._new_blobs(bundle, each):
                self._copy(bundle, blob)
        return self.add(details_script(number, cases), "js")

    def add(self, data: bytes, kind: str) -> Pin:
        pin = pin_of(data, kind)
        if self._is_due(pin):
            write_atomically(self._out / pin.path, data)
        return pin

    def _new_blobs(self, bundle: Bundle, each: BundledCase) -> list[Blob]:
        blobs = [*each.frames, *filter(None, [bundle.manifest.provenance.patch])]
        if each.case.instrumentation not in self._builds:
            self._builds.add(each.case.instrumentation)
            blobs += bundle.blobs_of(each.case.instrumentation)
        return [blob for blob in blobs if blob_file(blob) not in self.pins]

    def _copy(self, bundle: Bundle, blob: Blob) -> None:
        pin = Pin(**blob.model_dump())
        if self._is_due(pin):
            with replacing(self._out / pin.path) as partial:
                shutil.copyfile(bundle.folder / blob_file(blob), partial)

    def _is_due(self, pin: Pin) -> bool:
        self.pins[pin.path] = pin
        path = self._out / pin.path
        return not path.is_file() or sha256_of(path) != pin.sha256
