"""Finds tasks that end where they began, whose terminal check alone would reward doing nothing."""

from collections.abc import Sequence

from espressogym.generate.checks import (
    checks_of,
    is_absence,
    is_negative,
    parts_of,
    signature_of,
    subject_of,
)
from espressogym.source.effects import Effect, Kind, Verb
from espressogym.source.steps import Step

_OPENING = (Verb.CLICK, Verb.LONG_CLICK, Verb.OPEN_MENU)


def checks_at_start(setup: Sequence[Step]) -> set[str]:
    """What the test itself shows to be true when the task begins."""
    known: set[str] = set()
    for effect in (effect for step in setup for effect in step.effects):
        if effect.kind is Kind.CHECK and not effect.optional:
            known.add(signature_of(effect))
        elif effect.kind is not Kind.WAIT and effect.kind is not Kind.MARKER:
            known.clear()
    return known


def is_round_trip(setup: Sequence[Step], actions: Sequence[Effect], run: Sequence[Step]) -> bool:
    checks = checks_of(run)
    if {signature_of(check) for check in checks} <= checks_at_start(setup):
        return True
    gestures = [action for action in actions if action.verb is not Verb.SCROLL]
    verbs = [gesture.verb for gesture in gestures]
    backs = verbs.count(Verb.BACK)
    if (
        backs
        and verbs[0] in _OPENING
        and verbs[-backs:] == [Verb.BACK] * backs
        and len(verbs) == 2 * backs
    ):
        return True
    typed = {gesture.typed.text for gesture in gestures if gesture.typed and gesture.typed.text}
    return all(
        is_absence(check) and any(part.text in typed for part in parts_of(check))
        for check in checks
    )


def contradicts(earlier: Sequence[Step], terminal: Sequence[Step]) -> bool:
    """As "is checked" and "is not checked" of one view do."""
    before = {(subject_of(check), is_negative(check)) for check in checks_of(earlier)}
    return all(
        (subject_of(check), not is_negative(check)) in before for check in checks_of(terminal)
    )
