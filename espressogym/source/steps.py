"""A test as a flat run of steps, each of which can be written as a statement of its own."""

from dataclasses import dataclass, field
from functools import cached_property

from espressogym.source import syntax
from espressogym.source.effects import Effect, Kind, Role, role_of
from espressogym.source.values import Expr
from espressogym.spec.label import Position

# A bare `run` could mean a member, as it does in Kaspresso.
PLAIN_OPENING = {"kotlin": "kotlin.run {", "java": "{"}


@dataclass(eq=False)
class Frame:
    """A block around steps: the test's body, a lambda, a branch, a `try` or a helper's body."""

    block: syntax.Block
    # The call or keyword that opens it.
    name: str = ""
    # Source that enters it and, with a closing brace, leaves it.
    opening: str = ""
    # Entering it again, through `opening`, touches nothing.
    reenterable: bool = False
    # Its block stands elsewhere in the file.
    is_helper: bool = False


@dataclass(eq=False)
class Step:
    """A statement, or some links of a call chain."""

    position: Position
    effects: tuple[Effect, ...]
    # The blocks around it, outermost first, and the statement of each that holds it.
    frames: tuple[Frame, ...]
    statements: tuple[syntax.Statement, ...]
    # It alone, as a statement of its innermost frame. Empty for what a scope does on entry or exit.
    source: str
    # The offset of the statement that its marker must precede. None if no block can take one.
    marker_offset: int | None
    # It is all of its innermost statement.
    is_statement: bool = False
    # For a link: the text that, added to the step before, continues the chain.
    continuation: str | None = None
    # For a declaration or an assignment: the value.
    value: Expr | None = None
    # Source to repeat it with: a check without its retries, or a declaration without its actions.
    replay: str | None = None
    index: int = field(default=0, init=False)

    @cached_property
    def role(self) -> Role:
        return role_of(self.effects)

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def node(self) -> syntax.Node:
        return self.statements[-1].node

    @property
    def host(self) -> Frame:
        """The innermost frame that cannot be entered again."""
        return next(frame for frame in reversed(self.frames) if not frame.reenterable)

    @property
    def is_delegated(self) -> bool:
        """It lies in a helper with a block body, and the whole test is `= helper()`."""
        body, *inner = self.frames
        return not body.block.braced and any(f.is_helper and f.block.braced for f in inner[:1])

    def of_kind(self, kind: Kind) -> list[Effect]:
        return [effect for effect in self.effects if effect.kind is kind]

    def shares_statement(self, other: "Step", level: int) -> bool:
        """Whether one statement of the frame at `level` holds both."""
        here = slice(level, level + 1)
        same_frame = bool(self.frames[here]) and self.frames[here] == other.frames[here]
        return same_frame and self.statements[level] is other.statements[level]
