"""The `mobile_use` tool call, as in Qwen-VL's cookbooks/mobile_agent.ipynb."""

import json
from typing import Any

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Prompt
from espressogym.control.dialects.grounded import Grounded
from espressogym.control.dialects.narration import narrate
from espressogym.control.dialects.reading import bounded_seconds, json_object, pick
from espressogym.control.elements import quote
from espressogym.control.gestures import gesture_of, point_of
from espressogym.control.observation import Observation

_TOOL = "mobile_use"
_ACTIONS = {
    "key": "Send the key event named in `text`. The key `clear` empties the focused field.",
    "click": "Tap `coordinate`.",
    "long_press": "Hold `coordinate` for `time` seconds.",
    "swipe": "Move a finger from `coordinate` to `coordinate2`.",
    "type": "Type `text` into the focused field. With `clear`, empty the field first.",
    "answer": "Give `text` as the answer, and end the task.",
    "system_button": "Press `button`.",
    "open": "Open the app named in `text`.",
    "wait": "Wait for `time` seconds.",
    "terminate": "End the task with `status`.",
}
_BUTTONS = {"Back": "back", "Home": "home", "Menu": "menu", "Enter": "enter"}
_STATUSES = {"success": "complete", "failure": "infeasible"}
_PARAMETERS = {
    "action": {
        "description": "\n".join(f"* `{name}`: {does}" for name, does in _ACTIONS.items()),
        "enum": list(_ACTIONS),
        "type": "string",
    },
    "coordinate": {"description": "(x, y), from the left and the top edge.", "type": "array"},
    "coordinate2": {"description": "(x, y) where a swipe ends.", "type": "array"},
    "text": {"type": "string"},
    "clear": {"type": "boolean"},
    "time": {"description": "In seconds. Optional for a swipe.", "type": "number"},
    "button": {"enum": list(_BUTTONS), "type": "string"},
    "status": {"enum": list(_STATUSES), "type": "string"},
}
_SYSTEM = """\
# Tools

You work the phone by calling the function whose signature stands in <tools></tools>:
<tools>
{tool}
</tools>

Write each call as a JSON object inside <tool_call></tool_call>:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>"""
_REASONED_FORM = """
# Response format

Write one sentence after "Thought:", a short imperative after "Action:", then one <tool_call>."""


class MobileUse(Grounded):
    @property
    def _reasons(self) -> bool:
        """Qwen3-VL brought the grid, and with it the lines before the call."""
        return self._grid is not None

    def render(self, action: Action, seen: Observation) -> str:
        call = f"<tool_call>\n{self._call(action, seen)}\n</tool_call>"
        words = narrate(action, seen)
        return f"Thought: {words}\nAction: {words}\n{call}" if self._reasons else call

    def _opening(self, goal: str, steps: list[str], seen: Observation) -> Prompt:
        about = "Works a phone's touchscreen.\n* The screen's resolution is {}x{}."
        function = {
            "name": _TOOL,
            "description": about.format(*self.space(seen)) + "\n* Aim at an element's centre.",
            "parameters": {"properties": _PARAMETERS, "required": ["action"], "type": "object"},
        }
        tools = _SYSTEM.format(tool=json.dumps({"type": "function", "function": function}))
        task = f"The user query: {goal}\nTask progress (the steps that you have taken): "
        system = Prompt.of("system", tools, _REASONED_FORM if self._reasons else None)
        return system + Prompt.of("user", task + "; ".join(steps), *self._screen(seen))

    def _retell(self, action: Action, seen: Observation) -> str:
        return narrate(action, seen) if self._reasons else self._call(action, seen)

    def _parse(self, reply: str, seen: Observation) -> Action:
        call = json_object(reply, "arguments")
        said = call["arguments"]
        if isinstance(said, str):
            said = json_object(said, "action")
        if call.get("name") != _TOOL or not isinstance(said, dict):
            raise InvalidAction(f"Call {_TOOL}, with an object as its arguments.")
        return Action.of(self._read(said, seen))

    def _read(self, said: dict[str, Any], seen: Observation) -> dict[str, Any]:
        pick(said.get("action"), _ACTIONS, "action")
        text, seconds = said.get("text"), bounded_seconds(said.get("time"))
        match said["action"]:
            case "click":
                return {"kind": "tap", **self._place(said.get("coordinate"), seen)}
            case "long_press" | "swipe" as kind:
                end = self._place(said.get("coordinate2"), seen, "to_") if kind == "swipe" else {}
                start = self._place(said.get("coordinate"), seen)
                return {"kind": kind, "seconds": seconds, **start, **end}
            case "type":
                return {"kind": "type", "text": text, "replace": said.get("clear") or False}
            case "key" if text == "clear":
                return {"kind": "type", "text": "", "replace": True}
            case "key":
                return {"kind": "key", "key": text}
            case "system_button":
                key = pick(said.get("button"), _BUTTONS, "button")
                return {"kind": key} if key in ("back", "home") else {"kind": "key", "key": key}
            case "open":
                return {"kind": "open_app", "app": text}
            case "wait":
                return {"kind": "wait", "seconds": seconds}
            case "answer":
                return {"kind": "finish", "text": text}
        return {
            "kind": "finish",
            "status": pick(said.get("status", "success"), _STATUSES, "status"),
        }

    def _call(self, action: Action, seen: Observation) -> str:
        return quote({"name": _TOOL, "arguments": self._say(action, seen)})

    def _say(self, action: Action, seen: Observation) -> dict[str, Any]:
        match action.kind:
            case "tap" | "long_press":
                at = {"coordinate": self._coordinates(point_of(action, seen), seen)}
                if action.kind == "tap":
                    return {"action": "click", **at}
                return {"action": "long_press", **at, "time": action.seconds or 1}
            case "swipe" | "scroll":
                gesture = gesture_of(action, seen)
                start, end = (self._coordinates(each, seen) for each in (gesture.at, gesture.to))
                usual = action.kind == "swipe" and not action.seconds
                pace = {} if usual else {"time": gesture.millis / 1000}
                return {"action": "swipe", "coordinate": start, "coordinate2": end, **pace}
            case "type":
                self._require_focus(action, seen)
                clear = {"clear": True} if action.replace else {}
                return {"action": "type", "text": action.text, **clear}
            case "key" | "back" | "home":
                key = action.key or action.kind
                if key.capitalize() in _BUTTONS:
                    return {"action": "system_button", "button": key.capitalize()}
                return {"action": "key", "text": key}
            case "open_app":
                return {"action": "open", "text": action.app}
            case "wait":
                return {"action": "wait", "time": action.seconds or 1}
            case "finish" if action.text:
                return {"action": "answer", "text": action.text}
            case "finish":
                failed = action.status == "infeasible"
                return {"action": "terminate", "status": "failure" if failed else "success"}
        raise self._unsayable("a double tap")
