"""Chooses cases. The catalog page does the same in its own code."""

import difflib
from collections.abc import Callable, Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TypedDict

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow, Difficulty, Split

Choice = str | Collection[str] | None


class Filters(TypedDict, total=False):
    """A case must meet every filter, and within one filter any of the values."""

    # Words that must all occur in the goal, the key or the app.
    search: str | None
    # Globs for the key or the id.
    name: Choice
    app: Choice
    project: Choice
    framework: Choice
    difficulty: Choice
    licence: Choice
    device: Choice
    split: Choice
    without_flag: Choice
    one_per_cluster: bool


FACETS: dict[str, Callable[[CaseRow], tuple[str, ...]]] = {
    "app": lambda row: (row.app,),
    "project": lambda row: (row.project,),
    "framework": lambda row: (row.framework,),
    "difficulty": lambda row: (row.difficulty,),
    "licence": lambda row: (row.licence,),
    "device": lambda row: row.devices,
    "split": lambda row: (row.split,),
}
_FIXED = {"difficulty": tuple(Difficulty), "split": tuple(Split)}


def choose(rows: Sequence[CaseRow], among: Sequence[CaseRow], filters: Filters) -> list[CaseRow]:
    """A value that no case `among` the whole release has is taken for a typo."""
    _refuse_unknown("filter", filters, Filters.__annotations__)
    chosen = list(rows)
    for facet, values_of in FACETS.items():
        if wanted := _values(filters.get(facet)):
            known = _FIXED.get(facet) or {value for row in among for value in values_of(row)}
            _refuse_unknown(facet, wanted, known)
            chosen = [row for row in chosen if not wanted.isdisjoint(values_of(row))]
    if unwanted := _values(filters.get("without_flag")):
        chosen = [row for row in chosen if unwanted.isdisjoint(row.flags)]
    if names := _values(filters.get("name")):
        chosen = [row for row in chosen if _is_named(row, names)]
    for word in (filters.get("search") or "").lower().split():
        chosen = [row for row in chosen if word in f"{row.goal} {row.key} {row.app}".lower()]
    if filters.get("one_per_cluster"):
        chosen = [*{row.cluster: row for row in reversed(chosen)}.values()]
        firsts = {row.key for row in chosen}
        chosen = [row for row in rows if row.key in firsts]
    return chosen


def unknown(what: str, value: str, known: Collection[str]) -> EspressoGymError:
    near = difflib.get_close_matches(value, known, n=3, cutoff=0.5) or sorted(known)[:8]
    return EspressoGymError(f"There is no {what} {value!r}. Try {', '.join(near)}.")


def _refuse_unknown(what: str, values: Iterable[str], known: Collection[str]) -> None:
    if strangers := set(values).difference(known):
        raise unknown(what, min(strangers), known)


def _is_named(row: CaseRow, names: set[str]) -> bool:
    return any(fnmatchcase(row.key, name) or fnmatchcase(row.id, name) for name in names)


def _values(choice: object) -> set[str]:
    return {choice} if isinstance(choice, str) else set(choice or ())  # type: ignore[call-overload]
