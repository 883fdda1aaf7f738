"""Reads a test's actions as what a person does, leaving out how a framework gets there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import groupby

from espressogym.label.goal.english import quoted, words_of
from espressogym.label.goal.helpers import helper_phrase
from espressogym.label.goal.targets import LIST, Target, constant_words, read_target
from espressogym.source.effects import Effect, Verb
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr
from espressogym.spec.reasons import Reason

_DIRECTIONS = ("left", "right", "up", "down")
# Calls of Barista, Espresso and the like that need no target.
_FIXED = {
    r"DialogPositive|[pP]ositiveButton": "confirm the dialog",
    r"DialogNegative|[nN]egativeButton": "decline the dialog",
    r"DialogNeutral|[nN]eutralButton": "choose the dialog's neutral button",
    r"^open$|^openDrawer": "open the navigation drawer",
    r"^close$|^closeDrawer": "close the navigation drawer",
    r"PagerForward|^scrollRight$": "go to the next page",
    r"PagerBack|^scrollLeft$": "go to the previous page",
    r"^scrollToFirst$": "go to the first page",
    r"^scrollToLast$": "go to the last page",
    r"^refresh$": "pull down to refresh",
    r"Ime|^pressEnter$": "submit it with the keyboard",
    r"^pressHome$": "go to the device's home screen",
    r"^openNotification$": "open the notifications",
}
_RETRYING = re.compile(r"\btry|[rR]etry|[fF]laky|\bwait")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


class Unwordable(Exception):
    def __init__(self, code: Reason, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Doing(Enum):
    TAP = auto()
    ENTER = auto()
    CLEAR = auto()
    MENU = auto()
    SCROLL = auto()
    # Already worded.
    OTHER = auto()


@dataclass
class Deed:
    doing: Doing
    # The text to enter, or the whole wording of MENU, SCROLL and OTHER.
    text: str = ""
    target: Target = field(default_factory=Target)
    count: int = 1
    # It adds to what an earlier deed entered.
    appends: bool = False
    # It overwrites what the field held.
    replaces: bool = False
    # It lies in one of several branches.
    optional: bool = field(default=False, compare=False)


def read_deeds(actions: Sequence[Effect], words: AppWords) -> list[Deed]:
    """Raises Unwordable."""
    gestures = [action for action in actions if action.verb is not Verb.SCROLL]
    # Scrolling is the way to a view, unless nothing follows it.
    if actions and actions[-1].verb is Verb.SCROLL and not gestures:
        gestures.append(actions[-1])
    return _tidy(_read_group(gestures, words, depth=0))


def _read_group(actions: Sequence[Effect], words: AppWords, depth: int) -> list[Deed]:
    """A helper's gestures in the app's words, or else the helper in its own."""
    deeds = []
    for call, grouped in groupby(actions, lambda action: _helper_call(action, depth)):
        group = list(grouped)
        if call is None:
            deeds += [replace(_read_deed(a, words), optional=a.optional) for a in group]
            continue
        summary = helper_phrase(call, group, words)
        try:
            deeds += _read_group(group, words, depth + 1)
        except Unwordable:
            if summary is None:
                raise
            deeds.append(Deed(Doing.OTHER, summary))
    return deeds


def _helper_call(action: Effect, depth: int) -> Expr | None:
    return action.calls[depth] if depth < len(action.calls) else None


def _read_deed(action: Effect, words: AppWords) -> Deed:
    call, verb = _innermost(action.call), action.verb
    if action.repeated and verb is not Verb.SCROLL and not _RETRYING.search(" ".join(action.via)):
        raise Unwordable(Reason.NO_GOAL, f"{call} runs in a loop, an unknown number of times")
    for pattern, wording in _FIXED.items():
        if re.search(pattern, call.name):
            return Deed(Doing.OTHER, wording)
    if verb is Verb.BACK:
        return Deed(Doing.OTHER, "go back")
    if verb is Verb.OPEN_MENU:
        return Deed(Doing.MENU, "open the menu")
    if verb is Verb.KEY:
        return Deed(Doing.OTHER, _key_press(call))
    target = _target_of(action, words)
    if verb in (Verb.TYPE, Verb.REPLACE):
        text = action.typed and text_of(action.typed, words, placeholders=True)
        if text is None:
            raise Unwordable(Reason.UNSTATED_INPUT, f"the value of {action.typed} is not known")
        if text:
            return Deed(
                Doing.ENTER, text, target, appends=verb is Verb.TYPE, replaces=verb is Verb.REPLACE
            )
    if verb in (Verb.TYPE, Verb.REPLACE, Verb.CLEAR):
        return Deed(Doing.CLEAR, target=target)
    if verb is Verb.SET:
        return _setting(call, target, words)
    if verb is Verb.SWIPE:
        return Deed(Doing.OTHER, _swipe(call, target))
    if (phrase := target.phrase()) is None or verb is Verb.GESTURE:
        shown = f"{action.call} on {action.target}" if action.target else str(action.call)
        raise Unwordable(Reason.NO_GOAL, f"{shown[:200]} cannot be put into words")
    if verb is Verb.SCROLL:
        return Deed(
            Doing.SCROLL, f"scroll {'through' if _is_whole_list(target) else 'to'} {phrase}", target
        )
    if verb is Verb.CLICK:
        return Deed(Doing.TAP, target=target)
    return Deed(
        Doing.OTHER, f"{'long-press' if verb is Verb.LONG_CLICK else 'double-tap'} {phrase}"
    )


def _is_whole_list(target: Target) -> bool:
    return target.noun == LIST and target.index is None and not target.label


def _innermost(call: Expr) -> Expr:
    """`swipeLeft()` of `performTouchInput { swipeLeft() }`."""
    last = call.args[-1] if call.args else None
    if last and last.kind == "lambda" and last.args and call.name.startswith("perform"):
        return last.args[-1]
    return last if last and call.name.startswith("actionOn") else call


def _target_of(action: Effect, words: AppWords) -> Target:
    call = action.call
    names_its_target = action.target is None or re.search("actionOn|scrollTo|[cC]hild", call.name)
    arguments = [
        argument
        for argument in call.args
        if argument is not action.typed and argument is not _innermost(call)
    ]
    if action.verb is Verb.SET:
        arguments = [argument for argument in arguments[:1] if argument.kind == "name"]
    matchers = [action.target] if action.target else []
    if names_its_target:
        matchers.append(replace(call, args=tuple(arguments), receiver=None, keywords=()))
    return read_target(words, *matchers)


def _key_press(call: Expr) -> str:
    keys = [
        found for part in call.walk() if part.kind == "name" and (found := constant_words(part))
    ]
    key = [w for w in (keys[0] if keys else words_of(call.name)) if w not in ("keycode", "press")]
    if not (key := [word for word in key if word != "key"]) or (call.args and not keys):
        raise Unwordable(Reason.NO_GOAL, f"the key of {call} is not known")
    return "go back" if key == ["back"] else f"press the {' '.join(key).title()} key"


def _swipe(call: Expr, target: Target) -> str:
    said = [word for part in call.walk() for word in words_of(part.name)]
    direction = next((word for word in said if word in _DIRECTIONS), None)
    if direction is None or target.obscure:
        raise Unwordable(Reason.NO_GOAL, f"the path of {str(call)[:200]} cannot be put into words")
    phrase = target.phrase()
    return f"swipe {direction} on {phrase}" if phrase else f"swipe {direction}"


def _setting(call: Expr, target: Target, words: AppWords) -> Deed:
    numbers = [a.value for a in call.args if isinstance(a.value, int | float)]
    others = [a for a in call.args if not isinstance(a.value, int | float)]
    thing = target.phrase() or "the slider"
    if "Date" in call.name and len(numbers) == 3 and 1 <= numbers[1] <= 12:
        year, month, day = numbers
        return Deed(Doing.OTHER, f"set the date to {day} {_MONTHS[int(month) - 1]} {year}")
    if "Time" in call.name and len(numbers) == 2:
        return Deed(Doing.OTHER, f"set the time to {numbers[0]}:{numbers[1]:02}")
    if re.search("Page|Position|Tab", call.name) and len(numbers) == 1:
        return Deed(
            Doing.OTHER, f"go to {'tab' if 'Tab' in call.name else 'page'} {numbers[0] + 1}"
        )
    if not re.search("Date|Time", call.name):
        if end := re.search("Min|Max", call.name):
            return Deed(Doing.OTHER, f"set {thing} to its {end[0].lower()}imum")
        if len(numbers) == 1:
            return Deed(Doing.OTHER, f"set {thing} to {numbers[0]}")
        if others and (chosen := read_target(words, others[-1])).label:
            return Deed(Doing.OTHER, f"choose {quoted(chosen.label)}")
    raise Unwordable(Reason.UNSTATED_INPUT, f"the value of {str(call)[:200]} is not known")


def _tidy(deeds: list[Deed]) -> list[Deed]:
    """Joins the gestures that a person thinks of as one."""
    tidy: list[Deed] = []
    entered: list[Target] = []
    for deed in deeds:
        if deed.doing in (Doing.ENTER, Doing.CLEAR):
            cleared = False
            while tidy and _leads_to(tidy[-1], deed):
                cleared |= tidy[-1].doing is Doing.CLEAR
                deed.target = tidy.pop().target
            just_entered = bool(tidy) and tidy[-1].doing is Doing.ENTER
            deed.appends &= not cleared and just_entered and deed.target == entered[-1]
            deed.replaces |= cleared
            entered.append(deed.target)
        last = tidy[-1] if tidy else None
        if last and (last.optional or deed.optional) and _wording(last) == _wording(deed):
            continue
        if last and deed.doing is not Doing.ENTER and replace(last, count=1) == deed:
            last.count += 1
        else:
            tidy.append(deed)
    return tidy


def _wording(deed: Deed) -> tuple[Doing, str, str | None]:
    return deed.doing, deed.text, deed.target.phrase()


def _leads_to(earlier: Deed, typing: Deed) -> bool:
    """Tapping or clearing a field is part of typing in it."""
    same = earlier.target == typing.target or (
        typing.target.is_blank and earlier.target.noun == "field"
    )
    return earlier.doing in (Doing.TAP, Doing.CLEAR) and same
