"""Train and eval splits. A hash decides, so no case moves because others were added."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from espressogym.spec.release import CaseRow, Recipe, Split, SplitBy


def assign_splits(rows: Sequence[CaseRow], recipe: Recipe) -> list[CaseRow]:
    def unit(row: CaseRow) -> str:
        return row.app if recipe.split_by is SplitBy.APP else row.cluster

    held_out = {name for name in set(map(unit, rows)) if _draw(name) < recipe.eval_share}
    held_out.update(unit(row) for pattern in recipe.hold_out for row in named_by(pattern, rows))
    return [
        row.model_copy(update={"split": Split.EVAL if unit(row) in held_out else Split.TRAIN})
        for row in rows
    ]


def named_by(pattern: str, rows: Sequence[CaseRow]) -> list[CaseRow]:
    return [row for row in rows if any(fnmatchcase(n, pattern) for n in (row.key, row.id, row.app))]


def _draw(name: str) -> float:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
