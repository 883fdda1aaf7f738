"""Bundles: self-contained folders of qualified cases, named by their content."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from espressogym.spec.artifact import Blob, Companion, Instrumentation
from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import staging_folder, write_atomically
from espressogym.spec.manifest import Entry, Manifest, Provenance
from espressogym.spec.receipt import DECIDING_GATES, Receipt
from espressogym.spec.record import Record
from espressogym.spec.trace import Trace
from espressogym.store.blobs import BlobStore, sha256_of

MANIFEST = "manifest.json"
Stored = TypeVar("Stored", bound=Record)


class BundleError(EspressoGymError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"The bundle {folder} is damaged: {cause}. Copy or mint it again.")


class Receipts(Record):
    receipts: tuple[Receipt, ...]


@dataclass(frozen=True)
class BundledCase:
    case: Case
    receipts: tuple[Receipt, ...]
    trace: Trace | None


class Bundle:
    """Every file is checked against the manifest as it is read."""

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise EspressoGymError(
                f"{folder} is not a bundle: it has no {MANIFEST}. `mint` prints its bundles' paths."
            )
        self.folder = folder.resolve()
        self.manifest = Manifest.read(folder / MANIFEST)

    def config_path(self, case_id: str) -> Path:
        return self.folder / _case_file(case_id, "case")

    def case(self, case_id: str) -> Case:
        return self._read(_case_file(case_id, "case"), Case)

    def bundled(self, case_id: str) -> BundledCase:
        trace = _case_file(case_id, "trace")
        return BundledCase(
            self.case(case_id),
            self._read(_case_file(case_id, "receipts"), Receipts).receipts,
            self._read(trace, Trace) if trace in self.manifest.files else None,
        )

    def unpack(self, blobs: Sequence[Blob], store: BlobStore) -> None:
        for blob in blobs:
            if not store.has(blob):
                store.admit(blob, self._checked(_blob_file(blob)))

    def blobs_of(self, instrumentation: Instrumentation) -> list[Blob]:
        return [
            blob
            for apk in instrumentation.apks
            for blob in (
                apk.file,
                apk.companion,
                *self._read(_blob_file(apk.companion), Companion).classpath,
            )
        ]

    def verify(self) -> None:
        """Checks every hash, every schema, and that each case has the receipts to be here."""
        present = {
            path.relative_to(self.folder).as_posix()
            for path in self.folder.rglob("*")
            if not path.is_dir() and not path.name.startswith(".")
        }
        if unlisted := present - {MANIFEST, *self.manifest.files}:
            raise BundleError(self.folder, f"{min(unlisted)} is not in the manifest")
        for name in self.manifest.files:
            self._checked(name)
        cases = [self.bundled(case_id) for case_id in self.manifest.cases]
        needed = [blob for each in cases if each.trace for blob in each.trace.blobs]
        for instrumentation in {each.case.instrumentation for each in cases}:
            needed += self.blobs_of(instrumentation)
        for blob in needed:
            if self.manifest.files.get(_blob_file(blob)) != _entry_of(blob):
                raise BundleError(self.folder, f"a case needs {_blob_file(blob)}, which it lacks")
        for each in cases:
            if gates := _missing_gates(each):
                raise BundleError(self.folder, f"{each.case.id} has no passing receipt for {gates}")

    def _read(self, name: str, kind: type[Stored]) -> Stored:
        return kind.read(self._checked(name))

    def _checked(self, name: str) -> Path:
        path, entry = self.folder / name, self.manifest.files.get(name)
        if entry is None:
            raise BundleError(self.folder, f"{name} is not in the manifest")
        if path.resolve() != path:
            raise BundleError(self.folder, f"{name} is behind a link")
        if not path.is_file():
            raise BundleError(self.folder, f"{name} is missing")
        if path.stat().st_size != entry.size or sha256_of(path) != entry.sha256:
            raise BundleError(self.folder, f"{name} does not match its hash")
        return path


def write_bundle(
    parent: Path, provenance: Provenance, cases: Sequence[BundledCase], store: BlobStore
) -> Bundle:
    """The same input gives the same folder, which appears whole or not at all."""
    texts = dict(text for each in cases for text in _texts(each))
    blobs = {blob for each in cases if each.trace for blob in each.trace.blobs}
    for instrumentation in {each.case.instrumentation for each in cases}:
        blobs.update(store.blobs_of(instrumentation))
    files = {_blob_file(blob): _entry_of(blob) for blob in blobs} | {
        name: Entry(sha256=hashlib.sha256(data).hexdigest(), size=len(data))
        for name, data in texts.items()
    }
    manifest = Manifest(
        provenance=provenance,
        cases=tuple(sorted(each.case.id for each in cases)),
        files=dict(sorted(files.items())),
    )
    folder = parent / f"{provenance.origin.name}-{manifest.digest()[:16]}"
    if not _is_sound(folder):
        with staging_folder(parent) as staging:
            for name, data in {**texts, MANIFEST: manifest.to_bytes()}.items():
                write_atomically(staging / name, data)
            (staging / "blobs").mkdir()
            for blob in blobs:
                shutil.copyfile(store.path(blob), staging / _blob_file(blob))
            Bundle(staging).verify()
            shutil.rmtree(folder, ignore_errors=True)
            staging.rename(folder)
    return Bundle(folder)


def _is_sound(folder: Path) -> bool:
    try:
        Bundle(folder).verify()
    except EspressoGymError:
        return False
    return True


def _texts(each: BundledCase) -> Iterator[tuple[str, bytes]]:
    yield _case_file(each.case.id, "case"), each.case.to_bytes()
    yield _case_file(each.case.id, "receipts"), Receipts(receipts=each.receipts).to_bytes()
    if each.trace:
        yield _case_file(each.case.id, "trace"), each.trace.to_bytes()


def _missing_gates(each: BundledCase) -> str:
    """The gates that the device nearest to qualifying the case has not passed."""
    digest = each.case.digest()
    passed = defaultdict(set)
    for receipt in each.receipts:
        if receipt.passed and receipt.case_sha256 == digest:
            passed[receipt.device].add(receipt.gate)
    missing = (DECIDING_GATES - gates for gates in passed.values())
    return ", ".join(sorted(min(missing, key=len, default=DECIDING_GATES)))


def _case_file(case_id: str, part: str) -> str:
    return f"cases/{case_id}/{part}.json"


def _blob_file(blob: Blob) -> str:
    return f"blobs/{blob.name}"


def _entry_of(blob: Blob) -> Entry:
    return Entry(sha256=blob.sha256, size=blob.size)
