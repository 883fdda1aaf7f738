"""What an agent sees at one moment."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from espressogym.control.actions import Action, Direction, InvalidAction
from espressogym.control.elements import UiElement, list_elements
from espressogym.runtime.screen import Screen
from espressogym.spec.trace import Point


@dataclass(frozen=True)
class Observation:
    """Plain data. Store these fields, and the rest follows from them."""

    # In the format of `uiautomator dump`.
    tree: str = field(repr=False)
    # The screen's width and height, in the pixels that actions use.
    size: Point
    # The package in front.
    app: str = ""
    # A PNG, which may be smaller than the screen.
    screenshot: bytes | None = field(default=None, repr=False)
    # The episode's app, while another is in front.
    left_app: str = ""

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.tree)

    @cached_property
    def elements(self) -> list[UiElement]:
        return list_elements(self.screen)

    @cached_property
    def text(self) -> str:
        """An element a line, indented under the one that holds it."""
        lines = ["  " * each.depth + str(each) for each in self.elements]
        away = self.left_app and f" (the task's app is {self.left_app})"
        return "\n".join([f"App: {self.app or 'none'}{away}", *(lines or ["(no elements)"])])

    @property
    def image_size(self) -> Point:
        """Of the screenshot, or without one, of the screen."""
        width, height = (
            struct.unpack_from(">II", self.screenshot, 16) if self.screenshot else self.size
        )
        return width, height

    def element(self, index: int) -> UiElement:
        if not 0 <= index < len(self.elements):
            count = len(self.elements)
            known = f"elements 0 to {count - 1}" if count else "no elements"
            raise InvalidAction(f"There is no element {index}. This screen has {known}.")
        return self.elements[index]

    def valid_actions(self, texts: Iterable[str] = ("",)) -> list[Action]:
        """What makes sense here, with each of `texts` as the new content of each field."""
        actions, texts = [], list(texts)
        for each in self.elements:
            index, flags = each.index, each.node.flags
            if "disabled" in each.states:
                continue
            if each.role == "list":
                ways: tuple[Direction, ...] = (
                    ("right", "left") if "horizontal" in flags else ("down", "up")
                )
                actions += [Action(kind="scroll", element=index, direction=way) for way in ways]
            elif each.role not in ("text", "image", "progress"):
                actions.append(Action(kind="tap", element=index))
            if each.role == "field":
                actions += [Action(kind="type", element=index, text=t, replace=True) for t in texts]
            elif "long-clickable" in flags and each.role != "list":
                actions.append(Action(kind="long_press", element=index))
        if self.left_app:
            actions.append(Action(kind="open_app", app=self.left_app))
        if self.screen.focused_field:
            actions.append(Action(kind="key", key="enter"))
        return [*actions, Action(kind="back"), Action(kind="wait"), Action(kind="finish")]

    def to_json(self) -> dict[str, Any]:
        """All but the screenshot and the tree."""
        elements = [each.to_json() for each in self.elements]
        return {"app": self.app, "size": self.size, "text": self.text, "elements": elements}

    def __reduce__(self) -> tuple[Any, ...]:
        return Observation, (self.tree, self.size, self.app, self.screenshot, self.left_app)
