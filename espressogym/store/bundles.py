"""Bundles: self-contained folders of qualified cases, named by their content."""

import hashlib
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from espressogym.spec.artifact import Blob, Companion, Instrumentation
from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import staging_folder
from espressogym.spec.manifest import (
    MAX_FILE_BYTES,
    Entry,
    EpisodeMapping,
    Manifest,
    Provenance,
    Receipts,
)
from espressogym.spec.receipt import DECIDING_GATES, Gate, Receipt
from espressogym.spec.record import MAX_RECORD_BYTES, Record
from espressogym.spec.trace import Trace
from espressogym.store.blobs import BlobStore, sha256_of
from espressogym.store.layout import (
    BLOBS,
    MANIFEST,
    NOTICE,
    SEAL,
    blob_file,
    case_file,
    folder_name,
    seal_of,
)
from espressogym.store.notice import notice_of

Stored = TypeVar("Stored", bound=Record)


class BundleError(EspressoGymError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"The bundle {folder} is damaged: {cause}. Copy, pull or mint it again.")


@dataclass(frozen=True)
class BundledCase:
    case: Case
    receipts: tuple[Receipt, ...]
    trace: Trace | None
    mapping: EpisodeMapping | None = None

    def gates_by_device(self) -> dict[str, set[Gate]]:
        """The gates that this very case, with these very APKs, has passed."""
        digest = self.case.digest()
        passed = defaultdict(set)
        for receipt in self.receipts:
            if receipt.passed and receipt.case_sha256 == digest:
                passed[receipt.device].add(receipt.gate)
        return passed

    @property
    def frames(self) -> tuple[Blob, ...]:
        return self.trace.blobs if self.trace else ()


class Bundle:
    """Every file is checked against the manifest as it is read."""

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise EspressoGymError(
                f"{folder} is not a bundle: it has no {MANIFEST}. `mint` prints its bundles' paths."
            )
        self.folder = folder.resolve()
        self.manifest_bytes = self._small_file(MANIFEST)
        self.manifest = Manifest.parse(self.manifest_bytes, folder / MANIFEST)
        self.sha256 = hashlib.sha256(self.manifest_bytes).hexdigest()
        if self._small_file(SEAL) != seal_of(self.sha256):
            raise BundleError(self.folder, f"{MANIFEST} does not match its hash")

    @property
    def name(self) -> str:
        """What its folder is called unless someone renames it."""
        return folder_name(self.manifest.provenance.origin.name, self.sha256)

    def config_path(self, case_id: str) -> Path:
        return self.folder / case_file(case_id, "case")

    def case(self, case_id: str) -> Case:
        case = self._record(case_file(case_id, "case"), Case)
        if case.id != case_id:
            raise BundleError(self.folder, f"the folder of {case_id} holds {case.id}")
        return case

    def bundled(self, case_id: str) -> BundledCase:
        """Refuses a case that lacks the receipts to be here."""
        trace, mapping = case_file(case_id, "trace"), case_file(case_id, "mapping")
        each = BundledCase(
            self.case(case_id),
            self._record(case_file(case_id, "receipts"), Receipts).receipts,
            self._record(trace, Trace) if trace in self.manifest.files else None,
            self._record(mapping, EpisodeMapping) if mapping in self.manifest.files else None,
        )
        lacking = (DECIDING_GATES - gates for gates in each.gates_by_device().values())
        if fewest := min(lacking, key=lambda gates: len(gates), default=DECIDING_GATES):
            gates = ", ".join(sorted(fewest))
            raise BundleError(self.folder, f"{case_id} has no passing receipt for {gates}")
        return each

    def blobs(self) -> list[Blob]:
        """All of them."""
        return [
            Blob.model_validate({**entry.model_dump(), "kind": name.rpartition(".")[2]})
            for name, entry in self.manifest.files.items()
            if name.startswith(f"{BLOBS}/")
        ]

    def blobs_of(self, instrumentation: Instrumentation) -> list[Blob]:
        return [
            blob
            for apk in instrumentation.apks
            for blob in (
                apk.file,
                apk.companion,
                *self._record(blob_file(apk.companion), Companion).classpath,
            )
        ]

    def unpack(self, blobs: Iterable[Blob], store: BlobStore) -> None:
        for blob in blobs:
            if not store.has(blob):
                store.admit(blob, self.checked(blob_file(blob)))

    def verify(self) -> list[BundledCase]:
        """Checks every hash, every schema, and that each case has the receipts to be here."""
        for name in self.manifest.files:
            self.status(name)
        if unlisted := set(self._present()) - {MANIFEST, SEAL, *self.manifest.files}:
            raise BundleError(self.folder, f"{min(unlisted)} is not in the manifest")
        cases = [self.bundled(case_id) for case_id in self.manifest.cases]
        needed = {blob for each in cases for blob in each.frames}
        needed.update(filter(None, [self.manifest.provenance.patch]))
        for instrumentation in {each.case.instrumentation for each in cases}:
            needed.update(self.blobs_of(instrumentation))
        for blob in needed:
            self.require(blob)
        known = {NOTICE, *map(blob_file, needed)}
        for name in known:
            self.checked(name)
        known.update(name for each in cases for name in _records(each))
        if unused := self.manifest.files.keys() - known:
            raise BundleError(self.folder, f"no case uses {min(unused)}")
        return cases

    def require(self, blob: Blob) -> None:
        entry = self.manifest.files.get(blob_file(blob))
        if not entry or (entry.sha256, entry.size) != (blob.sha256, blob.size):
            raise BundleError(self.folder, f"a case needs {blob_file(blob)}, which it lacks")

    def read(self, name: str) -> bytes:
        """The content of a listed file that is small enough to hold."""
        entry, data = self._entry(name), self._small_file(name)
        if len(data) != entry.size or hashlib.sha256(data).hexdigest() != entry.sha256:
            raise BundleError(self.folder, f"{name} does not match its hash")
        return data

    def checked(self, name: str) -> Path:
        self.status(name)
        if sha256_of(self.folder / name) != self._entry(name).sha256:
            raise BundleError(self.folder, f"{name} does not match its hash")
        return self.folder / name

    def status(self, name: str) -> os.stat_result:
        """Checks all that can be known of a listed file without reading it."""
        entry, found = self._entry(name), self._plain_file(name)
        if found.st_size != entry.size:
            sizes = f"it has {found.st_size:,} bytes, not {entry.size:,}"
            raise BundleError(self.folder, f"{name} does not match its hash: {sizes}")
        return found

    def _record(self, name: str, kind: type[Stored]) -> Stored:
        return kind.parse(self.read(name), f"{self.folder}/{name}")

    def _entry(self, name: str) -> Entry:
        if name not in self.manifest.files:
            raise BundleError(self.folder, f"{name} is not in the manifest")
        return self.manifest.files[name]

    def _small_file(self, name: str) -> bytes:
        if self._plain_file(name).st_size > MAX_RECORD_BYTES:
            limit = f"{MAX_RECORD_BYTES >> 20} MiB"
            raise BundleError(self.folder, f"{name} is larger than the limit of {limit}")
        with open(f"{self.folder}/{name}", "rb") as file:
            return file.read()

    def _plain_file(self, name: str) -> os.stat_result:
        path = str(self.folder)
        for part in name.split("/"):
            path += f"/{part}"
            try:
                found = os.lstat(path)
            except (FileNotFoundError, NotADirectoryError):
                raise BundleError(self.folder, f"{name} is missing") from None
            if stat.S_ISLNK(found.st_mode):
                raise BundleError(self.folder, f"{name} is behind a link, which could lead outside")
        if not stat.S_ISREG(found.st_mode):
            raise BundleError(self.folder, f"{name} is not a plain file")
        return found

    def _present(self) -> Iterator[str]:
        """File managers leave hidden files, which nothing here ever reads."""
        for parent, folders, files in os.walk(self.folder):
            links = [name for name in folders if os.path.islink(f"{parent}/{name}")]
            inner = f"{parent}/".removeprefix(f"{self.folder}/")
            yield from (inner + name for name in (*files, *links) if not name.startswith("."))


def write_bundle(
    parent: Path, provenance: Provenance, cases: Sequence[BundledCase], store: BlobStore
) -> Bundle:
    """The same input gives the same folder, which appears whole or not at all."""
    texts = {name: record.to_bytes() for each in cases for name, record in _records(each).items()}
    texts[NOTICE] = notice_of(provenance)
    blobs = {blob for each in cases for blob in each.frames}
    blobs.update(filter(None, [provenance.patch]))
    for instrumentation in {each.case.instrumentation for each in cases}:
        blobs.update(store.blobs_of(instrumentation))
    if large := [blob for blob in blobs if blob.size > MAX_FILE_BYTES]:
        limit = f"{MAX_FILE_BYTES >> 30} GiB"
        raise EspressoGymError(
            f"{store.path(large[0])} is past a bundle's limit of {limit} a file."
        )
    files = {blob_file(blob): Entry(sha256=blob.sha256, size=blob.size) for blob in blobs} | {
        name: Entry(sha256=hashlib.sha256(data).hexdigest(), size=len(data))
        for name, data in texts.items()
    }
    manifest = Manifest(
        provenance=provenance,
        cases=tuple(sorted(each.case.id for each in cases)),
        files=dict(sorted(files.items())),
    ).to_bytes()
    sha256 = hashlib.sha256(manifest).hexdigest()
    folder = parent / folder_name(provenance.origin.name, sha256)
    if not _is_sound(folder):
        with staging_folder(parent) as staging:
            for name, data in {**texts, MANIFEST: manifest, SEAL: seal_of(sha256)}.items():
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(data)
            (staging / BLOBS).mkdir()
            for blob in blobs:
                shutil.copyfile(store.path(blob), staging / blob_file(blob))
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


def _records(each: BundledCase) -> dict[str, Record]:
    parts = {
        "case": each.case,
        "receipts": Receipts(receipts=each.receipts),
        "trace": each.trace,
        "mapping": each.mapping,
    }
    return {case_file(each.case.id, part): record for part, record in parts.items() if record}
