"""Compares the calls of one message with the expected ones."""

from collections.abc import Mapping, Sequence
from functools import cache

from pydantic import JsonValue

from espressogym.train.toolcalls.rows import Call, Schema, Tool

EXACT = 1.0
OTHER_VALUES = 0.6
# Times the share of the required arguments that are present.
SOME_REQUIRED = 0.3
WRONG_TOOL = 0.0
UNKNOWN_TOOL = -0.25
# Wrong types or no required argument. Also a missing call and a surplus one, so that neither
# silence nor trying every tool pays.
LOWEST = -0.5

_TYPE_NAMES = {
    str: {"string"},
    int: {"integer", "number"},
    float: {"number"},
    bool: {"boolean"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}


def score_call(given: Call, expected: Call, tools: Mapping[str, Tool]) -> float:
    if given.name not in tools:
        return UNKNOWN_TOOL
    if given.name != expected.name:
        return WRONG_TOOL
    if _same(given.arguments, expected.arguments):
        return EXACT
    schema = tools[given.name].parameters
    required = set(schema.required)
    present = required.intersection(given.arguments)
    if not fits(given.arguments, schema) or (required and not present):
        return LOWEST
    return OTHER_VALUES if present == required else SOME_REQUIRED * len(present) / len(required)


def score_calls(
    given: Sequence[Call], expected: Sequence[Call], tools: Mapping[str, Tool]
) -> tuple[float, ...]:
    """A score for each call of the longer list.

    Calls are paired in order, since "on, then off" is not "off, then on". Where one list is
    longer, the calls left over are those that fit least.
    """

    @cache
    def best(at: int, expected_at: int) -> tuple[int, float, tuple[float, ...]]:
        """From these positions on: how many pairs name the same tool, the sum, and the scores."""
        surplus = (len(given) - at) - (len(expected) - expected_at)
        if at == len(given) or expected_at == len(expected):
            return 0, LOWEST * abs(surplus), (LOWEST,) * abs(surplus)
        call, wanted = given[at], expected[expected_at]
        ways = [(call.name == wanted.name, score_call(call, wanted, tools), 1, 1)]
        if surplus:
            ways.append((False, LOWEST, surplus > 0, surplus < 0))
        return max(
            (same + pairs, score + total, (score, *scores))
            for same, score, skipped, expected_skipped in ways
            for pairs, total, scores in [best(at + skipped, expected_at + expected_skipped)]
        )

    return best(0, 0)[2]


def _same(one: JsonValue, other: JsonValue) -> bool:
    """Equal as JSON, where 1 is 1.0 but is not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def fits(value: JsonValue, schema: Schema | None) -> bool:
    """Whether it has the declared types."""
    if schema is None:
        return True
    kind = int if isinstance(value, float) and value.is_integer() else type(value)
    allowed = [schema.type] if isinstance(schema.type, str) else schema.type
    if allowed and _TYPE_NAMES[kind].isdisjoint(allowed):
        return False
    if isinstance(value, dict):
        return all(fits(each, schema.properties.get(name)) for name, each in value.items())
    return not isinstance(value, list) or all(fits(each, schema.items) for each in value)
