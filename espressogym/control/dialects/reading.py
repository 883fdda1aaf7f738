"""Finds the action in a model's reply, without evaluating any of it."""

import json
import re
from typing import Any

from espressogym.control.actions import InvalidAction

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_ATTEMPTS = 50


def without_thinking(reply: str) -> str:
    return reply.partition("</think>")[2] or reply


def json_object(reply: str, key: str) -> dict[str, Any]:
    """The one object with this key, whatever prose or fences surround it."""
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
