"""The parts of word expansion that need no running shell: splitting, patterns and arithmetic."""

import ast
import glob
import operator
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase

from espressogym.device.adbd.filesystem import Filesystem, resolve
from espressogym.device.adbd.shell.process import CommandError

_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: int(left / right),
    ast.Mod: lambda left, right: left - right * int(left / right),
}


class Fields:
    """Collects the arguments that one word turns into."""

    def __init__(self) -> None:
        # Each is its text, and the same as a glob pattern.
        self._done: list[tuple[str, str]] = []
        self._open: tuple[str, str] | None = None

    def add(self, text: str, *, quoted: bool) -> None:
        before, pattern = self._open or ("", "")
        self._open = before + text, pattern + (glob.escape(text) if quoted else text)

    def add_split(self, text: str) -> None:
        for index, piece in enumerate(re.split(r"[ \t\n]+", text)):
            if index:
                self._close()
            if piece:
                self.add(piece, quoted=False)

    def arguments(self, files: Filesystem, folder: str) -> list[str]:
        self._close()
        arguments = []
        for text, pattern in self._done:
            is_pattern = pattern != glob.escape(text)
            arguments += (is_pattern and _matching_paths(files, folder, pattern)) or [text]
        return arguments

    def _close(self) -> None:
        if self._open:
            self._done.append(self._open)
        self._open = None


def _matching_paths(files: Filesystem, folder: str, pattern: str) -> list[str]:
    prefixes = [""]
    for segment in pattern.split("/"):
        if not glob.has_magic(segment):
            prefixes = [f"{prefix}{segment}/" for prefix in prefixes]
            continue
        prefixes = [
            f"{prefix}{name}/"
            for prefix in prefixes
            if files.is_folder(parent := resolve(prefix, folder))
            for name in files.names(parent)
            if fnmatchcase(name, segment) and (segment[0] == "." or name[0] != ".")
        ]
    return [prefix[:-1] for prefix in prefixes if files.mode(resolve(prefix, folder))]


def apply_operator(value: str, symbol: str, operand: str) -> str:
    """`${name:-default}`, and the `#` and `%` forms that trim a prefix or a suffix."""
    if symbol in ("", ":-"):
        return value or operand
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(symbol) == 2 else lengths:
        cut = length if symbol[0] == "#" else len(value) - length
        trimmed, kept = (value[:cut], value[cut:])[:: 1 if symbol[0] == "#" else -1]
        if fnmatchcase(trimmed, operand):
            return kept
    return value


def calculate(expression: str, variables: Mapping[str, str]) -> int:
    def value(node: ast.AST) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return int(variables.get(name) or 0)
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, symbol, right):
                # mksh computes with 32 bits.
                result = _OPERATORS[type(symbol)](value(left), value(right))
                return (result + 2**31) % 2**32 - 2**31
        raise ValueError

    try:
        return value(ast.parse(expression.replace("$", "").strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError, MemoryError):
        raise CommandError(f"/system/bin/sh: {expression}: bad expression") from None
