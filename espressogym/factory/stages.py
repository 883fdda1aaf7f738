"""One stage alone, for looking into what `mint` does or for qualifying on another device."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from espressogym.catalog.checkout import Source
from espressogym.device.pool import DevicePool
from espressogym.factory.compiling import Labelled, generate_sources
from espressogym.factory.judging import neighbours_of
from espressogym.factory.ledger import Ledger
from espressogym.factory.minter import MintOptions
from espressogym.factory.workspace import Workspace, open_workspace
from espressogym.label.labeller import make_labeller
from espressogym.qualify.run import Qualification, qualify
from espressogym.spec.case import Case
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.spec.label import Label
from espressogym.spec.reasons import Rejection
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle, BundledCase, write_bundle
from espressogym.store.cases import open_case

log = logging.getLogger(__name__)


def generate(location: str, out: Path, settings: Settings, options: MintOptions) -> Iterator[Path]:
    """Writes each test file with its markers and episodes under `out`/generated."""
    with open_workspace(Source(location), out, settings, options.only) as workspace:
        for _, labelled in _label(workspace, options):
            for path, file in generate_sources(workspace.project, labelled).items():
                target = out / "generated" / workspace.source.name / path
                write_atomically(target, file.source)
                yield target


def build(location: str, out: Path, settings: Settings, options: MintOptions) -> Iterator[Path]:
    """Writes a config under `out`/unqualified for each case that compiles."""
    with open_workspace(Source(location), out, settings, options.only) as workspace:
        failure = None
        for root, labelled in _label(workspace, options):
            compilation, _ = workspace.compile(root, labelled, Ledger(out, settings))
            failure = failure or compilation.failure
            for case_id, rejection in compilation.rejections.items():
                log.info("%s: %s", case_id, rejection.code)
            for case in compilation.cases.values():
                target = out / "unqualified" / workspace.source.name / f"{case.id}.json"
                case.write(target)
                yield target
    if failure:
        raise EspressoGymError(failure.message)


def qualify_config(config_path: Path, settings: Settings, serials: Sequence[str]) -> Qualification:
    with DevicePool.attached_or_embedded(serials, 1, settings) as pool:
        return _qualify(config_path, (), pool, settings)


def qualify_bundle(
    folder: Path, settings: Settings, serials: Sequence[str]
) -> tuple[Bundle | None, dict[str, Rejection | None]]:
    """A bundle never changes, so the cases that pass, if any, make a new one beside it."""
    bundle, store = Bundle(folder), BlobStore(settings)
    bundle.verify()
    bundle.unpack(bundle.blobs(), store)
    everyone = [bundle.case(case_id) for case_id in bundle.manifest.cases]
    cases, verdicts = [], {}
    with DevicePool.attached_or_embedded(serials, 1, settings) as pool:
        for case_id in bundle.manifest.cases:
            log.info("Qualifying %s", case_id)
            verdict = _qualify(bundle.config_path(case_id), everyone, pool, settings)
            verdicts[case_id] = verdict.rejection
            if not verdict.rejection:
                cases.append(_requalified(bundle.bundled(case_id), verdict))
    if not cases:
        return None, verdicts
    return write_bundle(bundle.folder.parent, bundle.manifest.provenance, cases, store), verdicts


def _requalified(stored: BundledCase, verdict: Qualification) -> BundledCase:
    """Other devices' receipts hold only while the gates have not narrowed the case further."""
    device, digest = verdict.receipts[0].device, verdict.case.digest()
    kept = tuple(r for r in stored.receipts if r.device != device and r.case_sha256 == digest)
    trace = (stored.trace if kept else None) or verdict.trace
    return BundledCase(verdict.case, kept + verdict.receipts, trace, stored.mapping)


def _qualify(
    config_path: Path, everyone: Sequence[Case], pool: DevicePool, settings: Settings
) -> Qualification:
    case = open_case(config_path, BlobStore(settings))
    with pool.acquire() as serial:
        return qualify(case, serial, settings, neighbours=neighbours_of(case, everyone))


def _label(workspace: Workspace, options: MintOptions) -> Iterator[tuple[str, list[Labelled]]]:
    labeller = make_labeller(workspace.project, workspace.settings, options.labels)
    for root, tests in workspace.candidates().items():
        results = [(test, labeller.label(test).result) for test in tests]
        labelled = [(test, label) for test, label in results if isinstance(label, Label)]
        log.info("Labelled %d of %d tests", len(labelled), len(tests))
        if root and labelled:
            yield root, labelled
