import json

import pytest

from espressogym.factory.ledger import Ledger
from espressogym.factory.tables import CaseOutcome, ProjectOutcome


@pytest.fixture
def out(tmp_path, settings):
    def case(method, **fields):
        where = {"source": "app", "root": ".", "path": "T.kt", "class_name": "T"}
        return CaseOutcome(**where, method=method, model_tokens=100, **fields)

    rows = [
        ProjectOutcome(source="app", root=".", tests=10, ui=5, build_seconds=60),
        ProjectOutcome(source="other", root="", problem="<script>alert(1)</script>"),
        case("a", status="qualified", proven=True),
        case("b", status="qualified"),
        case("c", status="rejected", stage="label", code="NO_GOAL", detail="Unworded", line=7),
        case("d", status="rejected", stage="qualify", code="FLAKY", detail="Twice"),
    ]
    Ledger(tmp_path, settings).record(rows)
    return tmp_path


def test_the_funnel_and_the_costs_add_up(cli, out):
    report = json.loads(cli("report", out, "--json").stdout)
    assert [row["tests"] for row in report["funnel"]] == [10, 5, 4, 3, 3, 2, 1]
    costs = {row["cost"]: row["per_qualified_case"] for row in report["cost"]}
    assert (costs["model tokens"], costs["build seconds"]) == (200, 30)


def test_a_source_that_never_reached_its_build_counts_against_the_build_yield(cli, out):
    report = json.loads(cli("report", out, "--json").stdout)
    rates = {row["measure"]: (row["count"], row["of"]) for row in report["yields"]}
    assert (rates["semantic acceptance"], rates["build"]) == ((3, 4), (1, 2))


def test_a_repository_s_text_stays_text_on_the_page(cli, out):
    assert "NO_GOAL" in cli("report", out, "--page", out / "report.html").stdout
    page = (out / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_rejection_is_explained_with_its_line(cli, out):
    assert "NO_GOAL at T.kt:7: Unworded" in cli("explain", out, "t#c").stdout
    assert cli("explain", out, "nothing").returncode == 1
