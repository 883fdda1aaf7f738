"""The work of the `label` and `markers` commands, over a whole project."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from espressogym.label.context import describe_test
from espressogym.label.install import add_marker_sources
from espressogym.label.labeller import make_labeller
from espressogym.label.labels_file import Entry, LabelsFile, fingerprint
from espressogym.label.outcome import Usage
from espressogym.source.analysis import AnalysedTest
from espressogym.source.project import SourceProject
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.label import Label, TestRef
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    test: TestRef
    result: Label | Rejection

    def row(self) -> dict[str, object]:
        label = self.result if isinstance(self.result, Label) else None
        rejection = self.result if isinstance(self.result, Rejection) else None
        return {
            "path": self.test.path,
            "class": self.test.class_name,
            "method": self.test.method,
            "status": "labelled" if label else "rejected",
            "code": rejection and rejection.code,
            "goal": label and label.goal,
            "flags": label.flags if label else (),
            "detail": rejection and rejection.detail,
            "line": rejection and rejection.line,
        }

    def __str__(self) -> str:
        result = self.result
        if isinstance(result, Label):
            said = result.goal + "".join(f" [{flag}]" for flag in result.flags)
        else:
            place = self.test.path + (f":{result.line}" if result.line else "")
            said = f"{result.code} at {place}: {result.detail}"
        return f"{self.test.class_name}#{self.test.method}\n    {said}"


def label_project(
    root: Path, settings: Settings, *, labels: Path | None = None, export: Path | None = None
) -> Iterator[Labelled]:
    """Each strict test's label, as it is made. `export` is written at the end."""
    if export and export.exists():
        raise EspressoGymError(f"{export} exists and may hold edits. Remove it or pick a new name.")
    project = SourceProject(root)
    labeller = make_labeller(project, settings, labels)
    entries, usages, codes = [], [], Counter[str]()
    for test in (test for test in project.tests() if test.strict):
        outcome = labeller.label(test)
        usages.append(outcome.usage)
        codes[outcome.result.code if isinstance(outcome.result, Rejection) else "labelled"] += 1
        if export and test.function and not test.marked:
            entries.append(_entry(project, test, outcome.result))
        yield Labelled(test.ref, outcome.result)
    if not codes:
        log.warning("No device test in %s acts on the UI and then asserts. See `census`.", root)
    _log_summary(codes, usages)
    if export:
        LabelsFile(labels=tuple(entries)).write(export)
        log.info("Wrote %s. Edit it, then pass it to --labels.", export)


def add_markers_to_project(root: Path) -> list[Path]:
    tests = SourceProject(root).tests()
    paths = {test.ref.path for test in tests if test.can_run_on_device and not test.is_benchmark}
    if not paths:
        raise EspressoGymError(
            f"{root} has no device tests. Give the folder of an Android project."
        )
    return add_marker_sources(root, paths)


def _entry(project: SourceProject, test: AnalysedTest, result: Label | Rejection) -> Entry:
    context = describe_test(test, project.resources.seen_from(test.ref.path))
    entry = Entry(test=test.ref, fingerprint=fingerprint(test), context=context)
    if isinstance(result, Label):
        return entry.model_copy(update={"label": result})
    if result.code is Reason.NOT_A_TASK:
        return entry.model_copy(update={"not_a_task": result.detail})
    return entry.model_copy(update={"context": {"rejected": result.model_dump(), **context}})


def _log_summary(codes: Counter[str], usages: list[Usage]) -> None:
    rejected = [f"{code} {count}" for code, count in codes.most_common() if code != "labelled"]
    log.info(
        "Labelled %d of %d strict tests.%s",
        codes["labelled"],
        codes.total(),
        f" Rejected: {', '.join(rejected)}." if rejected else "",
    )
    if any(usage.requests or usage.cached for usage in usages):
        costs = [usage.cost_usd for usage in usages]
        log.info(
            "Model: %d requests (%d retries, %d cached), %d tokens in, %d out, %.1f s, %s.",
            sum(usage.requests for usage in usages),
            sum(usage.retries for usage in usages),
            sum(usage.cached for usage in usages),
            sum(usage.input_tokens for usage in usages),
            sum(usage.output_tokens for usage in usages),
            sum(usage.seconds for usage in usages),
            "cost unknown" if None in costs else f"${sum(filter(None, costs)):.4f}",
        )
