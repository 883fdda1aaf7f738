"""Makes gestures with plain `input` commands."""

import shlex

from espressogym.device.errors import DeviceError
from espressogym.runtime.environment import RLEnvironment
from espressogym.spec.trace import ENTER, Gesture

_LONG_PRESS_MILLIS = 1000
_LONGEST_GESTURE_SECONDS = 10
_DELETE, _FORWARD_DELETE, _MOVE_END = 67, 112, 123
_LONGEST_INPUT_TEXT = 1000


def perform(env: RLEnvironment, gesture: Gesture) -> None:
    x, y = gesture.at
    match gesture.kind:
        case "tap":
            _run(env, f"input tap {x} {y}")
        case "long_press":
            _run(env, f"input swipe {x} {y} {x} {y} {_LONG_PRESS_MILLIS}")
        case "swipe":
            _run(env, f"input swipe {x} {y} {gesture.to[0]} {gesture.to[1]} {gesture.millis}")
        case "key":
            _run(env, f"input keyevent {gesture.key}")
        case "type":
            if gesture.replace:
                _empty_field(env)
            _type(env, gesture.text)


def _type(env: RLEnvironment, text: str) -> None:
    for number, line in enumerate(text.split("\n")):
        if number:
            perform(env, ENTER)
        if not _input_can_carry(line):
            env.type_text(line)
        elif line:
            _run(env, f"input text {shlex.quote(line.replace(' ', '%s'))}")


def _input_can_carry(text: str) -> bool:
    # `input text` reads "%s" as a space, with no way to escape it.
    plain = text.isascii() and text.isprintable() and "%s" not in text
    return plain and len(text) <= _LONGEST_INPUT_TEXT


def _empty_field(env: RLEnvironment) -> None:
    field = env.screen().focused_field
    if field is None or not field.text:
        return
    _press(env, [_MOVE_END] + [_DELETE] * len(field.text))
    # In a field of several lines, that was only the end of the cursor's line.
    if (field := env.screen().focused_field) and field.text:
        _press(env, [_FORWARD_DELETE] * len(field.text))


def _press(env: RLEnvironment, keys: list[int]) -> None:
    for start in range(0, len(keys), _LONGEST_INPUT_TEXT):
        _run(env, f"input keyevent {' '.join(map(str, keys[start : start + _LONGEST_INPUT_TEXT]))}")


def _run(env: RLEnvironment, command: str) -> None:
    try:
        # An app that dies of the gesture makes `input` fail. The next result reports that.
        env.device.run(command, env.deadlines.response + _LONGEST_GESTURE_SECONDS)
    except DeviceError:
        # The episode can tell a hung app from a lost device, and raises that as its Fault.
        env.ask("ping")
        raise
