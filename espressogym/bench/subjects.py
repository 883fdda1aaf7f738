"""Chooses the cases to measure: one of Views and one of Compose."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow
from espressogym.spec.settings import Settings
from espressogym.spec.trace import Step
from espressogym.store.case_sets import CaseSet

_SAMPLES = ("ShoppingListTest#addsItem", "NotesTest#createsNote")


@dataclass(frozen=True)
class Subject:
    # "views" or "compose".
    toolkit: str
    key: str
    config_path: Path
    steps: tuple[Step, ...]
    # It alone, as adapters take it.
    cases: CaseSet


def choose_subjects(source: str | None, names: Sequence[str], settings: Settings) -> list[Subject]:
    """Of each toolkit's cases, a proven one of middling length."""
    cases = open_cases(source or _mint_samples(settings), unproven=True, settings=settings)
    cases = cases.filter(name=list(names) or None)
    if not cases:
        raise EspressoGymError(f"No case of {source or 'the samples'} matches. Check --name.")
    subjects = []
    for toolkit in ("views", "compose"):
        rows = [row for row in cases.rows if _toolkit(row) == toolkit]
        rows = sorted([row for row in rows if row.proven] or rows, key=lambda r: (r.steps, r.key))
        if rows:
            ready = cases.get(rows[len(rows) // 2].key)
            trace = ready.trace()
            steps = trace.steps if trace else ()
            alone = cases.filter(name=[glob.escape(ready.row.key)])
            subjects.append(Subject(toolkit, ready.row.key, ready.config_path, steps, alone))
    return subjects


def _toolkit(row: CaseRow) -> str:
    return "compose" if "compose" in row.framework else "views"


def _mint_samples(settings: Settings) -> Path:
    # Whoever names a source needs none of the stages.
    from espressogym.factory.demo import mint_samples

    return mint_samples(_SAMPLES, settings.cache_dir / "bench", settings).bundles[0]
