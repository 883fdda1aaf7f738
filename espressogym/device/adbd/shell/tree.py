"""The nodes of a parsed shell line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    text: str
    quoted: bool


@dataclass(frozen=True)
class Variable:
    name: str
    quoted: bool
    # One of # ## % %% :- and what follows it.
    operator: str = ""
    operand: str = ""


@dataclass(frozen=True)
class Substitution:
    script: "Node"
    quoted: bool


@dataclass(frozen=True)
class Arithmetic:
    expression: str
    quoted: bool


Part = Text | Variable | Substitution | Arithmetic
Word = tuple[Part, ...]


@dataclass(frozen=True)
class Simple:
    assignments: tuple[tuple[str, Word], ...]
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Redirection:
    descriptor: int
    operator: str
    target: Word


@dataclass(frozen=True)
class Redirected:
    body: "Node"
    redirections: tuple[Redirection, ...]


@dataclass(frozen=True)
class Pipeline:
    stages: tuple["Node", ...]


@dataclass(frozen=True)
class Chain:
    """Each link runs after the one before it, as its `;`, `&&` or `||` allows."""

    links: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Prefixed:
    # "!" negates, "(" is a subshell and "&" runs in the background.
    kind: str
    body: "Node"


@dataclass(frozen=True)
class If:
    condition: "Node"
    then: "Node"
    otherwise: "Node"


@dataclass(frozen=True)
class While:
    condition: "Node"
    body: "Node"


@dataclass(frozen=True)
class For:
    name: str
    words: tuple[Word, ...]
    body: "Node"


Node = Simple | Redirected | Pipeline | Chain | Prefixed | If | While | For
