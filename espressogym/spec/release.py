"""A release: a catalog of cases, the shards that hold them, and selections from it."""

from enum import StrEnum, auto
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from espressogym.spec.artifact import Sha256
from espressogym.spec.label import Name
from espressogym.spec.manifest import BundlePath, FileSize
from espressogym.spec.record import Record

MAX_RELEASE_CASES = 250_000
MAX_SHARDS = 1024
# For a catalog or a shard, unzipped.
MAX_INDEX_BYTES = 256 << 20

Index = Annotated[int, Field(ge=0)]


class Difficulty(StrEnum):
    EASY = auto()
    MEDIUM = auto()
    HARD = auto()


class Split(StrEnum):
    TRAIN = auto()
    EVAL = auto()


class SplitBy(StrEnum):
    CLUSTER = auto()
    APP = auto()


class Pin(Record):
    """One file under a release's blobs/ folder. It never changes."""

    sha256: Sha256
    size: FileSize
    kind: Annotated[str, Field(pattern=r"^[a-z]{1,8}$")]

    @property
    def path(self) -> str:
        return f"blobs/{self.sha256}.{self.kind}"


class CaseRow(Record):
    """What can be known of a case without downloading it."""

    POSITIONS: ClassVar = {"bundle", "build"}

    # PROJECT/ID. It stays the same when the project is minted again.
    key: str
    id: Name
    goal: str
    project: str
    # The package name.
    app: str
    framework: str
    difficulty: Difficulty
    # Of the golden trace, scrolling aside.
    steps: Index
    pass_rate: float | None = Field(default=None, ge=0, le=1)
    licence: str
    # The kinds of device that it qualified on.
    devices: tuple[str, ...]
    # An outside agent has solved it by taps and keys alone.
    proven: bool
    split: Split
    cluster: str
    flags: tuple[str, ...] = ()
    # Of one golden episode.
    seconds: float = Field(ge=0)
    # Of its own files, without the build that it shares.
    size: Index
    # Positions in the catalog's lists.
    bundle: Index
    build: Index
    shard: Index

    def plain(self) -> dict[str, object]:
        """The fields that mean something outside the catalog."""
        return self.model_dump(mode="json", exclude=self.POSITIONS)


class ReleasedBundle(Record):
    # Its origin's.
    name: Name
    # Of its manifest.
    sha256: Sha256
    project: str
    redistributable: bool
    # Its provenance leads to just the files that it was built from.
    names_source: bool


class Share(Record):
    project: str
    cases: int
    clusters: int
    share: float


class Statistics(Record):
    cases: int
    proven: int
    projects: int
    apps: int
    clusters: int
    clustering: str
    # The share of cases that are not the first of their cluster.
    duplicate_rate: float
    # The number of equal projects that would be as concentrated.
    inverse_hhi: float
    largest_share: float
    shares: tuple[Share, ...]
    difficulty: dict[Difficulty, int]
    # The other cases have theirs from the golden trace.
    difficulty_measured: int
    splits: dict[Split, int]
    # Of the projects that are in the release.
    funnel: dict[str, int]
    shards: int
    bytes: int


class Recipe(Record):
    """How clusters and splits were made."""

    clustering: str
    split_by: SplitBy = SplitBy.CLUSTER
    eval_share: float = Field(default=0.2, ge=0, le=1)
    # Globs for cases whose whole cluster or app is eval, whatever its hash.
    hold_out: tuple[str, ...] = ()


class CaseTable(Record):
    bundles: tuple[ReleasedBundle, ...]
    # The sizes of APKs and jars, and for each build the positions of those that it needs.
    part_sizes: tuple[Index, ...]
    builds: tuple[tuple[Index, ...], ...]
    # In the order of shard, app and build.
    cases: tuple[CaseRow, ...] = Field(max_length=MAX_RELEASE_CASES)


class Catalog(Record):
    format: Literal[1] = 1
    name: str
    recipe: Recipe
    statistics: Statistics
    table: CaseTable
    # Each is a gzipped Shard.
    shards: tuple[Pin, ...] = Field(max_length=MAX_SHARDS)

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        table = self.table
        bundles, builds, shards = len(table.bundles), len(table.builds), len(self.shards)
        for row in table.cases:
            if row.bundle >= bundles or row.build >= builds or row.shard >= shards:
                raise ValueError(f"{row.key} names a bundle, build or shard that is not listed")
        if any(max(parts, default=-1) >= len(table.part_sizes) for parts in table.builds):
            raise ValueError("a build names a part that is not listed")
        return self


class Shard(Record):
    """The text files of some cases and of their bundles. Large files are blobs of their own."""

    format: Literal[1] = 1
    # By the hash of the bundle's manifest, then by the path in the bundle.
    texts: dict[Sha256, dict[BundlePath, str]]


class Head(Record):
    """release.json, the one file that says which catalog is current."""

    format: Literal[1] = 1
    # A gzipped Catalog.
    catalog: Pin
    # A gzipped Inventory.
    inventory: Pin


class Inventory(Record):
    """Every file that a catalog, its shards and its page lead to."""

    files: tuple[Pin, ...]


class Selection(Record):
    """Names cases of one catalog by hash, so it means the same whatever is published later."""

    format: Literal[1] = 1
    # A URL, or a folder. A relative one starts from the selection's own folder.
    release: str = Field(min_length=1)
    catalog: Pin
    cases: tuple[str, ...] = Field(min_length=1, max_length=MAX_RELEASE_CASES)
