"""Guesses the gesture that does what a test did by calling a view."""

import re

from espressogym.control.targets import find, scroll_gesture, tap_on, target_of
from espressogym.qualify.words import mentions
from espressogym.runtime.screen import Element, Screen
from espressogym.spec.case import Case
from espressogym.spec.trace import BACK, ENTER, Gesture, Step

_OPENS_MORE = re.compile(r"drawer|navigat|menu|more|open", re.IGNORECASE)
_POSITION = re.compile(r"(?:^|current=)(-?\d+(?:\.\d+)?)(?:$|,)")


def bridges(screen: Screen, wanted: Screen, case: Case) -> list[Step]:
    """Steps that might lead from one screen towards the other, the likeliest first."""
    if not screen.windows:
        return []
    sliders = [
        tap_on(each)
        for each in screen.elements
        if position_of(each) is not None
        and position_of(find(wanted, target_of(each), {})) not in (None, position_of(each))
    ]
    lists = [each for each in screen.elements if "scrollable" in each.flags]
    lists.sort(key=lambda each: "horizontal" in each.flags)
    scrolls = [
        Step(gesture=scroll_gesture(each, forward=forward), scroll=True)
        for forward in (True, False)
        for each in lists
    ]
    clues = " ".join([*(each.source for each in case.program.blocks), *wanted.facts - screen.facts])

    def unlikeliness(element: Element) -> int:
        if mentions(clues, element.name) or mentions(clues, element.short_id):
            return 0
        return 1 if _OPENS_MORE.search(element.description) else 2

    buttons = [each for each in screen.elements if each.is_button]
    named, menus, others = (
        [tap_on(each) for each in buttons if unlikeliness(each) == rank] for rank in range(3)
    )
    keys = [Step(gesture=key) for key in ([ENTER, BACK] if screen.focused_field else [BACK])]
    return [*sliders, *scrolls, *named, *menus, *_pulls(screen), *keys, *others]


def position_of(slider: Element | None) -> float | None:
    found = _POSITION.search(slider.state) if slider else None
    return float(found[1]) if found else None


def _pulls(screen: Screen) -> list[Step]:
    """A drawer from either edge, and a pull to refresh."""
    left, top, right, bottom = screen.windows[0].bounds
    x, y = screen.windows[0].centre
    ends = [((left + 1, y), (right - 1, y)), ((right - 1, y), (left + 1, y))]
    ends.append(((x, (top + y) // 2), (x, (y + bottom) // 2)))
    return [Step(gesture=Gesture(kind="swipe", at=at, to=to)) for at, to in ends]
