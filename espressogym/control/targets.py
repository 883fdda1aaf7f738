"""Describes an element, and finds it again in another episode."""

import re
from collections.abc import Mapping

from espressogym.control.actions import Direction
from espressogym.runtime.screen import Element, Screen
from espressogym.spec.case import fill
from espressogym.spec.trace import Bounds, Gesture, Point, Step, Target

SCROLL_MILLIS = 1000
_DIGITS = re.compile(r"\d+")


def target_of(element: Element) -> Target:
    return Target(
        class_name=element.class_name,
        resource_id=element.resource_id,
        name=element.name,
        bounds=element.bounds,
        editable=element.editable,
        checkable="checkable" in element.flags,
    )


def tap_on(element: Element) -> Step:
    return Step(gesture=Gesture(kind="tap", at=element.centre), target=target_of(element))


def field_end(bounds: Bounds) -> Point:
    """Near the end of a field, so that the cursor lands after any text."""
    left, top, right, bottom = bounds
    return right - (right - left) // 5, (top + bottom) // 2


def find(screen: Screen, target: Target, values: Mapping[str, str]) -> Element | None:
    """Of the elements that fit, the one nearest to where the target was."""
    name = fill(target.name, values)
    alike = [
        each
        for each in screen.elements
        if (each.class_name, each.resource_id) == (target.class_name, target.resource_id)
    ]
    fitting = [each for each in alike if each.name == name]
    if not fitting and not any("scrollable" in a.flags for e in alike for a in e.ancestors()):
        # A clock or a counter reads differently, and a field may lose its hint. In a list,
        # though, another number is another row.
        fitting = [
            each
            for each in alike
            if _overlap(each.bounds, target.bounds)
            and (each.editable or _DIGITS.sub("0", each.name) == _DIGITS.sub("0", name))
        ]
    return min(fitting, key=lambda each: _distance(each.bounds, target.bounds), default=None)


def aim(screen: Screen, step: Step, values: Mapping[str, str]) -> Gesture | None:
    """The step's gesture for this screen, or None if its target is not to be had."""
    gesture = step.gesture
    if gesture.kind == "type":
        focused = screen.focused_field
        if step.target and (focused is None or focused is not find(screen, step.target, values)):
            return None
        return gesture.model_copy(update={"text": fill(gesture.text, values)})
    if step.target is None or gesture.kind == "key":
        return gesture
    element = find(screen, step.target, values)
    if element is None:
        return None
    at, to = (_moved(p, step.target.bounds, element.bounds) for p in (gesture.at, gesture.to))
    if gesture.kind == "swipe":
        return gesture.model_copy(update={"at": at, "to": to})
    for point in (at, element.centre):
        if not element.touchable or screen.element_at(point) is element:
            return gesture.model_copy(update={"at": point})
    return None


def _moved(point: Point, old: Bounds, new: Bounds) -> Point:
    x, y = (
        new[axis]
        + (point[axis] - old[axis])
        * (new[axis + 2] - new[axis])
        // max(1, old[axis + 2] - old[axis])
        for axis in (0, 1)
    )
    return x, y


def _overlap(one: Bounds, other: Bounds) -> bool:
    return all(one[axis] < other[axis + 2] and other[axis] < one[axis + 2] for axis in (0, 1))


def _distance(one: Bounds, other: Bounds) -> int:
    return sum(abs(a - b) for a, b in zip(one, other, strict=True))


def scroll_gesture(scrollable: Element, *, forward: bool) -> Gesture:
    """Moves on by less than a screenful, slowly, so that nothing flies past unseen."""
    ends = stroke(scrollable.bounds, "left" if "horizontal" in scrollable.flags else "up")
    at, to = ends if forward else ends[::-1]
    return Gesture(kind="swipe", at=at, to=to, millis=SCROLL_MILLIS)


def stroke(bounds: Bounds, finger: Direction) -> tuple[Point, Point]:
    """The ends of a swipe across the middle three fifths."""
    left, top, right, bottom = bounds
    x, y = (left + right) // 2, (top + bottom) // 2
    across, down = (right - left) * 3 // 10, (bottom - top) * 3 // 10
    dx, dy = {"left": (-across, 0), "right": (across, 0), "up": (0, -down), "down": (0, down)}[
        finger
    ]
    return (x - dx, y - dy), (x + dx, y + dy)
