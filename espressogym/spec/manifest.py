"""What a bundle holds, and where it came from."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from espressogym.spec.artifact import Blob, Sha256
from espressogym.spec.label import Name
from espressogym.spec.licence import Licence
from espressogym.spec.receipt import Receipt
from espressogym.spec.record import Record

MAX_FILE_BYTES = 2 << 30
MAX_FILES = 200_000
MAX_CASES = 10_000

# No part may begin with a dot, so no path can leave its folder.
_INNER_PATH = re.compile(r"\w[\w.-]{0,254}(/\w[\w.-]{0,254}){0,3}", re.ASCII)


def _stay_inside(path: str) -> str:
    if not _INNER_PATH.fullmatch(path):
        raise ValueError("it is no plain path inside the bundle")
    return path


def _stay_small(size: int) -> int:
    if size > MAX_FILE_BYTES:
        raise ValueError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
    return size


BundlePath = Annotated[str, AfterValidator(_stay_inside)]
FileSize = Annotated[int, Field(ge=0), AfterValidator(_stay_small)]


class Origin(Record):
    """The minted source. It names no path of the machine that minted it."""

    name: Name
    url: str | None = None
    commit: str | None = None
    # The minted folder within the repository.
    folder: str = "."
    # Whether the files differed from the commit.
    modified: bool = False
    files_sha256: Sha256


class Funnel(Record):
    """How many tests of the Gradle project reached each stage before the gates."""

    tests: int = Field(default=0, ge=0)
    ui: int = Field(default=0, ge=0)
    strict: int = Field(default=0, ge=0)
    labelled: int = Field(default=0, ge=0)
    built: int = Field(default=0, ge=0)


class Provenance(Record):
    origin: Origin
    # Within the minted folder.
    gradle_root: str
    repairs: tuple[str, ...]
    toolchain: dict[str, str]
    labeller: str
    espressogym: str
    # A hash of the generator's code and templates.
    generator: str = ""
    licence: Licence = Licence(note="No licence was looked for.")
    funnel: Funnel = Funnel()
    # Turns the origin's files into those that were built: repairs, markers and episodes.
    patch: Blob | None = None


class EpisodeMapping(Record):
    """Ties a case's generated code to the test that it was made from."""

    # What the test acts through, such as "espresso" or "compose".
    framework: Name
    # From each of the case's lines in the generated file to its line in the original.
    lines: dict[int, int]


class Receipts(Record):
    receipts: tuple[Receipt, ...]


class Entry(Record):
    sha256: Sha256
    size: FileSize


class Manifest(Record):
    format: Literal[1] = 1
    provenance: Provenance
    cases: tuple[Name, ...] = Field(min_length=1, max_length=MAX_CASES)
    files: dict[BundlePath, Entry] = Field(max_length=MAX_FILES)
