"""A golden trace: the test's own actions, as steps that an outside agent can take."""

from typing import Literal

from espressogym.spec.artifact import Blob
from espressogym.spec.record import Record

Point = tuple[int, int]
# Left, top, right and bottom, in screen pixels.
Bounds = tuple[int, int, int, int]


class Gesture(Record):
    kind: Literal["tap", "long_press", "swipe", "type", "key"]
    at: Point = (0, 0)
    # Where a swipe ends, and how long it takes.
    to: Point = (0, 0)
    millis: int = 300
    # Goes to the focused field. In a trace, `{{name}}` stands for a run-time value.
    text: str = ""
    # Empties the field first.
    replace: bool = False
    # An Android key code.
    key: int = 0

    def __str__(self) -> str:
        match self.kind:
            case "type":
                return f'{"replace with" if self.replace else "type"} "{self.text}"'
            case "key":
                return f"press {_KEY_NAMES.get(self.key, f'key {self.key}')}"
            case "swipe":
                return f"swipe {self.at} to {self.to}"
            case _:
                return f"{self.kind.replace('_', ' ')} {self.at}"


HOME, BACK, ENTER = (Gesture(kind="key", key=code) for code in (3, 4, 66))
_KEY_NAMES = {HOME.key: "Home", BACK.key: "Back", ENTER.key: "Enter"}


class Target(Record):
    """Enough to find an element again when the layout has moved."""

    class_name: str
    resource_id: str = ""
    # What a person would call it. May hold `{{name}}`.
    name: str = ""
    bounds: Bounds
    editable: bool = False
    checkable: bool = False

    def __str__(self) -> str:
        short_id = self.resource_id.rpartition("/")[2]
        return f'"{self.name}"' if self.name else short_id or self.class_name.rpartition(".")[2]


class Frame(Record):
    screenshot: Blob
    # In the format of `uiautomator dump`.
    tree: Blob


class Step(Record):
    gesture: Gesture
    target: Target | None = None
    # It only brings something into view.
    scroll: bool = False
    # What the agent sees before it acts.
    frame: Frame | None = None

    def __str__(self) -> str:
        if self.target is None or self.gesture.kind in ("key", "swipe"):
            return str(self.gesture)
        if self.gesture.kind == "type":
            return f"{self.gesture} in {self.target}"
        return f"{self.gesture.kind.replace('_', ' ')} {self.target}"


class Trace(Record):
    """Only the trace of a proven case has frames."""

    format: Literal[1] = 1
    steps: tuple[Step, ...]
    final: Frame | None = None
    # The run-time values of the episode that the frames show.
    values: dict[str, str] = {}  # noqa: RUF012

    @property
    def blobs(self) -> tuple[Blob, ...]:
        frames = [*(step.frame for step in self.steps), self.final]
        return tuple(blob for frame in frames if frame for blob in (frame.screenshot, frame.tree))
