"""Joins deeds into the clauses of a request, by the idioms that apps share."""

import re
from itertools import takewhile

from espressogym.label.goal.english import listed, quoted, times, with_article
from espressogym.label.goal.gestures import CONFIRM, SUBMIT, Deed, Doing
from espressogym.label.goal.identifiers import CHECKBOX, DROP_DOWN, OPTION, SWITCH
from espressogym.label.goal.outcomes import Sight, State
from espressogym.label.goal.phrases import (
    CREATES,
    PARTICLES,
    acts_on_selection,
    entry_phrase,
    field_name,
    field_phrase,
    is_confirming,
    is_dialog,
    is_same_view,
    path_of,
    phrase_of,
    verb_of,
)

_CHOICE = re.compile(r'choose "[^"]*"(( >|, then) "[^"]*")*')
_DISMISSES = re.compile(
    r"(?i)(not? |later|maybe|skip|get started|continue|select |go |next$|done$|back$)"
)


class Composer:
    def __init__(self, deeds: list[Deed], sights: list[Sight]) -> None:
        self._deeds = deeds
        self._sights = sights
        self._at = 0

    def compose(self) -> tuple[str, list[str]]:
        """Where the task takes place, and what to do there."""
        way = list(takewhile(self._may_lead_somewhere, self._deeds))
        if way and is_dialog(self._deeds[len(way) :]):
            way.pop()
        following = self._peek(len(way))
        if following is None or acts_on_selection(following):
            way = way[:-1] if following else []
        # Taps that come before typing, a switch or a command most likely lead to its screen.
        is_work = following and (
            following.doing is Doing.ENTER
            or is_dialog(self._deeds[len(way) + 1 :])
            or self._switching(following)
            or verb_of(following)
        )
        if len(way) > 3 or not is_work or any(_DISMISSES.match(d.target.label) for d in way):
            way = []
        self._at = len(way)
        clauses: list[str] = []
        while self._at < len(self._deeds):
            clause = self._clause()
            if clauses and all(map(_CHOICE.fullmatch, (clauses[-1], clause))):
                clauses[-1] += clause.replace("choose", ", then", 1)
            else:
                clauses.append(clause)
        return path_of(way), clauses

    def _peek(self, ahead: int = 0) -> Deed | None:
        index = self._at + ahead
        return self._deeds[index] if 0 <= index < len(self._deeds) else None

    def _run_of_plain_taps(self) -> list[Deed]:
        return list(takewhile(self._is_plain_tap, self._deeds[self._at :]))

    def _may_lead_somewhere(self, deed: Deed) -> bool:
        opens = verb_of(deed) in ("edit", "open") and not acts_on_selection(deed)
        return (opens and deed.count == 1) or self._is_plain_tap(deed)

    def _is_plain_tap(self, deed: Deed) -> bool:
        """One that chooses something, as opposed to a command or a switch."""
        return (
            deed.doing is Doing.TAP
            and deed.count == 1
            and not (verb_of(deed) or is_confirming(deed) or self._switching(deed))
            and phrase_of(deed.target) == quoted(deed.target.label)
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
            return f"choose {path_of([following, *rest])} from the menu"
        if deed.doing is Doing.CLEAR:
            return f"clear {field_phrase(deed.target)}"
        if deed.doing is not Doing.TAP:
            return deed.text + times(deed.count)
        return self._switching(deed) or self._command(deed) + times(deed.count)

    def _searching(self) -> str | None:
        ahead = int(verb_of(self._deeds[self._at]) == "search")
        entry, key = self._peek(ahead), self._peek(ahead + 1)
        if not entry or entry.doing is not Doing.ENTER or entry.appends:
            return None
        if not ahead and not re.match(r'(?i)the "?search\W* field', field_phrase(entry.target)):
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
            return f"set {phrase_of(opener.target)} to {phrase_of(value.target)}"
        if self._is_plain_tap(opener) and is_dialog(self._deeds[self._at + 1 :]):
            self._at += 3
            return f"set {phrase_of(opener.target)} to {quoted(value.text)}"
        return None

    def _choosing(self, way: list[Deed]) -> str:
        if is_dialog(self._deeds[self._at + len(way) :]):
            way = way[:-1]
        self._at += len(way)
        following = self._peek()
        if following and acts_on_selection(following):
            self._at += 1
            return f"select {path_of(way)} and {verb_of(following)} it"
        return f"choose {path_of(way)}"

    def _switching(self, deed: Deed) -> str | None:
        if deed.doing is not Doing.TAP:
            return None
        target = deed.target
        taps = [d for d in self._deeds if d.doing is Doing.TAP and d.target == target]
        sights = [
            sight
            for sight in self._sights
            if sight.state in (State.ON, State.OFF) and is_same_view(sight.target, target)
        ]
        if target.noun == OPTION:
            return f"select {phrase_of(target)}"
        if sights and len(taps) == 1 and deed.count == 1:
            verbs = (
                ("turn on", "turn off") if sights[-1].target.noun == SWITCH else ("tick", "untick")
            )
            return f"{verbs[sights[-1].state is State.OFF]} {phrase_of(target)}"
        if target.noun in (SWITCH, CHECKBOX):
            return f"toggle {phrase_of(target)}{times(deed.count)}"
        return None

    def _command(self, deed: Deed) -> str:
        label, verb = deed.target.label, verb_of(deed)
        previous = self._peek(-2)
        # A dialog's button repeats the verb of the command that opened it.
        if is_confirming(deed) or (previous and label.lower() == verb_of(previous) != ""):
            return CONFIRM
        if not verb:
            return (
                f"{'choose' if deed.target.index is not None else 'tap'} {phrase_of(deed.target)}"
            )
        said = label.lower().split()
        if verb in CREATES and len(said) == 2 and said[1] not in PARTICLES:
            thing = with_article(" ".join(said) if verb == "new" else said[1])
            made = f"{'create' if verb == 'new' else verb} {thing}"
            entries = self._entries()
            if entries and all(field_name(entry.target) for entry in entries):
                self._at += len(entries)
                values = [f"the {field_name(e.target)} {quoted(e.text)}" for e in entries]
                return f"{made} with {listed(values)}"
            return made
        if said in (["save"], ["send"], ["submit"]) and previous and previous.doing is Doing.ENTER:
            return f"{verb} it"
        if (
            len(said) == 2
            and said[1].isalpha()
            and said[1] not in PARTICLES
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
        if all(entry.replaces and field_name(entry.target) for entry in entries):
            return "set " + listed(
                [f"the {field_name(e.target)} to {quoted(e.text)}" for e in entries]
            )
        return "enter " + listed([entry_phrase(entry) for entry in entries])
