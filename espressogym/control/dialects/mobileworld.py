"""MobileWorld's JSONAction, as its core/server.py plays it."""

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Prompt
from espressogym.control.dialects.json_actions import SHARED_INSTRUCTIONS, Fields, JsonActions
from espressogym.control.dialects.reading import pick
from espressogym.control.gestures import clamp, gesture_of, point_of
from espressogym.control.observation import Observation
from espressogym.spec.trace import Point

_INSTRUCTIONS = f"""\
You operate an Android phone to reach a user's goal, one action a step, from screenshots. The \
actions are:
{{"action_type": "click", "x": 100, "y": 200}}  (also "long_press" and "double_tap")
{{"action_type": "input_text", "text": "TEXT"}}  (into the focused field, without Enter; add \
"clear_text": true to empty it first)
{{"action_type": "scroll", "direction": "down"}}  (shows what lies up or down)
{{"action_type": "swipe", "x": 100, "y": 200, "direction": "left"}}  (the finger moves that way)
{{"action_type": "drag", "start_x": 100, "start_y": 200, "end_x": 300, "end_y": 200}}
{SHARED_INSTRUCTIONS}
Reply in this form:
Thought: ...
Action: {{"action_type": ...}}"""
# In fifths of the screen's width.
_SWIPES = {"up": (0, -2), "down": (0, 2), "left": (-1, 0), "right": (1, 0)}
# The source scrolls down unless it is told "up".
_SCROLLS = {"up": "up", "down": "down", "left": "down", "right": "down"}
_SWIPE_SECONDS = 0.4


class MobileWorld(JsonActions):
    name = "mobileworld"
    needs_screenshot = True
    shown_steps = 2
    _reasoning = "Thought"
    _own_types = ("input_text", "scroll", "swipe", "drag", "finished", "ask_user", "mcp")

    def space(self, seen: Observation) -> Point:
        return seen.image_size

    def _opening(self, goal: str, steps: list[str], seen: Observation) -> Prompt:
        size = "Coordinates are pixels of the screenshot, which is {}x{}.".format(*self.space(seen))
        task = Prompt.of("user", f"Goal: {goal}", *steps, seen.screenshot)
        return Prompt.of("system", _INSTRUCTIONS, size) + task

    def _read_place(self, said: Fields, seen: Observation) -> Fields:
        return self._place([said.get("x"), said.get("y")], seen)

    def _say_place(self, action: Action, seen: Observation) -> Fields:
        return dict(zip("xy", self._coordinates(point_of(action, seen), seen), strict=True))

    def _read_own(self, name: str, said: Fields, seen: Observation) -> Fields:
        match name:
            case "input_text":
                replace = said.get("clear_text") or False
                return {"kind": "type", "text": said.get("text"), "replace": replace}
            case "scroll":
                return {
                    "kind": "scroll",
                    "direction": pick(said.get("direction"), _SCROLLS, "direction"),
                }
            case "finished":
                return {"kind": "finish", "text": said.get("text")}
            case "swipe":
                across, down = pick(said.get("direction") or "up", _SWIPES, "direction")
                middle = {"x": self.space(seen)[0] // 2, "y": self.space(seen)[1] // 2}
                given = {axis: said[axis] for axis in "xy" if said.get(axis) is not None}
                start, fifth = self._read_place(middle | given, seen), seen.size[0] // 10 * 2
                x, y = clamp((start["x"] + across * fifth, start["y"] + down * fifth), seen.size)
                end = {"to_x": x, "to_y": y}
            case "drag":
                start = self._place([said.get("start_x"), said.get("start_y")], seen)
                end = self._place([said.get("end_x"), said.get("end_y")], seen, "to_")
            case _:
                raise InvalidAction("There is no user to ask and no tool. The goal says it all.")
        return {"kind": "swipe", "seconds": _SWIPE_SECONDS, **start, **end}

    def _say_own(self, action: Action, seen: Observation) -> Fields:
        if action.kind == "type":
            self._require_focus(action, seen)
            clear = {"clear_text": True} if action.replace else {}
            return {"action_type": "input_text", "text": action.text, **clear}
        gesture = gesture_of(action, seen)
        for way in ("up", "down"):
            if gesture_of(Action(kind="scroll", direction=way), seen) == gesture:
                return {"action_type": "scroll", "direction": way}
        ends = (*self._coordinates(gesture.at, seen), *self._coordinates(gesture.to, seen))
        names = ("start_x", "start_y", "end_x", "end_y")
        return {"action_type": "drag", **dict(zip(names, ends, strict=True))}
