"""Reduces a screen's tree to what a person would read or touch."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from espressogym.runtime.screen import Element, Screen
from espressogym.spec.trace import Bounds

_LONGEST_WORDS = 400
# A touchable view with more texts than a row has is a page, and they are listed one by one.
_MOST_TEXTS_IN_A_LABEL = 6
_TOGGLES = ("switch", "checkbox", "radio")
# What a tokenizer or a chat template would take for its own, and what splits a line.
_NOT_PLAIN = re.compile("<(?=[|/A-Za-z_\uff5c])|[\x85\u2028\u2029]")


@dataclass(frozen=True)
class UiElement:
    index: int
    # button, field, switch, checkbox, radio, toggle, slider, progress, list, image or text.
    role: str
    label: str
    # A field's text, or a slider's position.
    value: str
    # Of checked, unchecked, selected, focused, disabled, password and horizontal.
    states: tuple[str, ...]
    # How many listed elements it lies within.
    depth: int
    node: Element = field(repr=False, compare=False)

    @property
    def id(self) -> str:
        return self.node.short_id

    @property
    def bounds(self) -> Bounds:
        return self.node.bounds

    def to_json(self) -> dict[str, Any]:
        names = ("index", "role", "label", "value", "states", "id", "bounds")
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        words = [f"[{self.index}] {self.role}"]
        if self.label:
            words.append(quote(self.label))
        # A label that was borrowed from the row may be a neighbour's.
        borrowed = "checkable" in self.node.flags and not any(map(_words, self.node.walk()))
        if self.id and (borrowed or not self.label):
            words.append(f"id={quote(self.id)}")
        if self.value or self.role == "field":
            words.append(f"value={quote(self.value)}")
        if self.role == "slider":
            # It is set by touching a point along it.
            words.append(f"x={self.bounds[0]}..{self.bounds[2]} y={self.node.centre[1]}")
        return " ".join([*words, *self.states])


def quote(value: object) -> str:
    """As JSON on one line, so that an app's words cannot pass for the prompt's."""
    text = json.dumps(value, ensure_ascii=False)
    return _NOT_PLAIN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def shown_text(node: Element) -> str:
    return shorten("•" * len(node.text) if "password" in node.flags else node.text)


def has_area(node: Element) -> bool:
    left, top, right, bottom = node.bounds
    return left < right and top < bottom


def list_elements(screen: Screen) -> list[UiElement]:
    listed: list[UiElement] = []

    def visit(node: Element, depth: int, in_label: bool) -> None:
        label = ""
        if is_control := _is_control(node):
            label, in_label = _label(node)
        elif not in_label:
            label = _words(node)
        if (is_control or label) and has_area(node):
            value = shown_text(node) if node.editable else shorten(node.state)
            states = tuple(_states(node))
            listed.append(UiElement(len(listed), _role(node), label, value, states, depth, node))
            depth += 1
        for child in node.children:
            visit(child, depth, in_label)

    for window in screen.windows:
        visit(window, 0, False)
    return listed


def _is_control(node: Element) -> bool:
    flags = node.flags
    # A list that fits the screen says that it is clickable, but only its rows are.
    if node.class_name.endswith(("ListView", "GridView")):
        return "scrollable" in flags
    return node.touchable or "checkable" in flags or "scrollable" in flags or bool(node.state)


def _label(node: Element) -> tuple[str, bool]:
    """Also says whether the texts inside it have gone into the label."""
    if node.editable:
        hint = node.hint.replace("\n", " | ")
        return shorten(" | ".join(dict.fromkeys(filter(None, (node.description, hint))))), False
    inner = list(_loose_words(node))
    if "scrollable" in node.flags or len(inner) > _MOST_TEXTS_IN_A_LABEL:
        return _words(node), False
    label = " | ".join(dict.fromkeys(filter(None, (_words(node), *inner))))
    # A bare switch goes by its row. A bare icon's id says more than its neighbour would.
    return label or (node.name if "checkable" in node.flags or not node.short_id else ""), True


def _loose_words(node: Element) -> Iterator[str]:
    for child in node.children:
        if not _is_control(child):
            if words := _words(child):
                yield words
            yield from _loose_words(child)


def _words(node: Element) -> str:
    text, description = shown_text(node).strip(), shorten(node.description.strip())
    return f"{text} | {description}" if text and description not in text else text or description


def shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_WORDS else text[:_LONGEST_WORDS] + "…"


def _role(node: Element) -> str:
    name = (node.role or node.class_name.rpartition(".")[2]).lower()
    if node.editable:
        return "field"
    if "scrollable" in node.flags:
        return "list"
    toggle = next((role for role in _TOGGLES if role in name), None)
    if "checkable" in node.flags or (toggle and node.role):
        return toggle or "toggle"
    if name in ("seekbar", "ratingbar"):
        return "slider"
    if node.touchable:
        return "button"
    if node.state:
        return "progress" if name == "progressbar" else "slider"
    return "text" if node.text else "image"


def _states(node: Element) -> Iterator[str]:
    flags = node.flags
    if "checkable" in flags:
        yield "checked" if "checked" in flags else "unchecked"
    yield from (state for state in ("selected", "password", "horizontal") if state in flags)
    if "focused" in flags and node.editable:
        yield "focused"
    if "enabled" not in flags and node.touchable:
        yield "disabled"
