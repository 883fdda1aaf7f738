"""Verifies bundles, and describes each of their cases in one row."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path

from espressogym.release.difficulty import difficulty_of
from espressogym.release.signatures import Signature, signature_of
from espressogym.spec.artifact import Blob, Instrumentation
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.manifest import Origin
from espressogym.spec.receipt import DECIDING_GATES, Gate
from espressogym.spec.release import MAX_RELEASE_CASES, CaseRow, CaseTable, ReleasedBundle, Split
from espressogym.store.bundles import Bundle, BundledCase
from espressogym.store.layout import CASE_PARTS, case_file

log = logging.getLogger(__name__)

_EMULATOR = re.compile(r"sdk_|generic|emu|vsoc|cuttlefish")


class Survey:
    """The rows have no cluster, split or shard yet."""

    def __init__(self, wanted: Mapping[Path, set[str] | None], rates: Mapping[str, float]) -> None:
        self.signatures: dict[str, Signature] = {}
        self._rates = rates
        self._rows: dict[str, CaseRow] = {}
        self._parts: dict[Blob, int] = {}
        self._builds: dict[Instrumentation, int] = {}
        self._parts_by_build: list[tuple[int, ...]] = []
        opened = {}
        ids: dict[str, set[str]] = {}
        for folder, some in wanted.items():
            bundle = Bundle(folder)
            opened[bundle.sha256] = bundle
            ids.setdefault(bundle.sha256, set()).update(some or bundle.manifest.cases)
        if sum(map(len, ids.values())) > MAX_RELEASE_CASES:
            raise EspressoGymError(
                f"A release holds {MAX_RELEASE_CASES:,} cases at most. Split it."
            )
        self.bundles = sorted(opened.values(), key=lambda bundle: bundle.name)
        log.info("Verifying %d bundles", len(self.bundles))
        for index, bundle in enumerate(self.bundles):
            for each in bundle.verify():
                if each.case.id in ids[bundle.sha256]:
                    self._add(self._row(index, each), each)

    def table(self) -> CaseTable:
        return CaseTable(
            bundles=tuple(map(_listing, self.bundles)),
            part_sizes=tuple(blob.size for blob in self._parts),
            builds=tuple(self._parts_by_build),
            cases=tuple(self._rows.values()),
        )

    def _add(self, row: CaseRow, each: BundledCase) -> None:
        if (first := self._rows.setdefault(row.key, row)) is not row:
            raise EspressoGymError(
                f"{self.bundles[first.bundle].folder} and {self.bundles[row.bundle].folder} both "
                f"hold {row.key}. Give only one of them, or the --out folder of their mint."
            )
        self.signatures[row.key] = signature_of(each.case)

    def _row(self, index: int, each: BundledCase) -> CaseRow:
        bundle, case = self.bundles[index], each.case
        provenance, files = bundle.manifest.provenance, bundle.manifest.files
        project = project_of(provenance.origin)
        key = str(Path(project, provenance.origin.folder if provenance.origin.url else "", case.id))
        qualified = {d: g for d, g in each.gates_by_device().items() if g >= DECIDING_GATES}
        steps = _steps(each)
        texts = filter(None, (files.get(case_file(case.id, part)) for part in CASE_PARTS))
        golden = next(r for r in each.receipts if r.gate is Gate.GOLDEN and r.passed)
        return CaseRow(
            key=key,
            id=case.id,
            goal=case.goal,
            project=project,
            app=case.instrumentation.target_package,
            framework=each.mapping.framework if each.mapping else "unknown",
            difficulty=difficulty_of(steps, self._rates.get(key)),
            steps=steps,
            pass_rate=self._rates.get(key),
            licence=" AND ".join(provenance.licence.ids) or "none",
            devices=tuple(sorted(set(map(device_kind, qualified)))),
            proven=any(Gate.OUTSIDE in gates for gates in qualified.values()),
            split=Split.TRAIN,
            cluster="",
            flags=case.flags,
            seconds=round(golden.seconds / max(golden.episodes, 1), 3),
            size=sum(text.size for text in texts) + sum(blob.size for blob in set(each.frames)),
            bundle=index,
            build=self._build(bundle, case.instrumentation),
            shard=0,
        )

    def _build(self, bundle: Bundle, instrumentation: Instrumentation) -> int:
        if instrumentation not in self._builds:
            self._builds[instrumentation] = len(self._builds)
            blobs = bundle.blobs_of(instrumentation)
            parts = {self._parts.setdefault(blob, len(self._parts)) for blob in blobs}
            self._parts_by_build.append(tuple(sorted(parts)))
        return self._builds[instrumentation]


def project_of(origin: Origin) -> str:
    """OWNER/NAME where there is an address, since many repositories are just called "android"."""
    parts = re.split("[/:]+", (origin.url or "").rstrip("/").removesuffix(".git"))
    return "/".join(parts[-2:]) if len(parts) > 2 else origin.name


def device_kind(fingerprint: str) -> str:
    if fingerprint.startswith("espressogym/embedded/"):
        return "embedded"
    return "emulator" if _EMULATOR.search(fingerprint.partition(":")[0]) else "phone"


def _listing(bundle: Bundle) -> ReleasedBundle:
    provenance = bundle.manifest.provenance
    origin = provenance.origin
    return ReleasedBundle(
        name=origin.name,
        sha256=bundle.sha256,
        project=project_of(origin),
        redistributable=provenance.licence.redistributable,
        names_source=bool(origin.url and origin.commit and not origin.modified),
    )


def _steps(each: BundledCase) -> int:
    if each.trace and each.trace.steps:
        return sum(not step.scroll for step in each.trace.steps)
    blocks = each.case.program.blocks[: each.case.terminal.block]
    return sum(block.kind == "action" for block in blocks)
