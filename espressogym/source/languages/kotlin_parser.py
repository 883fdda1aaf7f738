"""Parses Kotlin so that one function that the grammar cannot read spoils no other."""

import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_kotlin

from espressogym.source.languages.kotlin_mask import ARGUMENTS, blanked, mask
from espressogym.source.languages.lowering import without_comments_and_strings

_LANGUAGE = tree_sitter.Language(tree_sitter_kotlin.language())
_BODY_OPENING = re.compile(rb"\bfun\s[^(){}]*" + ARGUMENTS.pattern + rb"(?:(?!\bfun\b)[^{}])*\{")
_BRACE = re.compile(rb"[{}]")


def parse_kotlin(source: bytes) -> tuple[tree_sitter.Node, dict[int, tree_sitter.Node]]:
    """The file's tree, and by offset the trees of the functions that had to be parsed alone."""
    parser = tree_sitter.Parser(_LANGUAGE)
    masked = mask(source)
    root = parser.parse(masked).root_node
    if not root.has_error:
        return root, {}
    rest, alone = bytearray(masked), {}
    for start, opening, closing in _function_bodies(masked):
        if parser.parse(masked[start : closing + 1]).root_node.has_error:
            alone[start] = parser.parse(b" " * start + masked[start : closing + 1]).root_node
            rest[opening:closing] = blanked(masked[opening:closing])
    return (parser.parse(bytes(rest)).root_node if alone else root), alone


def _function_bodies(source: bytes) -> Iterator[tuple[int, int, int]]:
    """The offsets of each outermost `fun`, of its body's contents, and of its closing brace."""
    code = without_comments_and_strings(source)
    position = 0
    while found := _BODY_OPENING.search(code, position):
        depth, position = 1, found.end()
        for brace in _BRACE.finditer(code, position):
            depth += 1 if brace[0] == b"{" else -1
            if not depth:
                yield found.start(), found.end(), brace.start()
                position = brace.end()
                break
