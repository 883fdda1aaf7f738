"""Finds the markers of a source file: only those that provably change nothing."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from espressogym.label.slots import is_slot
from espressogym.label.tokens import Gap, Kind, Lexed, word_set

PACKAGE = "espressogym"
CALLS = "Trainer"
ANNOTATION = "TrainerCase"

# Matched against tokens joined by spaces, with each plain string as one `"`.
_TEXT = r'"(?: \+ ")*'
_ARGUMENT = rf"(?:(?:value|goal) = )?{_TEXT}"
_QUALIFIER = rf"(?:{PACKAGE} \. )?"
_CALL = re.compile(rf'{_QUALIFIER}{CALLS} \. (?:start \( \)|(?:checkpoint|invariant) \( " \))')
_CASE = re.compile(rf"@ {_QUALIFIER}{ANNOTATION} \( {_ARGUMENT}(?: , {_ARGUMENT})?(?: ,)? \)")
_IMPORT = re.compile(rf"import {PACKAGE} \. (?P<name>{CALLS}|{ANNOTATION})(?= |$)")
_LONGEST_MARKER = 100
_MODIFIERS = word_set("final internal open override private protected public suspend synchronized")


class Form(Enum):
    CALL = auto()
    CASE = auto()
    IMPORT = auto()


@dataclass(frozen=True)
class Mark:
    form: Form
    # Indexes of code tokens.
    span: range
    # The name whose meaning it rests on: the class, or the package if it is written out.
    name: str


def find_marks(lexed: Lexed) -> list[Mark]:
    marks: list[Mark] = []
    index = 0
    while index < len(lexed.code):
        found: list[Mark] = []
        text = lexed.text(index)
        if text in (CALLS, PACKAGE):
            found = _calls_at(lexed, index)
        elif text == "@" and lexed.text(index + 1) in (ANNOTATION, PACKAGE):
            found = _case_at(lexed, index)
        elif text == "import" and lexed.text(index + 1) == PACKAGE:
            found = _import_at(lexed, index)
        marks += found
        index = found[-1].span.stop if found else index + 1
    return marks


def other_uses(lexed: Lexed, marks: list[Mark], name: str) -> list[int]:
    """The tokens outside `marks` that could give `name` another meaning, or lose their own."""
    marked = {index for mark in marks for index in mark.span}
    return [
        index
        for index, token in enumerate(lexed.code)
        if token.text.strip("`") == name
        and index not in marked
        and not (name == PACKAGE and _is_in_package_path(lexed, index))
    ]


def _is_in_package_path(lexed: Lexed, index: int) -> bool:
    return lexed.text(index - 1) in (".", "package") or lexed.text(index + 1) == "."


def _match(pattern: re.Pattern[str], lexed: Lexed, index: int) -> tuple[re.Match[str], int] | None:
    """The match at a token, and the index after it."""
    shape = " ".join(
        '"' if token.kind is Kind.LITERAL and token.text[0] == '"' else token.text.replace(" ", "_")
        for token in lexed.code[index : index + _LONGEST_MARKER]
    )
    match = pattern.match(shape)
    return (match, index + match[0].count(" ") + 1) if match else None


def _statement_end(lexed: Lexed, index: int) -> int | None:
    if lexed.text(index) == ";":
        return index + 1
    at_end = lexed.text(index) in ("}", "") or lexed.code[index].gap is Gap.NEWLINE
    return index if lexed.kotlin and at_end else None


def _calls_at(lexed: Lexed, first: int) -> list[Mark]:
    """A run of marker statements, which is judged as one."""
    marks, index = [], first
    while (found := _match(_CALL, lexed, index)) and (end := _statement_end(lexed, found[1])):
        marks.append(Mark(Form.CALL, range(index, end), lexed.text(index)))
        index = end
    return marks if marks and is_slot(lexed, first - 1, index) else []


def _case_at(lexed: Lexed, first: int) -> list[Mark]:
    if not (found := _match(_CASE, lexed, first)):
        return []
    index = end = found[1]
    while lexed.text(index) == "@" or lexed.text(index) in _MODIFIERS:
        index = _after_annotation(lexed, index) if lexed.text(index) == "@" else index + 1
    on_method = lexed.text(index) == ("fun" if lexed.kotlin else "void")
    return [Mark(Form.CASE, range(first, end), lexed.text(first + 1))] if on_method else []


def _after_annotation(lexed: Lexed, at: int) -> int:
    index = at + 2
    while lexed.text(index) == ".":
        index += 2
    if lexed.text(index) != "(":
        return index
    opener = index
    while lexed.text(index) != ")" or lexed.code[index].opener != opener:
        index += 1
    return index + 1


def _import_at(lexed: Lexed, first: int) -> list[Mark]:
    found = _match(_IMPORT, lexed, first)
    if not found or lexed.code[first].opener >= 0 or not (end := _statement_end(lexed, found[1])):
        return []
    if lexed.text(end) in ("as", "."):
        return []
    return [Mark(Form.IMPORT, range(first, end), found[0]["name"])]
