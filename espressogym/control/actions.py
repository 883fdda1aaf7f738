"""What an agent can do. Every dialect, agent and adapter comes down to this one record."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import Record, describe_invalid
from espressogym.spec.trace import Point

Kind = Literal[
    "tap",
    "double_tap",
    "long_press",
    "type",
    "swipe",
    "scroll",
    "key",
    "back",
    "home",
    "open_app",
    "wait",
    "finish",
]
Direction = Literal["up", "down", "left", "right"]
OPPOSITE: dict[Direction, Direction] = {
    "up": "down",
    "down": "up",
    "left": "right",
    "right": "left",
}

LONGEST_TEXT = 5000
LONGEST_SECONDS = 10
_MOST_LINES = 100
_LONGEST_REASON = 400
# Only keys that stay within the app. Power, volume or the app switcher would outlast the
# episode, or let an agent kill the app and turn a failure into a fault.
KEYS = {
    "enter": 66,
    "tab": 61,
    "space": 62,
    "del": 67,
    "forward_del": 112,
    "escape": 111,
    "menu": 82,
    "dpad_up": 19,
    "dpad_down": 20,
    "dpad_left": 21,
    "dpad_right": 22,
    "dpad_center": 23,
    "page_up": 92,
    "page_down": 93,
    "move_home": 122,
    "move_end": 123,
    "search": 84,
    "numpad_enter": 160,
    "back": 4,
    "home": 3,
    **{digit: 7 + number for number, digit in enumerate("0123456789")},
    **{letter: 29 + number for number, letter in enumerate("abcdefghijklmnopqrstuvwxyz")},
}
_KEY_ALIASES = {"backspace": "del", "delete": "del", "return": "enter", "esc": "escape"}
_UNTYPABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")

_PLACE = ("element", "x", "y")
_FIELDS: dict[Kind, tuple[str, ...]] = {
    "tap": _PLACE,
    "double_tap": _PLACE,
    "long_press": (*_PLACE, "seconds"),
    "type": (*_PLACE, "text", "replace"),
    "swipe": (*_PLACE, "to_x", "to_y", "direction", "seconds"),
    "scroll": (*_PLACE, "direction"),
    "key": ("key",),
    "back": (),
    "home": (),
    "open_app": ("app",),
    "wait": ("seconds",),
    "finish": ("text", "status"),
}
_REQUIRED = {"type": "text", "scroll": "direction", "key": "key", "open_app": "app"}
_Whole = Annotated[int, Field(ge=0, le=100_000)]


class InvalidAction(EspressoGymError):
    """The agent's mistake. `reason` is worded for the agent to read."""

    def __init__(self, reason: str) -> None:
        # It may quote the agent, and it is stored and sent on.
        self.reason = reason[:_LONGEST_REASON].encode(errors="replace").decode()
        super().__init__(self.reason)


class Action(Record):
    """A place is an `element` of the last observation, or `x` and `y` in screen pixels."""

    kind: Kind
    element: _Whole | None = None
    x: _Whole | None = None
    y: _Whole | None = None
    # Where a swipe ends.
    to_x: _Whole | None = None
    to_y: _Whole | None = None
    # For a swipe, where the finger goes. For a scroll, where the content to be shown lies.
    direction: Direction | None = None
    # What to type, with "\n" for Enter. On `finish`, an answer.
    text: str | None = Field(default=None, max_length=LONGEST_TEXT)
    # Empties the field first.
    replace: bool = False
    key: str | None = Field(default=None, max_length=50)
    app: str | None = Field(default=None, max_length=255)
    seconds: float | None = Field(default=None, ge=0, le=LONGEST_SECONDS, allow_inf_nan=False)
    # The agent's own claim, which no reward believes.
    status: Literal["complete", "infeasible"] | None = None

    @classmethod
    def of(cls, value: object) -> "Action":
        """Checks a JSON object, or anything else. Raises InvalidAction."""
        if isinstance(value, Action):
            return value
        if not isinstance(value, dict) or len(value) > len(cls.model_fields):
            raise InvalidAction('An action is one JSON object, as {"kind": "tap", "element": 3}.')
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise InvalidAction(describe_invalid(error).replace("Value error, ", "")) from None

    @property
    def point(self) -> Point | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    @property
    def end(self) -> Point | None:
        return None if self.to_x is None or self.to_y is None else (self.to_x, self.to_y)

    @property
    def placed(self) -> bool:
        return self.element is not None or self.x is not None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def __str__(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @field_validator("element", "x", "y", "to_x", "to_y", "seconds", mode="before")
    @classmethod
    def _check_number(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool):
            raise ValueError("give a number")
        is_pixel = info.field_name not in ("element", "seconds")
        return round(value) if is_pixel and isinstance(value, float) and abs(value) < 1e9 else value

    @field_validator("text")
    @classmethod
    def _check_text(cls, text: str | None) -> str | None:
        text = text and text.replace("\r\n", "\n")
        if text and _UNTYPABLE.search(text):
            raise ValueError("control characters cannot be typed")
        if text and text.count("\n") > _MOST_LINES:
            raise ValueError(f"type at most {_MOST_LINES} lines at a time")
        return text

    @field_validator("key")
    @classmethod
    def _check_key(cls, key: str | None) -> str | None:
        if key is None:
            return None
        name = key.lower().removeprefix("keycode_")
        if (name := _KEY_ALIASES.get(name, name)) not in KEYS:
            named = ", ".join(each for each in KEYS if len(each) > 1)
            raise ValueError(f"{key!r} is not one of {named}, a letter or a digit")
        return name

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        kind = self.kind
        given = [name for name, value in self if value is not None and value is not False]
        if unused := [name for name in given if name not in ("kind", *_FIELDS[kind])]:
            raise ValueError(f"{kind} takes no {unused[0]}")
        if kind in _REQUIRED and _REQUIRED[kind] not in given:
            raise ValueError(f"{kind} needs {_REQUIRED[kind]}")
        if (self.x is None) != (self.y is None) or (self.to_x is None) != (self.to_y is None):
            raise ValueError("a point needs both its x and its y")
        if self.element is not None and self.point:
            raise ValueError("give element, or x and y, but not both")
        if kind in ("tap", "double_tap", "long_press") and not self.placed:
            raise ValueError(f"{kind} needs element, or x and y")
        has_start = self.placed or not self.end
        if kind == "swipe" and (bool(self.direction) == bool(self.end) or not has_start):
            raise ValueError("swipe needs either direction, or a start with to_x and to_y")
        return self
