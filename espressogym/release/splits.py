"""Train and eval splits. An author or a hash decides, whatever the number of other cases."""

import hashlib
import logging
from collections.abc import Sequence
from fnmatch import fnmatchcase

from espressogym.spec.release import CaseRow, Recipe, Split, SplitBy

log = logging.getLogger(__name__)


def assign_splits(rows: Sequence[CaseRow], recipe: Recipe) -> list[CaseRow]:
    def unit(row: CaseRow) -> str:
        return row.app if recipe.split_by is SplitBy.APP else row.cluster

    held_out = {name for name in set(map(unit, rows)) if _draw(name) < recipe.eval_share}
    for_training = _declared(Split.TRAIN, rows)
    held_out.difference_update(map(unit, for_training))
    # Eval wins every conflict, so that nothing held out is ever trained on.
    held_out.update(map(unit, _declared(Split.EVAL, rows)))
    held_out.update(unit(row) for pattern in recipe.hold_out for row in named_by(pattern, rows))
    if moved := [row.key for row in for_training if unit(row) in held_out]:
        log.warning(
            "Cases that are declared train, but are eval with their %s: %d, such as %s.",
            recipe.split_by,
            len(moved),
            moved[0],
        )
    return [
        row.model_copy(update={"split": Split.EVAL if unit(row) in held_out else Split.TRAIN})
        for row in rows
    ]


def named_by(pattern: str, rows: Sequence[CaseRow]) -> list[CaseRow]:
    return [row for row in rows if any(fnmatchcase(n, pattern) for n in (row.key, row.id, row.app))]


def _declared(split: Split, rows: Sequence[CaseRow]) -> list[CaseRow]:
    return [row for row in rows if row.id.endswith(f".{split}")]


def _draw(name: str) -> float:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
