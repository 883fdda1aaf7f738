"""Where things lie in a bundle."""

from espressogym.spec.artifact import Blob

MANIFEST = "manifest.json"
# The manifest's own hash, as `sha256sum` prints it.
SEAL = "manifest.sha256"
NOTICE = "NOTICE.txt"
BLOBS = "blobs"

# The config comes last: a pulled case is whole once it has one.
CASE_PARTS = ("receipts", "trace", "mapping", "case")


def case_file(case_id: str, part: str) -> str:
    return f"cases/{case_id}/{part}.json"


def blob_file(blob: Blob) -> str:
    return f"{BLOBS}/{blob.name}"


def folder_name(origin_name: str, manifest_sha256: str) -> str:
    return f"{origin_name}-{manifest_sha256[:16]}"


def seal_of(manifest_sha256: str) -> bytes:
    return f"{manifest_sha256}  {MANIFEST}\n".encode()
