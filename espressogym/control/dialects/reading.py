"""Finds the action in a model's reply, without evaluating any of it."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from espressogym.control.actions import LONGEST_SECONDS, InvalidAction

T = TypeVar("T")
_LONGEST_PLAUSIBLE_SECONDS = 600
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_ATTEMPTS = 50


def without_thinking(reply: str) -> str:
    """What a model only considered is no action, even if its reply breaks off there."""
    _, ended, answer = reply.partition("</think>")
    return answer if ended or reply.lstrip().startswith("<think>") else reply


def pick(value: object, choices: Mapping[str, T], what: str) -> T:
    if isinstance(value, str) and value in choices:
        return choices[value]
    raise InvalidAction(f"{what} must be one of: {', '.join(choices)}.")


def bounded_seconds(value: object) -> object:
    """Models ask for long waits. What is no plausible time is left for Action to refuse."""
    if isinstance(value, int | float) and LONGEST_SECONDS < value <= _LONGEST_PLAUSIBLE_SECONDS:
        return LONGEST_SECONDS
    return value


def json_object(reply: str, key: str) -> dict[str, Any]:
    """The last object with this key, whatever prose or fences surround it."""
    text, decoder = without_thinking(reply), json.JSONDecoder(strict=False)
    found, position = [], 0
    for _ in range(_MOST_ATTEMPTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            found += [value] if key in value else []
    if not found:
        raise InvalidAction(f'The reply holds no valid JSON object with "{key}".')
    last: dict[str, Any] = found[-1]
    return last
