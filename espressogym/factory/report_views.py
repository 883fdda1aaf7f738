"""A report as text and as a page."""

import textwrap
from collections.abc import Iterator

import jinja2

from espressogym.factory.report import Report, Row

_PERCENT = {"share", "yield"}
_LONGEST_CELL = 300


def report_text(report: Report) -> str:
    return "\n".join(line for name, rows in report if rows for line in _table(name, rows))


def report_page(report: Report) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("espressogym.factory", ""), autoescape=True
    )
    return pages.get_template("report.html.j2").render(report=report, cell=_cell, words=_words)


def _table(name: str, rows: list[Row]) -> Iterator[str]:
    grid = [[*map(_words, rows[0])], *([_cell(*item) for item in row.items()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    yield name.capitalize()
    for cells in grid:
        yield "  " + "  ".join(map(str.ljust, cells, widths)).rstrip()
    yield ""


def _cell(column: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}" if column in _PERCENT else f"{value:,.{0 if value >= 100 else 3}f}"
    # The JSON and `explain` have all of a long problem.
    return "" if value is None else textwrap.shorten(str(value), _LONGEST_CELL, placeholder=" …")


def _words(column: str) -> str:
    return column.replace("_", " ")
