"""Judges by rules whether a test is a task that a person would want done."""

import re

from espressogym.label.goal.compose import Goal
from espressogym.label.goal.gestures import Doing
from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Verb

SINGLE_GESTURE = "single_gesture"

_TEST_SCREEN = re.compile(r"\wTest(Activity|Fragment)\b")


def asks_for_nothing(goal: Goal) -> bool:
    """Going back or scrolling about, to no end that could be named."""
    return all(deed.is_aimless for deed in goal.deeds) and not goal.states_outcome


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
