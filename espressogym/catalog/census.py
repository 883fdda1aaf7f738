"""How many of a project's tests could become environments, and how they spread over projects."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields

from espressogym.source.analysis import AnalysedTest


@dataclass
class Funnel:
    tests: int = 0
    ui: int = 0
    # UI tests that run only on the host, under Robolectric.
    robolectric_only: int = 0
    device: int = 0
    strict: int = 0
    # Tests that reach a UI framework and that the parser could not read in full.
    misparsed: int = 0


@dataclass(frozen=True)
class Spread:
    """Of strict tests, over the projects that have any."""

    projects: int
    median: float
    top_tenth_share: float
    # The number of equal projects that would be as concentrated.
    inverse_hhi: float


def take_census(tests: Iterable[AnalysedTest]) -> Funnel:
    funnel = Funnel()
    for test in tests:
        funnel.tests += 1
        funnel.ui += test.ui
        funnel.robolectric_only += test.ui and not test.device
        funnel.device += test.device
        funnel.strict += test.strict
        funnel.misparsed += test.reaches_ui and test.misparsed
    return funnel


def spread_of(counts: Sequence[int]) -> Spread:
    ranked = sorted(filter(None, counts), reverse=True)
    if not ranked:
        return Spread(0, 0, 0, 0)
    total = sum(ranked)
    return Spread(
        projects=len(ranked),
        median=statistics.median(ranked),
        top_tenth_share=sum(ranked[: math.ceil(len(ranked) / 10)]) / total,
        inverse_hhi=total**2 / sum(count**2 for count in ranked),
    )


def census_row(test: AnalysedTest) -> dict[str, object]:
    names = {"path": test.ref.path, "class": test.ref.class_name, "method": test.ref.method}
    return {**names, "ui": test.ui, "device": test.device, "strict": test.strict}


def census_table(funnels: Mapping[str, Funnel]) -> str:
    rows = [[name, *astuple(funnel)] for name, funnel in funnels.items()]
    if len(rows) > 1:
        rows.append(["total", *map(sum, zip(*map(astuple, funnels.values()), strict=True))])
    header = ["project", *(column.name.replace("_", "-") for column in fields(Funnel))]
    first = max(len(str(row[0])) for row in (header, *rows))
    lines = [
        str(row[0]).ljust(first)
        + "".join(
            f"{cell:>{max(len(title), 6) + 2}}"
            for cell, title in zip(row[1:], header[1:], strict=True)
        )
        for row in (header, *rows)
    ]
    spread = spread_of([funnel.strict for funnel in funnels.values()])
    summary = (
        f"Projects with strict tests: {spread.projects}. Median: {spread.median:g}. "
        f"Share of the top 10%: {spread.top_tenth_share:.0%}. "
        f"Inverse HHI: {spread.inverse_hhi:.1f}."
    )
    return "\n".join([*lines, "", summary])
