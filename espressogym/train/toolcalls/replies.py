"""Reads the calls in an agent's move."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from espressogym.control.actions import InvalidAction
from espressogym.control.dialects.base import LONGEST_REPLY
from espressogym.control.dialects.reading import without_thinking
from espressogym.spec.record import describe_invalid
from espressogym.train.toolcalls.rows import MAX_CALLS, Call

FORM = '{"tool_calls": [{"name": "TOOL", "arguments": {"NAME": "VALUE"}}]}'
_OBJECT_START = re.compile(r'\{\s*"')


class Calls(BaseModel):
    """The whole answer to the latest request."""

    tool_calls: list[Call] = Field(max_length=MAX_CALLS)


def is_one_call(move: object) -> bool:
    return isinstance(move, Mapping) and "tool_calls" not in move


def read_calls(move: object) -> list[Call]:
    """From one call, an object with `tool_calls`, or a text that holds either.

    Raises InvalidAction and nothing else.
    """
    try:
        parts = _objects_in(move) if isinstance(move, str) else [move]
        calls = [call for part in parts for call in _calls_of(part)]
        # The round trip refuses what a rollout could not store, such as NaN.
        stored = from_json(json.dumps({"tool_calls": calls}, allow_nan=False))
        return Calls.model_validate(stored).tool_calls
    except ValidationError as error:
        cause = describe_invalid(error)
    except (ValueError, TypeError, RecursionError) as error:
        cause = str(error)
    raise InvalidAction(f"Answer with calls, as {FORM}. These cannot be read: {cause}.")


def _calls_of(part: Any) -> Any:
    return [dict(part)] if is_one_call(part) else part["tool_calls"] or []


def _objects_in(reply: str) -> Iterator[dict[str, Any]]:
    """Whatever prose, fences, tags or brackets surround them."""
    if len(reply) > LONGEST_REPLY:
        raise ValueError(f"a reply has at most {LONGEST_REPLY} characters")
    text, decoder, position = without_thinking(reply), json.JSONDecoder(strict=False), 0
    while start := _OBJECT_START.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield value
