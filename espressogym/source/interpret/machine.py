"""The interpreter's state."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from espressogym.source import syntax
from espressogym.source.declarations import Class, Declaration, Function, Property
from espressogym.source.effects import Effect, Kind, Verb
from espressogym.source.interpret.objects import Env, Instance
from espressogym.source.symbols import Symbols
from espressogym.source.values import Expr

# Helpers that call each other can cost exponential time.
MAX_CALLS = 20_000
MAX_DEPTH = 24


class TooComplexError(Exception):
    """The test makes more helper calls than the interpreter follows."""


class ShapeKnown(Exception):
    """Ends a shallow run."""


class Machine(ABC):
    def __init__(self, symbols: Symbols, *, in_depth: bool) -> None:
        self.symbols = symbols
        # The census needs no constant of the app, and nothing after a check that follows an action.
        self.in_depth = in_depth
        self.has_acted = False
        # Kaspresso retries every failing check, and scrolls to its view.
        self.retries_checks = False
        self.effects: list[Effect] = []
        self.test: Instance | None = None
        self.calls: tuple[Expr, ...] = ()
        self.stack: list[object] = []
        # Each helper that ran, in the order of first use.
        self.helpers: dict[Function, None] = {}
        self.budget = MAX_CALLS
        self.singletons: dict[Class, Instance] = {}
        self.globals: dict[Property, Expr] = {}
        # How many constructs of each kind enclose the present point.
        self.branches = self.loops = self.swallowing = self.retrying = self.view_actions = 0
        self.constructing = self.catching = 0
        # The `return`, `throw`, `break` or `continue` that is under way.
        self.jump: str | None = None

    def emit(
        self,
        kind: Kind,
        verb: Verb,
        call: Expr,
        target: Expr | None = None,
        *,
        typed: Expr | None = None,
        waits: bool = False,
    ) -> None:
        if kind is Kind.CHECK and self.swallowing:
            kind, verb = Kind.WAIT, Verb.IDLE
        # A loop that only retries does its action once, and for certain.
        optional = bool(self.branches or self.swallowing > self.retrying)
        repeated = self.loops > self.retrying
        waits = waits or bool(self.retrying) or (verb is Verb.VIEW and self.retries_checks)
        self.effects.append(
            Effect(kind, verb, call, target, typed, self.calls, optional, repeated, waits)
        )
        if kind is Kind.CHECK and self.has_acted and not (self.in_depth or self.view_actions):
            raise ShapeKnown
        self.has_acted |= kind is Kind.ACTION

    @abstractmethod
    def evaluate(self, node: syntax.Node, env: Env, discarded: bool = False) -> Expr:
        """`discarded` tells that nothing uses the result, so a call is there for its effect."""

    @abstractmethod
    def construct(
        self, declared: Class, args: Sequence[Expr], keywords: tuple[str | None, ...] = ()
    ) -> Instance: ...

    @abstractmethod
    def choose(self, found: Sequence[Declaration], call: Expr) -> Function | None: ...

    @abstractmethod
    def inline(
        self, function: Function, call: Expr, this: Expr | None, discarded: bool = False
    ) -> Expr: ...
