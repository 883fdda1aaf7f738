"""Words a helper's call by its name, for gestures that the app's own words cannot describe."""

from collections.abc import Sequence

from espressogym.label.goal.english import listed, quoted, words_of
from espressogym.label.goal.targets import constant_words
from espressogym.label.tokens import word_set
from espressogym.source.effects import Effect
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr

_VERBS = word_set(
    "add answer cancel change check choose clear close confirm create delete disable dismiss edit"
    " enable enter expand collapse fill finalize go hide log merge navigate open pick redo remove"
    " rename save search select send set show sign start submit swipe switch toggle uncheck undo"
)
_FILLERS = word_set("perform do try safe safely")


def helper_phrase(call: Expr, actions: Sequence[Effect], words: AppWords) -> str | None:
    """`select tool "brush"` for `performSelectTool(Tool.BRUSH)`. None unless it says it all."""
    name = [word for word in words_of(call.name) if word not in _FILLERS]
    values = [_value(argument, words) for argument in call.args]
    if not name or name[0] not in _VERBS or None in values or len(name) + len(values) < 2:
        return None
    phrase = " ".join([*name, listed([value for value in values if value])]).strip()
    typed = (text_of(action.typed, words, placeholders=True) for action in actions if action.typed)
    return phrase if all(text is not None and text in phrase for text in typed) else None


def _value(argument: Expr, words: AppWords) -> str | None:
    if argument.kind == "lambda" or (argument.kind == "literal" and argument.value is None):
        return ""
    if argument.kind == "literal" and argument.text is None:
        # An index or a switch means nothing without the helper's code.
        return None
    if text := text_of(argument, words):
        return quoted(text)
    return quoted(" ".join(constant)) if (constant := constant_words(argument)) else None
