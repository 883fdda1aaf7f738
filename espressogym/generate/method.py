"""Writes a test's episode method, and remembers where each of its lines came from."""

import re
from functools import cache

import jinja2

from espressogym.generate.pieces import Piece
from espressogym.generate.plan import Plan
from espressogym.source import syntax
from espressogym.source.declarations import Function
from espressogym.source.languages.kotlin_mask import ARGUMENTS
from espressogym.spec.shipped import shipped

# Each line of original text carries its number through the template.
_TAG = "\0{}\0"
TAG = re.compile("\0(\\d+)\0")
# Sets the first line of a piece, which is indented, apart from its later ones.
_PIECE = "\1\0\1"
_INDENT = "    "
_ARGUMENTS = f"(?:{ARGUMENTS.pattern.decode()})?"
_NOT_COPIED = re.compile(rf"@(?:[\w.]+\.)?(?:Override|TrainerCase)\b{_ARGUMENTS}|\boverride\b")
_NOT_IN_EPISODE = re.compile(rf"@(?:Repeat|AllowFlaky|Retry\w*|Timeout)\b{_ARGUMENTS}")
_TEST_ARGUMENTS = re.compile(rf"(?<=@Test){_ARGUMENTS}")
_ENDLESS = "kotlin.time.Duration.INFINITE"
# Earlier releases have no `timeout`, and later ones read a property that the episode sets.
_FIXED_TIMEOUT_RELEASE = r"(?i)coroutines?.*\b1\.7\.\d"
# Compose 1.9 brought `testTimeout`, and its default of a minute.
_TIMED_COMPOSE_RELEASE = (
    r"(?i)compose.?bom\b.*\b20(25\.(0[89]|1\d)|2[6-9]\.\d\d)\.\d"
    r"|(compose.?multiplatform|jetbrains.compose|compose.?ui(.test[\w-]*)?)\b[^\w\n]*"
    r"(version\W*)?1\.(9|[1-9]\d)\.\d"
)
_TIMED_SCOPES = re.compile(r"runTest$|run\w*ComposeUiTest$")


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("generator_templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)


def untouched_method(function: Function, name: str) -> str:
    file = function.file
    rest = _tagged(file.text(function.name_end, function.end), file.line(function.name_end))
    return _header(function, _NOT_COPIED) + name + rest


def episode_method(plan: Plan, name: str) -> str:
    return _EpisodeWriter(plan).method(name)


def _header(function: Function, *removed: re.Pattern[str]) -> str:
    text = function.file.text(function.start, function.name_start)
    for pattern in removed:
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
    return _tagged(text, function.file.line(function.start))


def _tagged(text: str, first_line: int) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(_TAG.format(first_line + index) + line for index, line in enumerate(lines))


class _EpisodeWriter:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.file = plan, plan.test.file
        assert plan.test.function
        self.function = plan.test.function
        self.start = plan.task[0]
        self.is_kotlin = self.file.language == "kotlin"

    def method(self, name: str) -> str:
        function = self.function
        header = _header(function, _NOT_COPIED, _NOT_IN_EPISODE, _TEST_ARGUMENTS)
        return header + name + self._around(function.name_end, function.end, 0)

    def _copy(self, start: int, end: int) -> str:
        return _tagged(self.file.text(start, end), self.file.line(start))

    def _around(self, start: int, end: int, level: int) -> str:
        """The text from `start` to `end`, with the frame at `level` inside it rewritten."""
        block = self.start.frames[level].block
        first, last = block.statements[0].start, block.statements[-1].end
        inner = self._statements(level)
        if not block.braced and level == self.plan.level:
            inner = f"kotlin.run {{\n{inner}\n}}"
        before = self._without_timeout(start, first, level)
        return before + inner + self._copy(last, end)

    def _without_timeout(self, start: int, end: int, level: int) -> str:
        call = self.start.statements[level - 1].node if level else None
        if not isinstance(call, syntax.Call) or not _TIMED_SCOPES.match(call.name):
            return self._copy(start, end)
        for keyword, value in zip(call.keywords, call.args, strict=False):
            if keyword in ("timeout", "testTimeout"):
                return self._copy(start, value.start) + _ENDLESS + self._copy(value.end, end)
        layout = self.plan.test.layout
        if call.name == "runTest" and layout.declares(self.file.path, _FIXED_TIMEOUT_RELEASE):
            given = self.file.text(call.args[0].start, call.args[-2].end) if call.args[1:] else ""
            if not any(call.keywords):
                arguments = ", ".join(filter(None, [given, f"timeout = {_ENDLESS}"]))
                opening = self._copy(start, call.name_start) + f"runTest({arguments}) "
                return opening + self._copy(call.args[-1].start, end)
        if self._has_default_test_timeout(call):
            code = call.args[-1].start
            if call.args[1:]:
                code = call.args[-2].end
                return f"{self._copy(start, code)}, testTimeout = {_ENDLESS}{self._copy(code, end)}"
            name = re.sub(r"(\(\))?\s*$", "", self._copy(start, code))
            return f"{name}(testTimeout = {_ENDLESS}) {self._copy(code, end)}"
        return self._copy(start, end)

    def _has_default_test_timeout(self, call: syntax.Call) -> bool:
        is_timed = call.name in ("runComposeUiTest", "runAndroidComposeUiTest") and call.trailing
        # Other arguments may belong to an overload that takes no timeout.
        named = {*call.keywords[: len(call.args) - 1]} if call.keywords else {None}
        if not is_timed or (call.args[1:] and not named <= {"effectContext", "runTestContext"}):
            return False
        return ".ui.test.v2." in self.file.imports.get(call.name, "") or (
            not self.plan.test.symbols.in_file(self.file, call.name)
            and self.plan.test.layout.declares(self.file.path, _TIMED_COMPOSE_RELEASE)
        )

    def _statements(self, level: int) -> str:
        frame, anchor = self.start.frames[level], self.start.statements[level]
        indent = re.sub(
            r"\S.*", "", self.file.text(anchor.start - self.file.column(anchor.start), anchor.start)
        )
        if level == self.plan.level:
            middle = self._loop(indent)
        elif (inner := self.start.frames[level + 1]).is_helper:
            middle = f"{inner.opening}\n{indent}{self._statements(level + 1)}\n{indent}}}"
        else:
            middle = self._around(anchor.start, anchor.end, level + 1)
        cleanup = [step.statements[-1] for step in self.plan.cleanup if step.frames[-1] is frame]
        lines = [middle, *(self._copy(statement.start, statement.end) for statement in cleanup)]
        is_expression = not self.start.frames[0].block.braced
        if is_expression and (cleanup or 0 < level < self.plan.level):
            # A test that is one expression must still return Unit.
            lines.append("Unit")
        before = self._copy(frame.block.statements[0].start, anchor.start)
        return before + f"\n{indent}".join(lines)

    def _loop(self, indent: str) -> str:
        plan, owner = self.plan, self.function.owner
        assert owner
        scopes = [frame.name for frame in self.start.frames[: plan.level + 1]]
        around = (statement.node for statement in self.start.statements[: plan.level])
        tries = [node for node in around if isinstance(node, syntax.Try)]
        text = template(f"episode.{'kt' if self.is_kotlin else 'java'}.j2").render(
            class_name=owner.name,
            preamble=[_piece(piece) for piece in plan.preamble],
            clock=next((name for name in scopes if name.endswith("ComposeUiTest")), None),
            caught=[name for each in tries for catch in each.catches for name in catch.types],
            values=plan.run_time_values,
            branches=[[_piece(piece) for piece in branch.pieces] for branch in plan.branches],
        )
        # Continuation lines of original text keep their own indentation: they may be in a string.
        return re.sub(r"\n(?!\0)", f"\n{indent}", text).replace(_PIECE, "")


def _piece(piece: Piece) -> str:
    return _PIECE + _INDENT * piece.depth + _tagged(piece.text, piece.line)
