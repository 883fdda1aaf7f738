"""Tells whether evaluating an expression again, at another moment, gives the same value."""

import re
from enum import IntEnum

from espressogym.source.values import Expr

_GENERATORS = re.compile(r"(?i)random|uuid|currentTimeMillis|nanoTime|^now$|faker|^Date$|Calendar")
# Lazy finders, and lookups of what never changes.
_LOOKUPS = re.compile(
    r"on(View|Data|Node|AllNodes|Root|WebView|Child|Parent|Sibling|First|Last)|findObject$"
    r"|(get)?([rR]esources|([tT]arget|[aA]pplication)?[cC]ontext|Instrumentation)$"
    r"|in(Root|AdapterView)$|atPosition$|filterToOne$|findViewById|(get)?[aA]ctivity$"
)
_RESOURCE = re.compile(r"get\w*(String|Color|Dimension|Text|Integer)|stringResource")
_READS = re.compile(r"(get|read|load|fetch|query|current|count|find)([A-Z]|$)")
_PURE_CLASSES = re.compile(
    r"(Matchers|Actions|Assertions|By|Until|String|Color|Arrays|Espresso|UiDevice|Integer|Math"
    r"|Locale|Uri|SemanticsMatcher|Collections)$"
)


class Stability(IntEnum):
    CONSTANT = 0
    # Drawn from a clock or at random, whatever the app has done.
    GENERATED = 1
    # Depends on the app's present state.
    READ = 2


def stability(value: Expr, settled: frozenset[str] = frozenset()) -> Stability:
    """The variables in `settled` already hold their values."""
    known: dict[int, Stability] = {}

    def of(part: Expr) -> Stability:
        if id(part) not in known:
            known[id(part)] = Stability.CONSTANT
            known[id(part)] = judge(part)
        return known[id(part)]

    def judge(part: Expr) -> Stability:
        if part.kind == "name" and "." not in part.name and part.name[0].islower():
            # A property that a library's class hands down.
            return Stability.CONSTANT if _LOOKUPS.match(part.name) else Stability.READ
        if part.kind in ("literal", "name", "lambda"):
            return Stability.CONSTANT
        if part.variable in settled and part is not value:
            return Stability.CONSTANT
        if part.kind == "unknown":
            return Stability.READ
        worst = max(map(of, part.args), default=Stability.CONSTANT)
        receiver = part.receiver
        if _GENERATORS.search(part.name) or (receiver and _GENERATORS.search(receiver.name)):
            return max(worst, Stability.GENERATED)
        is_resource = _RESOURCE.match(part.name) and any("R." in a.name for a in part.args)
        if is_resource or _LOOKUPS.match(part.name):
            return worst
        if not receiver:
            return Stability.READ if _READS.match(part.name) else worst
        if receiver.kind == "name":
            return worst if _PURE_CLASSES.search(receiver.name) else Stability.READ
        return max(worst, of(receiver)) if _is_plain_value(receiver) else Stability.READ

    return of(value)


def _is_plain_value(value: Expr) -> bool:
    """Text or a matcher, rather than a handle on something that lives in the app."""
    for link in value.chain():
        if _RESOURCE.match(link.name):
            return True
        if link.kind in ("literal", "template") or _GENERATORS.search(link.name):
            return True
        if link.kind == "name":
            return bool(_PURE_CLASSES.search(link.name)) and "UiDevice" not in link.name
        if link.kind != "call" or link.variable:
            return False
    return (link.name[0].islower() and link.name.endswith("Of")) or link.name == "UiSelector"
