"""What running a piece of test code does, down to single calls into test frameworks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from espressogym.source.values import Expr


class Kind(StrEnum):
    # Something that a user could do.
    ACTION = auto()
    # Throws unless a condition holds.
    CHECK = auto()
    # Lets time pass or pending work run.
    WAIT = auto()
    # Alters the app or the device as no user could.
    CHANGE = auto()
    MARKER = auto()


class Verb(StrEnum):
    # Actions
    CLICK = auto()
    LONG_CLICK = auto()
    DOUBLE_CLICK = auto()
    TYPE = auto()
    REPLACE = auto()
    CLEAR = auto()
    SWIPE = auto()
    SCROLL = auto()
    BACK = auto()
    KEY = auto()
    OPEN_MENU = auto()
    # Picks a date, a time, a slider value, a tab or a page.
    SET = auto()
    GESTURE = auto()
    # Checks
    VIEW = auto()
    STATE = auto()
    INTENT = auto()
    MOCK = auto()
    # Waits
    SLEEP = auto()
    IDLE = auto()
    DRAIN = auto()
    # Changes
    CALL = auto()
    LIFECYCLE = auto()
    ROTATE = auto()


@dataclass(slots=True)
class Effect:
    kind: Kind
    verb: Verb
    # `typeText("Milk")`, `matches(isDisplayed())`, `assertEquals(1, n)`, `performClick()`.
    call: Expr
    # `onView(withId(R.id.title))`, `rule.onNodeWithText("Save")`. None if the call names it.
    target: Expr | None = None
    # What a TYPE or REPLACE action enters.
    typed: Expr | None = None
    # The helper calls that lead to it, outermost first, with their parameters' names.
    calls: tuple[Expr, ...] = ()
    # It lies in a branch that may not run, or its failure is caught.
    optional: bool = False
    # It lies in a loop.
    repeated: bool = False
    # A check that keeps trying until a timeout.
    waits: bool = False

    @property
    def via(self) -> tuple[str, ...]:
        return tuple(call.name for call in self.calls)


class Role(StrEnum):
    ACTION = auto()
    # Only checks, though it may scroll or wait to do so.
    CHECK = auto()
    # Acts and checks, and cannot be split.
    MIXED = auto()
    CHANGE = auto()
    MARKER = auto()
    # Declarations, waits and logging.
    NEUTRAL = auto()


def role_of(effects: Sequence[Effect]) -> Role:
    kinds = {effect.kind for effect in effects}
    if Kind.MARKER in kinds:
        return Role.MARKER
    if Kind.CHANGE in kinds:
        return Role.CHANGE
    if Kind.CHECK not in kinds:
        return Role.ACTION if Kind.ACTION in kinds else Role.NEUTRAL
    if Kind.ACTION not in kinds:
        return Role.CHECK
    seen = [effect for effect in effects if effect.kind is not Kind.WAIT]
    only_scrolls = all(effect.verb is Verb.SCROLL for effect in seen if effect.kind is Kind.ACTION)
    return Role.CHECK if only_scrolls and seen[-1].kind is Kind.CHECK else Role.MIXED


def acts_then_checks(effects: Sequence[Effect]) -> bool:
    acted = False
    for effect in effects:
        if acted and effect.kind is Kind.CHECK:
            return True
        acted = acted or effect.kind is Kind.ACTION
    return False
