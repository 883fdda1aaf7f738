"""The text that an expression stands for, once string resources are filled in."""

import re
from collections.abc import Callable, Sequence
from itertools import count

from espressogym.source.resources import AppWords
from espressogym.source.values import Expr

# R may be renamed or left out by an import.
_RESOURCE = re.compile(
    r"(?:^|(?:R|Res)\.)(?P<type>string|plurals|array|id|drawable|color|layout)\.(?P<name>\w+)$"
)
_FORMAT = re.compile(r"%(?:(?P<index>\d+)\$)?(?P<spec>[-+0-9.]*)(?P<conversion>[sdf%])")
_READS_STRING = re.compile(r"string|text|translat", re.IGNORECASE)
_KEEPS_TEXT = frozenset({"toString", "valueOf", "orEmpty", "!!"})
_RECASES: dict[str, Callable[[str], str]] = {
    "trim": str.strip,
    "uppercase": str.upper,
    "toUpperCase": str.upper,
    "lowercase": str.lower,
    "toLowerCase": str.lower,
}


def resource_of(expr: Expr) -> tuple[str, str] | None:
    """The type and name of `R.type.name`. The platform's own types begin with `android:`."""
    match = _RESOURCE.search(expr.name) if expr.kind == "name" else None
    if not match:
        return None
    platform = "android:" if expr.name.startswith("android.R.") else ""
    return platform + match["type"], match["name"]


def text_of(expr: Expr, words: AppWords, *, placeholders: bool = False) -> str | None:
    """None if it is not known. With `placeholders`, a variable's value is `{{variable}}`."""
    known = _compute(expr, words, lambda part: text_of(part, words))
    if known is not None or not placeholders:
        return known
    # A variable that holds an id or a matcher would fill the goal with a number or an address.
    if expr.variable and not resource_of(expr) and expr.type in (None, "String", "CharSequence"):
        return "{{" + expr.variable + "}}"
    return _compute(expr, words, lambda part: text_of(part, words, placeholders=True))


def _compute(expr: Expr, words: AppWords, text: Callable[[Expr], str | None]) -> str | None:
    if expr.kind == "literal":
        return None if expr.value is None else str(expr) if expr.text is None else expr.text
    if resource := resource_of(expr):
        kind, name = resource
        return words.string(name, platform=kind != "string") if kind.endswith("string") else None
    if expr.kind == "template":
        parts = [text(part) for part in expr.args]
        return None if None in parts else "".join(filter(None, parts))
    if expr.kind != "call":
        return None
    operands = [expr.receiver, *expr.args] if expr.receiver else list(expr.args)
    if expr.name in _KEEPS_TEXT and operands:
        return text(operands[-1])
    if expr.name in _RECASES and expr.receiver and (inner := text(expr.receiver)):
        return None if "{{" in inner else _RECASES[expr.name](inner)
    if expr.name == "format":
        at = next((n for n, part in enumerate(operands) if "%" in (text(part) or "")), None)
        return None if at is None else _format(text(operands[at]), operands[at + 1 :], text)
    return _read_resource(expr, words, text) if _READS_STRING.search(expr.name) else None


def _read_resource(call: Expr, words: AppWords, text: Callable[[Expr], str | None]) -> str | None:
    """`getString(R.string.greeting, name)` and its like."""
    for index, argument in enumerate(call.args):
        kind, name = resource_of(argument) or ("", "")
        rest = call.args[index + 1 :]
        if len(rest) == 1 and rest[0].name == "arrayOf":
            rest = rest[0].args
        if kind.endswith("string"):
            return _format(text(argument), rest, text) if rest else text(argument)
        if kind == "plurals" and rest and isinstance(rest[0].value, int):
            return _format(words.plural(name, rest[0].value), rest[1:] or rest, text)
    return None


def _format(
    pattern: str | None, arguments: Sequence[Expr], text: Callable[[Expr], str | None]
) -> str | None:
    following = count()

    def fill(match: re.Match[str]) -> str:
        if match["conversion"] == "%":
            return "%"
        argument = arguments[int(match["index"]) - 1 if match["index"] else next(following)]
        if match["spec"] or match["conversion"] == "f":
            return f"%{match['spec']}{match['conversion']}" % argument.value
        if (value := text(argument)) is None:
            raise ValueError(f"{argument} is not known")
        return value

    try:
        return None if pattern is None else _FORMAT.sub(fill, pattern)
    except (IndexError, TypeError, ValueError):
        return None
