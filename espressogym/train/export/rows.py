"""Words an episode's steps as the prompts that an agent would get, each with its answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from espressogym.control.actions import InvalidAction
from espressogym.control.dialects import DEFAULT_DIALECT, Dialect, Prompt, find_dialect
from espressogym.control.dialects.pictures import resized
from espressogym.control.observation import Observation
from espressogym.control.observe import scaled
from espressogym.spec.errors import EspressoGymError
from espressogym.train.playing import EpisodeOptions, Sight
from espressogym.train.rollout import Rollout, Turn


@dataclass(frozen=True)
class Wording:
    """What is None stays as it was in the rollout."""

    dialect: str | None = None
    vision: bool | None = None
    width: int | None = None
    tool_calls: bool = False

    def __post_init__(self) -> None:
        if self.tool_calls and (self.dialect or self.vision or self.width):
            raise EspressoGymError("Tool-call tasks have no dialect and no screenshots.")
        if self.dialect and find_dialect(self.dialect).needs_screenshot and self.vision is False:
            raise EspressoGymError(f"{self.dialect} needs screenshots. Drop --no-vision.")


def conversations(rollout: Rollout, wording: Wording) -> Iterator[tuple[int, Prompt]]:
    """For each valid step, its number and its prompt with the reply. Raises InvalidAction.

    An invalid step is nothing to learn, but stays in the history of those after it.
    """
    own = find_dialect(rollout.dialect or DEFAULT_DIALECT)
    dialect = find_dialect(wording.dialect) if wording.dialect else own
    prompts = [turn.prompt for turn in rollout.turns if turn.prompt]
    saw_images = any(each.images for each in prompts) or not prompts
    vision = dialect.needs_screenshot or (saw_images if wording.vision is None else wording.vision)
    if (wording.vision or dialect.needs_screenshot) and not all(
        turn.observation and turn.observation.screenshot for turn in rollout.turns
    ):
        raise InvalidAction("No screenshots were recorded.")
    options = EpisodeOptions(dialect=dialect.name, vision=vision)
    same_words = dialect is own and wording.width is None
    turns: tuple[Turn, ...] = ()
    for number, turn in enumerate(rollout.turns):
        assert turn.observation
        seen = _shown(turn.observation, wording.width) if vision else turn.observation
        reply = turn.reply if same_words and turn.reply else _reply(turn, seen, dialect)
        if turn.valid:
            prompt = turn.prompt if same_words and vision == saw_images else None
            sight = Sight(rollout.goal, seen, turns, rollout.budget - number, options, Random(0))
            yield number, (prompt or sight.prompt) + Prompt.of("assistant", reply)
        turns += (turn.model_copy(update={"observation": seen, "reply": reply}),)


def _shown(seen: Observation, width: int | None) -> Observation:
    if not (width and seen.screenshot):
        return seen
    return replace(seen, screenshot=resized(seen.screenshot, scaled(seen.size, width)))


def _reply(turn: Turn, seen: Observation, dialect: Dialect) -> str:
    if turn.action:
        with suppress(*([] if turn.valid else [InvalidAction])):
            return dialect.render(turn.action, seen)
    return turn.reply or "(nothing)"
