"""What every dialect does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Exchange, Prompt
from espressogym.control.dialects.narration import narrate
from espressogym.control.gestures import clamp, node_of
from espressogym.control.observation import Observation
from espressogym.spec.trace import Point

LONGEST_REPLY = 100_000
REMEMBERED_STEPS = 20
_LONGEST_SHOWN_REPLY = 2000


class Dialect(ABC):
    """How a family of models is prompted, and how it words an action."""

    name: str
    # Its prompt has no element list, so observations need a screenshot.
    needs_screenshot = False
    # The latest steps that stay in the conversation with their screens. Earlier ones get a line.
    shown_steps = 0

    def prompt(self, goal: str, seen: Observation, history: Sequence[Exchange] = ()) -> Prompt:
        """The whole request for one step. It shows the screenshot if `seen` has one."""
        told = max(0, len(history) - self.shown_steps)
        lines = [
            f"Step {number + 1}: {self._recall(history[number])}"
            for number in range(max(0, told - REMEMBERED_STEPS), told)
        ]
        first, *later = [*(each.observation for each in history[told:]), seen]
        prompt = self._opening(goal, lines, first)
        for step, after in zip(history[told:], later, strict=True):
            prompt += Prompt.of("assistant", step.reply[-_LONGEST_SHOWN_REPLY:] or "(nothing)")
            prompt += self.follow_up(after, step.feedback)
        return prompt

    def follow_up(self, seen: Observation, feedback: str = "") -> Prompt:
        """The next user message, for a trainer that grows one conversation from `prompt`."""
        return Prompt.of("user", feedback and f"Invalid action: {feedback}", *self._screen(seen))

    def parse(self, reply: str, seen: Observation) -> Action:
        """Raises InvalidAction and nothing else."""
        if not isinstance(reply, str) or len(reply) > LONGEST_REPLY:
            raise InvalidAction(f"A reply is a text of at most {LONGEST_REPLY} characters.")
        return self._parse(reply, seen)

    @abstractmethod
    def render(self, action: Action, seen: Observation) -> str:
        """The reply that asks for this. Raises InvalidAction if the dialect has no words for it."""

    def space(self, seen: Observation) -> Point:
        """The width and height of the screen in this dialect's coordinates."""
        return seen.size

    @abstractmethod
    def _parse(self, reply: str, seen: Observation) -> Action: ...

    @abstractmethod
    def _opening(self, goal: str, steps: list[str], seen: Observation) -> Prompt: ...

    def _screen(self, seen: Observation) -> tuple[str | bytes | None, ...]:
        return (seen.screenshot,)

    def _recall(self, step: Exchange) -> str:
        said = "no action"
        with suppress(InvalidAction):
            said = self._retell(self.parse(step.reply, step.observation), step.observation)
        return f"{said} (invalid: {step.feedback})" if step.feedback else said

    def _retell(self, action: Action, seen: Observation) -> str:
        return narrate(action, seen)

    def _place(self, point: object, seen: Observation, prefix: str = "") -> dict[str, int]:
        """A model's point as an Action's `x` and `y`."""
        (width, height), size = self.space(seen), seen.size
        match point:
            case [int() | float() as x, int() | float() as y] if bool not in (type(x), type(y)):
                if not (0 <= x <= width and 0 <= y <= height):
                    raise InvalidAction(f"That point is off the screen, which is {width}x{height}.")
                at = clamp((round(x * size[0] / width), round(y * size[1] / height)), size)
                return {f"{prefix}x": at[0], f"{prefix}y": at[1]}
        raise InvalidAction("This action needs a point: two numbers, x and y.")

    def _coordinates(self, point: Point, seen: Observation) -> Point:
        (width, height), size = self.space(seen), seen.size
        return round(point[0] * width / size[0]), round(point[1] * height / size[1])

    def _unsayable(self, what: str) -> InvalidAction:
        return InvalidAction(f"The dialect {self.name} has no words for {what}.")

    def _require_focus(self, action: Action, seen: Observation) -> None:
        """For a dialect that types only into the focused field."""
        field = seen.screen.focused_field
        if action.placed and not (field and field is node_of(action, seen)):
            raise self._unsayable("typing into a field that has no focus")
