"""Train and eval splits. A hash decides, so no case moves because others were added."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow, Recipe, Split, SplitBy


def assign_splits(rows: Sequence[CaseRow], recipe: Recipe) -> list[CaseRow]:
    def unit(row: CaseRow) -> str:
        return row.app if recipe.split_by is SplitBy.APP else row.cluster

    held_out = {name for name in set(map(unit, rows)) if _draw(name) < recipe.eval_share}
    for pattern in recipe.hold_out:
        named = {
            unit(r) for r in rows if any(fnmatchcase(n, pattern) for n in (r.key, r.id, r.app))
        }
        if not named:
            raise EspressoGymError(
                f"--hold-out {pattern!r} matches no key, id or app. A key looks like {rows[0].key}."
            )
        held_out |= named
    return [
        row.model_copy(update={"split": Split.EVAL if unit(row) in held_out else Split.TRAIN})
        for row in rows
    ]


def _draw(name: str) -> float:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
