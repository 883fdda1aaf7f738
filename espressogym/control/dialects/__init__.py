"""The formats in which models are prompted and word their actions."""

from espressogym.control.dialects.base import Dialect
from espressogym.control.dialects.chat import Exchange, Prompt
from espressogym.control.dialects.native import Native
from espressogym.spec.errors import EspressoGymError

__all__ = ["DEFAULT_DIALECT", "DIALECTS", "Dialect", "Exchange", "Prompt", "find_dialect"]

DEFAULT_DIALECT = "json"
DIALECTS: dict[str, Dialect] = {each.name: each for each in (Native(),)}


def find_dialect(name: str = DEFAULT_DIALECT) -> Dialect:
    if name not in DIALECTS:
        raise EspressoGymError(f"There is no dialect {name!r}. Choose from: {', '.join(DIALECTS)}.")
    return DIALECTS[name]
