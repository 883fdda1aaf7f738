"""A baseline that matches the goal's words to the screen. It knows English, and no app."""

import re
from collections.abc import Iterator

from espressogym.control.actions import Action
from espressogym.control.elements import UiElement
from espressogym.train.playing import Sight

_QUOTED = re.compile(r'"([^"]+)"')
# What follows describes the result, and names nothing to do.
_OUTCOME = " The app should then "
_FILLER = frozenset({"a", "an", "and", "btn", "button", "in", "it", "of", "the", "to", "with"})
_CONFIRMING = frozenset({"apply", "confirm", "done", "ok", "save", "send", "submit"})
_WANTED_STATE = {"on": "checked", "tick": "checked", "off": "unchecked", "untick": "unchecked"}
_NOT_TAPPED = ("field", "list", "progress", "slider")


def heuristic(sight: Sight) -> Action:
    """Does what the goal names, in the goal's order and each thing once."""
    reading = _Reading(sight)
    named = [*reading.typings(), *reading.taps()]
    if named:
        return min(named, key=lambda each: each[0])[1]
    return next(reading.guesses(), Action(kind="finish"))


class _Reading:
    def __init__(self, sight: Sight) -> None:
        assert sight.observation
        self._observation, self._turns = sight.observation, sight.turns
        self._request = sight.goal.partition(_OUTCOME)[0]
        self._used = [
            turn.observation.element(turn.action.element)
            for turn in sight.turns
            if turn.observation and turn.action and turn.action.element is not None
        ]
        spent = {_name(each) for each in self._used}
        self._unused = [
            each
            for each in sight.observation.elements
            if _name(each) not in spent and {"disabled", "selected"}.isdisjoint(each.states)
        ]
        self._typed = {t.action.text for t in sight.turns if t.action and t.action.kind == "type"}
        shown = {_name(each) for each in sight.observation.elements}
        self._open_quotes = [
            quote
            for quote in _QUOTED.finditer(self._request)
            if quote[1] not in spent | shown | self._typed
        ]

    def typings(self) -> Iterator[tuple[int, Action]]:
        """A quoted value goes into the field that is named between it and the value before."""
        for quote in self._open_quotes:
            earlier = [each.end() for each in self._open_quotes if each.end() <= quote.start()]
            lead_in = _words(self._request[max(earlier, default=0) : quote.start()])
            for field in self._fields():
                if _words(_name(field)) & lead_in:
                    yield quote.start(), _type(field, quote[1])

    def taps(self) -> Iterator[tuple[int, Action]]:
        for each in self._unused:
            place = self._place_of(each)
            if place is not None and self._wanted_state(place) not in each.states:
                is_long = re.search(r"long[- ]press[^,.]*$", self._request[:place], re.IGNORECASE)
                yield place, Action(kind="long_press" if is_long else "tap", element=each.index)

    def guesses(self) -> Iterator[Action]:
        """For when the screen shows nothing that the goal names, likeliest first."""
        buttons = [each for each in self._unused if each.role == "button"]
        if self._open_quotes:
            yield from (_type(field, self._open_quotes[0][1]) for field in self._fields())
            alike = [each for each in buttons if _words(_name(each)) & _words(self._request)]
            yield from (Action(kind="tap", element=each.index) for each in alike)
            yield from self._scrolls()
        if self._used:
            confirming = [each for each in buttons if _words(_name(each)) & _CONFIRMING]
            yield from (Action(kind="tap", element=each.index) for each in confirming)
        backs = sum(turn.action == Action(kind="back") for turn in self._turns)
        if backs < len(re.findall(r"\b(?:go|press) back\b", self._request, re.IGNORECASE)):
            yield Action(kind="back")

    def _fields(self) -> list[UiElement]:
        return [each for each in self._unused if each.role == "field"]

    def _place_of(self, element: UiElement) -> int | None:
        """Where the goal names it: in quotes, or for a control, by all of its words."""
        name = _name(element)
        if element.role in _NOT_TAPPED or name in self._typed:
            return None
        is_control = element.role not in ("text", "image")
        # A row of a list takes taps, though only the list says so.
        if (is_control or element.depth) and f'"{name}"' in self._request:
            return self._request.index(f'"{name}"')
        plain = _QUOTED.sub(lambda quote: " " * len(quote[0]), self._request)
        places = {w: m.start() for m in re.finditer(r"\w+", plain) for w in _words(m[0])}
        words = _words(name)
        if is_control and words and words <= places.keys():
            return min(places[word] for word in words)
        return None

    def _wanted_state(self, place: int) -> str | None:
        """By the last "on" or "off" before a switch's name, or else the first after it."""
        before, after = self._request[:place].lower(), self._request[place:].lower()
        words = [*reversed(re.findall(r"\w+", before)), *re.findall(r"\w+", after)]
        return next((_WANTED_STATE[word] for word in words if word in _WANTED_STATE), None)

    def _scrolls(self) -> Iterator[Action]:
        last = self._turns[-1] if self._turns else None
        scrolled = last and last.action and last.action.kind == "scroll"
        if not (scrolled and last and last.observation == self._observation):
            lists = [each for each in self._observation.elements if each.role == "list"]
            yield from (Action(kind="scroll", element=e.index, direction="down") for e in lists)


def _type(field: UiElement, text: str) -> Action:
    return Action(kind="type", element=field.index, text=text, replace=True)


def _name(element: UiElement) -> str:
    return re.split(r"\n| \| ", element.label)[0] or element.id


def _words(text: str) -> set[str]:
    """Also those of an id such as `saveButton`, and without a plural's s."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return {word.removesuffix("s") for word in words if word not in _FILLER} - {""}
