"""The formats in which models are prompted and word their actions."""

import re

from espressogym.control.dialects.androidworld import AndroidWorld
from espressogym.control.dialects.base import Dialect
from espressogym.control.dialects.chat import Exchange, Prompt
from espressogym.control.dialects.mobileworld import MobileWorld
from espressogym.control.dialects.native import Native
from espressogym.control.dialects.qwen import MobileUse
from espressogym.control.dialects.uitars import UiTars
from espressogym.spec.errors import EspressoGymError

__all__ = ["DEFAULT_DIALECT", "DIALECTS", "Dialect", "Exchange", "Prompt", "find_dialect"]

DEFAULT_DIALECT = "json"
DIALECTS: dict[str, Dialect] = {
    each.name: each
    for each in (
        Native(),
        AndroidWorld(),
        MobileWorld(),
        MobileUse("qwen2.5-vl", grid=None),
        MobileUse("qwen3-vl", grid=999),
        UiTars("ui-tars-1.0", grid=1000),
        UiTars("ui-tars-1.5", grid=None),
    )
}
_FAMILIES = {"qwen": "qwen", "qwenvl": "qwen", "mobileuse": "qwen", "uitars": "ui-tars"}


def find_dialect(name: str = DEFAULT_DIALECT) -> Dialect:
    """Case and punctuation do not matter, so `android_world` and `Qwen2.5-VL` are found."""
    if found := DIALECTS.get(name):
        return found
    for each in DIALECTS.values():
        if _letters(each.name) == _letters(name):
            return each
    if family := _FAMILIES.get(_letters(name)):
        versions = " or ".join(each for each in DIALECTS if each.startswith(family))
        raise EspressoGymError(
            f"Coordinates differ between the versions of {name}. Choose {versions}."
        )
    raise EspressoGymError(f"There is no dialect {name!r}. Choose from: {', '.join(DIALECTS)}.")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
