"""Chooses the stretch of a test that makes the best task, and words it."""

import hashlib
import unicodedata
from itertools import islice

from pydantic import ValidationError

from espressogym.label.goal.compose import word_goal
from espressogym.label.goal.english import words_of
from espressogym.label.goal.gestures import Unwordable
from espressogym.label.rules import Placement, place_markers, placements
from espressogym.label.vetting import vet_label
from espressogym.label.worth import SINGLE_GESTURE, asks_for_nothing, weaknesses
from espressogym.source.analysis import AnalysedTest
from espressogym.source.resources import AppWords
from espressogym.spec.label import Label, TestRef
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.record import describe_invalid

_MAX_PLACEMENTS = 24


def label_by_rules(test: AnalysedTest, words: AppWords) -> Label | Rejection:
    """The best placement that can be worded, or why the best one cannot."""
    results: list[Label | Rejection] = []
    for placement in islice(placements(test), _MAX_PLACEMENTS):
        result = _label(test, placement, words)
        # What is left of a longer test may be one tap, where an earlier stretch is a real task.
        if isinstance(result, Label) and not (results and SINGLE_GESTURE in result.flags):
            return result
        results.append(result)
    if results:
        return next((result for result in results if isinstance(result, Label)), results[0])
    rejection = place_markers(test)
    assert isinstance(rejection, Rejection)
    return rejection


def case_id(test: TestRef) -> str:
    """Made from the test's own name and place, so that no other test can change it."""
    digest = hashlib.sha256(f"{test.path}:{test.class_name}#{test.method}".encode()).hexdigest()
    parts = []
    for name in (test.class_name, test.method):
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        parts.append("-".join(w for w in words_of(plain) if w not in ("test", "tests"))[:50])
    return ".".join([*filter(None, (part.strip("-") for part in parts)), digest[:6]])


def _label(test: AnalysedTest, placement: Placement, words: AppWords) -> Label | Rejection:
    plan, text, flags = placement.plan, placement.goal, placement.flags
    if text is None:
        try:
            goal = word_goal(plan.actions, plan.terminal.checks, words)
        except Unwordable as error:
            detail = (
                f"No goal can be worded: {error}. A model, --labels or @TrainerCase can give one."
            )
            return Rejection(code=error.code, detail=detail, line=placement.start.line)
        if not test.marked and asks_for_nothing(goal, plan.actions):
            detail = f"A goal could only say: {goal.text}"
            return Rejection(code=Reason.NOT_A_TASK, detail=detail, line=placement.start.line)
        text, flags = goal.text, (*flags, *weaknesses(test, goal))
    try:
        label = Label(
            id=placement.id or case_id(test.ref),
            goal=text,
            start=placement.start,
            checkpoints=placement.checkpoints,
            flags=flags,
        )
    except ValidationError as error:
        detail = f"The label is not valid: {describe_invalid(error)}."
        return Rejection(code=Reason.INVALID_LABEL, detail=detail, line=placement.start.line)
    return vet_label(test, label)
