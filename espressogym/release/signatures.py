"""What a case asks for and checks, with its data masked, so that variants look alike."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from espressogym.spec.case import Block, Case

_OUTCOME = " The app should then "
VALUE = "something"
_TOKEN = re.compile(r'"[^"]*"|[^\W_]+')
# Strings, then comments and package names, which say nothing about the task.
_NO_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/|\b(?:[a-z]\w*\.){2,}', re.DOTALL)
_ITEM = '"item"'
_QUOTED = re.compile(r'"[^"]*"')
_NEGATION = re.compile(r"no longer show|, but not ")
_ORDINAL = re.compile(
    r"\b(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\d+(st|nd|rd|th))\b"
)
# Such as "book-two", "typeName" and "Name2".
_MADE_UP = re.compile(r'"(?:[a-z][^\s"_]*[-.A-Z][^\s"_]*|[^\s"_]*[A-Za-z]\d+)"')
_EXPECTED = re.compile(r"(?<=R\.string\.)\w+|\b(?:true|false)\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("a an and as at in it its of the then times to twice with")
_PLUMBING = _words(
    "actions activity all assert assertions check compose equal equals espresso get id int"
    " interaction is keyboard kotlin matchers matches new node of on perform r rule run soft"
    " string test that to utils val var verify view with"
)
_DIRECTIONS = _words(
    "add cancel check clear close create delete disable down enable hide left long maximum minimum"
    " next not off on open previous redo remove right tick toggle uncheck undo untick up"
)


@dataclass(frozen=True)
class Signature:
    # The goal without its outcome, masked.
    request: str
    asks: frozenset[str]
    directions: frozenset[str]
    actions: frozenset[str]
    checks: frozenset[str]
    # Those of the controls that it names.
    labels: frozenset[str]
    # The app's own texts that the final assertions expect, by resource name, and their booleans.
    expects: frozenset[str]
    # The texts that the outcome wants to see, and not to see.
    shown: frozenset[str]
    hidden: frozenset[str]

    def text(self) -> str:
        sets = (self.actions, self.checks, self.expects, self.shown, self.hidden)
        return json.dumps([self.request, *map(sorted, sets)])

    def contradicts(self, other: "Signature") -> bool:
        """One word can make another task of it, however alike the rest is."""
        return bool(
            self.directions != other.directions
            or (self.labels - other.labels and other.labels - self.labels)
            or (self.expects - other.expects and other.expects - self.expects)
            or self.shown & other.hidden
            or self.hidden & other.shown
        )


def signature_of(case: Case) -> Signature:
    blocks = case.program.blocks[: case.terminal.block + 1]
    actions, check = [block for block in blocks if block.kind == "action"], blocks[-1].source
    request, _, outcome = case.goal.partition(_OUTCOME)
    request = _mask(request, actions)
    tokens = [token for token in _TOKEN.findall(request) if token not in _FILLER]
    shown, *hidden = _NEGATION.split(outcome, maxsplit=1)
    return Signature(
        request=request,
        asks=_counted([*tokens, *map(" ".join, pairwise(tokens))]),
        directions=_DIRECTIONS.intersection(tokens),
        actions=_code_words(block.source for block in actions),
        checks=_code_words([check]),
        labels=frozenset(_QUOTED.findall(request)) - {_ITEM},
        expects=frozenset(_EXPECTED.findall(check)),
        shown=frozenset(_QUOTED.findall(shown)),
        hidden=frozenset(_QUOTED.findall("".join(hidden))),
    )


def _mask(request: str, actions: Sequence[Block]) -> str:
    """What is typed and counted is data. The label of a control is not."""
    typed = {value for block in actions for value in block.values}
    for value in sorted(typed, key=lambda text: (-len(text), text)):
        request = request.replace(f'"{value}"', VALUE)
    request = re.sub(r'"?\{\{\w+\}\}"?|\bany text\b', VALUE, request)
    code = "".join(block.source for block in actions)
    request = _QUOTED.sub(lambda label: _ITEM if _is_data(label[0], code) else label[0], request)
    request = _ORDINAL.sub("nth", request.lower())
    request = re.sub(r" (twice|\d+ times)\b", "", request)
    # A number that ends a label, as in "Menu 2", is part of its name.
    return re.sub(r'(?<![a-z] )(?<!\d)\d+|\d+(?![\d"])', "0", request)


def _is_data(label: str, code: str) -> bool:
    """Apps capitalise their labels and keep them in resources. Tests make up their own."""
    return bool(_MADE_UP.fullmatch(label)) or (label[1].islower() and label in code)


def _counted(tokens: Iterable[str]) -> frozenset[str]:
    """Numbers each repeat, so that doing a thing again shows in the set."""
    counts = Counter(tokens)
    return frozenset(sys.intern(t + "'" * n) for t, count in counts.items() for n in range(count))


def _code_words(sources: Iterable[str]) -> frozenset[str]:
    code = _NO_CODE.sub(" ", "\n".join(sources))
    return frozenset(sys.intern(word.lower()) for word in set(_WORD.findall(code))) - _PLUMBING
