"""Relates the text of screens and gestures to the goal."""

import re
from collections.abc import Iterable, Mapping

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_CLOCK_OR_CALENDAR = re.compile(
    rf"\d:\d\d|\d/\d|\b\d\d?\.\d\d?\.\d|\b20\d\d\b|\d ?ms\b|\bago\b|\b({_MONTHS})[a-z]*\.? \d"
    rf"|\d ({_MONTHS})|\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
)
# A shorter value would be found inside unrelated text.
_SHORTEST_EMBEDDED_VALUE = 3


def with_placeholders(text: str, values: Mapping[str, str]) -> str:
    """The inverse of `fill`."""
    names = {value: name for name, value in values.items() if value}
    usable = [v for v in names if v == text or len(v) >= _SHORTEST_EMBEDDED_VALUE]
    if not usable:
        return text
    pattern = "|".join(map(re.escape, sorted(usable, key=len, reverse=True)))
    return re.sub(pattern, lambda found: "{{" + names[found[0]] + "}}", text)


def portable_facts(facts: Iterable[str], values: Mapping[str, str]) -> frozenset[str]:
    """Facts that can be compared between episodes."""
    split = (fact.partition(": ") for fact in facts)
    general = (f"{kind}: {with_placeholders(said, values)}" for kind, _, said in split)
    return frozenset(fact for fact in general if not _CLOCK_OR_CALENDAR.search(fact))


def mentions(text: str, value: str) -> bool:
    """Whether `value` stands in `text` as whole words."""
    value = value.strip()
    before, after = (r"(?<!\w)" * value[:1].isalnum(), r"(?!\w)" * value[-1:].isalnum())
    return bool(value) and re.search(before + re.escape(value) + after, text) is not None


def states(goal: str, typed: str) -> bool:
    return all(mentions(goal, line) for line in typed.split("\n") if line.strip())


def wrong_value(value: str) -> str:
    """Text of the same shape, so that a field's filter lets it in, with no part in common."""
    if "{{" in value:
        return "zqxj"

    def shifted(character: str) -> str:
        for alphabet in ("1234567890", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"):
            if character in alphabet:
                return alphabet[(alphabet.index(character) + 7) % len(alphabet)]
        return character if character.isascii() else "z"

    wrong = "".join(map(shifted, value))
    return wrong if wrong != value else "zqxj"
