"""What a case asks for and checks, with its data masked, so that variants look alike."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from espressogym.spec.case import Case

_OUTCOME = " The app should then "
VALUE = "something"
_TOKEN = re.compile(r'"[^"]*"|[^\W_]+')
# Strings, then comments and package names, which say nothing about the task.
_NO_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/|\b(?:[a-z]\w*\.){2,}', re.DOTALL)
# Apps label their controls with plain words. "book-two", "Name2" and "typeName" are a test's data.
_DATA_LABEL = re.compile(r'"(?:[a-z][^\s"_]*[-.A-Z][^\s"_]*|[^\s"_]*[A-Za-z]\d+)"')
_APP_TEXT = re.compile(r"R\.string\.(\w+)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words("a an and as at in it its of the then times to twice with")
_PLUMBING = _words(
    "actions activity all assert assertions check compose equal equals espresso get id int"
    " interaction is keyboard kotlin matchers matches new node of on perform r rule run soft"
    " string test that to utils val var verify view with"
)
# One such word turns a task into its opposite, however alike the rest is.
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
    # The app's own texts that the final assertions expect, by resource name.
    messages: frozenset[str]

    def digest(self) -> str:
        parts = [self.request, *sorted(self.actions), "|", *sorted(self.checks | self.messages)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def signature_of(case: Case) -> Signature:
    blocks = case.program.blocks[: case.terminal.block + 1]
    actions = [block for block in blocks if block.kind == "action"]
    request = _mask(case.goal.partition(_OUTCOME)[0], {v for b in actions for v in b.values})
    tokens = [token for token in _TOKEN.findall(request) if token not in _FILLER]
    return Signature(
        request=request,
        asks=_counted([*tokens, *map(" ".join, pairwise(tokens))]),
        directions=_DIRECTIONS.intersection(tokens),
        actions=_code_words(block.source for block in actions),
        checks=_code_words([blocks[-1].source]),
        messages=frozenset(_APP_TEXT.findall(blocks[-1].source)),
    )


def _mask(request: str, typed: set[str]) -> str:
    """What is typed and counted is data. The label of what is tapped is not."""
    for value in sorted(typed, key=len, reverse=True):
        request = request.replace(f'"{value}"', VALUE)
    request = re.sub(r'"?\{\{\w+\}\}"?|\bany text\b', VALUE, request)
    request = _DATA_LABEL.sub('"item"', request)
    ordinals = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
    request = re.sub(rf"\b({ordinals}|\d+(st|nd|rd|th))\b", "nth", request.lower())
    request = re.sub(r" (twice|\d+ times)\b", "", request)
    # "Name2" is data, but "Menu 2" is a label.
    return re.sub(r"(?<![a-z] )(?<!\d)\d+|\d+(?![\d\"])", "0", request)


def _counted(tokens: Iterable[str]) -> frozenset[str]:
    """Numbers each repeat, so that doing a thing again shows in the set."""
    counts = Counter(tokens)
    return frozenset(sys.intern(t + "'" * n) for t, count in counts.items() for n in range(count))


def _code_words(sources: Iterable[str]) -> frozenset[str]:
    code = _NO_CODE.sub(" ", "\n".join(sources))
    return frozenset(sys.intern(word.lower()) for word in set(_WORD.findall(code))) - _PLUMBING
