"""The interpreter's own kinds of value, its scopes, and its record of a run."""

from dataclasses import dataclass, field

from espressogym.source import syntax
from espressogym.source.declarations import Class, Function, SourceFile
from espressogym.source.values import Expr


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Instance(Expr):
    declaration: Class
    fields: dict[str, Expr] = field(default_factory=dict)
    # What an anonymous object sees around it.
    enclosing: "Env | None" = None
    # Calling its constructor with `args` again gives its equal, and touches nothing.
    rebuildable: bool = False
    # By field: the outermost helper call that last assigned it.
    writers: dict[str, tuple[Expr, ...]] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Named(Expr):
    """A class, a constant of the app, or a resource."""

    # The name as it can be written in any file.
    qualified: str
    declaration: Class | None = None


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Closure(Expr):
    code: syntax.Lambda | syntax.Reference | Function
    env: "Env"
    # Declared as `T.() -> R`.
    has_receiver: bool = False
    arity: int = 0
    # What was running when it was made. A helper that it calls again is no recursion.
    stack: tuple[object, ...] = ()


@dataclass(slots=True)
class Visit:
    """One evaluation of a node. Its effects are those from index `first` up to `last`."""

    first: int
    last: int
    value: Expr
    # For a call into test code: what ran, and the record of its body.
    function: Function | None = None
    trace: "Trace | None" = None
    # For a block: its receiver, and how many helper calls deep it ran.
    receiver: Expr | None = None
    depth: int = 0
    repeated: bool = False
    optional: bool = False


Trace = dict[syntax.Node, list[Visit]]


@dataclass(slots=True)
class Env:
    file: SourceFile
    owner: Class | None
    function: Function | None = None
    parent: "Env | None" = None
    # Implicit receivers, innermost first.
    receivers: tuple[Expr, ...] = ()
    # Set while the test's own file is being recorded.
    trace: Trace | None = None
    variables: dict[str, Expr] = field(default_factory=dict)
    returned: list[Expr] = field(default_factory=list)

    def inner(self, receiver: Expr | None = None) -> "Env":
        receivers = (receiver, *self.receivers) if receiver else self.receivers
        return Env(
            self.file, self.owner, self.function, self, receivers, self.trace, {}, self.returned
        )

    def holding(self, name: str) -> "Env | None":
        env: Env | None = self
        while env and name not in env.variables:
            env = env.parent
        return env


def first_visit(trace: Trace, node: syntax.Node) -> Visit | None:
    visits = trace.get(node)
    return visits[0] if visits else None


def unknown(hint: str = "") -> Expr:
    return Expr("unknown", hint)
