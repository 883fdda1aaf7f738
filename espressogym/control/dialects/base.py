"""What every dialect does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Exchange, Prompt
from espressogym.control.observation import Observation

LONGEST_REPLY = 100_000
REMEMBERED_STEPS = 20


class Dialect(ABC):
    """How a family of models is prompted, and how it words an action."""

    name: str
    # Its prompt has no element list, so observations need a screenshot.
    needs_screenshot = False

    @abstractmethod
    def prompt(self, goal: str, seen: Observation, history: Sequence[Exchange] = ()) -> Prompt:
        """The whole request for one step. It shows the screenshot if `seen` has one."""

    @abstractmethod
    def follow_up(self, seen: Observation, feedback: str = "") -> Prompt:
        """The next user message, for a trainer that grows one conversation from `prompt`."""

    def parse(self, reply: str, seen: Observation) -> Action:
        """Raises InvalidAction and nothing else."""
        if not isinstance(reply, str) or len(reply) > LONGEST_REPLY:
            raise InvalidAction(f"A reply is a text of at most {LONGEST_REPLY} characters.")
        return self._parse(reply, seen)

    @abstractmethod
    def render(self, action: Action, seen: Observation) -> str:
        """The reply that asks for this. Raises InvalidAction if the dialect has no words for it."""

    @abstractmethod
    def _parse(self, reply: str, seen: Observation) -> Action: ...
