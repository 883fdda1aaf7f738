"""What every label must pass before anything is built, whoever made it."""

import re

from espressogym.generate.plan import Plan, plan_episode
from espressogym.label.markers import NoPlaceForMarker, marker_insertions
from espressogym.label.tokens import LexError
from espressogym.source.analysis import AnalysedTest
from espressogym.source.resources import AppWords
from espressogym.source.texts import resource_of, text_of
from espressogym.spec.label import Label
from espressogym.spec.reasons import Reason, Rejection


def vet_label(test: AnalysedTest, label: Label, words: AppWords | None = None) -> Label | Rejection:
    """With `words`, the goal's wording is checked too."""
    plan = plan_episode(test, label)
    if isinstance(plan, Rejection):
        return plan
    fault = _fault_of_goal(label.goal, plan, words) if words else None
    return fault or _fault_of_markers(test, label) or label


def _fault_of_markers(test: AnalysedTest, label: Label) -> Rejection | None:
    try:
        marker_insertions(test.file.source, [(test, label)])
    except NoPlaceForMarker as error:
        return Rejection(code=Reason.GUARD_FAILED, detail=str(error), line=error.line)
    except LexError as error:
        detail = f"The file cannot be read safely: {error}."
        return Rejection(code=Reason.MISPARSE, detail=detail, line=test.file.line(error.offset))
    return None


def _fault_of_goal(goal: str, plan: Plan, words: AppWords) -> Rejection | None:
    typed = (text_of(a.typed, words, placeholders=True) for a in plan.actions if a.typed)
    values = [value for value in typed if value]
    if missing := next((value for value in values if value.strip() not in goal), None):
        detail = f'The goal must state the value "{missing}", which the test enters.'
        return Rejection(code=Reason.UNSTATED_INPUT, detail=detail)
    for effect in (*plan.actions, *plan.terminal.checks):
        for part in (effect.target or effect.call).walk():
            kind, name = resource_of(part) or ("", "")
            is_code = kind == "id" and re.search(r"_|[a-z][A-Z]", name)
            if is_code and re.search(rf"\b{name}\b", goal) and name not in "".join(values):
                detail = f"The goal names the view id {name}. Use the words that the app shows."
                return Rejection(code=Reason.INVALID_LABEL, detail=detail)
    return None
