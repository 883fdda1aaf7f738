"""A Kotlin and Java lexer for the guard, which must not rest on a parser's guesses."""

import codecs
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class LexError(ValueError):
    def __init__(self, problem: str, offset: int) -> None:
        super().__init__(problem)
        self.offset = offset


class Kind(Enum):
    WORD = auto()
    LITERAL = auto()
    # A Kotlin string that holds code.
    TEMPLATE = auto()
    SYMBOL = auto()
    COMMENT = auto()


class Gap(Enum):
    """What separates a token from the code before it."""

    NONE = auto()
    SPACE = auto()
    NEWLINE = auto()


class Token(NamedTuple):
    kind: Kind
    # One character per byte, so that any encoding is compared exactly.
    text: str
    start: int
    gap: Gap
    # The index of the innermost open bracket, or -1. A closing bracket points at its opener.
    opener: int


@dataclass(frozen=True)
class Lexed:
    source: bytes
    kotlin: bool
    code: list[Token]
    comments: list[Token]

    def text(self, index: int) -> str:
        return self.code[index].text if 0 <= index < len(self.code) else ""


_NEXT = re.compile(
    r"""(?P<space>[ \t\f\r\n]*+)(?:
        (?P<line_comment>//[^\r\n]*+)
      | (?P<block_comment>/\*)
      | (?P<string>\$*+(?:\"\"\"|"))
      | (?P<char>'(?:[^'\\\r\n]|\\.)++')
      | (?P<word>[\w$\x80-\xff]++|`[^`\r\n]++`)
      | (?P<symbol>->|[^'`\\])
      | (?P<end>\Z)
    )""",
    re.VERBOSE | re.ASCII,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_JAVA_STRING_REST = {
    '"': re.compile(r'(?:[^"\\\r\n]|\\.)*+"'),
    '"""': re.compile(r'(?:[^"\\]|\\.|"(?!""))*+"""', re.DOTALL),
}
_KOTLIN_STRING_STOP = {
    '"': re.compile(r'\\.|"|[\r\n]|\$++[{`\w\x80-\xff]?', re.ASCII),
    '"""': re.compile(r'"{3,}|\$++[{`\w\x80-\xff]?', re.ASCII),
}
# javac expands these before it looks for comments and strings.
_JAVA_HIDDEN_DELIMITER = re.compile(r"(?<!\\)(?:\\\\)*+\\u+00(?:0[adAD]|2[27afAF]|5[cC])")
_QUOTED_NAME_REST = re.compile(r"[^`\r\n]++`")
_MAX_TEMPLATE_DEPTH = 50


@lru_cache(maxsize=8)
def lex(source: bytes, *, kotlin: bool) -> Lexed:
    text = source.decode("latin-1")
    if not kotlin and "\\u" in text and (escape := _JAVA_HIDDEN_DELIMITER.search(text)):
        raise LexError("a Unicode escape stands for a quote, a slash or a line end", escape.start())
    lexed = Lexed(source, kotlin, [], [])
    _scan(text, len(codecs.BOM_UTF8) if source.startswith(codecs.BOM_UTF8) else 0, lexed, depth=0)
    return lexed


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def _scan(text: str, offset: int, into: Lexed, depth: int) -> int:
    """Reads to the end or, inside a string template, to its closing brace."""
    open_brackets = [-1]
    gap = Gap.NONE
    while match := _NEXT.match(text, offset):
        space, group = match["space"], match.lastgroup
        start, offset = match.end("space"), match.end()
        if space and gap is not Gap.NEWLINE:
            gap = Gap.NEWLINE if "\n" in space or "\r" in space else Gap.SPACE
        if group == "end":
            if depth or len(open_brackets) > 1:
                raise LexError("a bracket is never closed", start)
            return offset
        if group in ("line_comment", "block_comment"):
            if group == "block_comment":
                offset = _comment_end(text, offset, nests=into.kotlin)
            into.comments.append(Token(Kind.COMMENT, text[start:offset], start, gap, -1))
            gap = Gap.SPACE if gap is Gap.NONE else gap
            continue
        kind = {"word": Kind.WORD, "symbol": Kind.SYMBOL}.get(group or "", Kind.LITERAL)
        if group == "string" and into.kotlin:
            kind, offset = _kotlin_string_end(text, offset, match["string"], depth)
        elif group == "string":
            rest = _JAVA_STRING_REST[match["string"].lstrip("$")].match(text, offset)
            if not rest:
                raise LexError("a string is never closed", start)
            offset = rest.end()
        token = Token(kind, text[start:offset], start, gap, open_brackets[-1])
        if token.text in ("(", "[", "{"):
            open_brackets.append(len(into.code))
        elif token.text in (")", "]", "}"):
            if depth and token.opener < 0 and token.text == "}":
                return offset
            if into.text(open_brackets.pop()) + token.text not in ("()", "[]", "{}"):
                raise LexError(f"this {token.text} closes nothing", start)
        into.code.append(token)
        gap = Gap.NONE
    raise LexError("a stray quote or backslash", len(text) - len(text[offset:].lstrip()))


def _comment_end(text: str, start: int, *, nests: bool) -> int:
    if not nests and (end := text.find("*/", start)) >= 0:
        return end + 2
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    raise LexError("a comment is never closed", start)


def _kotlin_string_end(text: str, start: int, opening: str, depth: int) -> tuple[Kind, int]:
    if depth > _MAX_TEMPLATE_DEPTH:
        raise LexError(f"string templates nest deeper than {_MAX_TEMPLATE_DEPTH}", start)
    dollars_needed = max(1, opening.count("$"))
    stops = _KOTLIN_STRING_STOP[opening.lstrip("$")]
    kind, offset = Kind.LITERAL, start
    while (stop := stops.search(text, offset)) and stop[0] not in ("\r", "\n"):
        found, offset = stop[0], stop.end()
        if found[0] == '"':
            return kind, offset
        if (
            found[0] == "$"
            and found.count("$") >= dollars_needed
            and found[-1] not in "$0123456789"
        ):
            kind = Kind.TEMPLATE
            if found[-1] == "{":
                offset = _scan(text, offset, Lexed(b"", True, [], []), depth + 1)
            elif found[-1] == "`" and (name := _QUOTED_NAME_REST.match(text, offset)):
                offset = name.end()
    raise LexError("a string is never closed", start)
