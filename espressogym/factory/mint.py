"""The whole pipeline: census, label, build, qualify, bundle."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from espressogym.catalog.repositories import read_catalog
from espressogym.device.adb import connect
from espressogym.factory.candidate import Candidate
from espressogym.factory.checkout import Source
from espressogym.factory.compiling import Compilation
from espressogym.factory.judging import Judge
from espressogym.factory.keys import code_digest
from espressogym.factory.ledger import CaseOutcome, Ledger
from espressogym.factory.workspace import Workspace, open_workspace
from espressogym.label.labeller import Labeller, make_labeller
from espressogym.qualify.run import Qualification
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.spec.manifest import Provenance
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import BundledCase, write_bundle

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
    out: Path
    bundles: list[Path] = field(default_factory=list)
    outcomes: list[CaseOutcome] = field(default_factory=list)
    # What went wrong with a whole source, a build or a device.
    problems: list[str] = field(default_factory=list)


def mint(location: str, out: Path, settings: Settings, options: MintOptions) -> MintResult:
    """Mints a folder, a git URL or each repository of a catalog file."""
    for serial in options.serials:
        connect(serial)
    run = _Run(out.expanduser().resolve(), settings, options)
    if not Path(location).is_file():
        run.mint(Source(location))
        return run.result
    for repository in read_catalog(Path(location)):
        try:
            run.mint(Source(repository.url, repository.commit))
        except EspressoGymError as error:
            run.result.problems.append(f"{repository.name}: {error}")
    return run.result


class _Run:
    def __init__(self, out: Path, settings: Settings, options: MintOptions) -> None:
        self.result = MintResult(out)
        self._settings = settings
        self._options = options

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.result.out)

    def mint(self, source: Source) -> None:
        with open_workspace(source, self.result.out, self._settings) as workspace:
            by_root = workspace.candidates(self._options.only)
            labeller = make_labeller(workspace.project, self._settings, self._options.labels)
            outcomes: list[CaseOutcome] = []
            for root, tests in by_root.items():
                candidates = [Candidate(test) for test in tests]
                self._mint_project(workspace, labeller, root, candidates)
                news = [each.outcome(source.identity, self.result.out) for each in candidates]
                self._ledger.record(news)
                outcomes += news
            if not self._options.only:
                # Forgets the tests that the source no longer has.
                self._ledger.record(outcomes, replacing=source.identity)
            self._list_qualified()
        self.result.outcomes += outcomes

    def _list_qualified(self) -> None:
        """Earlier bundles stay, as someone may be using them. This says what is current."""
        paths = (outcome.config_path for outcome in self._ledger.outcomes())
        listing = "".join(f"{path}\n" for path in paths if path)
        write_atomically(self.result.out / "qualified.txt", listing.encode())

    def _mint_project(
        self, workspace: Workspace, labeller: Labeller, root: str | None, everyone: list[Candidate]
    ) -> None:
        if root is None:
            stray = Rejection(code=Reason.NOT_IN_BUILD, detail="It lies in no Gradle project.")
            for candidate in everyone:
                candidate.reject("build", stray)
            return
        due = everyone
        for _ in range(1 + self._settings.model_retries * labeller.takes_feedback):
            for candidate in due:
                candidate.relabel(labeller)
            if not (labelled := [candidate for candidate in due if candidate.label]):
                break
            log.info("Labelled %d of %d tests", len(labelled), len(due))
            compilation = self._try_labels(workspace, root, labelled)
            if any(candidate.qualification for candidate in labelled):
                provenance = _provenance(workspace, root, labeller, compilation)
                self._bundle(provenance, compilation, labelled)
            due = [c for c in labelled if c.rejection and c.rejection.code not in _FINAL]

    def _try_labels(self, workspace: Workspace, root: str, due: list[Candidate]) -> Compilation:
        by_id = {candidate.label.id: candidate for candidate in due if candidate.label}
        labelled = [(candidate.test, candidate.label) for candidate in due if candidate.label]
        compilation = workspace.compile(root, labelled, self._ledger)
        if compilation.failure:
            project = Path(workspace.source.name, root)
            self.result.problems.append(f"{project} does not build. {compilation.failure}")
        for case_id, rejection in compilation.rejections.items():
            by_id[case_id].reject("build", rejection)
        judge = Judge(self._ledger, self._settings, self._options.serials, self._options.devices)
        for case_id, verdict in judge.judge(list(compilation.cases.values())).items():
            if not isinstance(verdict, Qualification):
                self.result.problems.append(f"{case_id} was not judged. {verdict}")
            elif verdict.rejection:
                by_id[case_id].reject("qualify", verdict.rejection)
            else:
                by_id[case_id].qualification = verdict
        return compilation

    def _bundle(
        self, provenance: Provenance, compilation: Compilation, candidates: list[Candidate]
    ) -> None:
        qualified = [(each, each.qualification) for each in candidates if each.qualification]
        cases = [
            BundledCase(won.case, won.receipts, won.trace, compilation.mappings[won.case.id])
            for _, won in qualified
        ]
        store = BlobStore(self._settings)
        bundle = write_bundle(self.result.out / "bundles", provenance, cases, store)
        for candidate, won in qualified:
            candidate.config_path = bundle.config_path(won.case.id)
        self.result.bundles.append(bundle.folder)


def _provenance(
    workspace: Workspace, root: str, labeller: Labeller, compilation: Compilation
) -> Provenance:
    return Provenance(
        origin=workspace.checkout.origin,
        gradle_root=root,
        repairs=compilation.repairs,
        toolchain={name: str(value) for name, value in compilation.toolchain or ()},
        labeller=labeller.source,
        espressogym=version("espressogym"),
        generator=code_digest("generate"),
        licence=workspace.checkout.licence,
        funnel=workspace.funnel(root, compilation),
        patch=compilation.patch,
    )
