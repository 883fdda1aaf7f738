"""The data in pipeline/build_rules.toml."""

import functools
import re
import tomllib

from espressogym.build.result import FailureKind
from espressogym.spec.record import Record
from espressogym.spec.shipped import shipped


class RepairRule(Record):
    name: str
    # Searched for in the output of a failed build.
    when: re.Pattern[str]
    action: str
    # For the action. \1 stands for the first group of `when`.
    argument: str = ""


class FailureRule(Record):
    kind: FailureKind
    when: re.Pattern[str]
    advice: str


class Rules(Record):
    gradle_by_major: dict[int, str]
    build_tools_by_agp: dict[str, str]
    preferred_flavors: str
    adjustments: dict[str, str]
    irrelevant_plugins: dict[str, re.Pattern[str]]
    essential_plugins: re.Pattern[str]
    essential_statements: re.Pattern[str]
    repair: tuple[RepairRule, ...]
    failure: tuple[FailureRule, ...]


@functools.cache
def load_rules() -> Rules:
    text = shipped("pipeline/build_rules.toml").read_text(encoding="utf-8")
    return Rules.model_validate(tomllib.loads(text))
