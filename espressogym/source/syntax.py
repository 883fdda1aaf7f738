"""One syntax tree for Kotlin and Java, reduced to what analysis needs.

`start` and `end` are byte offsets in the original file.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from espressogym.source.values import Constant

if TYPE_CHECKING:
    from espressogym.source.declarations import Class, Function


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int

    def children(self) -> list["Node"]:
        return []

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children()))


@dataclass(slots=True, eq=False)
class Literal(Node):
    value: Constant


@dataclass(slots=True, eq=False)
class Name(Node):
    """An identifier, `this` or `super`."""

    name: str


@dataclass(slots=True, eq=False)
class Member(Node):
    receiver: Node
    name: str

    def children(self) -> list[Node]:
        return [self.receiver]


@dataclass(slots=True, eq=False)
class Call(Node):
    receiver: Node | None
    name: str
    # Where the name stands.
    name_start: int
    args: list[Node]
    keywords: tuple[str | None, ...] = ()
    # The last argument is a lambda after the parentheses.
    trailing: bool = False
    # The first type argument.
    type_argument: str | None = None
    # Java's `new`.
    constructs: bool = False

    def children(self) -> list[Node]:
        return [self.receiver, *self.args] if self.receiver else self.args


@dataclass(slots=True, eq=False)
class Operation(Node):
    """An operator, a cast, a string template, or any construct without a node of its own."""

    operator: str
    operands: list[Node]
    # What a cast casts to.
    type: str | None = None

    def children(self) -> list[Node]:
        return self.operands


@dataclass(slots=True, eq=False)
class Statement:
    """With its semicolon, which the node leaves out."""

    start: int
    end: int
    node: Node


@dataclass(slots=True, eq=False)
class Block(Node):
    statements: list[Statement]
    # Without braces, no statement can be added.
    braced: bool = True

    def children(self) -> list[Node]:
        return [statement.node for statement in self.statements]


@dataclass(slots=True, eq=False)
class Lambda(Node):
    parameters: list[str]
    body: Block
    # Where statements may begin: after the brace, or after the arrow.
    opening_end: int

    def children(self) -> list[Node]:
        return [self.body]


@dataclass(slots=True, eq=False)
class Reference(Node):
    """`receiver::name`."""

    receiver: Node | None
    name: str

    def children(self) -> list[Node]:
        return [self.receiver] if self.receiver else []


@dataclass(slots=True, eq=False)
class AnonymousObject(Node):
    declaration: "Class"

    def children(self) -> list[Node]:
        bodies = (f.body for group in self.declaration.functions.values() for f in group)
        return [*self.declaration.super_arguments, *filter(None, bodies)]


@dataclass(slots=True, eq=False)
class LocalFunction(Node):
    function: "Function"

    def children(self) -> list[Node]:
        return [self.function.body] if self.function.body else []


@dataclass(slots=True, eq=False)
class Declare(Node):
    # Several when it destructures.
    names: list[str]
    type: str | None
    value: Node | None

    def children(self) -> list[Node]:
        return [self.value] if self.value else []


@dataclass(slots=True, eq=False)
class Assign(Node):
    target: Node
    value: Node

    def children(self) -> list[Node]:
        return [self.target, self.value]


@dataclass(slots=True, eq=False)
class Branch(Node):
    """`if`, `when`, `switch` or `?:`. An arm without a condition is the `else`."""

    subject: Node | None
    arms: list[tuple[Node | None, Block]]

    def children(self) -> list[Node]:
        parts = [self.subject, *(part for arm in self.arms for part in arm)]
        return [part for part in parts if part]


@dataclass(slots=True, eq=False)
class Loop(Node):
    # What a for-each binds, from the header's only node.
    variables: list[str]
    header: list[Node]
    body: Block

    def children(self) -> list[Node]:
        return [*self.header, self.body]


@dataclass(slots=True, eq=False)
class Catch:
    types: list[str]
    body: Block


@dataclass(slots=True, eq=False)
class Try(Node):
    body: Block
    resources: list[Node] = field(default_factory=list)
    catches: list[Catch] = field(default_factory=list)
    cleanup: Block | None = None

    def children(self) -> list[Node]:
        cleanup = [self.cleanup] if self.cleanup else []
        return [*self.resources, self.body, *(catch.body for catch in self.catches), *cleanup]


@dataclass(slots=True, eq=False)
class Jump(Node):
    """`return`, `return@`, `throw`, `break` or `continue`."""

    keyword: str
    value: Node | None

    def children(self) -> list[Node]:
        return [self.value] if self.value else []


def as_block(node: Node) -> Block:
    if isinstance(node, Block):
        return node
    return Block(node.start, node.end, [Statement(node.start, node.end, node)], braced=False)
