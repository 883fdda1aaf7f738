"""The user's cache of files named by content, shared by builds, bundles and devices."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from espressogym.spec.artifact import Apk, Blob, BlobKind, Companion, Instrumentation
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import replacing, write_atomically
from espressogym.spec.settings import Settings


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class BlobStore:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.cache_dir / "blobs"
        self._companions = settings.cache_dir / "companions"
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, blob: Blob) -> Path:
        return self.folder / blob.name

    def has(self, blob: Blob) -> bool:
        path = self.path(blob)
        return path.is_file() and path.stat().st_size == blob.size

    def add_file(self, source: Path, kind: BlobKind) -> Blob:
        blob = Blob(sha256=sha256_of(source), size=source.stat().st_size, kind=kind)
        self.admit(blob, source)
        return blob

    def add_bytes(self, data: bytes, kind: BlobKind) -> Blob:
        blob = Blob(sha256=hashlib.sha256(data).hexdigest(), size=len(data), kind=kind)
        if not self.has(blob):
            write_atomically(self.path(blob), data)
        return blob

    def admit(self, blob: Blob, source: Path) -> None:
        """Copies `source` in, provided that it is what `blob` says."""
        if self.has(blob):
            return
        with replacing(self.path(blob)) as partial:
            shutil.copyfile(source, partial)
            if sha256_of(partial) != blob.sha256:
                raise EspressoGymError(f"{source} is damaged: its content does not match its hash.")

    def blobs_of(self, instrumentation: Instrumentation) -> Iterator[Blob]:
        """Each companion comes before the jars that it lists, so that its absence shows in time."""
        for apk in instrumentation.apks:
            yield from (apk.file, apk.companion)
            yield from Companion.read(self.path(apk.companion)).classpath

    def holds(self, instrumentation: Instrumentation) -> bool:
        return all(map(self.has, self.blobs_of(instrumentation)))

    def register_companion(self, apk: Apk) -> None:
        """Lets embedded devices find the classes of `apk` when its file is installed."""
        pointer = self._companions / f"{apk.file.sha256}.json"
        content = self.path(apk.companion).read_bytes()
        if not pointer.is_file() or pointer.read_bytes() != content:
            write_atomically(pointer, content)
