"""A recorded episode: all that rewards, exports and the viewer need."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError

from espressogym.control.actions import Action
from espressogym.control.dialects import Prompt
from espressogym.control.observation import Observation
from espressogym.runtime.results import CheckpointState, Health
from espressogym.spec.files import write_atomically
from espressogym.spec.record import FormatError, Record, describe_invalid

IMAGES = "images"
_IMAGE = re.compile(rf"{IMAGES}/[0-9a-f]{{64}}\.png")
_BYTES_IN_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
# The agent's `finish`, the step budget, `end_on_success`, the caller, the app, the infrastructure.
Ending = Literal["finished", "budget", "solved", "stopped", "crash", "fault"]


class Turn(Record):
    """One move and what came of it. It holds no checkpoint, so an agent may see it."""

    model_config = _BYTES_IN_JSON

    # What the agent saw before it moved.
    observation: Observation | None = None
    prompt: Prompt | None = None
    reply: str | None = None
    # None if the move could not be read.
    action: Action | None = None
    # In a tool-call task, in place of an action.
    calls: tuple[dict[str, Any], ...] = ()
    well_formed: bool = True
    valid: bool = True
    explanation: str = ""

    @property
    def finishes(self) -> bool:
        return self.action is not None and self.action.kind == "finish"

    @property
    def acts(self) -> bool:
        """Whether it can have changed anything."""
        return self.action is not None and self.action.kind not in ("finish", "wait")

    @property
    def did_something(self) -> bool:
        return self.acts and self.valid


class Rollout(Record):
    model_config = _BYTES_IN_JSON

    format: Literal[1] = 1
    kind: Literal["device", "tool_calls"] = "device"
    # The case's key, or its id if it was opened by its path.
    case: str
    split: str | None = None
    seed: int = 0
    goal: str
    budget: int = Field(ge=1)
    dialect: str = ""
    turns: tuple[Turn, ...] = ()
    # The screen after the last turn.
    final: Observation | None = None
    # None after a fault of the infrastructure.
    success: bool | None
    ending: Ending
    health: Health = Health()
    # The invariants that were broken.
    violations: tuple[str, ...] = ()
    # The suggested score of each checkpoint that is no invariant.
    scores: dict[str, float] = Field(default_factory=dict)
    terminal: str = ""
    # The checkpoints that had been evaluated: at the start, after each turn, and at the end.
    states: tuple[dict[str, CheckpointState], ...] = Field(default=({},), min_length=1)
    # Of a tool-call task: from -0.5 to 1 for each call, and how many were exact.
    call_scores: tuple[float, ...] = ()
    exact_calls: int = 0
    seconds: float = 0

    @property
    def steps(self) -> int:
        """Turns that were charged to the budget, which `finish` is not."""
        return sum(not turn.finishes for turn in self.turns)

    @property
    def invalid_actions(self) -> int:
        return sum(not turn.valid for turn in self.turns)

    @property
    def finished(self) -> bool:
        return self.ending == "finished"

    def write(self, path: Path) -> None:
        """Screenshots go to images/ beside it, named by their hash, so rollouts share them."""

        def store(png: bytes) -> str:
            name = image_name(png)
            if not (path.parent / name).exists():
                write_atomically(path.parent / name, png)
            return name

        data = _with_images(self.model_dump(), store)
        write_atomically(path, json.dumps(data, default=str).encode())

    @classmethod
    def read(cls, path: Path, *, images: bool = True) -> Self:
        """Without `images`, each screenshot is empty. Rescoring needs none."""

        def load(name: str) -> bytes:
            if not _IMAGE.fullmatch(name):
                raise ValueError(f"{name[:80]!r} names no image")
            return (path.parent / name).read_bytes() if images else b""

        try:
            data = json.loads(path.read_text(encoding="utf-8-sig"))
            if data["format"] != 1:
                raise FormatError(f"{path} has a newer format. Upgrade EspressoGym.")
            return cls.model_validate(_with_images(data, load))
        except OSError as error:
            raise FormatError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = describe_invalid(error) if isinstance(error, ValidationError) else repr(error)
            raise FormatError(f"{path} is not a valid rollout: {cause}") from None


def image_name(png: bytes) -> str:
    return f"{IMAGES}/{hashlib.sha256(png).hexdigest()}.png"


def _with_images(data: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    turns = data.get("turns", ())
    for seen in (data.get("final"), *(turn.get("observation") for turn in turns)):
        if seen and seen.get("screenshot") is not None:
            seen["screenshot"] = convert(seen["screenshot"])
    for prompt in filter(None, (turn.get("prompt") for turn in turns)):
        prompt["images"] = [convert(image) for image in prompt["images"]]
    return data
