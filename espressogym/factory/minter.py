"""Takes one source through the stages: census, label, build, qualify, bundle."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from espressogym.factory.candidate import Candidate
from espressogym.factory.compiling import Compilation
from espressogym.factory.judging import Judge
from espressogym.factory.keys import code_digest
from espressogym.factory.ledger import Ledger
from espressogym.factory.tables import CaseOutcome, ProjectOutcome
from espressogym.factory.workspace import Workspace
from espressogym.label.labeller import make_labeller
from espressogym.spec.files import remove_partials
from espressogym.spec.manifest import Funnel, Provenance
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.receipt import Qualification
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import BundledCase, write_bundle
from espressogym.toolchain.locks import locked

log = logging.getLogger(__name__)

# Rejections that no other label could mend.
_FINAL = {Reason.BUILD_FAILED, Reason.NOT_IN_BUILD, Reason.NEEDS_EMULATOR, Reason.ORIGINAL_FAILED}


@dataclass(frozen=True)
class MintOptions:
    # Patterns for a class, a method, Class#method or a file's path.
    only: Sequence[str] = ()
    labels: Path | None = None
    serials: Sequence[str] = ()
    devices: int = 1


@dataclass
class MintResult:
    bundles: list[Path] = field(default_factory=list)
    outcomes: list[CaseOutcome] = field(default_factory=list)
    # What went wrong with a whole source, a build or a device.
    problems: list[str] = field(default_factory=list)


class Minter:
    def __init__(self, workspace: Workspace, out: Path, options: MintOptions) -> None:
        self._workspace = workspace
        self._settings = workspace.settings
        self._source = workspace.source.identity
        self._out = out
        self._options = options
        self._by_root = workspace.candidates()
        self._labeller = make_labeller(workspace.project, self._settings, options.labels)
        self._ledger = Ledger(out, self._settings)
        self._judge = Judge(self._ledger, self._settings, options.serials, options.devices)
        self._result = MintResult()

    def mint(self) -> MintResult:
        projects = []
        for root, tests in self._by_root.items():
            candidates = [Candidate(test) for test in tests]
            projects.append(self._mint_project(root, candidates))
            outcomes = [each.outcome(projects[-1], self._out) for each in candidates]
            self._ledger.record([projects[-1], *outcomes])
            self._result.outcomes += outcomes
        if not self._options.only:
            # Forgets the tests that the source no longer has.
            self._ledger.record([*projects, *self._result.outcomes], replacing=self._source)
        return self._result

    def _mint_project(self, root: str | None, due: list[Candidate]) -> ProjectOutcome:
        tests = self._workspace.tests_under(root)
        project = ProjectOutcome(
            source=self._source, root=root or "", tests=len(tests), ui=sum(t.ui for t in tests)
        )
        if root is None:
            stray = Rejection(code=Reason.NOT_IN_BUILD, detail="It lies in no Gradle project.")
            for candidate in due:
                candidate.reject("build", stray)
            return project
        for _ in range(1 + self._settings.model_retries * self._labeller.takes_feedback):
            self._note(project, f"labelling {len(due)} tests")
            for candidate in due:
                candidate.relabel(self._labeller)
            by_id = {candidate.label.id: candidate for candidate in due if candidate.label}
            log.info("%s: labelled %d of %d tests", project.name, len(by_id), len(due))
            if not by_id:
                break
            compilation = self._build(project, by_id)
            self._qualify(project, compilation, by_id)
            self._bundle(root, compilation, by_id)
            due = [c for c in by_id.values() if c.rejection and c.rejection.code not in _FINAL]
        project.progress = None
        return project

    def _note(self, project: ProjectOutcome, progress: str) -> None:
        """For `report` and a cluster's driver, which cannot see this process's log."""
        project.progress = progress
        self._ledger.record([project])

    def _build(self, project: ProjectOutcome, by_id: dict[str, Candidate]) -> Compilation:
        labelled = [(each.test, each.label) for each in by_id.values() if each.label]
        self._note(project, f"building {len(labelled)} cases")
        compilation, seconds = self._workspace.compile(project.root, labelled, self._ledger)
        project.build_seconds = (project.build_seconds or 0) + seconds
        if failure := compilation.failure:
            project.problem = f"{project.name} does not build. {failure.message}"
            project.failure_kind = failure.kind
            self._result.problems.append(project.problem)
        for case_id, rejection in compilation.rejections.items():
            by_id[case_id].reject("build", rejection)
        return compilation

    def _qualify(
        self, project: ProjectOutcome, compilation: Compilation, by_id: dict[str, Candidate]
    ) -> None:
        cases = list(compilation.cases.values())
        verdicts = self._judge.judge(
            cases, lambda done: self._note(project, f"qualifying, {done} of {len(cases)} judged")
        )
        for case_id, verdict in verdicts.items():
            candidate = by_id[case_id]
            if not isinstance(verdict, Qualification):
                self._result.problems.append(f"{case_id} was not judged. {verdict}")
                continue
            candidate.qualify_key = self._judge.key(compilation.cases[case_id])
            if verdict.rejection:
                candidate.reject("qualify", verdict.rejection)
            else:
                candidate.qualification = verdict

    def _bundle(self, root: str, compilation: Compilation, by_id: dict[str, Candidate]) -> None:
        cases = [
            BundledCase(won.case, won.receipts, won.trace, compilation.mappings[case_id])
            for case_id, candidate in by_id.items()
            if (won := candidate.qualification)
        ]
        if not cases:
            return
        provenance, store = self._provenance(root, compilation), BlobStore(self._settings)
        with locked(self._out / ".bundles.lock", "Waiting for another bundle to be written"):
            remove_partials(self._out / "bundles")
            bundle = write_bundle(self._out / "bundles", provenance, cases, store)
        for case_id in bundle.manifest.cases:
            by_id[case_id].config_path = bundle.config_path(case_id)
        self._result.bundles.append(bundle.folder)

    def _provenance(self, root: str, compilation: Compilation) -> Provenance:
        tests = self._workspace.tests_under(root)
        return Provenance(
            origin=self._workspace.checkout.origin,
            gradle_root=root,
            repairs=compilation.repairs,
            toolchain={name: str(value) for name, value in compilation.toolchain or ()},
            labeller=self._labeller.source,
            espressogym=version("espressogym"),
            generator=code_digest("generate"),
            licence=self._workspace.checkout.licence,
            funnel=Funnel(
                tests=len(tests),
                ui=sum(test.ui for test in tests),
                strict=sum(test.strict for test in tests),
                labelled=len(compilation.cases) + len(compilation.rejections),
                built=len(compilation.cases),
            ),
            patch=compilation.patch,
        )
