"""Judges by rules whether a test is a task that a person would want done."""

import re
from collections.abc import Sequence

from espressogym.label.goal.compose import Goal
from espressogym.label.goal.gestures import Doing
from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Effect, Verb

SINGLE_GESTURE = "single_gesture"

_TEST_SCREEN = re.compile(r"\wTest(Activity|Fragment)\b")
_TO_START = re.compile(r"To(Start|Top|Beginning)")
_DISMISSING_HELPER = re.compile(r"\b(dismiss|close|skip)\w*If[A-Z]")
_DISMISSAL = re.compile(
    r"(?i)(not now|no,? thanks|(maybe )?later|skip|close|dismiss|cancel|ok|got it|allow|deny)\W*"
)


def asks_for_nothing(goal: Goal, actions: Sequence[Effect]) -> bool:
    """Going back or scrolling about to no end, or closing what may not even appear."""
    is_aimless = all(deed.is_aimless for deed in goal.deeds) and not goal.states_outcome
    return is_aimless or _scrolls_there_and_back(actions) or _only_dismisses(goal, actions)


def _scrolls_there_and_back(actions: Sequence[Effect]) -> bool:
    if len(actions) < 2 or any(action.verb is not Verb.SCROLL for action in actions):
        return False
    last = actions[-1].call
    return bool(_TO_START.search(last.name)) or [str(a) for a in last.args] == ["0"]


def _only_dismisses(goal: Goal, actions: Sequence[Effect]) -> bool:
    if not all(action.optional and not action.repeated for action in actions):
        return False
    by_name = all(_DISMISSING_HELPER.search(" ".join(action.via)) for action in actions)
    return by_name or all(_DISMISSAL.fullmatch(deed.target.label) for deed in goal.deeds)


def weaknesses(test: AnalysedTest, goal: Goal) -> list[str]:
    """Flags that users may filter on."""
    deeds = goal.deeds
    is_wordless = '"' not in goal.text and all(deed.is_guesswork for deed in deeds)
    found = {
        SINGLE_GESTURE: len(deeds) == deeds[0].count == 1 and deeds[0].doing is not Doing.ENTER,
        "guessed_names": any(deed.is_guesswork for deed in deeds),
        "widget_exercise": is_wordless or _launches_test_screen(test),
    }
    return [flag for flag, holds in found.items() if holds]


def _launches_test_screen(test: AnalysedTest) -> bool:
    effects = (*test.run.fixture, *test.run.effects)
    launches = (effect.call for effect in effects if effect.verb is Verb.LIFECYCLE)
    names = (f"{part.name} {part.type}" for call in launches for part in call.walk())
    return any(map(_TEST_SCREEN.search, names))
