"""The `action_type` objects that AndroidWorld and MobileWorld share."""

from abc import abstractmethod
from typing import Any

from espressogym.control.actions import Action
from espressogym.control.dialects.base import Dialect
from espressogym.control.dialects.narration import narrate
from espressogym.control.dialects.reading import json_object, pick
from espressogym.control.elements import quote
from espressogym.control.observation import Observation

Fields = dict[str, Any]

SHARED_INSTRUCTIONS = """\
{"action_type": "keyboard_enter"}
{"action_type": "navigate_back"}
{"action_type": "navigate_home"}
{"action_type": "open_app", "app_name": "NAME"}
{"action_type": "wait"}
{"action_type": "answer", "text": "TEXT"}  (answers a question, and ends the task)
{"action_type": "status", "goal_status": "complete"}  (or "infeasible"; ends the task)"""
_TOUCHES = {"click": "tap", "double_tap": "double_tap", "long_press": "long_press"}
_BARE: dict[str, Fields] = {
    "keyboard_enter": {"kind": "key", "key": "enter"},
    "navigate_back": {"kind": "back"},
    "navigate_home": {"kind": "home"},
    "wait": {"kind": "wait"},
}


class JsonActions(Dialect):
    # What the line of reasoning is called.
    _reasoning: str
    # The types that the two read differently.
    _own_types: tuple[str, ...]

    def render(self, action: Action, seen: Observation) -> str:
        return (
            f"{self._reasoning}: {narrate(action, seen)}\nAction: {quote(self._say(action, seen))}"
        )

    def _parse(self, reply: str, seen: Observation) -> Action:
        said = json_object(reply, "action_type")
        shared = (*_TOUCHES, *_BARE, "press_keyboard", "open_app", "answer", "status")
        names = {name: name for name in (*shared, *self._own_types)}
        match name := pick(said["action_type"], names, "action_type"):
            case "click" | "double_tap" | "long_press":
                fields = {"kind": _TOUCHES[name], **self._read_place(said, seen)}
            case "press_keyboard":
                fields = {"kind": "key", "key": said.get("keycode")}
            case "open_app":
                fields = {"kind": "open_app", "app": said.get("app_name")}
            case "answer":
                fields = {"kind": "finish", "text": said.get("text")}
            case "status":
                fields = {"kind": "finish", "status": said.get("goal_status")}
            case _:
                fields = _BARE.get(name) or self._read_own(name, said, seen)
        return Action.of(fields)

    def _say(self, action: Action, seen: Observation) -> Fields:
        for name, fields in _BARE.items():
            if (action.kind, action.key) == (fields["kind"], fields.get("key")):
                return {"action_type": name}
        match action.kind:
            case "tap" | "double_tap" | "long_press":
                name = "click" if action.kind == "tap" else action.kind
                return {"action_type": name, **self._say_place(action, seen)}
            case "key":
                return {"action_type": "press_keyboard", "keycode": f"KEYCODE_{action.key}".upper()}
            case "open_app":
                return {"action_type": "open_app", "app_name": action.app}
            case "finish" if action.text:
                return {"action_type": "answer", "text": action.text}
            case "finish":
                return {"action_type": "status", "goal_status": action.status or "complete"}
        return self._say_own(action, seen)

    @abstractmethod
    def _read_place(self, said: Fields, seen: Observation) -> Fields:
        """Empty if the action names none."""

    @abstractmethod
    def _say_place(self, action: Action, seen: Observation) -> Fields: ...

    @abstractmethod
    def _read_own(self, name: str, said: Fields, seen: Observation) -> Fields: ...

    @abstractmethod
    def _say_own(self, action: Action, seen: Observation) -> Fields:
        """For type, scroll and swipe."""
