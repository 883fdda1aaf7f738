"""Words one action of any test framework."""

import calendar
import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from espressogym.label.goal.english import quoted, words_of
from espressogym.label.goal.identifiers import LIST, PAGES, constant_words
from espressogym.label.goal.matchers import read_target
from espressogym.label.goal.targets import Target
from espressogym.source.effects import Effect, Verb
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr
from espressogym.spec.reasons import Reason

CONFIRM, SUBMIT, GO_BACK = "confirm", "press the keyboard's action key", "go back"
OPEN_DRAWER = "open the navigation drawer"

# Calls of Barista, Espresso and the like that need no target.
_FIXED = {
    r"[pP]ositiveButton": CONFIRM,
    r"[nN]egativeButton": "decline the dialog",
    r"[nN]eutralButton": "choose the dialog's neutral button",
    r"^open$|^openDrawer": OPEN_DRAWER,
    r"^close$|^closeDrawer": "close the navigation drawer",
    r"PagerForward|^scrollRight$": "go to the next page",
    r"PagerBack|^scrollLeft$": "go to the previous page",
    r"^scrollToFirst$": "go to the first page",
    r"^scrollToLast$": "go to the last page",
    r"^refresh$": "pull down to refresh",
    r"Ime|^pressEnter$": SUBMIT,
    r"^pressHome$": "go to the device's home screen",
    r"^openNotification$": "open the notifications",
}
# Buttons whose labels Android supplies.
_STANDARD = {
    "Navigate up": "go back with the toolbar's arrow",
    "Open navigation drawer": OPEN_DRAWER,
    "the dialog's confirming button": CONFIRM,
}
_DIRECTIONS = ("left", "right", "up", "down")
_PLACES = frozenset({"left", "right", "top", "bottom", "center", "middle"})
RETRYING = re.compile(r"\btry(Action|Again|Until|\b)|\bretry|[fF]laky|\bwait")


class Unwordable(Exception):
    def __init__(self, code: Reason, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Doing(Enum):
    TAP = auto()
    ENTER = auto()
    CLEAR = auto()
    MENU = auto()
    # Already worded.
    OTHER = auto()


@dataclass
class Deed:
    doing: Doing
    # The text to enter, or the whole wording of MENU and OTHER.
    text: str = ""
    target: Target = field(default_factory=Target)
    count: int = 1
    # It overwrites what the field held, or adds to what the last deed entered.
    replaces: bool = False
    appends: bool = False
    # It lies in a branch that may not run.
    optional: bool = field(default=False, compare=False)

    @property
    def is_guesswork(self) -> bool:
        """A person must infer the view from a name that the screen does not show."""
        has_target = self.doing is Doing.TAP or bool(self.target.name)
        return has_target and not self.target.in_app_words

    @property
    def is_aimless(self) -> bool:
        """It names no place to get to."""
        return self.text == GO_BACK or self.text.startswith("scroll through")


def read_gesture(action: Effect, words: AppWords) -> Deed:
    """Raises Unwordable."""
    retries = action.optional or RETRYING.search(" ".join(action.via))
    if action.repeated and action.verb is not Verb.SCROLL and not retries:
        raise _unwordable(action.call, "runs in a loop, an unknown number of times")
    return replace(_read(action, _innermost(action.call), words), optional=action.optional)


def _read(action: Effect, call: Expr, words: AppWords) -> Deed:
    verb = action.verb
    if fixed := next((said for name, said in _FIXED.items() if re.search(name, call.name)), None):
        return Deed(Doing.OTHER, fixed)
    if verb is Verb.BACK:
        return Deed(Doing.OTHER, GO_BACK)
    if verb is Verb.KEY:
        return Deed(Doing.OTHER, _key_press(call))
    target = _target_of(action, words)
    if verb is Verb.OPEN_MENU or (verb is Verb.CLICK and _is_overflow(target)):
        return Deed(Doing.MENU, "open the menu")
    if verb in (Verb.TYPE, Verb.REPLACE, Verb.CLEAR):
        text = text_of(action.typed, words, placeholders=True) if action.typed else None
        if text is None and verb is not Verb.CLEAR:
            raise _unwordable(action.typed or call, "has no known value", Reason.UNSTATED_INPUT)
        doing = Doing.ENTER if text else Doing.CLEAR
        return Deed(doing, text or "", target, replaces=verb is Verb.REPLACE)
    if verb is Verb.SET:
        return Deed(Doing.OTHER, _setting(call, target, words), target)
    if verb is Verb.SWIPE:
        return Deed(Doing.OTHER, _swipe(call, target), target)
    phrase = target.phrase()
    if verb is Verb.SCROLL and phrase is None and target.noun == LIST:
        phrase = "the list"
    if phrase is None or verb is Verb.GESTURE:
        raise _unwordable(call if phrase else action.target or call, "cannot be put into words")
    if verb is Verb.SCROLL:
        if end := re.search("To(Start|End|Top|Bottom)$", call.name):
            return Deed(Doing.OTHER, f"scroll to the {end[1].lower()} of {phrase}", target)
        if target.noun in (LIST, PAGES) and target.index is None and not target.label:
            return Deed(Doing.OTHER, f"scroll through {phrase}", target)
        return Deed(Doing.OTHER, f"scroll to {phrase}", target)
    if verb is Verb.CLICK and not target.label and target.name in (["positive"], ["confirm"]):
        return Deed(Doing.OTHER, CONFIRM)
    if place := _tapped_place(call):
        phrase = f"the {place} of {phrase}"
    elif verb is Verb.CLICK:
        standard = _STANDARD.get(target.label or target.known)
        return Deed(Doing.OTHER, standard) if standard else Deed(Doing.TAP, target=target)
    how = {Verb.LONG_CLICK: "long-press", Verb.DOUBLE_CLICK: "double-tap"}.get(verb, "tap")
    return Deed(Doing.OTHER, f"{how} {phrase}", target)


def _unwordable(what: Expr, why: str, code: Reason = Reason.NO_GOAL) -> Unwordable:
    return Unwordable(code, f"`{str(what)[-160:]}` {why}")


def _is_overflow(target: Target) -> bool:
    return target.label == "More options" or (
        not target.label and target.name in (["overflow"], ["more", "options"])
    )


def _innermost(call: Expr) -> Expr:
    """`swipeLeft()` of `performTouchInput { swipeLeft() }`."""
    last = call.args[-1] if call.args else None
    if last and last.kind == "lambda" and last.args and call.name.startswith("perform"):
        return last.args[-1]
    return call


def _target_of(action: Effect, words: AppWords) -> Target:
    call = action.call
    matchers = [action.target] if action.target else []
    if not matchers or re.search("[sS]crollTo|[cC]hild|navigateTo|openLink", call.name):
        arguments = [argument for argument in call.args if argument is not action.typed]
        if action.verb is Verb.SET:
            arguments = [argument for argument in arguments[:1] if argument.kind == "name"]
        matchers.append(replace(call, args=tuple(arguments), receiver=None, keywords=()))
    return read_target(words, *matchers)


def _key_press(call: Expr) -> str:
    keys = [found for part in call.args if (found := constant_words(part))]
    said = keys[0] if keys else words_of(call.name)
    key = [word for word in said if word not in ("key", "keycode", "press")]
    if not key or (call.args and not keys):
        raise _unwordable(call, "presses a key that is not known")
    return {"back": GO_BACK, "enter": SUBMIT}.get(key[0], f"press the {' '.join(key).title()} key")


def _places(call: Expr) -> list[str]:
    """Such as "top left", for `GeneralLocation.TOP_LEFT`."""
    constants = (constant_words(argument) for argument in call.args)
    places = [" ".join(words) for words in constants if _PLACES.intersection(words)]
    return [place.replace("halfway", "point halfway to the") for place in places]


def _tapped_place(call: Expr) -> str:
    if call.name != "GeneralClickAction":
        return ""
    if not (places := _places(call)):
        raise _unwordable(call, "taps a point that cannot be put into words")
    return "" if places[0] in ("center", "visible center") else places[0]


def _swipe(call: Expr, target: Target) -> str:
    phrase, places = target.phrase(), _places(call)
    said = [*words_of(call.name), *(w for part in call.args for w in constant_words(part))]
    direction = next((word for word in said if word in _DIRECTIONS), None)
    if len(places) == 2 and phrase:
        return f"drag from the {places[0]} to the {places[1]} of {phrase}"
    if direction is None or places[1:] or (phrase is None and target.obscure):
        raise _unwordable(call, "follows a path that cannot be put into words")
    is_recognisable = phrase and (target.in_app_words or target.noun)
    return f"swipe {direction} on {phrase}" if is_recognisable else f"swipe {direction}"


def _setting(call: Expr, target: Target, words: AppWords) -> str:
    numbers = [a.value for a in call.args if isinstance(a.value, int | float)]
    others = [a for a in call.args if not isinstance(a.value, int | float)]
    thing = target.phrase() or "the slider"
    if call.name == "setChecked" and len(numbers) == 1 and target.phrase():
        return f"{'tick' if numbers[0] else 'untick'} {thing}"
    if "Date" in call.name and len(numbers) == 3 and 1 <= numbers[1] <= 12:
        year, month, day = numbers
        return f"set the date to {day} {calendar.month_name[int(month)]} {year}"
    if "Time" in call.name and len(numbers) == 2:
        return f"set the time to {numbers[0]}:{numbers[1]:02}"
    if re.search("Page|Position|Tab", call.name) and len(numbers) == 1:
        return f"go to {'tab' if 'Tab' in call.name else 'page'} {numbers[0] + 1}"
    if not re.search("Date|Time", call.name):
        if end := re.search("Min|Max", call.name):
            return f"set {thing} to its {end[0].lower()}imum"
        if len(numbers) == 1:
            return f"set {thing} to {numbers[0]}"
        if others and (chosen := read_target(words, others[-1])).label:
            return f"choose {quoted(chosen.label)}"
    raise _unwordable(call, "sets a value that is not known", Reason.UNSTATED_INPUT)
