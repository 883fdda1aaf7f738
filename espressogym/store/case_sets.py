"""Some cases of a release: filter them, share them out, and go through them."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path
from typing import Protocol, Unpack

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow, CaseTable, Selection
from espressogym.spec.trace import Trace
from espressogym.store.bundles import Bundle
from espressogym.store.filters import Filters, choose, unknown

log = logging.getLogger(__name__)


class Supply(Protocol):
    """Where the cases' files come from."""

    def fetch(self, rows: Sequence[CaseRow], stop: threading.Event) -> None: ...

    def config_path(self, row: CaseRow) -> Path: ...

    def selection(self, keys: Sequence[str]) -> Selection: ...


@dataclass(frozen=True)
class ReadyCase:
    row: CaseRow
    # For RLEnvironment.
    config_path: Path

    def trace(self) -> Trace | None:
        """The golden trace. Its frames lie in the blobs/ folder of `bundle`."""
        return Bundle(self.bundle).bundled(self.row.id).trace

    @property
    def bundle(self) -> Path:
        return self.config_path.parents[2]


@dataclass(frozen=True)
class Totals:
    cases: int
    apps: int
    clusters: int
    # What a pull into an empty cache stores, at most.
    bytes: int
    largest_project: str | None
    largest_share: float


class CaseSet:
    def __init__(self, table: CaseTable, rows: Sequence[CaseRow], supply: Supply) -> None:
        self.rows = tuple(rows)
        self._table = table
        self._supply = supply

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ReadyCase]:
        return self.iterate()

    def filter(self, **filters: Unpack[Filters]) -> "CaseSet":
        return self._with(choose(self.rows, self._table.cases, filters))

    def only(self, keys: Container[str]) -> "CaseSet":
        return self._with([row for row in self.rows if row.key in keys])

    def for_worker(self, index: int, count: int) -> "CaseSet":
        """One of `count` shares of like run time. Each is a stretch, so it needs few apps."""
        if not 0 <= index < count:
            raise EspressoGymError(f"There is no worker {index} of {count}. Count from 0.")
        return self._with(stretches(self.rows, count)[index])

    def get(self, key: str) -> ReadyCase:
        """Downloads one case, if need be."""
        row = next((row for row in self.rows if row.key == key), None)
        if row is None:
            raise unknown("case", key, [row.key for row in self.rows])
        return self._ready([row], threading.Event())[0]

    def pull(self) -> list[ReadyCase]:
        """Downloads them all."""
        self._require_cases()
        shards, ready = self._by_shard(), []
        for number, rows in enumerate(shards, start=1):
            log.info("Shard %d of %d: %d cases", number, len(shards), len(rows))
            ready += self._ready(rows, threading.Event())
        return ready

    def iterate(
        self, prepare: Callable[[Sequence[ReadyCase], Sequence[ReadyCase]], None] | None = None
    ) -> Generator[ReadyCase]:
        """Downloads each shard while the one before it is in use.

        `prepare(coming, in_use)` then runs in the same background thread.
        """
        stop = threading.Event()

        def get_ready(rows: list[CaseRow], in_use: list[ReadyCase]) -> list[ReadyCase]:
            coming = self._ready(rows, stop)
            if prepare:
                prepare(coming, in_use)
            return coming

        first, *later = self._by_shard() or [[]]
        current = self._ready(first, stop)
        with ThreadPoolExecutor(1, "next-shard") as background:
            try:
                for rows in later:
                    coming = background.submit(get_ready, rows, current)
                    yield from current
                    current = coming.result()
                yield from current
            finally:
                stop.set()

    def bundle_hash(self, row: CaseRow) -> str:
        """It changes with anything that the case is made of."""
        return self._table.bundles[row.bundle].sha256

    def totals(self) -> Totals:
        return totals_of(self._table, self.rows)

    def selection(self) -> Selection:
        """Pins these cases by hash. `write` it to a file that `open_cases` reads."""
        self._require_cases()
        return self._supply.selection([row.key for row in self.rows])

    def _require_cases(self) -> None:
        if not self.rows:
            raise EspressoGymError(
                "No case matches. Loosen the filters, or ask for unproven cases."
            )

    def _with(self, rows: Sequence[CaseRow]) -> "CaseSet":
        return CaseSet(self._table, rows, self._supply)

    def _by_shard(self) -> list[list[CaseRow]]:
        return [list(rows) for _, rows in groupby(self.rows, lambda row: row.shard)]

    def _ready(self, rows: Sequence[CaseRow], stop: threading.Event) -> list[ReadyCase]:
        self._supply.fetch(rows, stop)
        return [ReadyCase(row, self._supply.config_path(row)) for row in rows]


def stretches(rows: Sequence[CaseRow], count: int) -> list[list[CaseRow]]:
    """Cuts `rows` into `count` parts of like run time, keeping their order."""
    weights = [max(row.seconds, 0.001) for row in rows]
    scale = count / (sum(weights) or 1)
    parts: list[list[CaseRow]] = [[] for _ in range(count)]
    for row, end, own in zip(rows, accumulate(weights), weights, strict=True):
        parts[int((end - own / 2) * scale)].append(row)
    return parts


def totals_of(table: CaseTable, rows: Sequence[CaseRow]) -> Totals:
    parts = {part for build in {row.build for row in rows} for part in table.builds[build]}
    projects = Counter(row.project for row in rows)
    largest = min(projects, key=lambda name: (-projects[name], name), default=None)
    return Totals(
        cases=len(rows),
        apps=len({row.app for row in rows}),
        clusters=len({row.cluster for row in rows}),
        bytes=sum(row.size for row in rows) + sum(table.part_sizes[part] for part in parts),
        largest_project=largest,
        largest_share=projects[largest] / len(rows) if largest else 0.0,
    )
