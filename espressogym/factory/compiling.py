"""Generates the episodes of one Gradle project, and compiles them together."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from espressogym.build.apks import ProjectBuilder
from espressogym.build.result import BuildFailure, BuildResult, Toolchain
from espressogym.factory.working_copy import WorkingCopy
from espressogym.generate.episodes import GeneratedFile, bases_without_retries, generate_file
from espressogym.label.markers import insert_markers
from espressogym.source.analysis import AnalysedTest
from espressogym.source.project import SourceProject
from espressogym.spec.artifact import Blob, Instrumentation
from espressogym.spec.case import Case
from espressogym.spec.label import Label
from espressogym.spec.manifest import EpisodeMapping
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.record import Record
from espressogym.store.blobs import BlobStore

log = logging.getLogger(__name__)

Labelled = tuple[AnalysedTest, Label]


class Compilation(Record):
    # Every label's id is a key of one of these two.
    cases: dict[str, Case]
    rejections: dict[str, Rejection]
    mappings: dict[str, EpisodeMapping]
    repairs: tuple[str, ...]
    toolchain: Toolchain | None
    patch: Blob
    # Why a module did not build, whatever its cases.
    failure: BuildFailure | None = None

    def is_held_by(self, store: BlobStore) -> bool:
        built = {case.instrumentation for case in self.cases.values()}
        return store.has(self.patch) and all(map(store.holds, built))


def marked_sources(labelled: Sequence[Labelled]) -> dict[str, bytes]:
    return {
        path: insert_markers(pairs[0][0].file.source, pairs)
        for path, pairs in _by_file(labelled).items()
    }


def generate_sources(
    project: SourceProject, labelled: Sequence[Labelled]
) -> dict[str, GeneratedFile]:
    marked = marked_sources(labelled)
    return {
        path: generate_file(project, path, pairs, marked[path])
        for path, pairs in _by_file(labelled).items()
    }


class Compiler:
    """Builds once if all is well. Otherwise it drops the cases at fault and builds the rest."""

    def __init__(self, project: SourceProject, labelled: Sequence[Labelled]) -> None:
        # What it would build, and the time that builds have taken.
        self.files = generate_sources(project, labelled)
        self.seconds = 0.0
        self._project = project
        self._pending = {label.id: (test, label) for test, label in labelled}
        # What each file holds while none of its cases is pending.
        self._settled = {test.ref.path: test.file.source for test, _ in labelled}
        self._cases: dict[str, Case] = {}
        self._mappings: dict[str, EpisodeMapping] = {}
        self._rejections: dict[str, Rejection] = {}
        self._failure: BuildFailure | None = None

    def compile(self, copy: WorkingCopy, builder: ProjectBuilder, store: BlobStore) -> Compilation:
        repairs: dict[str, None] = {}
        toolchain = None
        with builder:
            while self._write(copy):
                log.info("Building %d cases", len(self._pending))
                result = builder.build([copy.root / path for path in self.files])
                self.seconds += result.seconds
                repairs.update(dict.fromkeys(map(str, result.repairs)))
                toolchain = result.toolchain
                self._settle(result, copy.root)
                self._regenerate()
        return Compilation(
            cases=self._cases,
            rejections=self._rejections,
            mappings=self._mappings,
            repairs=tuple(repairs),
            toolchain=toolchain,
            patch=copy.store_changes(store),
            failure=self._failure,
        )

    def _regenerate(self) -> None:
        self.files = generate_sources(self._project, list(self._pending.values()))

    def _write(self, copy: WorkingCopy) -> bool:
        """Writes the pending cases' sources, and says whether there are any."""
        refused = {
            case_id: outcome
            for file in self.files.values()
            for case_id, outcome in file.cases.items()
            if isinstance(outcome, Rejection)
        }
        if refused:
            self._reject(refused)
            self._regenerate()
            return self._write(copy)
        self._settled |= bases_without_retries(test for test, _ in self._pending.values())
        copy.write(self._settled | {path: file.source for path, file in self.files.items()})
        return bool(self._pending)

    def _settle(self, result: BuildResult, root: Path) -> None:
        by_path = {root / path: file for path, file in self.files.items()}
        detail = "No Gradle module compiles this file into a test APK."
        for path in result.not_in_build:
            stray = Rejection(code=Reason.NOT_IN_BUILD, detail=detail)
            self._reject(dict.fromkeys(by_path[path].cases, stray))
        for module in result.modules:
            files = {path: by_path[path] for path in module.test_files}
            if module.failure:
                self._fail(module.failure, files)
            elif module.instrumentation:
                for file in files.values():
                    self._accept(file, module.instrumentation)

    def _fail(self, failure: BuildFailure, files: Mapping[Path, GeneratedFile]) -> None:
        """An error in a case's own lines is its fault. Any other is its file's or the module's."""
        blamed: dict[str, Rejection] = {}
        for error in failure.compile_errors:
            origin = files[error.path].origin(error.line) if error.path in files else None
            if origin and origin.case_id:
                own = Rejection(code=Reason.COMPILE_FAILED, detail=error.message, line=origin.line)
                blamed.setdefault(origin.case_id, own)
        if not blamed:
            self._failure = self._failure or failure
            failed = Rejection(code=Reason.BUILD_FAILED, detail=failure.message)
            broken = files.keys() & {error.path for error in failure.compile_errors} or files
            blamed = {case_id: failed for path in broken for case_id in files[path].cases}
        self._reject(blamed)

    def _reject(self, rejections: Mapping[str, Rejection]) -> None:
        for case_id, rejection in rejections.items():
            if self._pending.pop(case_id, None):
                self._rejections[case_id] = rejection

    def _accept(self, file: GeneratedFile, instrumentation: Instrumentation) -> None:
        for case_id, generated in file.cases.items():
            if case_id in self._pending and not isinstance(generated, Rejection):
                test, label = self._pending.pop(case_id)
                self._settled[test.ref.path] = file.source
                origins = enumerate(file.origins, start=1)
                lines = {line: origin.line for line, origin in origins if origin.case_id == case_id}
                self._mappings[case_id] = EpisodeMapping(framework=test.framework, lines=lines)
                self._cases[case_id] = Case(
                    id=case_id,
                    goal=label.goal,
                    checkpoints=generated.checkpoints,
                    flags=tuple(dict.fromkeys((*label.flags, *generated.flags))),
                    test=test.ref,
                    program=generated.program,
                    instrumentation=instrumentation,
                )


def _by_file(labelled: Sequence[Labelled]) -> dict[str, list[Labelled]]:
    by_file = defaultdict(list)
    for test, label in labelled:
        by_file[test.ref.path].append((test, label))
    return by_file
