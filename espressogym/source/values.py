"""What an expression is known to be, with helper parameters and constants filled in."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

ExprKind = Literal["literal", "name", "call", "template", "object", "lambda", "unknown"]
Constant = str | int | float | bool | None


@dataclass(slots=True, eq=False)
class Expr:
    """A small expression tree.

    | kind | meaning |
    |---|---|
    | literal | `value` |
    | name | the dotted `name` of something declared elsewhere, such as `R.id.title` |
    | call | `receiver.name(args)` into a library or the app; also a property read or an operator |
    | template | the concatenation of `args`, of which some are not literals |
    | object | an instance of the test code's class `name`, made with `args` |
    | lambda | `args` are the values of its statements, if a library ran it |
    | unknown | `name` is a hint, such as a parameter's name |
    """

    kind: ExprKind
    name: str = ""
    args: tuple["Expr", ...] = ()
    receiver: "Expr | None" = None
    value: Constant = None
    # The name of each argument, or None for a positional one. Empty if none is named.
    keywords: tuple[str | None, ...] = ()
    # The test's local or field that holds this value, unless it is a literal.
    variable: str | None = None
    # The declared type's simple name, where the source states one.
    type: str | None = None

    @property
    def text(self) -> str | None:
        return self.value if isinstance(self.value, str) else None

    def argument(self, keyword: str, index: int) -> "Expr | None":
        if keyword in self.keywords:
            return self.args[self.keywords.index(keyword)]
        positional = index < len(self.args) and not (self.keywords and self.keywords[index])
        return self.args[index] if positional else None

    def chain(self) -> Iterator["Expr"]:
        """This, its receiver, that one's receiver, and so on."""
        link: Expr | None = self
        while link:
            yield link
            link = link.receiver

    def walk(self) -> Iterator["Expr"]:
        """Every distinct part, outermost first."""
        seen, pending = set(), [self]
        while pending:
            part = pending.pop()
            if id(part) not in seen:
                seen.add(id(part))
                yield part
                pending.extend(reversed(part.args))
                if part.receiver:
                    pending.append(part.receiver)

    def __str__(self) -> str:
        return self._show(depth=12)

    __repr__ = __str__

    def _show(self, depth: int) -> str:
        if self.kind == "literal":
            return json.dumps(self.value, ensure_ascii=False)
        if self.kind in ("name", "unknown") or depth == 0:
            return self.name or "?"
        args = [argument._show(depth - 1) for argument in self.args]
        if self.kind == "template":
            return " + ".join(args)
        if self.kind == "lambda":
            return "{" + "; ".join(args) + "}"
        receiver = f"{self.receiver._show(depth - 1)}." if self.receiver else ""
        return f"{receiver}{self.name}({', '.join(args)})"


def literal(value: Constant) -> Expr:
    return Expr("literal", value=value)


def concatenate(parts: list[Expr]) -> Expr:
    flat = [piece for part in parts for piece in (part.args if _is_bare(part) else (part,))]
    if all(part.kind == "literal" for part in flat):
        return literal("".join(part.text if part.text is not None else str(part) for part in flat))
    return Expr("template", args=tuple(flat))


def _is_bare(part: Expr) -> bool:
    return part.kind == "template" and not part.variable
