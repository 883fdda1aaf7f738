"""Turns deeds and sights into a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from espressogym.label.goal.clauses import Composer
from espressogym.label.goal.deeds import read_deeds
from espressogym.label.goal.english import listed, sentence
from espressogym.label.goal.gestures import Deed, Unwordable
from espressogym.label.goal.outcomes import describe_outcome, read_sights
from espressogym.source.effects import Effect
from espressogym.source.resources import AppWords
from espressogym.spec.reasons import Reason

# Past this a goal is a script, and a shorter stretch of the test makes a better task.
_MAX_CLAUSES = 8
_MAX_DEEDS = 10
_MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Goal:
    text: str
    deeds: list[Deed]
    states_outcome: bool


def word_goal(actions: Sequence[Effect], checks: Sequence[Effect], words: AppWords) -> Goal:
    """Raises Unwordable."""
    sights = read_sights(checks, words)
    deeds = read_deeds(actions, words)
    place, clauses = Composer(deeds, sights).compose()
    if not clauses:
        raise Unwordable(Reason.NO_GOAL, "the test leaves nothing for a person to do")
    goal = _join(place, clauses)
    if len(clauses) > _MAX_CLAUSES or len(deeds) > _MAX_DEEDS or len(goal) > _MAX_CHARACTERS:
        raise Unwordable(Reason.NO_GOAL, f"a goal would be a script of {len(deeds)} gestures")
    outcome = describe_outcome(sights, checks, goal)
    text = f"{goal} The app should then {outcome}." if outcome else goal
    return Goal(text, deeds, states_outcome=bool(outcome))


def _join(place: str, clauses: list[str]) -> str:
    opening = f"in {place}, " if place else ""
    sentences = []
    size = 3 if len(clauses) != 4 else 2
    for at in range(0, len(clauses), size):
        part = clauses[at : at + size]
        long_pair = len(part) == 2 and re.search(" and |, then ", part[0])
        joint = ", and " if ", then " in part[0] else ", then "
        text = joint.join(part) if long_pair else listed(part)
        sentences.append(sentence((opening if at == 0 else "then ") + text))
    return " ".join(sentences)
