"""Deals cases into shards of like run time and size, with each app's cases together."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from espressogym.spec.release import MAX_SHARDS, CaseRow, CaseTable
from espressogym.store.case_sets import stretches, totals_of

# What a shard aims at, unless their number is given.
_SECONDS = 600
_BYTES = 512 << 20
_CASES = 500


@dataclass
class _Load:
    seconds: float = 0
    bytes: float = 0
    rows: list[CaseRow] = field(default_factory=list)


def assign_shards(table: CaseTable, count: int | None) -> CaseTable:
    """Also orders the cases. There may be fewer shards than `count`, but no empty one."""
    by_app = defaultdict(list)
    for row in sorted(table.cases, key=lambda row: (row.build, row.key)):
        by_app[row.app].append(row)
    apps = [_load(table, by_app[app]) for app in sorted(by_app)]
    seconds, size = sum(app.seconds for app in apps) or 1, sum(app.bytes for app in apps)
    needed = max(seconds / _SECONDS, size / _BYTES, len(table.cases) / _CASES)
    count = min(count or math.ceil(needed), MAX_SHARDS)
    # Only an app that would overfill a shard alone is cut.
    pieces = [
        _load(table, rows)
        for app in apps
        for rows in stretches(app.rows, max(1, math.ceil(app.seconds / seconds * count - 0.25)))
        if rows
    ]
    shards = [_Load() for _ in range(count)]
    for piece in sorted(pieces, key=lambda each: -max(each.seconds / seconds, each.bytes / size)):
        # The shard whose sum of squared shares grows least.
        by_time, by_size = piece.seconds / seconds**2, piece.bytes / size**2
        shard = min(shards, key=lambda each: each.seconds * by_time + each.bytes * by_size)
        shard.seconds += piece.seconds
        shard.bytes += piece.bytes
        shard.rows += piece.rows
    cases = [
        row.model_copy(update={"shard": index})
        for index, shard in enumerate(shard for shard in shards if shard.rows)
        for row in sorted(shard.rows, key=lambda row: (row.app, row.build, row.key))
    ]
    return table.model_copy(update={"cases": tuple(cases)})


def _load(table: CaseTable, rows: Sequence[CaseRow]) -> _Load:
    return _Load(sum(row.seconds for row in rows), totals_of(table, rows).bytes, list(rows))
