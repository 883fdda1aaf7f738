"""A static page that steps through a run's rollouts. It loads each one only when it is shown."""

import json
from pathlib import Path
from typing import Any

from espressogym.control.actions import InvalidAction
from espressogym.control.dialects import Prompt
from espressogym.control.gestures import gesture_of
from espressogym.control.observation import Observation
from espressogym.release.rendering import PARTS, one_file
from espressogym.spec.files import write_atomically
from espressogym.train.rollout import Rollout, Turn, image_name
from espressogym.train.runs import ROLLOUTS, Run

_HERE = Path(__file__).parent
_TOUCHES = ("tap", "double_tap", "long_press", "swipe", "scroll")


def write_index(run: Run, summary: dict[str, Any]) -> None:
    plan = run.manifest.plan
    results = sorted(run.results, key=lambda each: (each.case, each.seed))
    data = {
        "plan": plan.model_dump(),
        "summary": summary,
        "results": [each.model_dump() for each in results],
    }
    parts = [PARTS / "base.css", PARTS / "dom.js", _HERE / "viewer.css", _HERE / "viewer.js"]
    page = one_file(_HERE / "index.html", parts, plan.model or plan.agent, data)
    write_atomically(run.folder / "index.html", page)


def write_rollout(folder: Path, name: str, rollout: Rollout) -> None:
    """As a script, because a page that is opened from disk may not fetch JSON."""
    frames = [_turn(turn) for turn in rollout.turns]
    if rollout.final:
        frames.append({"screen": _screen(rollout.final)})
    data = {
        "frames": frames,
        "states": rollout.states,
        "terminal": rollout.terminal,
        "callScores": rollout.call_scores,
        "log": rollout.health.log,
    }
    script = f"receive({json.dumps(name)}, JSON.parse({json.dumps(json.dumps(data))}));\n"
    write_atomically(folder / "page" / f"{name}.js", script.encode())


def _turn(turn: Turn) -> dict[str, Any]:
    return {
        **turn.model_dump(include={"reply", "valid", "explanation"}),
        "action": turn.action.to_json() if turn.action else None,
        "calls": [json.dumps(call, ensure_ascii=False, default=str) for call in turn.calls],
        "screen": turn.observation and _screen(turn.observation),
        "touch": _touch(turn),
        "prompt": _messages(turn.prompt) if turn.prompt else [],
    }


def _screen(seen: Observation) -> dict[str, Any]:
    return {
        "size": seen.size,
        "image": seen.screenshot and f"{ROLLOUTS}/{image_name(seen.screenshot)}",
        "text": seen.text,
        "elements": [(each.bounds, each.label or each.value) for each in seen.elements],
    }


def _touch(turn: Turn) -> list[tuple[int, int]]:
    """Where the finger went down, and where it left if it moved."""
    if not (turn.action and turn.observation and turn.action.kind in _TOUCHES):
        return []
    try:
        gesture = gesture_of(turn.action, turn.observation)
    except InvalidAction:
        return []
    return [gesture.at, gesture.to] if gesture.kind == "swipe" else [gesture.at]


def _messages(prompt: Prompt) -> list[dict[str, Any]]:
    images = (f"{ROLLOUTS}/{image_name(png)}" for png in prompt.images)

    def parts(message: dict[str, Any]) -> list[dict[str, Any]]:
        content = message.get("content") or ""
        listed = content if isinstance(content, list) else [{"text": content}]
        if calls := message.get("tool_calls"):
            listed = [*listed, {"text": json.dumps(calls, ensure_ascii=False, default=str)}]
        return [
            {"text": str(part["text"])} if "text" in part else {"image": next(images, None)}
            for part in listed
        ]

    return [{"role": str(each.get("role")), "parts": parts(each)} for each in prompt.messages]
