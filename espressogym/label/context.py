"""All that a model or a person needs to label one test, as plain JSON values."""

import re
from typing import Any

from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Role
from espressogym.source.resources import AppWords

_MAX_HELPER_CHARACTERS = 16_000
_RESOURCE = re.compile(r"R\.(string|id)\.(\w+)")


def describe_test(test: AnalysedTest, words: AppWords) -> dict[str, Any]:
    assert test.function
    first = test.file.line(test.function.start)
    helpers, room = [], _MAX_HELPER_CHARACTERS
    for helper in test.helpers:
        if len(helper.text) <= room:
            room -= len(helper.text)
            helpers.append({"path": helper.file.path, "source": helper.text.splitlines()})
    shown = [test.function.text, *(line for helper in helpers for line in helper["source"])]
    return {
        "source": [
            f"{number}: {line.strip()}"
            for number, line in enumerate(re.split(r"\r?\n", test.function.text), start=first)
        ],
        "steps": [
            {**step.position.model_dump(), "role": step.role}
            for step in test.steps
            if step.role is not Role.NEUTRAL
        ],
        "helpers": helpers,
        "words": _app_words("\n".join(shown), words),
    }


def _app_words(code: str, words: AppWords) -> dict[str, str]:
    found = {}
    for match in _RESOURCE.finditer(code):
        if match[1] == "string":
            found[match[0]] = words.string(match[2])
        elif view := words.view(match[2]):
            found[match[0]] = f"{view.widget} {view.caption}".strip()
    return {name: text for name, text in found.items() if text}
