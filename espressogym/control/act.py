"""Makes gestures with plain `input` commands, in an episode or on a bare device."""

import base64
import re
import shlex

from espressogym.control.actions import KEYS, InvalidAction
from espressogym.control.observe import hierarchy
from espressogym.device.adb import Device, Output
from espressogym.device.errors import DeviceError
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.screen import Element
from espressogym.spec.trace import ENTER, Gesture, Point

Host = RLEnvironment | Device

_LONG_PRESS_MILLIS = 1000
_LONGEST_GESTURE_SECONDS = 10
# Each key may redraw the field. A command that ran out of time would be blamed on the device.
_MOST_KEYS = 100
_CTRL = 113
# `input text` reads "%s" as a space, with no way to escape it, so a part ends between the two.
_TEXT_PART = re.compile(rf"(?:(?!%s).){{1,{_MOST_KEYS}}}|%")


def perform(env: Host, gesture: Gesture) -> None:
    x, y = gesture.at
    match gesture.kind:
        case "tap":
            run(env, f"input tap {x} {y}")
        case "long_press":
            run(env, f"input swipe {x} {y} {x} {y} {_LONG_PRESS_MILLIS}")
        case "swipe":
            run(env, f"input swipe {x} {y} {gesture.to[0]} {gesture.to[1]} {gesture.millis}")
        case "key":
            run(env, f"input keyevent {gesture.key}")
        case "type":
            if gesture.replace:
                _empty_field(env)
            _type(env, gesture.text)


def double_tap(env: Host, at: Point) -> None:
    # `input tap` waits for the screen to settle, by which time a second tap is too late.
    down, up = (f"input motionevent {event} {at[0]} {at[1]}" for event in ("DOWN", "UP"))
    run(env, f"{down}; {up}; input tap {at[0]} {at[1]}")


def launch(env: Host, package: str) -> bool:
    """As its icon would. False if it has none."""
    command = ["monkey", "-p", package, "-c", "android.intent.category.LAUNCHER", "1"]
    return "Events injected" in run(env, shlex.join(command)).text


def run(env: Host, command: str) -> Output:
    if isinstance(env, Device):
        return env.run(command)
    try:
        # An app that dies of the gesture makes `input` fail. The next result reports that.
        return env.device.run(command, env.deadlines.response + _LONGEST_GESTURE_SECONDS)
    except DeviceError:
        # The episode can tell a hung app from a lost device, and raises that as its Fault.
        env.ask("ping")
        raise


def _type(env: Host, text: str) -> None:
    for number, line in enumerate(text.split("\n")):
        if number:
            perform(env, ENTER)
        if isinstance(env, Device):
            for part in _TEXT_PART.findall(line):
                # Android's own `input` fails on what its key map lacks, before it types anything.
                if _input_text(env, part).status:
                    _type_by_keyboard_app(env, part)
        elif not _input_can_carry(line):
            env.type_text(line)
        elif line:
            _input_text(env, line)


def _input_text(env: Host, text: str) -> Output:
    return run(env, f"input text {shlex.quote(text.replace(' ', '%s'))}")


def _input_can_carry(text: str) -> bool:
    return text.isascii() and text.isprintable() and len(_TEXT_PART.findall(text)) <= 1


def _type_by_keyboard_app(device: Device, text: str) -> None:
    if "adbkeyboard" not in device.run("settings get secure default_input_method").text:
        raise InvalidAction("Outside an episode, this device needs ADBKeyboard to type that text.")
    encoded = base64.b64encode(text.encode()).decode()
    device.output(["am", "broadcast", "-a", "ADB_INPUT_B64", "--es", "msg", encoded])


def _empty_field(env: Host) -> None:
    field = _focused_field(env)
    if field and len(field.text) > _MOST_KEYS:
        # Where selecting all does not work, as on an older Android, the keys below do it.
        run(env, f"input keycombination {_CTRL} {KEYS['a']}; input keyevent {KEYS['del']}")
        field = _focused_field(env)
    if field is None or not field.text:
        return
    _press(env, [KEYS["move_end"]] + [KEYS["del"]] * len(field.text))
    # In a field of several lines, that was only the end of the cursor's line.
    if (field := _focused_field(env)) and field.text:
        _press(env, [KEYS["forward_del"]] * len(field.text))


def _focused_field(env: Host) -> Element | None:
    return (hierarchy(env) if isinstance(env, Device) else env.screen()).focused_field


def _press(env: Host, keys: list[int]) -> None:
    for start in range(0, len(keys), _MOST_KEYS):
        run(env, f"input keyevent {' '.join(map(str, keys[start : start + _MOST_KEYS]))}")
