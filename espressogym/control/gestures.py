"""From an action on an observed screen to the finger's moves, and back."""

from espressogym.control.actions import KEYS, OPPOSITE, Action, Direction, InvalidAction
from espressogym.control.elements import has_area
from espressogym.control.observation import Observation
from espressogym.control.targets import SCROLL_MILLIS, field_end, stroke
from espressogym.runtime.screen import Element, Screen
from espressogym.spec.trace import Bounds, Gesture, Point

_KEY_NAMES = {code: name for name, code in KEYS.items()}
_SWIPE_MILLIS = 300
# A recorded tap on a view's centre is rounded differently.
_SLACK = 2


def gesture_of(action: Action, seen: Observation) -> Gesture:
    """For every kind but open_app, wait and finish. `type` leaves its place to the caller."""
    kind = action.kind
    if kind in ("key", "back", "home"):
        return Gesture(kind="key", key=KEYS[action.key or kind])
    if kind == "type":
        return Gesture(kind="type", text=action.text or "", replace=action.replace)
    millis = round(1000 * (action.seconds or 0))
    if kind == "long_press" and millis > SCROLL_MILLIS:
        at = point_of(action, seen)
        return Gesture(kind="swipe", at=at, to=at, millis=millis)
    if kind not in ("swipe", "scroll"):
        return Gesture(
            kind="long_press" if kind == "long_press" else "tap", at=point_of(action, seen)
        )
    if action.direction is None:
        assert action.end
        at, to = point_of(action, seen), _on_screen(action.end, seen)
    else:
        way = action.direction if kind == "swipe" else OPPOSITE[action.direction]
        at, to = _stroke(action, way, seen)
    usual = _SWIPE_MILLIS if kind == "swipe" else SCROLL_MILLIS
    return Gesture(kind="swipe", at=at, to=to, millis=millis or usual)


def point_of(action: Action, seen: Observation) -> Point:
    if action.element is not None:
        return touch_point(seen.element(action.element).node, seen.screen)
    assert action.point
    return _on_screen(action.point, seen)


def node_of(action: Action, seen: Observation) -> Element | None:
    """What a placed action is aimed at."""
    if action.element is not None:
        return seen.element(action.element).node
    return seen.screen.element_at(point_of(action, seen))


def touch_point(node: Element, screen: Screen) -> Point:
    """Its centre or a field's end, unless another control lies there and another part is free."""
    usual = field_end(node.bounds) if node.editable and node.text else node.centre
    if not node.touchable:
        return usual
    # A slider takes touches without being clickable.
    sliders = [each for each in node.walk() if each is not node and each.state]

    def is_free(point: Point) -> bool:
        return screen.element_at(point) is node and not any(s.contains(point) for s in sliders)

    if is_free(usual):
        return usual
    left, top, right, bottom = node.bounds
    points = (
        (left + (right - left) * across // 8, top + (bottom - top) * down // 8)
        for down in (4, 1, 7)
        for across in (4, 2, 6, 1, 7)
    )
    return next((point for point in points if is_free(point)), node.centre)


def action_of(gesture: Gesture, seen: Observation) -> Action:
    """A golden gesture as an agent would ask for it: by element wherever that does the same."""
    if gesture.kind == "type":
        field = seen.screen.focused_field
        replace = gesture.replace and (field is None or bool(field.text))
        return Action.of({"kind": "type", "text": gesture.text, "replace": replace})
    if gesture.kind == "key":
        name = _KEY_NAMES.get(gesture.key, f"code {gesture.key}")
        return Action.of(
            {"kind": name} if name in ("back", "home") else {"kind": "key", "key": name}
        )
    x, y = clamp(gesture.at, seen.size)
    if gesture.kind == "swipe":
        for scroll in seen.valid_actions(()):
            if scroll.kind == "scroll" and gesture_of(scroll, seen) == gesture:
                return scroll
        to_x, to_y = clamp(gesture.to, seen.size)
        seconds = None if gesture.millis == _SWIPE_MILLIS else gesture.millis / 1000
        ends = {"x": x, "y": y, "to_x": to_x, "to_y": to_y}
        return Action.of({"kind": "swipe", "seconds": seconds, **ends})
    for each in reversed(seen.elements):
        if same_touch((x, y), touch_point(each.node, seen.screen), seen.screen, each.node):
            return Action(kind=gesture.kind, element=each.index)
    return Action(kind=gesture.kind, x=x, y=y)


def same_touch(point: Point, other: Point, screen: Screen, node: Element) -> bool:
    """Whether touching `node` at `other` does what a touch at `point` does."""
    reached = screen.element_at(point)
    if reached is None or not node.contains(point) or reached is not screen.element_at(other):
        return False
    if reached.touchable and node is not reached and reached not in node.ancestors():
        return False
    # On a slider, a canvas or a link, the very place counts. In a row, any of its parts will do.
    alike = [other]
    if reached.touchable and not reached.state:
        alike += [each.centre for each in reached.walk()]
        alike += [field_end(reached.bounds)] if reached.editable else []
    return any(_near(point, each) for each in alike)


def direction_of(at: Point, to: Point) -> Direction:
    across, down = to[0] - at[0], to[1] - at[1]
    if abs(across) > abs(down):
        return "right" if across > 0 else "left"
    return "down" if down > 0 else "up"


def clamp(point: Point, size: Point) -> Point:
    return min(max(point[0], 0), size[0] - 1), min(max(point[1], 0), size[1] - 1)


def _near(point: Point, other: Point) -> bool:
    return abs(point[0] - other[0]) <= _SLACK and abs(point[1] - other[1]) <= _SLACK


def _on_screen(point: Point, seen: Observation) -> Point:
    width, height = seen.size
    if point[0] >= width or point[1] >= height:
        raise InvalidAction(f"That point is off the screen, which is {width}x{height} pixels.")
    return point


def _stroke(action: Action, finger: Direction, seen: Observation) -> tuple[Point, Point]:
    whole: Bounds = (0, 0, *seen.size)
    if action.kind == "scroll":
        return stroke(_scroller(action, finger, seen) or whole, finger)
    if action.point is None:
        bounds = whole if action.element is None else seen.element(action.element).bounds
        return stroke(bounds, finger)
    (x, y), (at, to) = point_of(action, seen), stroke(whole, finger)
    return (x, y), clamp((x + to[0] - at[0], y + to[1] - at[1]), seen.size)


def _scroller(action: Action, finger: Direction, seen: Observation) -> Bounds | None:
    """The innermost list at the action's place, or without a place, the largest."""
    lists = [e for e in seen.screen.elements if "scrollable" in e.flags and has_area(e)]
    sideways = finger in ("left", "right")
    # `uiautomator dump` does not say which way a list scrolls.
    lists = [e for e in lists if ("horizontal" in e.flags) == sideways] or lists
    if not action.placed:
        return max((each.bounds for each in lists), key=_area, default=None)
    if action.element is not None and seen.element(action.element).role == "list":
        return seen.element(action.element).bounds
    point = point_of(action, seen)
    return next((each.bounds for each in reversed(lists) if each.contains(point)), None)


def _area(bounds: Bounds) -> int:
    return (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
