"""The agents that need no model, for tool-call tasks."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from espressogym.train.agents import Agent
from espressogym.train.playing import Move, Sight
from espressogym.train.toolcalls.episode import ToolEpisode

_Function = dict[str, Any]


def golden(episode: ToolEpisode) -> Agent:
    """The one agent that is told the answer."""
    answers = episode.task.answers
    return lambda sight: {"tool_calls": [each.model_dump() for each in answers[len(sight.turns)]]}


def noop(sight: Sight) -> Move:
    return {"tool_calls": []}


def at_random(sight: Sight) -> Move:
    """Calls any tool, with words of the request for its required arguments."""
    tool = sight.random.choice(sight.tools)["function"]
    words = _request(sight).split()
    return _call(tool, sight.random.sample(words, len(words)))


def heuristic(sight: Sight) -> Move:
    """Calls the tool that shares most words with the request, with the values that it names."""
    request = _request(sight)
    wanted = _stems(request)
    tool = max(
        (each["function"] for each in sight.tools),
        key=lambda tool: (len(wanted & _stems(tool["name"])), len(wanted & _stems(str(tool)))),
    )
    found = re.findall(r'"([^"]+)"|([\w.+-]+@[\w.-]*\w|\d+)', request)
    return _call(tool, [quoted or bare for quoted, bare in found])


AGENTS: dict[str, Callable[[ToolEpisode], Agent]] = {
    "golden": golden,
    "noop": lambda _: noop,
    "random": lambda _: at_random,
    "heuristic": lambda _: heuristic,
}


def _request(sight: Sight) -> str:
    return str([each for each in sight.prompt.openai() if each["role"] == "user"][-1]["content"])


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W_]{3,}", text.lower())}


def _call(tool: _Function, values: list[str]) -> Move:
    """Fills each required argument with the next of `values` that has its type."""
    texts = (each for each in values if not each.isdecimal())
    numbers = (int(each[:18]) for each in values if each.isdecimal())
    schema = tool["parameters"]
    arguments = {
        name: _value(schema.get("properties", {}).get(name, {}), values, texts, numbers)
        for name in schema.get("required", ())
    }
    return {"tool_calls": [{"name": tool["name"], "arguments": arguments}]}


def _value(
    schema: dict[str, Any], values: list[str], texts: Iterator[str], numbers: Iterator[int]
) -> object:
    match schema:
        case {"enum": [first, *_] as choices}:
            return next((each for each in choices if each in values), first)
        case {"type": "integer" | "number"}:
            return next(numbers, 0)
        case {"type": "boolean"}:
            return True
        case {"type": "array"}:
            return []
        case {"type": "object"}:
            return {}
    return next(texts, "")
