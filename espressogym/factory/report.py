"""The account of a mint: where tests were lost, how the gates went, and what it cost."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median

from espressogym.factory.ledger import Ledger
from espressogym.factory.rates import Rate, failure_rates, yields
from espressogym.factory.tables import CaseOutcome, ProjectOutcome
from espressogym.spec.receipt import Gate, Qualification
from espressogym.spec.record import Record

Row = dict[str, str | int | float | None]


class Report(Record):
    """Each field is a table."""

    funnel: list[Row]
    yields: list[Row]
    projects: list[Row]
    rejections: list[Row]
    gates: list[Row]
    device: list[Row]
    failures: list[Row]
    cost: list[Row]


def make_report(ledger: Ledger) -> Report:
    projects, cases = ledger.projects(), ledger.cases()
    keys = (case.qualify_key for case in cases if case.qualify_key)
    judged = [known for key in keys if (known := ledger.recall("qualify", key, Qualification))]
    verdicts = [verdict for verdict, _ in judged]
    codes = Counter((case.stage, case.code) for case in cases if case.code)
    return Report(
        funnel=_funnel(projects, cases),
        yields=_rates(yields(projects, cases, verdicts)),
        projects=_projects(projects, cases),
        rejections=[
            {"stage": stage, "code": code, "tests": count, "share": _share(count, len(cases))}
            for (stage, code), count in codes.most_common()
        ],
        gates=_gates(verdicts),
        device=_device(verdicts),
        failures=_rates(failure_rates(verdicts)),
        cost=_cost(projects, cases, sum(seconds for _, seconds in judged)),
    )


def _survivors(cases: Sequence[CaseOutcome]) -> dict[str, int]:
    return {
        "strict": len(cases),
        "labelled": sum(case.stage != "label" for case in cases),
        "built": sum(case.stage not in ("label", "build") for case in cases),
        "qualified": sum(case.status == "qualified" for case in cases),
        "proven": sum(case.proven for case in cases),
    }


def _funnel(projects: Sequence[ProjectOutcome], cases: Sequence[CaseOutcome]) -> list[Row]:
    tests, ui = sum(each.tests for each in projects), sum(each.ui for each in projects)
    counts = {"found": tests, "ui": ui, **_survivors(cases)}
    return [
        {"stage": stage, "tests": count, "yield": _share(count, before)}
        for (stage, count), before in zip(counts.items(), [tests, *counts.values()], strict=False)
    ]


def _rates(rates: Iterable[Rate]) -> list[Row]:
    return [
        {"measure": name, "count": count, "of": whole, "share": _share(count, whole)}
        for name, count, whole in rates
    ]


def _projects(projects: Sequence[ProjectOutcome], cases: Sequence[CaseOutcome]) -> list[Row]:
    by_project: dict[tuple[str, str], list[CaseOutcome]] = {
        (project.source, project.root): [] for project in projects
    }
    for case in cases:
        by_project[case.source, case.root].append(case)
    return [
        {
            "source": project.source,
            "root": project.root,
            **_survivors(by_project[project.source, project.root]),
            "progress": project.progress,
            "failure_kind": project.failure_kind,
            "problem": project.problem,
        }
        for project in projects
    ]


def _gates(verdicts: Sequence[Qualification]) -> list[Row]:
    rows: list[Row] = []
    for gate in Gate:
        receipts = [each for verdict in verdicts for each in verdict.receipts if each.gate is gate]
        passed = sum(receipt.passed for receipt in receipts)
        rows.append(
            {
                "gate": gate,
                "ran": len(receipts),
                "passed": passed,
                "share": _share(passed, len(receipts)),
                "median_seconds": _median(receipt.seconds for receipt in receipts),
            }
        )
    return rows


def _device(verdicts: Sequence[Qualification]) -> list[Row]:
    measures = [verdict.measures for verdict in verdicts if verdict.measures.episodes]
    episodes = sum(each.episodes for each in measures)
    faults = sum((Counter(each.faults) for each in measures), Counter[str]())
    values = {
        "episodes": episodes,
        "median reset, ms": _median(each.reset_seconds * 1000 for each in measures),
        "median checkpoint, ms": _median(each.check_seconds * 1000 for each in measures),
        **{f"{kind} per episode": _share(count, episodes) for kind, count in faults.most_common()},
    }
    return [{"measure": name, "value": value} for name, value in values.items()]


def _cost(
    projects: Sequence[ProjectOutcome], cases: Sequence[CaseOutcome], gate_seconds: float
) -> list[Row]:
    prices = [case.model_cost_usd for case in cases if case.model_cost_usd is not None]
    seconds = {
        "model seconds": sum(case.label_seconds for case in cases),
        "build seconds": sum(project.build_seconds or 0 for project in projects),
        "gate seconds": gate_seconds,
    }
    totals = {
        "model tokens": sum(case.model_tokens for case in cases),
        "model retries": sum(case.model_retries for case in cases),
        "model cost, USD": sum(prices) if len(prices) == len(cases) else None,
        **seconds,
        "wall seconds, one at a time": sum(seconds.values()),
    }
    qualified = _survivors(cases)["qualified"]
    return [
        {
            "cost": name,
            "total": None if total is None else round(total, 4),
            "per_qualified_case": None if total is None else _share(total, qualified),
        }
        for name, total in totals.items()
    ]


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _median(values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(median(listed), 2) if listed else None
