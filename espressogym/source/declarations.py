"""Files, classes, functions and properties. Signatures and bodies are read on first use."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

import tree_sitter

from espressogym.source.syntax import Block, Node

Language = Literal["kotlin", "java"]
# From each annotation's simple name to the text between its parentheses.
Annotations = dict[str, str]

_TYPE_NAME = re.compile(r"[\w.`]+")


def type_name(written: str) -> str | None:
    """`a.B` of `a.B<C>?`. None for a function type."""
    found = _TYPE_NAME.match(written)
    return found[0].replace("`", "") if found and "->" not in written else None


@dataclass(slots=True)
class Parameter:
    name: str
    # As written.
    type: str
    default: Node | None = None
    vararg: bool = False
    # A constructor's `val` or `var`.
    is_property: bool = False


@dataclass(slots=True)
class Signature:
    parameters: list[Parameter]
    # What an extension function extends.
    receiver: str | None = None
    returns: str | None = None


class Reader(Protocol):
    """The part of a language that is put off until it is needed."""

    def signature(self, node: tree_sitter.Node) -> Signature: ...

    def has_error(self, node: tree_sitter.Node) -> bool: ...

    def body(self, node: tree_sitter.Node) -> Block | None: ...

    def initializer(self, node: tree_sitter.Node) -> Node | None: ...

    def super_arguments(self, node: tree_sitter.Node) -> list[Node]: ...


@dataclass(eq=False)
class Scope:
    functions: dict[str, list["Function"]] = field(default_factory=dict, kw_only=True)
    properties: dict[str, "Property"] = field(default_factory=dict, kw_only=True)
    classes: dict[str, "Class"] = field(default_factory=dict, kw_only=True)

    def all_classes(self) -> Iterator["Class"]:
        for declared in self.classes.values():
            yield declared
            yield from declared.all_classes()


@dataclass(eq=False, repr=False)
class SourceFile(Scope):
    # From the repository's root, with forward slashes.
    path: str
    source: bytes
    language: Language
    package: str = ""
    # From the name in scope to the qualified name.
    imports: dict[str, str] = field(default_factory=dict)
    wildcards: list[str] = field(default_factory=list)
    # The offsets of nodes that parsed without an error, but not as what they are.
    unreadable: set[int] = field(default_factory=set)
    reader: Reader = field(init=False)

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def line(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def column(self, offset: int) -> int:
        return offset - self._line_starts[self.line(offset) - 1]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(rb"\n", self.source))]


@dataclass(eq=False, repr=False)
class Declaration:
    name: str
    file: SourceFile
    owner: "Class | None"
    node: tree_sitter.Node
    annotations: Annotations
    modifiers: frozenset[str]

    @property
    def start(self) -> int:
        """The offset of its first annotation or modifier."""
        return self.node.start_byte

    @property
    def end(self) -> int:
        return self.node.end_byte

    @property
    def text(self) -> str:
        return self.file.text(self.start, self.end)

    def __repr__(self) -> str:
        return f"{self.file.path}:{self.name}"


@dataclass(eq=False, repr=False)
class Function(Declaration):
    name_start: int
    name_end: int

    @cached_property
    def is_test(self) -> bool:
        """JUnit 3 goes by name, in a class whose ancestry is for the caller to check."""
        return self.is_annotated_test or (
            self.name.startswith("test")
            and bool(self.owner and self.owner.supertypes)
            and self.modifiers.isdisjoint({"private", "protected", "static", "abstract"})
            and b"@Test" not in self.file.source
            and not self.signature.parameters
        )

    @property
    def is_annotated_test(self) -> bool:
        return "Test" in self.annotations or "ParameterizedTest" in self.annotations

    @cached_property
    def signature(self) -> Signature:
        return self.file.reader.signature(self.node)

    @cached_property
    def body(self) -> Block | None:
        return self.file.reader.body(self.node)

    @cached_property
    def misparsed(self) -> bool:
        span = range(self.body.start, self.body.end) if self.body else range(0)
        return self.file.reader.has_error(self.node) or any(
            at in span for at in self.file.unreadable
        )

    @cached_property
    def rethrows(self) -> bool:
        """Whether a failure that it catches may still fail the test."""
        return bool(re.search(r"\bthrow\b|\bfail\(|\berror\(|\bassert(True|Null)\(", self.text))


@dataclass(eq=False, repr=False)
class Property(Declaration):
    type: str | None
    # Its value is computed on each read.
    has_getter: bool = False

    @cached_property
    def initializer(self) -> Node | None:
        return self.file.reader.initializer(self.node)


@dataclass(eq=False, repr=False)
class Class(Declaration, Scope):
    supertypes: list[str] = field(default_factory=list)
    # Kotlin's primary constructor is a Function without a body.
    constructors: list[Function] = field(default_factory=list)
    initializers: list[Function] = field(default_factory=list)
    # A Kotlin `object`, or an enum's entry.
    is_singleton: bool = False
    companion: "Class | None" = None

    @cached_property
    def super_arguments(self) -> list[Node]:
        return self.file.reader.super_arguments(self.node)

    @property
    def nesting(self) -> list["Class"]:
        """The outermost class first."""
        return [*self.owner.nesting, self] if self.owner else [self]

    @property
    def qualified_name(self) -> str:
        return self._in_package(".".join(level.name for level in self.nesting))

    @property
    def binary_name(self) -> str:
        return self._in_package("$".join(level.name for level in self.nesting))

    def _in_package(self, name: str) -> str:
        return f"{self.file.package}.{name}" if self.file.package else name
