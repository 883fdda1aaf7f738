"""What the two languages' readers share."""

import re
from collections.abc import Callable

from tree_sitter import Node as TreeNode

from espressogym.source import syntax
from espressogym.source.declarations import SourceFile

_COMMENT_OR_STRING = re.compile(
    rb'"""(?s:.*?)"""+|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)\'|//.*|/\*(?s:.*?)\*/'
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " ", "0": "\0"}


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    decoded = _ESCAPE.sub(
        lambda found: (
            chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPED.get(found[1], found[1])
        ),
        text,
    )
    # Two escapes may spell one character.
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_comments_and_strings(source: bytes) -> bytes:
    """With spaces in their place."""
    return _COMMENT_OR_STRING.sub(lambda hidden: b" " * len(hidden[0]), source)


def parts(node: TreeNode) -> list[TreeNode]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def child_of_type(node: TreeNode, *types: str) -> TreeNode | None:
    for child in node.named_children:
        if child.type in types:
            return child
    return None


class Lowering:
    """Turns a parse tree into syntax nodes with the method `_lower_<node type>`."""

    _methods: dict[str, Callable[["Lowering", TreeNode], syntax.Node]]

    def __init_subclass__(cls) -> None:
        names = [name for name in dir(cls) if name.startswith("_lower_")]
        cls._methods = {name.removeprefix("_lower_"): getattr(cls, name) for name in names}

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.source = file.source

    def text(self, node: TreeNode) -> str:
        # Never `node.text`: the parser saw a masked copy.
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def lower(self, node: TreeNode) -> syntax.Node:
        method = self._methods.get(node.type)
        if method:
            try:
                return method(self, node)
            except RecursionError:
                self.file.unreadable.add(node.start_byte)
                return syntax.Operation(node.start_byte, node.end_byte, node.type, [])
            except (AssertionError, IndexError, ValueError):
                # It lacks the children that its type promises.
                self.file.unreadable.add(node.start_byte)
        operands = [self.lower(child) for child in parts(node)]
        return syntax.Operation(node.start_byte, node.end_byte, node.type, operands)

    def has_error(self, node: TreeNode) -> bool:
        return node.has_error

    def field(self, node: TreeNode, name: str) -> TreeNode:
        child = node.child_by_field_name(name)
        assert child, f"{node.type} has no {name}"
        return child

    def statements(self, node: TreeNode, children: list[TreeNode]) -> syntax.Block:
        lowered = [syntax.Statement(c.start_byte, c.end_byte, self.lower(c)) for c in children]
        return syntax.Block(node.start_byte, node.end_byte, lowered)

    def block(self, node: TreeNode) -> syntax.Block:
        return syntax.as_block(self.lower(node))

    def number(self, node: TreeNode) -> syntax.Node:
        digits = self.text(node).replace("_", "").lower()
        try:
            digits = re.sub(r"^0(?=\d+$)", "0o", digits.rstrip("lu"))
            is_whole = digits.isdigit() or digits.startswith(("0x", "0b", "0o"))
            value = int(digits, 0) if is_whole else float(digits.rstrip("fd"))
        except ValueError:
            return syntax.Operation(node.start_byte, node.end_byte, "number", [])
        return syntax.Literal(node.start_byte, node.end_byte, value)

    def _lower_block(self, node: TreeNode) -> syntax.Node:
        return self.statements(node, parts(node))

    def _lower_character_literal(self, node: TreeNode) -> syntax.Node:
        return syntax.Literal(node.start_byte, node.end_byte, unescape(self.text(node)[1:-1]))

    def _lower_parenthesized_expression(self, node: TreeNode) -> syntax.Node:
        return syntax.Operation(node.start_byte, node.end_byte, "()", [self.lower(parts(node)[0])])

    def _lower_binary_expression(self, node: TreeNode) -> syntax.Node:
        operands = [self.lower(self.field(node, side)) for side in ("left", "right")]
        operator = self.field(node, "operator").type
        if operator == ">" and isinstance(operands[1], syntax.Lambda):
            # `call<Type> { }`, read as two comparisons.
            self.file.unreadable.add(node.start_byte)
        return syntax.Operation(node.start_byte, node.end_byte, operator, operands)

    def assignment(self, node: TreeNode) -> syntax.Node:
        target, value = (self.lower(self.field(node, side)) for side in ("left", "right"))
        operator = self.field(node, "operator").type.removesuffix("=")
        if operator:
            value = syntax.Operation(node.start_byte, node.end_byte, operator, [target, value])
        return syntax.Assign(node.start_byte, node.end_byte, target, value)

    def increment(self, node: TreeNode, target: syntax.Node) -> syntax.Node:
        value = syntax.Operation(node.start_byte, node.end_byte, "++", [target])
        return syntax.Assign(node.start_byte, node.end_byte, target, value)
