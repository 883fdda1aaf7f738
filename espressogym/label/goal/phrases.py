"""What the label of a button or a field says, and how a request refers to it."""

import re
from dataclasses import replace

from espressogym.label.goal.english import quoted, words_of
from espressogym.label.goal.gestures import CONFIRM, Deed, Doing
from espressogym.label.goal.identifiers import FIELD
from espressogym.label.goal.targets import Target
from espressogym.label.tokens import word_set

_CONFIRMS = word_set("ok yes confirm")
CREATES = word_set("add create new")
# A button that is named so can be asked for in its own words.
_IMPERATIVES = CREATES | word_set(
    "apply archive calculate cancel change clear close copy delete disable discard dismiss edit"
    " enable export hide import log mark move open redo refresh remove rename reset restore save"
    " search send set share show sign sort submit undo update"
)
PARTICLES = word_set(
    "above after all another as before below by down for from here in it less me more new now"
    " off on out to under up with"
)
_ACTS_ON_SELECTION = word_set("archive copy delete edit remove rename restore share")


def entry_phrase(deed: Deed) -> str:
    if deed.appends:
        return f"{quoted(deed.text)} after it"
    if deed.text.startswith(" ") and not deed.replaces:
        return f"{quoted(deed.text)} at the end of {field_phrase(deed.target)}"
    name = field_name(deed.target)
    return f"{quoted(deed.text)} {f'as the {name}' if name else f'in {field_phrase(deed.target)}'}"


def field_name(target: Target) -> str:
    """The "title" of a field whose label is a short noun."""
    if target.index is not None or target.inside or target.beside or target.known:
        return ""
    label = target.label.rstrip(": *")
    said = label.lower().split()
    is_noun = 0 < len(said) <= 2 and all(re.fullmatch(r"[^\W\d][\w-]*", word) for word in said)
    is_prompt = bool(said) and said[0] in _IMPERATIVES | {"enter", "type", "your", "write"}
    return " ".join(said) if is_noun and not is_prompt else ""


def field_phrase(target: Target) -> str:
    target = replace(target, noun=FIELD)
    return target.phrase() or "the text field"


def phrase_of(target: Target) -> str:
    return target.phrase() or "it"


def path_of(way: list[Deed]) -> str:
    return " > ".join(phrase_of(deed.target) for deed in way)


def verb_of(deed: Deed) -> str:
    """The verb that a tapped button's label begins with."""
    target = deed.target
    said = target.label.lower().split()
    if deed.doing is not Doing.TAP or phrase_of(target) != quoted(target.label) or not said:
        return ""
    return said[0] if said[0] in _IMPERATIVES else ""


def acts_on_selection(deed: Deed) -> bool:
    return deed.target.label.lower() == verb_of(deed) in _ACTS_ON_SELECTION


def is_dialog(deeds: list[Deed]) -> bool:
    """They begin by filling a nameless field and confirming it."""
    fills = len(deeds) > 1 and deeds[0].doing is Doing.ENTER
    return fills and field_phrase(deeds[0].target) == "the text field" and is_confirming(deeds[1])


def is_confirming(deed: Deed) -> bool:
    return deed.text == CONFIRM or (
        deed.doing is Doing.TAP and deed.target.label.lower() in _CONFIRMS
    )


def is_same_view(one: Target, other: Target) -> bool:
    def said(target: Target) -> list[str]:
        return words_of(target.label) or target.name

    same_name = bool(one.name) and one.name == other.name and one.index == other.index
    return (
        one == other or (same_name and one.beside == other.beside) or said(one) == said(other) != []
    )
