"""One source's folder under --out: its tests, its labels and its builds."""

import hashlib
import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from espressogym.build.projects import find_gradle_roots
from espressogym.catalog.checkout import Checkout, Source, check_out
from espressogym.factory.compiling import (
    Compilation,
    Compiler,
    Labelled,
    generate_sources,
    marked_sources,
)
from espressogym.factory.keys import stage_key
from espressogym.factory.ledger import Ledger
from espressogym.factory.working_copy import WorkingCopy
from espressogym.source.analysis import AnalysedTest
from espressogym.source.project import SourceProject
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.locks import locked

log = logging.getLogger(__name__)


@dataclass
class Workspace:
    source: Source
    folder: Path
    checkout: Checkout
    settings: Settings
    # Patterns that narrow the tests down.
    only: Sequence[str]
    _copy: WorkingCopy | None = None
    # The labels that have built, by case id.
    _accepted: dict[str, Labelled] = field(default_factory=dict)

    @cached_property
    def project(self) -> SourceProject:
        return SourceProject(self.checkout.original)

    def candidates(self) -> dict[str | None, list[AnalysedTest]]:
        """The strict tests by Gradle root, with None for those under no root."""
        if not self._roots:
            raise _no_gradle_project(self.source)
        by_root = defaultdict(list)
        for test in self._strict_tests():
            by_root[self._root_of(test)].append(test)
        return by_root

    def tests_under(self, root: str | None) -> list[AnalysedTest]:
        return [
            test for test in self._tests if self._is_chosen(test) and self._root_of(test) == root
        ]

    def compile(
        self, root: str, labelled: Sequence[Labelled], ledger: Ledger
    ) -> tuple[Compilation, float]:
        """Also gives the seconds that the build took, be it now or in an earlier run."""
        labels = [label.digest() for _, label in labelled]
        generated = repr(generate_sources(self.project, labelled))
        key = stage_key("build", self.checkout.origin.files_sha256, root, labels, generated)
        known = ledger.recall("build", key, Compilation)
        if known and known[0].is_held_by(BlobStore(self.settings)):
            self._accept(labelled, known[0])
            return known
        started = time.monotonic()
        self._copy = self._copy or WorkingCopy(self.checkout, self.folder / "working-copy")
        compilation = Compiler(self.project, self._copy, labelled).compile(root, self.settings)
        self._accept(labelled, compilation)
        self._copy.commit_markers(marked_sources(list(self._accepted.values())))
        seconds = time.monotonic() - started
        # The cause of a failure may lie outside the key: the network, the SDK, the memory.
        if not compilation.failure:
            ledger.remember("build", key, compilation, seconds)
        return compilation, seconds

    def _accept(self, labelled: Sequence[Labelled], compilation: Compilation) -> None:
        self._accepted |= {pair[1].id: pair for pair in labelled if pair[1].id in compilation.cases}

    @cached_property
    def _tests(self) -> list[AnalysedTest]:
        return list(self.project.tests())

    @cached_property
    def _roots(self) -> list[Path]:
        top = self.checkout.original
        return [root.relative_to(top) for root in find_gradle_roots(top)]

    def _is_chosen(self, test: AnalysedTest) -> bool:
        ref = test.ref
        names = (f"{ref.class_name}#{ref.method}", ref.class_name, ref.method, ref.path)
        return not self.only or any(fnmatchcase(n, glob) for n in names for glob in self.only)

    def _root_of(self, test: AnalysedTest) -> str | None:
        above = [root for root in self._roots if Path(test.ref.path).is_relative_to(root)]
        return above[-1].as_posix() if above else None

    def _strict_tests(self) -> list[AnalysedTest]:
        tests = self._tests
        ui, strict = [test for test in tests if test.ui], [test for test in tests if test.strict]
        log.info("Found %d tests: %d act on the UI, %d strict", len(tests), len(ui), len(strict))
        if not ui:
            raise EspressoGymError(
                f"{self.source.identity} has no UI tests. Add an Espresso or Compose test under "
                "src/androidTest, or mint another project."
            )
        if not strict:
            raise EspressoGymError(
                f"No UI test of {self.source.identity} runs on a device, acts and then asserts. "
                "`espressogym census` shows each test."
            )
        chosen = list(filter(self._is_chosen, strict))
        if not chosen:
            example = f"{strict[0].ref.class_name}#{strict[0].ref.method}"
            raise EspressoGymError(f"No strict test matches --only. Try a name like '{example}'.")
        return chosen


@contextmanager
def open_workspace(
    source: Source, out: Path, settings: Settings, only: Sequence[str]
) -> Iterator[Workspace]:
    """Holds the source's folder under `out`, so that two runs take turns."""
    if not source.is_url:
        if not source.folder.is_dir():
            raise EspressoGymError(
                f"{source.location} is not a folder, a git URL or a catalog file. Check the path."
            )
        if source.folder.is_relative_to(out / "work") or source.folder == out:
            raise EspressoGymError("--out cannot be the minted folder. Give a folder of its own.")
        # Before copying: the folder may be a whole home by mistake.
        if not find_gradle_roots(source.folder):
            raise _no_gradle_project(source)
    digest = hashlib.sha256(source.identity.encode(errors="surrogateescape")).hexdigest()
    folder = out / "work" / f"{source.name}-{digest[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / ".lock", f"Waiting for another run on {source.identity}"):
        yield Workspace(source, folder, check_out(source, folder, out), settings, only)


def _no_gradle_project(source: Source) -> EspressoGymError:
    return EspressoGymError(
        f"{source.identity} holds no Gradle project. "
        "Give the folder that has settings.gradle or settings.gradle.kts."
    )
