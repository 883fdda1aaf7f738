"""Cases, read once and kept ready for many episodes."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path

from espressogym.spec.case import Case
from espressogym.spec.trace import Trace
from espressogym.store.blobs import BlobStore
from espressogym.store.case_sets import ReadyCase
from espressogym.store.cases import bundle_of, open_case

# One of `open_cases(...)`, or a config's path.
CaseLike = ReadyCase | str | PathLike[str]

DEFAULT_BUDGET = 50
_KEPT = 4096


@dataclass(frozen=True)
class Task:
    key: str
    split: str | None
    case: Case
    trace: Trace | None

    @cached_property
    def apps(self) -> dict[str, str]:
        return {apk.package: apk.file.sha256 for apk in self.case.instrumentation.apks}

    @property
    def budget(self) -> int:
        """The default number of steps, which leaves room to stray even in a long case."""
        return max(DEFAULT_BUDGET, 2 * len(self.trace.steps) if self.trace else 0)


class Tasks:
    def __init__(self, store: BlobStore) -> None:
        self._store = store
        self._read = lru_cache(_KEPT)(self._read_anew)

    def open(self, case: CaseLike | Task) -> Task:
        if isinstance(case, Task):
            return case
        if isinstance(case, ReadyCase):
            return self._read(case.config_path, case.row.key, case.row.split.value)
        return self._read(Path(case).absolute(), None, None)

    def _read_anew(self, path: Path, key: str | None, split: str | None) -> Task:
        case, bundle = open_case(path, self._store), bundle_of(path)
        trace = bundle.bundled(case.id).trace if bundle else None
        return Task(key or case.id, split, case, trace)
