"""A screen's tree, from the episode's socket or from `uiautomator dump`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree import ElementTree

from espressogym.spec.trace import Bounds, Point

_NUMBER = re.compile(r"-?\d+")
# A switch or an icon is named by the row that it is in.
_ROW_DEPTH = 3


@dataclass(eq=False)
class Element:
    class_name: str
    bounds: Bounds
    resource_id: str
    text: str
    description: str
    hint: str
    # A slider's position, or the like.
    state: str
    # What Compose says it is, such as Switch or Tab.
    role: str
    # The attributes that are "true", such as clickable, checked, editable and scrollable.
    flags: frozenset[str]
    parent: "Element | None" = field(default=None, repr=False)
    children: list["Element"] = field(default_factory=list, repr=False)

    @property
    def editable(self) -> bool:
        return "editable" in self.flags or self.class_name.endswith("EditText")

    @property
    def touchable(self) -> bool:
        return self.editable or not self.flags.isdisjoint(("clickable", "long-clickable"))

    @property
    def is_button(self) -> bool:
        return self.touchable and not self.editable and "enabled" in self.flags

    @property
    def short_id(self) -> str:
        return self.resource_id.rpartition("/")[2]

    @property
    def centre(self) -> Point:
        left, top, right, bottom = self.bounds
        return (left + right) // 2, (top + bottom) // 2

    @cached_property
    def name(self) -> str:
        """What a person would call it. A field's name does not change as it is filled."""
        if self.editable:
            return self.description or ("" if self.resource_id else self.hint.partition("\n")[0])
        if not self.touchable and "checkable" not in self.flags:
            return self._own_words()
        for holder in [self, *self.ancestors()][:_ROW_DEPTH]:
            if "scrollable" in holder.flags:
                break
            if words := next(filter(None, (each._own_words() for each in holder.walk())), ""):
                return words
        return ""

    def contains(self, point: Point) -> bool:
        left, top, right, bottom = self.bounds
        return left <= point[0] < right and top <= point[1] < bottom

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator["Element"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def _own_words(self) -> str:
        return "" if self.editable else (self.text or self.description).partition("\n")[0]


class Screen:
    def __init__(self, xml: str) -> None:
        self.xml = xml
        root = ElementTree.fromstring(xml)
        self.activity = root.get("activity", "")
        self.windows = [_element(node, None) for node in root]
        # In drawing order.
        self.elements = [each for window in self.windows for each in window.walk()]

    @property
    def focused_field(self) -> Element | None:
        return next((e for e in self.elements if e.editable and "focused" in e.flags), None)

    @property
    def takes_keys(self) -> bool:
        """A view of the app's own making may do so without saying that it is editable."""
        return any("focused" in e.flags and (e.editable or not e.children) for e in self.elements)

    def element_at(self, point: Point) -> Element | None:
        """What a touch there would reach, or failing that, what is drawn there."""
        under = [each for each in reversed(self.elements) if each.contains(point)]
        return next((each for each in under if each.touchable), under[0] if under else None)

    @cached_property
    def facts(self) -> frozenset[str]:
        """What the screen says, without layout, focus or passing messages."""
        facts = {fact for window in self.windows for fact in _facts(window)}
        return frozenset(facts | {f"activity: {self.activity}"} if self.activity else facts)


def parse_bounds(text: str) -> Bounds:
    left, top, right, bottom = map(int, _NUMBER.findall(text))
    return left, top, right, bottom


def _element(node: ElementTree.Element, parent: Element | None) -> Element:
    texts = ("resource-id", "text", "content-desc", "hint", "state", "role")
    flags = frozenset(key for key, value in node.items() if value == "true" and key not in texts)
    bounds = parse_bounds(node.attrib["bounds"])
    resource_id, text, description, hint, state, role = (node.get(key, "") for key in texts)
    class_name = node.get("class", "")
    element = Element(
        class_name, bounds, resource_id, text, description, hint, state, role, flags, parent
    )
    element.children = [_element(child, element) for child in node]
    return element


def _facts(element: Element) -> Iterator[str]:
    if "transient" in element.flags:
        return
    short_id = element.short_id
    # The system's own views differ from one device to the next.
    if short_id and not element.resource_id.startswith("android:"):
        yield f"view: {short_id}"
    if element.editable:
        yield f"field {short_id or element.name}: {element.text}"
    else:
        yield from (f"text: {line}" for line in element.text.split("\n") if line.strip())
    if element.description:
        yield f"description: {element.description}"
    if "checkable" in element.flags:
        state = "checked" if "checked" in element.flags else "unchecked"
        yield f"{state}: {element.name or short_id}"
    if "selected" in element.flags and (element.name or short_id):
        yield f"selected: {element.name or short_id}"
    if element.state:
        yield f"state of {short_id or element.name}: {element.state}"
    for child in element.children:
        yield from _facts(child)
