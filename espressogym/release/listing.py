"""Cases as the terminal shows them."""

import webbrowser
from pathlib import Path

from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import CaseRow
from espressogym.store.case_sets import Totals
from espressogym.store.layout import PAGE
from espressogym.store.remote import is_url


def describe_row(row: CaseRow) -> str:
    facts = [
        row.app,
        row.framework,
        row.difficulty,
        row.split,
        *([] if row.proven else ["unproven"]),
    ]
    return f"{_printable(row.key)}  ({_printable(', '.join(facts))})\n    {_printable(row.goal)}"


def describe_totals(totals: Totals) -> str:
    if not totals.largest_project:
        return "No case matches. Loosen the filters, or add --unproven."
    return (
        f"Cases: {totals.cases:,}. Apps: {totals.apps:,}. Clusters: {totals.clusters:,}. "
        f"Size: {totals.bytes / 1e6:,.1f} MB. "
        f"Largest share: {totals.largest_share:.0%} ({_printable(totals.largest_project)})."
    )


def open_page(source: str, mirror: str | None) -> str:
    """Returns the page's address, for a machine with no browser."""
    location = open_cases(source, unproven=True, mirror=mirror).selection().release
    if location.startswith("s3:"):
        raise EspressoGymError(f"A browser cannot open {location}. Use the bucket's web address.")
    address = f"{location}/{PAGE}" if is_url(location) else Path(location, PAGE).as_uri()
    webbrowser.open(address)
    return address


def _printable(text: str) -> str:
    """A repository's text may not steer the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
