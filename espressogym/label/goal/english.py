"""Small pieces of English, and the words hidden in identifiers."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def words_of(identifier: str) -> list[str]:
    """`saveURL_button2` is save, url, button, 2."""
    return [word.lower() for word in _WORD.findall(identifier)]


def quoted(text: str) -> str:
    return f'"{text}"'


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def ordinal(index: int) -> str:
    """Of an index counted from 0. A negative one is the last."""
    if index < len(_ORDINALS):
        return _ORDINALS[index] if index >= 0 else "last"
    number = index + 1
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def with_article(noun: str) -> str:
    if noun.endswith("s") and not noun.endswith("ss"):
        return noun
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def times(count: int) -> str:
    return {1: "", 2: " twice"}.get(count, f" {count} times")


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
