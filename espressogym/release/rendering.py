"""Makes index.html: one file with its style, its script and the table of all cases."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2

from espressogym.spec.release import CaseRow, Catalog, Pin
from espressogym.store.filters import FACETS

CASES_PER_CHUNK = 24

PARTS = Path(__file__).with_name("page")
# They share one scope, and each uses only those before it.
_SCRIPTS = ("dom", "table", "chunks", "charts", "facets", "cards", "inspector", "main")
_STYLES = ("base", "overview", "browse", "inspector")


def render_page(catalog: Catalog, pin: Pin, chunks: Sequence[Pin]) -> bytes:
    data = {
        "catalog": pin.model_dump(),
        "recipe": catalog.recipe.model_dump(),
        "statistics": catalog.statistics.model_dump(exclude={"shares"}),
        "chunks": [chunk.path for chunk in chunks],
        "casesPerChunk": CASES_PER_CHUNK,
        "partSizes": catalog.table.part_sizes,
        "builds": catalog.table.builds,
        **_columns(catalog.table.cases),
    }
    parts = [*(f"{name}.js" for name in _SCRIPTS), *(f"{name}.css" for name in _STYLES)]
    return one_file(PARTS / "index.html", [PARTS / name for name in parts], catalog.name, data)


def one_file(page: Path, parts: Sequence[Path], name: str, data: object) -> bytes:
    """A page with its scripts, styles and data inside it."""
    script, style = (
        "\n".join(part.read_text("utf-8") for part in parts if part.suffix == suffix)
        for suffix in (".js", ".css")
    )
    template = jinja2.Environment(autoescape=True).from_string(page.read_text("utf-8"))
    return template.render(
        name=name,
        script=script,
        script_hash=_csp_hash(script),
        style=style,
        style_hash=_csp_hash(style),
        # With no "<" left, nothing in the data can end its element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    ).encode()


def _columns(rows: Sequence[CaseRow]) -> dict[str, object]:
    facets = {name: _coded([values_of(row) for row in rows]) for name, values_of in FACETS.items()}
    facets["proven"] = _coded([("yes" if row.proven else "no",) for row in rows])
    plain = ("key", "goal", "steps", "pass_rate", "size", "build")
    return {
        "facets": facets,
        "cluster": _coded([(row.cluster,) for row in rows])["codes"],
        **{name: [getattr(row, name) for row in rows] for name in plain},
    }


def _coded(column: Sequence[tuple[str, ...]]) -> dict[str, object]:
    """Each distinct set of values once, and for each row the position of its set."""
    sets: dict[tuple[str, ...], int] = {}
    codes = [sets.setdefault(values, len(sets)) for values in column]
    return {"sets": list(sets), "codes": codes}


def _csp_hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
