"""What a bundle holds, and where it came from."""

from typing import Annotated, Literal

from pydantic import Field

from espressogym.spec.artifact import Sha256
from espressogym.spec.label import Name
from espressogym.spec.record import Record

# No part may begin with a dot, so no path can leave the bundle.
BundlePath = Annotated[str, Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]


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


class Provenance(Record):
    origin: Origin
    # Within the minted folder.
    gradle_root: str
    repairs: tuple[str, ...]
    toolchain: dict[str, str]
    labeller: str
    espressogym: str


class Entry(Record):
    sha256: Sha256
    size: int = Field(ge=0)


class Manifest(Record):
    format: Literal[1] = 1
    provenance: Provenance
    cases: tuple[Name, ...] = Field(min_length=1)
    files: dict[BundlePath, Entry]
