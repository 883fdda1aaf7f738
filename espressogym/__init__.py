"""Android UI tests as reinforcement-learning environments."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from espressogym.runtime.environment import RLEnvironment
    from espressogym.spec.errors import EspressoGymError

# Imported on first use, which keeps `import espressogym` and `--help` quick.
_HOMES = {
    "EspressoGymError": "espressogym.spec.errors",
    "RLEnvironment": "espressogym.runtime.environment",
}

__all__ = ["EspressoGymError", "RLEnvironment"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
