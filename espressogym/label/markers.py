"""Inserts a label's markers. It only ever adds bytes, so all else survives exactly."""

import bisect
import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from espressogym.label.marks import ANNOTATION, CALLS, PACKAGE, Form, find_marks, other_uses
from espressogym.label.slots import is_slot
from espressogym.label.tokens import Lexed, lex
from espressogym.source.analysis import AnalysedTest
from espressogym.spec.label import Label, Position

# An offset in the original, and the bytes that go there.
Insertion = tuple[int, bytes]


class NoPlaceForMarker(ValueError):
    def __init__(self, at: Position) -> None:
        super().__init__(f"A marker before line {at.line} could change what the test does.")
        self.line = at.line


def insert_markers(source: bytes, labelled: Sequence[tuple[AnalysedTest, Label]]) -> bytes:
    """The file with each test marked. A test that already has markers is left as it is."""
    pieces, done = [], 0
    for offset, added in marker_insertions(source, labelled):
        pieces += [source[done:offset], added]
        done = offset
    return b"".join([*pieces, source[done:]])


def marker_insertions(
    source: bytes, labelled: Sequence[tuple[AnalysedTest, Label]]
) -> list[Insertion]:
    """In the file's order."""
    if not labelled:
        return []
    writer = _writer(source, kotlin=labelled[0][0].ref.path.endswith(".kt"))
    insertions = [insertion for test, label in labelled for insertion in writer.mark(test, label)]
    if insertions:
        insertions += writer.imports()
    return sorted(insertions, key=lambda insertion: insertion[0])


@lru_cache(maxsize=1)
def _writer(source: bytes, *, kotlin: bool) -> "_Writer":
    """Kept, since a file's tests are vetted one by one."""
    return _Writer(lex(source, kotlin=kotlin))


class _Writer:
    def __init__(self, lexed: Lexed) -> None:
        self._lexed = lexed
        self._marks = find_marks(lexed)
        self._end = "" if lexed.kotlin else ";"
        self._imports = [
            index
            for index, token in enumerate(lexed.code)
            if token.text == "import" and token.opener < 0
        ]
        self._short_names = [
            name
            for name in (CALLS, ANNOTATION)
            if self._imports and not other_uses(lexed, self._marks, name)
        ]

    def mark(self, test: AnalysedTest, label: Label) -> Iterator[Insertion]:
        assert test.function
        method = range(test.function.start, test.function.end)
        code = self._lexed.code
        present = {mark.form for mark in self._marks if code[mark.span.start].start in method}
        if Form.CALL in present:
            return
        if Form.CASE not in present:
            value = "" if self._lexed.kotlin else "value = "
            arguments = f"{value}{self._literal(label.id)}, goal = {self._literal(label.goal)}"
            yield self._before(method.start, f"@{self._name(ANNOTATION)}({arguments})", inline=" ")
        if (start := test.step_at(label.start)) and start.is_delegated:
            # An expression takes no statement, and other tests may share the helper.
            return
        calls = [(label.start, "start()")] + [
            (c.at, f"{'invariant' if c.invariant else 'checkpoint'}({self._literal(c.id)})")
            for c in label.checkpoints
        ]
        for at, call in calls:
            statement = f"{self._name(CALLS)}.{call}{self._end}"
            inline = "; " if self._lexed.kotlin else " "
            yield self._before(self._slot(test, at), statement, inline=inline)

    def imports(self) -> Iterator[Insertion]:
        lexed = self._lexed
        plain = [index for index in self._imports if lexed.text(index + 1) != "static"]
        in_order = [index for index in plain if lexed.text(index + 1) > PACKAGE]
        present = {mark.name for mark in self._marks if mark.form is Form.IMPORT}
        for name in self._short_names:
            if name not in present:
                offset = lexed.code[(in_order or self._imports[-1:])[0]].start
                inline = "; " if lexed.kotlin else " "
                yield self._before(offset, f"import {PACKAGE}.{name}{self._end}", inline=inline)

    def _name(self, name: str) -> str:
        return name if name in self._short_names else f"{PACKAGE}.{name}"

    def _literal(self, text: str) -> str:
        # JSON's escapes are Java's. They keep the literal right in a file of any encoding.
        quoted = json.dumps(text, ensure_ascii=not self._lexed.kotlin)
        if not self._lexed.kotlin:
            return quoted
        return re.sub(r"\\.|\$", lambda m: {"$": r"\$", r"\f": r"\u000c"}.get(m[0], m[0]), quoted)

    def _slot(self, test: AnalysedTest, at: Position) -> int:
        """Where the statement that holds `at` begins. The guard must agree that it is one."""
        step, code = test.step_at(at), self._lexed.code
        if step and (offset := step.marker_offset) is not None:
            index = bisect.bisect_left(code, offset, key=lambda token: token.start)
            if is_slot(self._lexed, index - 1, index):
                return code[index].start
        raise NoPlaceForMarker(at)

    def _before(self, offset: int, code: str, *, inline: str) -> Insertion:
        """On a line of its own, unless the code at `offset` shares its line."""
        source = self._lexed.source
        line_start = source.rfind(b"\n", 0, offset) + 1
        indent = source[line_start:offset]
        if indent.strip() or line_start == 0:
            return offset, (code + inline).encode()
        line_end = b"\r\n" if source.endswith(b"\r\n", 0, line_start) else b"\n"
        return line_start, indent + code.encode() + line_end
