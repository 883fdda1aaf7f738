"""The labels file: labels made elsewhere, and the export that asks for them."""

import difflib
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from espressogym.source.analysis import AnalysedTest
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.label import Label, TestRef
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.record import Record


class Entry(Record):
    test: TestRef
    label: Label | None = None
    # Why the test is nothing that a person would want done. It wins over a label.
    not_a_task: str | None = Field(default=None, min_length=1, max_length=2000)
    # Of the test as it was labelled. A label's lines mean nothing once the test has changed.
    fingerprint: str | None = None
    # For whoever labels. It is never read back.
    context: dict[str, Any] | None = None


class LabelsFile(Record):
    format: Literal[1] = 1
    labels: tuple[Entry, ...]


class FileLabels:
    def __init__(self, path: Path, tests: Iterable[TestRef]) -> None:
        self._path = path
        self._entries: dict[TestRef, Entry] = {}
        known = {_name(test) for test in tests}
        for entry in LabelsFile.read(path).labels:
            name = _name(entry.test)
            if entry.test in self._entries:
                raise EspressoGymError(f"{path} lists {name} twice. Remove one entry.")
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                advice = f"Did you mean {close[0]}?" if close else "Export the labels again."
                raise EspressoGymError(f"{path} lists {name!r}, which the project lacks. {advice}")
            self._entries[entry.test] = entry

    def find(self, test: AnalysedTest) -> Label | Rejection:
        entry = self._entries.get(test.ref)
        if entry and entry.not_a_task:
            return Rejection(code=Reason.NOT_A_TASK, detail=entry.not_a_task)
        if entry is None or entry.label is None:
            return Rejection(code=Reason.NO_LABEL, detail=f"{self._path} has no label for it.")
        if entry.fingerprint not in (None, fingerprint(test)):
            detail = "The test changed or moved since it was labelled. Export it again."
            return Rejection(code=Reason.INVALID_LABEL, detail=detail)
        return entry.label


def fingerprint(test: AnalysedTest) -> str:
    assert test.function
    lines = [str(test.file.line(test.function.start)), *test.function.text.splitlines()]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _name(test: TestRef) -> str:
    return f"{test.path}:{test.class_name}#{test.method}"
