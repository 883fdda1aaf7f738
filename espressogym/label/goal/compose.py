"""Turns deeds and sights into a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from espressogym.label.goal.deeds import read_deeds
from espressogym.label.goal.english import listed, quoted, sentence, times, with_article, words_of
from espressogym.label.goal.gestures import CONFIRM, SUBMIT, Deed, Doing, Unwordable
from espressogym.label.goal.identifiers import CHECKBOX, DROP_DOWN, FIELD, OPTION, SWITCH
from espressogym.label.goal.outcomes import Sight, State, describe_outcome, read_sights
from espressogym.label.goal.targets import Target
from espressogym.label.tokens import word_set
from espressogym.source.effects import Effect
from espressogym.source.resources import AppWords
from espressogym.spec.reasons import Reason

# Past this a goal is a script, and a shorter stretch of the test makes a better task.
MAX_CLAUSES = 8
_MAX_CHARACTERS = 1000

_CONFIRMS = word_set("ok yes confirm")
_CREATES = word_set("add create new")
# A button that is named so can be asked for in its own words.
_IMPERATIVES = _CREATES | word_set(
    "apply archive calculate cancel change clear close copy delete disable discard dismiss edit"
    " enable export hide import log mark move open redo refresh remove rename reset restore save"
    " search send set share show sign sort submit undo update"
)
_PARTICLES = word_set("all as by down for from in it me more less now off on out to up with")
_DISMISSES = re.compile(r"(?i)(not? |later|maybe|skip|get started|continue|next$|done$|back$)")
_ACTS_ON_SELECTION = word_set("archive copy delete edit remove rename restore share")


@dataclass(frozen=True)
class Goal:
    text: str
    deeds: list[Deed]
    states_outcome: bool


def word_goal(actions: Sequence[Effect], checks: Sequence[Effect], words: AppWords) -> Goal:
    """Raises Unwordable."""
    sights = read_sights(checks, words)
    deeds = read_deeds(actions, words)
    place, clauses = _Composer(deeds, sights).compose()
    if not clauses:
        raise Unwordable(Reason.NO_GOAL, "the test leaves nothing for a person to do")
    goal = _join(place, clauses)
    if len(clauses) > MAX_CLAUSES or len(goal) > _MAX_CHARACTERS:
        raise Unwordable(Reason.NO_GOAL, f"a goal would be a script of {len(deeds)} gestures")
    outcome = describe_outcome(sights, checks, goal)
    text = f"{goal} The app should then {outcome}." if outcome else goal
    return Goal(text, deeds, states_outcome=bool(outcome))


def _join(place: str, clauses: list[str]) -> str:
    opening = f"in {place}, " if place else ""
    sentences = []
    size = 3 if len(clauses) != 4 else 2
    for at in range(0, len(clauses), size):
        part = clauses[at : at + size]
        long_pair = len(part) == 2 and " and " in part[0]
        text = f"{part[0]}, then {part[1]}" if long_pair else listed(part)
        sentences.append(sentence((opening if at == 0 else "then ") + text))
    return " ".join(sentences)


class _Composer:
    def __init__(self, deeds: list[Deed], sights: list[Sight]) -> None:
        self._deeds = deeds
        self._sights = sights
        self._at = 0

    def compose(self) -> tuple[str, list[str]]:
        """Where the task takes place, and what to do there."""
        way = list(takewhile(self._may_lead_somewhere, self._deeds))
        if way and _is_dialog(self._deeds[len(way) :]):
            way.pop()
        following = self._peek(len(way))
        if following is None or _acts_on_selection(following):
            way = way[:-1] if following else []
        # Taps that come before typing, a switch or a command most likely lead to its screen.
        is_work = following and (
            following.doing is Doing.ENTER
            or _is_dialog(self._deeds[len(way) + 1 :])
            or self._switching(following)
            or _verb_of(following)
        )
        if len(way) > 3 or not is_work or any(_DISMISSES.match(d.target.label) for d in way):
            way = []
        self._at = len(way)
        clauses = []
        while self._at < len(self._deeds):
            clauses.append(self._clause())
        return _path(way), clauses

    def _peek(self, ahead: int = 0) -> Deed | None:
        index = self._at + ahead
        return self._deeds[index] if 0 <= index < len(self._deeds) else None

    def _run_of_plain_taps(self) -> list[Deed]:
        return list(takewhile(self._is_plain_tap, self._deeds[self._at :]))

    def _may_lead_somewhere(self, deed: Deed) -> bool:
        opens = _verb_of(deed) in ("edit", "open") and not _acts_on_selection(deed)
        return (opens and deed.count == 1) or self._is_plain_tap(deed)

    def _is_plain_tap(self, deed: Deed) -> bool:
        """One that chooses something, as opposed to a command or a switch."""
        return (
            deed.doing is Doing.TAP
            and deed.count == 1
            and not (_verb_of(deed) or _is_confirming(deed) or self._switching(deed))
            and _phrase(deed.target) == quoted(deed.target.label)
        )

    def _clause(self) -> str:
        deed, following = self._deeds[self._at], self._peek(1)
        if idiom := self._searching() or self._setting():
            return idiom
        if deed.doing is Doing.ENTER:
            return self._entering()
        if way := self._run_of_plain_taps():
            return self._choosing(way)
        self._at += 1
        if deed.doing is Doing.MENU and following and following.doing is Doing.TAP:
            self._at += 1
            rest = self._run_of_plain_taps()
            self._at += len(rest)
            return f"choose {_path([following, *rest])} from the menu"
        if deed.doing is Doing.CLEAR:
            return f"clear {_field(deed.target)}"
        if deed.doing is not Doing.TAP:
            return deed.text + times(deed.count)
        return self._switching(deed) or self._command(deed) + times(deed.count)

    def _searching(self) -> str | None:
        ahead = int(_verb_of(self._deeds[self._at]) == "search")
        entry, key = self._peek(ahead), self._peek(ahead + 1)
        if not entry or entry.doing is not Doing.ENTER or entry.appends:
            return None
        if not ahead and not re.match(r'(?i)the "?search\W* field', _field(entry.target)):
            return None
        submits = bool(key and key.text == SUBMIT)
        self._at += ahead + 1 + submits
        return f"search for {quoted(entry.text)}{' and submit it' if submits else ''}"

    def _setting(self) -> str | None:
        """A preference with its dialog, or a drop-down with its choice."""
        opener, value = self._peek(), self._peek(1)
        if not (opener and value) or opener.doing is not Doing.TAP or opener.count > 1:
            return None
        if opener.target.noun == DROP_DOWN and self._is_plain_tap(value):
            self._at += 2
            return f"set {_phrase(opener.target)} to {_phrase(value.target)}"
        if self._is_plain_tap(opener) and _is_dialog(self._deeds[self._at + 1 :]):
            self._at += 3
            return f"set {_phrase(opener.target)} to {quoted(value.text)}"
        return None

    def _choosing(self, way: list[Deed]) -> str:
        if _is_dialog(self._deeds[self._at + len(way) :]):
            way = way[:-1]
        self._at += len(way)
        following = self._peek()
        if following and _acts_on_selection(following):
            self._at += 1
            return f"select {_path(way)} and {_verb_of(following)} it"
        return f"choose {_path(way)}"

    def _switching(self, deed: Deed) -> str | None:
        if deed.doing is not Doing.TAP:
            return None
        target = deed.target
        taps = [d for d in self._deeds if d.doing is Doing.TAP and d.target == target]
        sights = [
            sight
            for sight in self._sights
            if sight.state in (State.ON, State.OFF) and _is_same_view(sight.target, target)
        ]
        if target.noun == OPTION:
            return f"select {_phrase(target)}"
        if sights and len(taps) == 1 and deed.count == 1:
            verbs = (
                ("turn on", "turn off") if sights[-1].target.noun == SWITCH else ("tick", "untick")
            )
            return f"{verbs[sights[-1].state is State.OFF]} {_phrase(target)}"
        if target.noun in (SWITCH, CHECKBOX):
            return f"toggle {_phrase(target)}{times(deed.count)}"
        return None

    def _command(self, deed: Deed) -> str:
        label, verb = deed.target.label, _verb_of(deed)
        previous = self._peek(-2)
        # A dialog's button repeats the verb of the command that opened it.
        if _is_confirming(deed) or (previous and label.lower() == _verb_of(previous) != ""):
            return CONFIRM
        if not verb:
            return f"{'choose' if deed.target.index is not None else 'tap'} {_phrase(deed.target)}"
        said = label.lower().split()
        if verb in _CREATES and len(said) == 2:
            thing = with_article(" ".join(said) if verb == "new" else said[1])
            made = f"{'create' if verb == 'new' else verb} {thing}"
            entries = self._entries()
            if entries and all(_field_name(entry.target) for entry in entries):
                self._at += len(entries)
                values = [f"the {_field_name(e.target)} {quoted(e.text)}" for e in entries]
                return f"{made} with {listed(values)}"
            return made
        if said in (["save"], ["send"], ["submit"]) and previous and previous.doing is Doing.ENTER:
            return f"{verb} it"
        if (
            len(said) == 2
            and said[1].isalpha()
            and said[1] not in _PARTICLES
            and not said[1].endswith("ed")
        ):
            return f"{verb} the {said[1]}"
        is_plain_english = said[1:] in (["in"], ["out"]) or said in (["save"], ["cancel"], ["undo"])
        return " ".join(said) if is_plain_english else f"choose {quoted(label)}"

    def _entries(self) -> list[Deed]:
        return list(takewhile(lambda deed: deed.doing is Doing.ENTER, self._deeds[self._at :]))

    def _entering(self) -> str:
        entries = self._entries()
        self._at += len(entries)
        following = self._peek()
        label = following.target.label if following and following.doing is Doing.TAP else ""
        if len(entries) == 1 and re.search(r"\b(change|set|update) \w+$", label, re.IGNORECASE):
            self._at += 1
            return f"{label[0].lower()}{label[1:]} to {quoted(entries[0].text)}"
        if all(entry.replaces and _field_name(entry.target) for entry in entries):
            return "set " + listed(
                [f"the {_field_name(e.target)} to {quoted(e.text)}" for e in entries]
            )
        return "enter " + listed([_entry(entry) for entry in entries])


def _entry(deed: Deed) -> str:
    if deed.appends:
        return f"{quoted(deed.text)} after it"
    name = _field_name(deed.target)
    return f"{quoted(deed.text)} {f'as the {name}' if name else f'in {_field(deed.target)}'}"


def _field_name(target: Target) -> str:
    """The "title" of a field whose label is a short noun."""
    if target.index is not None or target.inside or target.beside or target.known:
        return ""
    label = target.label.rstrip(": *")
    said = label.lower().split()
    is_noun = 0 < len(said) <= 2 and all(re.fullmatch(r"[^\W\d][\w-]*", word) for word in said)
    is_prompt = bool(said) and said[0] in _IMPERATIVES | {"enter", "type", "your", "write"}
    return " ".join(said) if is_noun and not is_prompt else ""


def _field(target: Target) -> str:
    target = replace(target, noun=FIELD)
    return target.phrase() or "the text field"


def _phrase(target: Target) -> str:
    return target.phrase() or "it"


def _path(way: list[Deed]) -> str:
    return " > ".join(_phrase(deed.target) for deed in way)


def _verb_of(deed: Deed) -> str:
    """The verb that a tapped button's label begins with."""
    target = deed.target
    said = target.label.lower().split()
    if deed.doing is not Doing.TAP or _phrase(target) != quoted(target.label) or not said:
        return ""
    return said[0] if said[0] in _IMPERATIVES else ""


def _acts_on_selection(deed: Deed) -> bool:
    return deed.target.label.lower() == _verb_of(deed) in _ACTS_ON_SELECTION


def _is_dialog(deeds: list[Deed]) -> bool:
    """They begin by filling a nameless field and confirming it."""
    fills = len(deeds) > 1 and deeds[0].doing is Doing.ENTER
    return fills and _field(deeds[0].target) == "the text field" and _is_confirming(deeds[1])


def _is_confirming(deed: Deed) -> bool:
    return deed.text == CONFIRM or (
        deed.doing is Doing.TAP and deed.target.label.lower() in _CONFIRMS
    )


def _is_same_view(one: Target, other: Target) -> bool:
    def said(target: Target) -> list[str]:
        return words_of(target.label) or target.name

    same_name = bool(one.name) and one.name == other.name and one.index == other.index
    return (
        one == other or (same_name and one.beside == other.beside) or said(one) == said(other) != []
    )
