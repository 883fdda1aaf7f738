"""What a run of checks is like, which decides when it is polled and whether it latches."""

import re
from collections.abc import Sequence

from espressogym.source.effects import Effect, Kind, Role, Verb
from espressogym.source.steps import Step
from espressogym.source.values import Expr

MAX_POLLED_SLEEP_MILLIS = 500
_NEGATION = re.compile(
    r"not$|doesNot|isNot|(assert|is)(Is)?(Not|Off|False|Gone|Invisible|Unchecked|Disabled)"
    r"|assertDoesNot|waitUntilDoesNot|\w*\.?(GONE|INVISIBLE)$"
)
_ABSENCE = re.compile(r"(?i)not_?exist|notdisplayed|\bnot\(isDisplayed|\bGONE\b")
_NEVER = re.compile(r"\b(never\(|times\(0|atMost|(verify|assert)(No|Zero)|confirmVerified|wasNot)")
_TRANSIENT = re.compile(r"(?i)toast|snackbar")
_MOVES_SCREEN = re.compile(
    r"onData$|assert\w*AtPosition|child(At|With)$|(first|last)Child$"
    r"|([cC]lose|hide)Soft|[cC]loseKeyboard|(request|clear)Focus$"
)


def check_run(steps: Sequence[Step], first: Step, stops: Sequence[Step] = ()) -> tuple[Step, ...]:
    """The checks that follow one another from `first`, with what stands between them."""
    run = [first]
    for step in steps[first.index + 1 :]:
        if step.role not in (Role.CHECK, Role.NEUTRAL) or step.host is not first.host:
            break
        if step in stops or is_precondition(steps, step):
            break
        run.append(step)
    while run[-1].role is not Role.CHECK:
        run.pop()
    return tuple(run)


def is_precondition(steps: Sequence[Step], step: Step) -> bool:
    """As in `onView(x).check(...).perform(...)`."""
    following = steps[step.index + 1] if step.index + 1 < len(steps) else None
    if not following or not following.continuation or step.role is not Role.CHECK:
        return False
    actions, target = following.of_kind(Kind.ACTION), step.effects[-1].target
    return bool(actions and target and actions[0].target is target)


def checks_of(run: Sequence[Step]) -> list[Effect]:
    return [effect for step in run for effect in step.of_kind(Kind.CHECK)]


def is_pollable(run: Sequence[Step], inputs: Sequence[Step] = ()) -> bool:
    """It can run after every step, without stalling the agent or moving its screen."""
    steps = [*inputs, *(step for step in run if step.role is Role.CHECK)]
    waits = (e.waits or _sleeps_long(e) for step in steps if not step.replay for e in step.effects)
    moves = (_moves(e) for step in steps if not (step.replay and step.value) for e in step.effects)
    return not any(waits) and not any(moves)


def _moves(effect: Effect) -> bool:
    links = (effect.call, *(effect.target or effect.call).chain())
    return effect.kind is Kind.ACTION or any(_MOVES_SCREEN.match(link.name) for link in links)


def _sleeps_long(effect: Effect) -> bool:
    millis = effect.call.args[0].value if effect.call.args else None
    is_short = isinstance(millis, int) and millis <= MAX_POLLED_SLEEP_MILLIS
    return effect.verb is Verb.SLEEP and (effect.repeated or not is_short)


def parts_of(effect: Effect) -> list[Expr]:
    return [*effect.call.walk(), *(effect.target.walk() if effect.target else ())]


def is_transient(check: Effect) -> bool:
    """What it looks for goes away by itself."""
    is_named = any(_TRANSIENT.search(part.name) for part in parts_of(check))
    return (is_named or "withDecorView(not(" in str(check.target)) and not is_absence(check)


def is_event(check: Effect) -> bool:
    """It shows that something has happened, which stays so."""
    return check.verb in (Verb.INTENT, Verb.MOCK) and not _NEVER.search(str(check.call))


def is_negative(check: Effect) -> bool:
    return any(_NEGATION.match(part.name) for part in check.call.walk())


def is_absence(check: Effect) -> bool:
    """It would pass on most unrelated screens."""
    return bool(_ABSENCE.search(str(check.call)))


def is_vacuous(check: Effect) -> bool:
    args = check.call.args
    is_assertion = check.verb is Verb.STATE and check.call.name.startswith("assert")
    return is_assertion and bool(args) and all(argument.kind == "literal" for argument in args)


def subject_of(effect: Effect) -> str:
    return str(effect.target or effect.call.args)


def signature_of(effect: Effect) -> str:
    return f"{effect.target} {effect.call}"
