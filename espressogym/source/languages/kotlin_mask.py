"""Hides what tree-sitter-kotlin misreads, often without reporting an error.

The masked copy has the same length, so every offset still fits the original.
"""

import re

_STRING = rb'"(?:[^"\\\n]|\\.)*+"'
_PLAIN = rb'[^()"*]++|\*(?!/)|' + _STRING


def _parentheses(depth: int) -> bytes:
    inner = b"|" + _parentheses(depth - 1) if depth else b""
    return rb"\((?:" + _PLAIN + inner + rb")*+\)"


def _type_arguments(depth: int) -> bytes:
    inner = b"|<" + _type_arguments(depth - 1) + b">" if depth else b""
    return rb"(?:[\w.,?* ]++" + inner + rb")++"


ARGUMENTS = re.compile(_parentheses(4))

# Group 1 of each is blanked. All begin with a literal, which keeps the search fast.
_BLANKED = (
    # With arguments, an annotation can turn the declaration after it into an expression.
    re.compile(rb"@(?<![\w\"]@)(?:\w+:)?[\w.]+(" + ARGUMENTS.pattern + rb")"),
    # `onScreen<S> { }` reads as two comparisons.
    re.compile(rb"(<(?<=\w<)(?![\d ])" + _type_arguments(3) + rb">)(?=\(| ?\{)"),
    # The class body after `I by Impl()` reads as a trailing lambda.
    re.compile(
        rb"\nclass [^{}=]*?( by [\w.]+(?:" + ARGUMENTS.pattern + rb")?)(?=\s*\{)",
    ),
    re.compile(rb"(context(?<=\scontext)\(\w+(?::[^()\n]*)?\))(?=\s+(?:\w+\s+)*(?:fun|val)\b)"),
    re.compile(rb'(\$\$+)(?=")'),
    re.compile(rb"(@(?:\w+:\[[^\]\"]*\]|Composable(?= \()))"),
    re.compile(rb"(annotation)(?= class )"),
    re.compile(rb"(!!)(?=::)"),
)
_SOFT_KEYWORDS = tuple(
    map(re.compile, (rb"open(?<!\wopen)(?=\(| \{)", rb"dynamic\b", rb"vararg(?!\s+\w)"))
)
_ONE_LINE_BODIES = tuple(
    re.compile(keyword + rb"\b[^\n{\"]*\{ [^\n\"]*( )\}(?=\)*,?\r?\n)")
    for keyword in (b"class ", b"object ", b"interface ")
)
_TO_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blanked(text: bytes) -> bytes:
    return text.translate(_TO_BLANKS)


def mask(source: bytes) -> bytes:
    masked = bytearray(source)
    for pattern in _BLANKED:
        for found in pattern.finditer(source):
            masked[found.start(1) : found.end(1)] = blanked(found[1])
    for pattern in _SOFT_KEYWORDS:
        for found in pattern.finditer(source):
            masked[found.start()] = ord("_")
    # The grammar wants a line end after a class's last member.
    for pattern in _ONE_LINE_BODIES:
        for found in pattern.finditer(source):
            masked[found.start(1)] = ord("\n")
    return bytes(masked)
