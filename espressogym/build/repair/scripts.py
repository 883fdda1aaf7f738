"""Cuts whole statements out of Groovy and Kotlin build scripts."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<text>\"\"\".*?\"\"\"|'''.*?'''
          | "(?:\\.|\$\{[^{}\n]*\}|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+')
      | (?P<end>[\n;]) | (?P<open>[{(\[]) | (?P<close>[})\]]) | (?P<space>[ \t\r]+)
      | (?P<code>\w+|.)""",
    re.VERBOSE | re.DOTALL,
)
_UNFINISHED = (",", "=", "+", ".", "&", "|", ":", "?")
_CONTINUATION = re.compile(r"\s*(?:\.|\?[.:]|&&|\|\||\{|(?:else|catch|finally)\b)")


@dataclass
class _Statement:
    start: int
    end: int = 0
    # Its code outside the blocks that it holds.
    head: list[str] = field(default_factory=list)
    open_brackets: int = 0


def remove_statements(script: str, mention: re.Pattern[str]) -> str:
    """Drops each statement that has `mention` outside its blocks. Comments do not count."""
    return _without(script, [s for s in _statements(script) if mention.search("".join(s.head))])


def remove_lines(script: str, lines: Collection[int], *, keep: re.Pattern[str]) -> str:
    """Drops the outermost statement that starts on each line, unless it begins with `keep`."""
    outermost: dict[int, _Statement] = {}
    for statement in sorted(_statements(script), key=lambda statement: statement.start):
        outermost.setdefault(script.count("\n", 0, statement.start) + 1, statement)
    named = [outermost[line] for line in lines if line in outermost]
    return _without(script, [s for s in named if not keep.match("".join(s.head))])


def _without(script: str, doomed: list[_Statement]) -> str:
    kept, position = [], 0
    for statement in sorted(doomed, key=lambda statement: statement.start):
        if statement.start >= position:
            kept.append(script[position : statement.start])
            position = statement.end
    return "".join([*kept, script[position:]])


def catalog_accessors(catalog: str, mention: re.Pattern[str]) -> list[str]:
    """Patterns for `libs.x.y` where the catalog's entry has `mention`, whatever its alias."""
    try:
        tables = tomllib.loads(catalog.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        return []
    return [
        r"\b\w+\."
        + prefix
        + r"\.".join(map(re.escape, re.split(r"[-_.]", alias)))
        + r"(?!\w|\.(?!get\b))"
        for table, prefix in (("libraries", ""), ("plugins", r"plugins\."))
        if isinstance(entries := tables.get(table), dict)
        for alias, entry in entries.items()
        if mention.search(str(entry))
    ]


def _statements(script: str) -> Iterator[_Statement]:
    # The statement in progress in each enclosing block.
    nesting: list[_Statement | None] = [None]
    for token in _TOKEN.finditer(script):
        kind, text, current = token.lastgroup, token[0], nesting[-1]
        if kind in ("comment", "space"):
            if current:
                current.head.append(" ")
        elif kind == "end":
            if current and (text == ";" or _ends_here(current, script, token.end())):
                nesting[-1] = None
                yield current
        elif text == "}" and len(nesting) > 1:
            if finished := nesting.pop():
                yield finished
            if outer := nesting[-1]:
                outer.head.append(text)
                outer.end = token.end()
        else:
            current = nesting[-1] = current or _Statement(token.start())
            current.head.append(text)
            current.end = token.end()
            if text == "{":
                nesting.append(None)
            elif kind in ("open", "close"):
                current.open_brackets += 1 if kind == "open" else -1
    if nesting[0] and len(nesting) == 1:
        yield nesting[0]


def _ends_here(statement: _Statement, script: str, position: int) -> bool:
    last = script[statement.end - 1]
    return not (
        statement.open_brackets > 0 or last in _UNFINISHED or _CONTINUATION.match(script, position)
    )
