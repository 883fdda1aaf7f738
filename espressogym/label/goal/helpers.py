"""Words a helper's call by its name, for gestures that the app's own words cannot describe."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from espressogym.label.goal.english import listed, ordinal, quoted, words_of
from espressogym.label.goal.identifiers import constant_words
from espressogym.label.tokens import word_set
from espressogym.source.effects import Effect
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr

_VERBS = word_set(
    "add answer cancel change choose clear close collapse confirm create delete disable dismiss"
    " edit enable enter expand fill finalize go hide log merge navigate open pick redo remove"
    " rename rotate save search select send set show sign start submit swipe switch toggle undo"
)
_INDEX = re.compile("position|index", re.IGNORECASE)
_FILLERS = word_set("perform do try safe safely")
_LINKS = word_set("and as at by down for from in left of off on out right to up with")
# A helper named after the framework's own things says no more than its gestures.
_MECHANICS = word_set("compose gesture id matcher node recycler res tag text view")


def helper_phrase(call: Expr, actions: Sequence[Effect], words: AppWords) -> str | None:
    """`select the tool "brush"` for `performSelectTool(Tool.BRUSH)`. None unless it says it all."""
    verb, *rest = [word for word in words_of(call.name) if word not in _FILLERS] or [""]
    values, index = [], None
    for argument, name in zip_longest(call.args, call.keywords[: len(call.args)]):
        if type(argument.value) is int and index is None and _INDEX.search(name or ""):
            index = argument.value
        elif (value := _value(argument, words)) is None:
            return None
        elif value:
            values.append(value)
    if index is not None:
        verb = "select" if verb in ("click", "tap") else verb
        rest = [word for word in rest if word not in ("at", "on", "position", "index")]
    if verb not in _VERBS or not (rest or values) or _MECHANICS.intersection(rest):
        return None
    if index is not None and not values:
        rest[:0] = ["the", ordinal(index)]
    elif rest and rest[0] not in _LINKS:
        rest.insert(0, "a" if verb in ("add", "create") else "the")
    if verb in ("set", "change") and values and not _LINKS.intersection(rest):
        rest.append("to")
    phrase = " ".join([verb, *rest, listed(values)]).strip()
    typed = (text_of(action.typed, words, placeholders=True) for action in actions if action.typed)
    return phrase if all(text is not None and text in phrase for text in typed) else None


def _value(argument: Expr, words: AppWords) -> str | None:
    if argument.kind == "lambda":
        # What a robot's block does is not in the helper's name.
        return None if argument.args else ""
    if argument.kind == "literal" and argument.text is None:
        # A number or a switch means nothing without the helper's code.
        return "" if argument.value is None else None
    if text := text_of(argument, words):
        return quoted(text)
    return quoted(" ".join(constant)) if (constant := constant_words(argument)) else None
