"""UI-TARS's action strings, as in its README_v1.md (1.0) and codes/ui_tars (1.5)."""

import re
from typing import Any

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.dialects.chat import Prompt
from espressogym.control.dialects.grounded import Grounded
from espressogym.control.dialects.narration import narrate
from espressogym.control.dialects.reading import bounded_seconds, pick, without_thinking
from espressogym.control.gestures import gesture_of, point_of
from espressogym.control.observation import Observation
from espressogym.spec.trace import Point

_INSTRUCTIONS = """\
You are a GUI agent on a phone. From the task, your earlier actions and the screenshots, choose \
the next action.

## Output Format
```
Thought: ...
Action: ...
```

## Action Space
click({at})
long_press({at})
type(content='') # End with \\n to submit. Add clear='true' to empty the field first.
scroll({at}, direction='down or up or right or left') # Shows what lies on that side.
drag({start}, {end})
open_app(app_name='')
press_home()
press_back()
wait()
finished(content='')

## Note
- Write `Thought` in English, and end it with your next action and its target.

## User Instruction
{goal}"""
_KINDS = {
    "click": "tap",
    "left_double": "double_tap",
    "long_press": "long_press",
    "type": "type",
    "scroll": "scroll",
    "drag": "swipe",
    "hotkey": "key",
    "open_app": "open_app",
    "press_home": "home",
    "press_back": "back",
    "wait": "wait",
    "finished": "finish",
}
_NAMES = {kind: name for name, kind in _KINDS.items()}
_WAIT_SECONDS = 5
_CALL = re.compile(r"(?:\A\s*|Action:\s*)(\w{1,40})\(")
_CALL_ON_ITS_LINE = re.compile(r"^Action:\s*(\w{1,40})\(", re.MULTILINE)
# Models leave apostrophes unescaped, so a string ends only where an argument can.
_ARGUMENT = re.compile(
    r"""\s*+(\w{1,40})\s*=\s*(?:(['"])((?:\\.|[^\\])*?)\2|([\w.]++))\s*+(?:,(?=\s*+\w++\s*=)|(?=\)))""",
    re.DOTALL,
)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "n": "\n", "t": "\t", "x3c": "<"}
_ESCAPED = {ord("\\"): "\\\\", ord("'"): "\\'", ord("\n"): "\\n", ord("\t"): "\\t"}


class UiTars(Grounded):
    shown_steps = 4

    def render(self, action: Action, seen: Observation) -> str:
        return f"Thought: {narrate(action, seen)}\nAction: {self._say(action, seen)}"

    def _opening(self, goal: str, steps: list[str], seen: Observation) -> Prompt:
        start, end = self._point(("x1", "y1"), "start_"), self._point(("x2", "y2"), "end_")
        text = _INSTRUCTIONS.format(at=self._point(("x1", "y1")), start=start, end=end, goal=goal)
        return Prompt.of("user", text, *steps, *self._screen(seen))

    def _point(self, point: Point | tuple[str, str], end: str = "") -> str:
        if self._grid:
            return f"{end or 'start_'}box='<|box_start|>({point[0]},{point[1]})<|box_end|>'"
        return f"{end}point='<point>{point[0]} {point[1]}</point>'"

    def _parse(self, reply: str, seen: Observation) -> Action:
        name, said = _read_call(without_thinking(reply))
        kind = pick(name, _KINDS, "The action")
        start = said.get("point") or said.get("start_point") or said.get("start_box")
        end = said.get("end_point") or said.get("end_box")
        fields: dict[str, Any] = {}
        if kind == "scroll" and not end:
            fields = {"direction": said.get("direction")}
            fields |= self._place(_centre(start), seen) if start else {}
        elif kind in ("scroll", "swipe"):
            kind = "swipe"
            fields = self._place(_centre(start), seen) | self._place(_centre(end), seen, "to_")
        elif kind in ("tap", "double_tap", "long_press"):
            fields = dict(self._place(_centre(start), seen))
            if kind == "long_press" and (time := _NUMBER.match(said.get("time", ""))):
                fields["seconds"] = bounded_seconds(float(time[0]))
        elif kind == "type":
            fields = {"text": said.get("content"), "replace": said.get("clear") or False}
            if fields == {"text": "\n", "replace": False}:
                kind, fields = "key", {"key": "enter"}
        elif kind == "key":
            fields = {"key": said.get("key")}
        elif kind == "open_app":
            fields = {"app": said.get("app_name")}
        elif kind == "wait":
            fields = {"seconds": _WAIT_SECONDS}
        elif kind == "finish":
            fields = {"text": said.get("content") or None}
        return Action.of({"kind": kind, **fields})

    def _say(self, action: Action, seen: Observation) -> str:
        def at(point: Point, end: str = "") -> str:
            return self._point(self._coordinates(point, seen), end)

        name, arguments = _NAMES[action.kind], []
        match action.kind:
            case "tap" | "double_tap" | "long_press":
                arguments = [at(point_of(action, seen))]
                arguments += [f"time='{action.seconds}'"] if action.seconds else []
            case "scroll" | "swipe":
                gesture = gesture_of(action, seen)
                name, arguments = "drag", [at(gesture.at, "start_"), at(gesture.to, "end_")]
                # Another list may lie within this one, at the point where the finger starts.
                scroll = [at(gesture.at), f"direction='{action.direction}'"]
                if action.kind == "scroll":
                    meant = self._parse(f"scroll({', '.join(scroll)})", seen)
                    if gesture_of(meant, seen) == gesture:
                        name, arguments = "scroll", scroll
            case "type":
                self._require_focus(action, seen)
                arguments = [f"content={_literal(action.text)}"]
                arguments += ["clear='true'"] if action.replace else []
            case "key" if action.key == "enter":
                name, arguments = "type", ["content='\\n'"]
            case "key":
                arguments = [f"key='{action.key}'"]
            case "open_app":
                arguments = [f"app_name={_literal(action.app)}"]
            case "finish":
                arguments = [f"content={_literal(action.text)}"]
        return f"{name}({', '.join(arguments)})"


def _read_call(reply: str) -> tuple[str, dict[str, str]]:
    call = _CALL_ON_ITS_LINE.search(reply) or _CALL.search(reply)
    if not call:
        raise InvalidAction("The reply holds no action, such as `Action: press_back()`.")
    arguments, position = {}, call.end()
    while found := _ARGUMENT.match(reply, position):
        arguments[found[1]], position = _unescape(found[4] or found[3]), found.end()
    if not reply[position:].lstrip().startswith(")"):
        raise InvalidAction(f"Write each argument of {call[1]} as name='value'.")
    return call[1], arguments


def _centre(place: str | None) -> list[float]:
    """Of a point or a box, in whichever tags it stands."""
    numbers = [float(each) for each in _NUMBER.findall(place or "")]
    if len(numbers) == 4:
        return [(numbers[0] + numbers[2]) / 2, (numbers[1] + numbers[3]) / 2]
    return numbers


def _unescape(text: str) -> str:
    return re.sub(r"\\(x3c|.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def _literal(text: str | None) -> str:
    escaped = (text or "").translate(_ESCAPED).replace("</think>", "\\x3c/think>")
    return f"'{escaped}'"
