"""Where things lie in a bundle and in a release."""

from espressogym.spec.artifact import Blob

MANIFEST = "manifest.json"
# The manifest's own hash, as `sha256sum` prints it.
SEAL = "manifest.sha256"
NOTICE = "NOTICE.txt"
BLOBS = "blobs"
CASE_PARTS = ("case", "receipts", "trace", "mapping")

HEAD = "release.json"
PAGE = "index.html"


def case_file(case_id: str, part: str) -> str:
    return f"cases/{case_id}/{part}.json"


def blob_file(blob: Blob) -> str:
    return f"{BLOBS}/{blob.name}"


def folder_name(origin_name: str, manifest_sha256: str) -> str:
    return f"{origin_name}-{manifest_sha256[:16]}"


def seal_of(manifest_sha256: str) -> bytes:
    return f"{manifest_sha256}  {MANIFEST}\n".encode()
