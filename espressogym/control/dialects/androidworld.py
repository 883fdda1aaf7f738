"""AndroidWorld's JSONAction, as its env/actuation.py plays it and its M3A agent is prompted."""

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Prompt
from espressogym.control.dialects.json_actions import SHARED_INSTRUCTIONS, Fields, JsonActions
from espressogym.control.dialects.pictures import marked
from espressogym.control.dialects.reading import pick
from espressogym.control.elements import has_area, quote, shorten, shown_text
from espressogym.control.gestures import clamp, gesture_of, point_of, same_touch, touch_point
from espressogym.control.observation import Observation
from espressogym.runtime.screen import Element

_INSTRUCTIONS = f"""\
You operate an Android phone to reach a user's goal, one action a step. You are given the steps \
so far and the screen's UI elements, each with an index. If there are screenshots, the second \
shows those indexes. The actions are:
{{"action_type": "click", "index": 3}}  (also "long_press" and "double_tap"; "x" and "y" in \
screen pixels can replace "index")
{{"action_type": "input_text", "text": "TEXT", "index": 3}}  (clicks the field, types, and presses \
Enter; add "clear_text": true to empty it first, or "press_enter": false)
{{"action_type": "scroll", "direction": "down", "index": 3}}  (shows what lies up, down, left or \
right; "index" is optional)
{{"action_type": "drag_and_drop", "touch_xy": [540, 900], "lift_xy": [100, 900]}}
{SHARED_INSTRUCTIONS}
Reply in this form:
Reason: ...
Action: {{"action_type": ...}}"""
# Where the finger goes. Sideways, the source's `swipe` moves against its name.
_SWIPES = {"up": "up", "down": "down", "left": "right", "right": "left"}
_SWIPE_SECONDS = 0.5


def indexed(seen: Observation) -> list[Element]:
    """What `index` counts: leaves, lists and whatever has a description."""
    return [
        node
        for node in seen.screen.elements
        if has_area(node) and (not node.children or _stands_for_itself(node))
    ]


def _stands_for_itself(node: Element) -> bool:
    # To accessibility, a Compose node's own text is a leaf even if the node has children.
    return bool(node.description or node.text or node.editable or "scrollable" in node.flags)


class AndroidWorld(JsonActions):
    name = "androidworld"
    _reasoning = "Reason"
    _own_types = ("input_text", "scroll", "swipe", "drag_and_drop")

    def _opening(self, goal: str, steps: list[str], seen: Observation) -> Prompt:
        task = "\n".join([f"Goal: {goal}", "History:", *(steps or ["No action yet."])])
        return Prompt.of("system", _INSTRUCTIONS) + Prompt.of("user", task, *self._screen(seen))

    def _screen(self, seen: Observation) -> tuple[str | bytes | None, ...]:
        nodes, png = indexed(seen), seen.screenshot
        lines = [f"UI element {index}: {_describe(index, e)}" for index, e in enumerate(nodes)]
        heading = "The screen is {}x{} pixels.".format(*seen.size)
        marks = png and marked(png, [each.bounds for each in nodes], seen.size)
        return "\n".join([heading, *lines]), png, marks

    def _read_place(self, said: Fields, seen: Observation) -> Fields:
        index, point = said.get("index"), [said.get("x"), said.get("y")]
        if index is None:
            return {} if point == [None, None] else self._place(point, seen)
        if point != [None, None]:
            raise InvalidAction("Give index, or x and y, but not both.")
        nodes = indexed(seen)
        if isinstance(index, str) and index.isdecimal() and len(index) < 10:
            index = int(index)
        if type(index) is not int or not 0 <= index < len(nodes):
            raise InvalidAction(f"index must be a whole number below {len(nodes)}.")
        node = nodes[index]
        for each in seen.elements:
            # By number where that is the same, so that the controller notices if it has gone.
            if each.node is node and (
                node.editable or touch_point(node, seen.screen) == node.centre
            ):
                return {"element": each.index}
        return self._place(clamp(node.centre, seen.size), seen)

    def _say_place(self, action: Action, seen: Observation) -> Fields:
        x, y = point = point_of(action, seen)
        nodes = indexed(seen)
        reached = seen.screen.element_at(point)
        for index, node in enumerate(nodes):
            if node.centre == point and (node is reached or "scrollable" not in node.flags):
                return {"index": index}
        for index, node in enumerate(nodes):
            within = reached in (node, *node.ancestors())
            if reached and within and same_touch(point, node.centre, seen.screen, reached):
                return {"index": index}
        return {"x": x, "y": y}

    def _read_own(self, name: str, said: Fields, seen: Observation) -> Fields:
        if name == "input_text":
            text = said.get("text")
            if isinstance(text, str) and text and said.get("press_enter") is not False:
                text += "\n"
            typed = {"kind": "type", "text": text, "replace": said.get("clear_text") or False}
            return typed | self._read_place(said, seen)
        if name == "scroll":
            # The source ignores x and y here, and an index of 0.
            place = self._read_place({"index": said.get("index") or None}, seen)
            return {"kind": "scroll", "direction": said.get("direction"), **place}
        if name == "swipe":
            way = pick(said.get("direction"), _SWIPES, "direction")
            return {"kind": "swipe", "direction": way, "seconds": _SWIPE_SECONDS}
        start = self._place(said.get("touch_xy"), seen)
        return {"kind": "swipe", **start, **self._place(said.get("lift_xy"), seen, "to_")}

    def _say_own(self, action: Action, seen: Observation) -> Fields:
        if action.kind == "type":
            text = action.text or ""
            enters = len(text) > 1 and text.endswith("\n")
            said: Fields = {"action_type": "input_text", "text": text[:-1] if enters else text}
            said |= self._say_place(action, seen) if action.placed else {}
            said |= {"clear_text": True} if action.replace else {}
            return said if enters else said | {"press_enter": False}
        gesture = gesture_of(action, seen)
        if action.kind == "scroll":
            lists = (n for n, node in enumerate(indexed(seen)) if "scrollable" in node.flags)
            for place in ({}, *({"index": index} for index in lists)):
                said = {"action_type": "scroll", "direction": action.direction, **place}
                if gesture_of(Action.of(self._read_own("scroll", said, seen)), seen) == gesture:
                    return said
        return {"action_type": "drag_and_drop", "touch_xy": gesture.at, "lift_xy": gesture.to}


def _describe(index: int, node: Element) -> str:
    """JSON but for its booleans, which the source spells as Python does."""
    texts = {
        "text": shown_text(node),
        "content_description": shorten(node.description),
        "hint_text": shorten(node.hint),
    }
    # In Compose and in lists, the words are a leaf and the state is its holder's.
    holder = next((each for each in (node, *node.ancestors()) if each.touchable), node)
    flags = node.flags | holder.flags
    states = {
        "is_clickable": "clickable" in flags,
        "is_long_clickable": "long-clickable" in flags,
        "is_editable": holder.editable,
        **({"is_scrollable": True} if "scrollable" in node.flags else {}),
        "is_selected": "selected" in flags,
        "is_checked": "checked" in flags,
    }
    pairs = [f'"{name}": {quote(text)}' for name, text in texts.items() if text]
    pairs += [f'"{name}": {state}' for name, state in states.items()]
    return f'{{"index": {index}, {", ".join(pairs)}}}'
