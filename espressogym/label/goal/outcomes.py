"""Reads a test's checks as what a person would see once the task is done."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from espressogym.label.goal.english import listed, quoted, words_of
from espressogym.label.goal.identifiers import SWITCH
from espressogym.label.goal.matchers import read_target
from espressogym.label.goal.targets import Target
from espressogym.source.effects import Effect, Verb
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr

_MAX_SAID = 3
_MAX_QUOTE = 80
_PLACEHOLDER = re.compile(r"\{\{\w+\}\}")
_NEGATIVE = re.compile(
    r"^not$|^!$|Not[A-Z]|^isGone$|Invisible|^GONE$|\.(GONE|INVISIBLE)$|Unchecked"
)
_PRESENCE = re.compile(
    r"((assert)?(Is|is)?(Not|DoesNot|doesNot|Completely)?(Displayed|Exists?|Visible)"
    r"|isGone|isInvisible|withEffectiveVisibility|assertContains)$"
)
_FINDS = re.compile(r"(exists|waitForExists|searchText|waitForText|hasObject)$")
_CHECKED = re.compile(r"[cC]hecked$|^assertIs(On|Off)$")
_CONTENT = re.compile(r"(?!.*(Colou?r|Size|Style|No[A-Z])).*(Text|Substring)|hasDescendant$")


class State(Enum):
    SHOWN = auto()
    GONE = auto()
    ON = auto()
    OFF = auto()


@dataclass
class Sight:
    target: Target
    state: State


def read_sights(checks: Sequence[Effect], words: AppWords) -> list[Sight]:
    """Only the checks that are understood for certain."""
    return [
        sight
        for check in checks
        if check.verb in (Verb.VIEW, Verb.STATE) and not check.optional
        for sight in (_read_check if check.verb is Verb.VIEW else _read_assertion)(check, words)
    ]


def describe_outcome(sights: Sequence[Sight], checks: Sequence[Effect], task: str) -> str | None:
    """What follows "The app should then"."""
    shown, gone = (_texts(sights, state, task) for state in (State.SHOWN, State.GONE))
    # A helper may wait for something to appear, and then for it to go.
    shown, gone = [s for s in shown if s not in gone], [g for g in gone if g not in shown]
    parts = [f"open {screen}" for screen in _opened_screens(checks)][-1:]
    if shown:
        but = f", but not {listed(gone[-_MAX_SAID:], 'or')}" if gone else ""
        parts.append(f"show {listed(shown[-_MAX_SAID:])}{but}")
    elif gone:
        parts.append(f"no longer show {listed(gone[-_MAX_SAID:], 'or')}")
    return listed(parts) or None


def _texts(sights: Sequence[Sight], state: State, task: str) -> list[str]:
    targets = [sight.target for sight in sights if sight.state is state]
    # Where the same words are on screen twice, "not show" would be false of the screen.
    plain = [t for t in targets if state is State.SHOWN or not (t.inside or t.beside or t.obscure)]
    short = [t for t in plain if 0 < len(t.label) <= _MAX_QUOTE and "\n" not in t.label]
    # A variable that only the checks use may have no value yet at the start.
    known = [t for t in short if all(name in task for name in _PLACEHOLDER.findall(t.label))]
    exact = [t for t in known if not t.captioned] or known
    return list(dict.fromkeys(quoted(target.label) for target in exact))


def _read_assertion(check: Effect, words: AppWords) -> Iterator[Sight]:
    """UI Automator and Robotium answer with a boolean, which the test asserts."""
    call = check.call
    answer = next((part for part in call.args if _FINDS.match(part.name)), None)
    if answer and call.name in ("assertTrue", "assertFalse"):
        found = answer.receiver if "xists" in answer.name else replace(answer, args=answer.args[:1])
        state = State.SHOWN if call.name == "assertTrue" else State.GONE
        yield from [Sight(read_target(words, found), state)] if found else []


def _read_check(check: Effect, words: AppWords) -> Iterator[Sight]:
    call = check.call
    subject = check.target or replace(call, args=call.args[:1], receiver=None, keywords=())
    target = read_target(words, subject)
    conditions = _conditions(call if check.target else replace(call, args=()), negated=False)
    for condition, negated in conditions:
        if _CHECKED.search(condition.name):
            on = negated == (condition.name == "assertIsOff")
            if condition.name.startswith("assertIsO"):
                target.noun = target.noun or SWITCH
            yield Sight(target, State.ON if on else State.OFF)
        elif _CONTENT.match(condition.name):
            content = read_target(words, replace(condition, receiver=None))
            if content.label and not (negated or content.captioned):
                yield Sight(content, State.SHOWN)
        elif _PRESENCE.match(condition.name):
            # Barista's `assertDisplayed(id, text)`.
            text = text_of(call.args[1], words) if not check.target and call.args[1:] else None
            if text and not isinstance(call.args[1].value, int):
                yield from [] if negated else [Sight(Target(label=text), State.SHOWN)]
            else:
                yield Sight(target, State.GONE if negated else State.SHOWN)


def _conditions(expr: Expr, *, negated: bool) -> Iterator[tuple[Expr, bool]]:
    """The parts that must all hold, each with whether it is denied."""
    denies = bool(_NEGATIVE.search(expr.name))
    if expr.name in ("matches", "check", "assert", "is", "not", "!") or (
        expr.name in ("allOf", "and") and not negated
    ):
        for argument in expr.args:
            yield from _conditions(argument, negated=negated != denies)
    else:
        hidden = any(part.kind == "name" and _NEGATIVE.search(part.name) for part in expr.args)
        yield expr, negated != (denies or hidden)


def _opened_screens(checks: Sequence[Effect]) -> Iterator[str]:
    for check in checks:
        parts = list(check.call.walk()) if check.verb is Verb.INTENT else []
        if any(part.name in ("not", "times", "never") for part in parts):
            continue
        for part in parts:
            if (match := re.search(r"(\w+)Activity\b", part.text or part.name)) and match[
                1
            ] != "get":
                yield f"the {' '.join(words_of(match[1]))} screen"
