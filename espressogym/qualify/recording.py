"""Makes steps of the raw events that the test's own actions leave."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from espressogym.control.targets import target_of
from espressogym.qualify.words import with_placeholders
from espressogym.runtime.screen import Element, Screen, parse_bounds
from espressogym.spec.trace import BACK, ENTER, Gesture, Step

Event = Mapping[str, Any]
_TOUCH_SLOP = 20
_LONG_PRESS_MILLIS = 400
_DIRECT_GESTURES = {
    "OnClick": Gesture(kind="tap"),
    "OnLongClick": Gesture(kind="long_press"),
    "InsertTextAtCursor": Gesture(kind="type"),
    "SetText": Gesture(kind="type", replace=True),
    "Dismiss": BACK,
    **dict.fromkeys(("ImeAction", "OnImeAction", "PerformImeAction", "sendImeAction"), ENTER),
}


@dataclass
class Recorded:
    step: Step
    block: int
    # Every screen since the previous step. The last is the one that this step was taken on.
    screens: list[Screen]


@dataclass
class Landmark:
    """A checkpoint that the test reached without a gesture."""

    checkpoint: str
    screens: list[Screen]


@dataclass
class Recording:
    values: Mapping[str, str]
    entries: list[Recorded | Landmark] = field(default_factory=list)
    # Those after the last entry.
    screens: list[Screen] = field(default_factory=list)

    @property
    def steps(self) -> list[Recorded]:
        return [each for each in self.entries if isinstance(each, Recorded)]

    def mark(self, checkpoint: str) -> None:
        self.entries.append(Landmark(checkpoint, self.screens))
        self.screens = self.screens[-1:]

    def see(self, screen: Screen) -> None:
        if not self.screens or self.screens[-1].xml != screen.xml:
            self.screens.append(screen)

    def add(self, block: int, events: Sequence[Event]) -> None:
        """The screen on which the block began must have been seen."""
        screen = self.screens[-1]
        down: Event | None = None
        for event in events:
            step = None
            if event["kind"] == "screen":
                screen = Screen(event["xml"])
                self.see(screen)
            elif event["kind"] != "pointer":
                step = _other_step(event, screen)
            elif event["down"]:
                down = down or event
            elif down:
                step, down = _touch(down, event, screen), None
            if step:
                self._keep(step, block, screen)
        self.see(screen)

    def _keep(self, step: Step, block: int, screen: Screen) -> None:
        text = with_placeholders(step.gesture.text, self.values)
        target = step.target and step.target.model_copy(
            update={"name": with_placeholders(step.target.name, self.values)}
        )
        step = Step(gesture=step.gesture.model_copy(update={"text": text}), target=target)
        self.entries.append(Recorded(step, block, self.screens or [screen]))
        self.screens = []


def _touch(down: Event, up: Event, screen: Screen) -> Step:
    at, to = (down["x"], down["y"]), (up["x"], up["y"])
    millis = up["millis"] - down["millis"]
    if math.dist(at, to) > _TOUCH_SLOP:
        return Step(gesture=Gesture(kind="swipe", at=at, to=to, millis=max(millis, 1)))
    element = screen.element_at(at)
    gesture = Gesture(kind="long_press" if millis >= _LONG_PRESS_MILLIS else "tap", at=at)
    return _on(element, gesture)


def _other_step(event: Event, screen: Screen) -> Step | None:
    if event["kind"] == "text":
        return _on(screen.focused_field, Gesture(kind="type", text=event["text"]))
    if event["kind"] == "key":
        return Step(gesture=Gesture(kind="key", key=event["code"]))
    gesture = _DIRECT_GESTURES.get(event["name"])
    if gesture is None or "bounds" not in event:
        return None
    bounds = parse_bounds(event["bounds"])
    there = [each for each in screen.elements if each.bounds == bounds and each.touchable]
    if not there:
        return None
    if gesture.kind == "key":
        return _on(there[-1] if gesture == ENTER else None, gesture)
    if gesture.kind == "type":
        there = [each for each in there if each.editable] or there
        return _on(there[-1], gesture.model_copy(update={"text": event.get("text", "")}))
    return _on(there[-1], gesture.model_copy(update={"at": there[-1].centre}))


def _on(element: Element | None, gesture: Gesture) -> Step:
    return Step(gesture=gesture, target=target_of(element) if element else None)
