"""Observes and acts on one device, in an episode or without one."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from espressogym.control import observe
from espressogym.control.act import Host, double_tap, launch, perform, run
from espressogym.control.actions import KEYS, Action, InvalidAction
from espressogym.control.gestures import gesture_of, node_of, point_of
from espressogym.control.observation import Observation
from espressogym.control.targets import find, target_of
from espressogym.device.adb import Device, connect
from espressogym.device.errors import DeviceError
from espressogym.device.screenshots import capture_png
from espressogym.device.time_skips import pass_time
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.screen import Screen
from espressogym.runtime.waiting import poll
from espressogym.spec.trace import Gesture, Point

# An observation this young is not worth taking again before acting on it.
_FRESH_SECONDS = 0.05
_USUAL_WAIT_SECONDS = 1.0
_FOCUS_SECONDS = 0.5


@dataclass(frozen=True)
class Outcome:
    valid: bool = True
    # Why not, in words for the agent.
    explanation: str = ""


class Controller:
    """An agent's mistake is an invalid Outcome. Only a Fault or a DeviceError is raised."""

    def __init__(self, env: RLEnvironment | str) -> None:
        self._host: Host = connect(env) if isinstance(env, str) else env
        self.invalid_actions = 0
        # What element numbers refer to.
        self._shown: Observation | None = None
        self._fresh_until = 0.0

    @property
    def device(self) -> Device:
        return self._host if isinstance(self._host, Device) else self._host.device

    def observe(self, *, screenshot: bool = False, width: int | None = None) -> Observation:
        """`width` scales the screenshot down to that many pixels on the screen's shorter side."""
        self._shown = self._look(screenshot, width)
        self._fresh_until = time.monotonic() + _FRESH_SECONDS
        return self._shown

    def act(self, action: object) -> Outcome:
        """Takes an Action or its JSON object. `finish` is valid, and does nothing here."""
        try:
            self._do(Action.of(action))
        except InvalidAction as error:
            self.invalid_actions += 1
            return Outcome(False, error.reason)
        finally:
            self._fresh_until = 0.0
        return Outcome()

    def _do(self, action: Action) -> None:
        if action.kind == "finish":
            return
        if action.kind == "wait":
            return self._wait(_USUAL_WAIT_SECONDS if action.seconds is None else action.seconds)
        if action.kind == "open_app":
            return self._open(action.app or "")
        action, now = self._for_now(action)
        if action.kind == "double_tap":
            return double_tap(self._host, point_of(action, now))
        if action.kind == "type":
            self._focus(action, now)
        perform(self._host, gesture_of(action, now))

    def _for_now(self, action: Action) -> tuple[Action, Observation]:
        """The screen may have changed since the agent saw it, and its elements' numbers too."""
        shown = self._shown or self.observe()
        needs_tree = action.element is not None or action.kind in ("type", "scroll")
        now = self._look() if needs_tree and time.monotonic() > self._fresh_until else shown
        if action.element is None:
            return action, now
        meant = shown.element(action.element)
        if now.tree == shown.tree:
            return action, shown
        node = find(now.screen, target_of(meant.node), {})
        for each in now.elements:
            if each.node is node:
                return action.model_copy(update={"element": each.index}), now
        raise InvalidAction(f"Element {meant.index} is no longer on the screen.")

    def _focus(self, action: Action, now: Observation) -> None:
        earlier = now.screen.focused_field
        if not action.placed:
            if now.screen.takes_keys:
                return
            raise InvalidAction("No text field has the focus. Tap one first.")
        node = node_of(action, now)
        field = next((e for e in (node, *node.ancestors()) if e.editable), None) if node else None
        if field is None:
            raise InvalidAction("That is not a text field.")
        if field is earlier:
            return

        def has_moved(screen: Screen) -> bool:
            before = earlier and find(screen, target_of(earlier), {})
            return screen.focused_field not in (None, before)

        perform(self._host, Gesture(kind="tap", at=point_of(action, now)))
        if not has_moved(poll(self._screen, has_moved, _FOCUS_SECONDS)):
            raise InvalidAction("That field does not take the focus.")
        if field.text and not action.replace:
            perform(self._host, Gesture(kind="key", key=KEYS["move_end"]))

    def _wait(self, seconds: float) -> None:
        if isinstance(self._host, Device):
            pass_time(self._host, seconds)
        else:
            self._host.wait(seconds)

    def _open(self, name: str) -> None:
        if isinstance(self._host, Device):
            listed = self._host.output("pm list packages").decode(errors="replace").split()
            package = _named(name, [each.removeprefix("package:") for each in listed])
        else:
            package = _named(name, [self._host.case.instrumentation.target_package])
            # Starting it over itself could skip the screens that the task leads through.
            if self._host.ask("ping").get("away") != "left":
                return
        if not launch(self._host, package):
            raise InvalidAction(f"{package} has no icon to open it by.")

    def _look(self, screenshot: bool = False, width: int | None = None) -> Observation:
        screen = self._screen()
        size, app, png = self._size(screen), observe.package_of(screen), None
        if screenshot:
            wanted = observe.scaled(size, width)
            png = capture_png(self.device, None if wanted == size else wanted)
        own = (
            "" if isinstance(self._host, Device) else self._host.case.instrumentation.target_package
        )
        seen = Observation(screen.xml, size, app, png, "" if app == own else own)
        # It has been parsed already.
        vars(seen)["screen"] = screen
        return seen

    def _screen(self) -> Screen:
        if isinstance(self._host, Device):
            return observe.hierarchy(self._host)
        screen = self._host.screen()
        if not screen.windows:
            # Something else is in front. The test may hold the slot that it takes to read it.
            with suppress(DeviceError):
                return observe.hierarchy(self.device)
        return screen

    def _size(self, screen: Screen) -> Point:
        width, height = self._upright_size
        _, _, right, bottom = screen.windows[0].bounds if screen.windows else (0, 0, 0, 0)
        turned = right > width if width < height else bottom > height
        return (height, width) if turned else (width, height)

    @cached_property
    def _upright_size(self) -> Point:
        # An override follows the physical size.
        sizes = re.findall(r"(\d+)x(\d+)", run(self._host, "wm size").text)
        if not sizes:
            raise DeviceError(f"{self.device.serial} does not tell its screen's size. Restart it.")
        return int(sizes[-1][0]), int(sizes[-1][1])


def _named(name: str, packages: list[str]) -> str:
    """The package itself, or the one that ends with the name's words or has them as a part."""
    word = re.sub(r"[\s_-]", "", name.lower())
    for fits in (
        lambda package: package == name,
        lambda package: package.lower().endswith(f".{word}"),
        lambda package: word in package.lower().split(".")[1:],
    ):
        if len(found := list(filter(fits, packages))) == 1:
            return found[0]
    hint = f"The only app here is {packages[0]}." if len(packages) == 1 else "Give its package."
    raise InvalidAction(f"There is no app {name[:80]!r}. {hint}")
