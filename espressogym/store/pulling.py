"""Brings a release's cases into the cache, as bundles that hold those cases only."""

import hashlib
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from espressogym.spec.artifact import Blob
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import replacing, write_atomically
from espressogym.spec.record import FormatError
from espressogym.spec.release import CaseRow, Catalog, Pin, Selection, Shard
from espressogym.store.blobs import BlobStore, sha256_of
from espressogym.store.bundles import Bundle, BundledCase
from espressogym.store.indexes import read_index
from espressogym.store.layout import (
    CASE_PARTS,
    MANIFEST,
    NOTICE,
    SEAL,
    blob_file,
    case_file,
    folder_name,
    seal_of,
)
from espressogym.store.remote import TRANSFERS, Cancelled, Remote

Item = TypeVar("Item")


class Puller:
    """Threads and processes may share a cache. What is there and sound is not fetched again."""

    def __init__(self, remote: Remote, catalog: Pin, store: BlobStore, out: Path | None) -> None:
        self._remote = remote
        self._pin = catalog
        self._store = store
        self._out = out
        self._downloads = store.folder.with_name("downloads")
        self._downloads.mkdir(exist_ok=True)
        self._sound: set[str] = set()
        self._shard = lru_cache(maxsize=2)(self._read_shard)

    @cached_property
    def catalog(self) -> Catalog:
        return read_index(Catalog, self._cached(self._pin, threading.Event()))

    def selection(self, keys: Sequence[str]) -> Selection:
        return Selection(release=self._remote.location, catalog=self._pin, cases=tuple(keys))

    def config_path(self, row: CaseRow) -> Path:
        return self.folder(row) / case_file(row.id, "case")

    def fetch(self, rows: Sequence[CaseRow], stop: threading.Event) -> None:
        by_bundle = defaultdict(list)
        for row in rows:
            by_bundle[row.shard, row.bundle].append(row)
        for same in by_bundle.values():
            self._fetch_blobs(*self._texts(same, stop), stop)

    def _texts(
        self, rows: Sequence[CaseRow], stop: threading.Event
    ) -> tuple[Bundle, list[BundledCase]]:
        """Writes the small files of cases that share a shard and a bundle."""
        try:
            return self._read_texts(rows)
        except EspressoGymError:
            self._cached(self.catalog.shards[rows[0].shard], stop)
            self._write_texts(rows)
            return self._read_texts(rows)

    def folder(self, row: CaseRow) -> Path:
        listed = self.catalog.table.bundles[row.bundle]
        parent = self._out or self._store.folder.with_name("pulled")
        return parent / folder_name(listed.name, listed.sha256)

    def _read_texts(self, rows: Sequence[CaseRow]) -> tuple[Bundle, list[BundledCase]]:
        bundle = Bundle(self.folder(rows[0]))
        bundle.read(NOTICE)
        return bundle, [bundle.bundled(row.id) for row in rows]

    def _read_shard(self, index: int) -> Shard:
        return read_index(Shard, self._place(self.catalog.shards[index]))

    def _write_texts(self, rows: Sequence[CaseRow]) -> None:
        sha256 = self.catalog.table.bundles[rows[0].bundle].sha256
        texts = self._shard(rows[0].shard).texts.get(sha256, {})
        if hashlib.sha256(texts.get(MANIFEST, "").encode()).hexdigest() != sha256:
            raise FormatError(f"The shard of {rows[0].key} lacks its bundle. Release it again.")
        folder = self.folder(rows[0])
        names = [case_file(row.id, part) for row in rows for part in CASE_PARTS]
        write_atomically(folder / SEAL, seal_of(sha256))
        for name in filter(texts.__contains__, [MANIFEST, NOTICE, *names]):
            write_atomically(folder / name, texts[name].encode())

    def _fetch_blobs(self, bundle: Bundle, cases: list[BundledCase], stop: threading.Event) -> None:
        builds = {each.case.instrumentation for each in cases}
        # Companions list the jars, so they come first.
        self._deliver(bundle, {apk.companion for each in builds for apk in each.apks}, stop)
        blobs = {blob for each in builds for blob in bundle.blobs_of(each)}
        blobs.update(blob for each in cases for blob in each.frames)
        blobs.update(filter(None, [bundle.manifest.provenance.patch]))
        self._deliver(bundle, blobs, stop)

    def _deliver(self, bundle: Bundle, blobs: Iterable[Blob], stop: threading.Event) -> None:
        def deliver(blob: Blob) -> None:
            bundle.require(blob)
            source = self._cached(Pin(**blob.model_dump()), stop)
            target = bundle.folder / blob_file(blob)
            if target.exists() and (target.samefile(source) or sha256_of(target) == blob.sha256):
                return
            with replacing(target) as partial:
                # An edit outside the cache must not reach into it through a link.
                (shutil.copyfile if self._out else os.link)(source, partial)

        in_parallel(deliver, sorted(blobs, key=lambda blob: -blob.size), stop)

    def _place(self, pin: Pin) -> Path:
        return self._store.folder / Path(pin.path).name

    def _cached(self, pin: Pin, stop: threading.Event) -> Path:
        path = self._place(pin)
        if pin.path in self._sound:
            return path
        with FileLock(self._downloads / f"{pin.sha256[:2]}.lock"):
            if stop.is_set():
                raise Cancelled
            if not (path.is_file() and sha256_of(path) == pin.sha256):
                partial = self._downloads / path.name
                self._remote.download(pin, partial, stop)
                partial.replace(path)
        self._sound.add(pin.path)
        return path


def in_parallel(move: Callable[[Item], None], items: Iterable[Item], stop: threading.Event) -> None:
    """A failure or an interrupt sets `stop`, so that the other transfers end at once."""
    # Unlike an executor, this pool does not make Ctrl-C wait for a server that has stalled.
    with ThreadPool(TRANSFERS) as pool:
        try:
            for _ in pool.imap_unordered(move, items):
                pass
        except BaseException:
            stop.set()
            raise
