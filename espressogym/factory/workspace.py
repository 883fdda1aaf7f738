"""One source's folder under --out: its tests, its labels and its builds."""

import hashlib
import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from espressogym.build.apks import ProjectBuilder
from espressogym.build.projects import find_gradle_roots
from espressogym.catalog.checkout import Checkout, Source, check_out
from espressogym.factory.compiling import Compilation, Compiler, Labelled, marked_sources
from espressogym.factory.keys import stage_key
from espressogym.factory.ledger import Ledger
from espressogym.factory.working_copy import WorkingCopy
from espressogym.source.analysis import AnalysedTest
from espressogym.source.project import SourceProject
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import remove_partials
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.locks import locked

log = logging.getLogger(__name__)

_GRADLE_HOME = "gradle-home"


@dataclass
class Workspace:
    source: Source
    folder: Path
    checkout: Checkout
    settings: Settings
    # Patterns that narrow the tests down.
    only: Sequence[str]
    # The labels that have built, by case id.
    _accepted: dict[str, Labelled] = field(default_factory=dict)

    @cached_property
    def project(self) -> SourceProject:
        return SourceProject(self.checkout.original)

    @cached_property
    def copy(self) -> WorkingCopy:
        return WorkingCopy(self.checkout, self.folder / "working-copy")

    @cached_property
    def roots(self) -> list[Path]:
        """The Gradle roots, from the source's top folder."""
        top = self.checkout.original
        if roots := find_gradle_roots(top):
            return [root.relative_to(top) for root in roots]
        raise _no_gradle_project(self.source)

    def candidates(self) -> dict[str | None, list[AnalysedTest]]:
        """The strict tests by Gradle root, with None for those under no root."""
        by_root = {root: [t for t in tests if t.strict] for root, tests in self._chosen.items()}
        if not any(by_root.values()):
            raise self._nothing_to_mint()
        return {root: tests for root, tests in by_root.items() if tests}

    def tests_under(self, root: str | None) -> list[AnalysedTest]:
        return self._chosen[root]

    def builder(self, root: str) -> ProjectBuilder:
        """Through a shared Gradle home, a stranger's build could tamper with every later one."""
        wanted = self.settings.isolate_builds
        is_isolated = self.source.is_url if wanted is None else wanted
        own_home = self.folder / _GRADLE_HOME if is_isolated else None
        return ProjectBuilder(self.copy.root / root, self.settings, own_home)

    def compile(
        self, root: str, labelled: Sequence[Labelled], ledger: Ledger
    ) -> tuple[Compilation, float]:
        """Also gives the seconds that the build took, be it now or in an earlier run."""
        labels = [label.digest() for _, label in labelled]
        compiler = Compiler(self.project, labelled)
        files_sha256 = self.checkout.origin.files_sha256
        key = stage_key("build", files_sha256, root, labels, repr(compiler.files))
        known, store = ledger.recall("build", key, Compilation), BlobStore(self.settings)
        if known and known[0].is_held_by(store):
            self._accept(labelled, known[0])
            return known
        compilation = compiler.compile(self.copy, self.builder(root), store)
        self._accept(labelled, compilation)
        self.copy.commit_markers(marked_sources(list(self._accepted.values())))
        # The cause of a failure may lie outside the key: the network, the SDK, the memory.
        if not compilation.failure:
            ledger.remember("build", key, compilation, compiler.seconds)
        return compilation, compiler.seconds

    def _accept(self, labelled: Sequence[Labelled], compilation: Compilation) -> None:
        self._accepted |= {pair[1].id: pair for pair in labelled if pair[1].id in compilation.cases}

    @cached_property
    def _tests(self) -> list[AnalysedTest]:
        tests = list(self.project.tests())
        ui, strict = sum(test.ui for test in tests), sum(test.strict for test in tests)
        log.info("Found %d tests: %d act on the UI, %d strict", len(tests), ui, strict)
        return tests

    @cached_property
    def _chosen(self) -> dict[str | None, list[AnalysedTest]]:
        roots, by_root = set(self.roots), defaultdict(list)
        for test in filter(self._is_chosen, self._tests):
            above = (folder for folder in Path(test.ref.path).parents if folder in roots)
            by_root[next(map(Path.as_posix, above), None)].append(test)
        return by_root

    def _is_chosen(self, test: AnalysedTest) -> bool:
        ref = test.ref
        names = (f"{ref.class_name}#{ref.method}", ref.class_name, ref.method, ref.path)
        return not self.only or any(fnmatchcase(n, glob) for n in names for glob in self.only)

    def _nothing_to_mint(self) -> EspressoGymError:
        if strict := next((test.ref for test in self._tests if test.strict), None):
            example = f"{strict.class_name}#{strict.method}"
            return EspressoGymError(f"No strict test matches --only. Try a name like '{example}'.")
        if any(test.ui for test in self._tests):
            return EspressoGymError(
                f"No UI test of {self.source.identity} runs on a device, acts and then asserts. "
                "`espressogym census` shows each test."
            )
        return EspressoGymError(
            f"{self.source.identity} has no UI tests. Add an Espresso or Compose test under "
            "src/androidTest, or mint another project."
        )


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
        remove_partials(folder)
        try:
            yield Workspace(source, folder, check_out(source, folder, out), settings, only)
        finally:
            # A gigabyte a repository. The signing key stays, so that a phone takes the next build.
            for bulk in ("caches", "wrapper"):
                shutil.rmtree(folder / _GRADLE_HOME / bulk, ignore_errors=True)


def _no_gradle_project(source: Source) -> EspressoGymError:
    return EspressoGymError(
        f"{source.identity} holds no Gradle project. "
        "Give the folder that has settings.gradle or settings.gradle.kts."
    )
