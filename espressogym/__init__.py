"""Android UI tests as reinforcement-learning environments."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from espressogym.release.sources import open_cases
    from espressogym.runtime.environment import RLEnvironment
    from espressogym.runtime.feed import feed
    from espressogym.runtime.results import CheckpointState, HealthKind, StepResult
    from espressogym.spec.case import Policy
    from espressogym.spec.errors import EspressoGymError

# Imported on first use, which keeps `import espressogym` and `--help` quick.
_HOMES = {
    "CheckpointState": "espressogym.runtime.results",
    "EspressoGymError": "espressogym.spec.errors",
    "HealthKind": "espressogym.runtime.results",
    "Policy": "espressogym.spec.case",
    "RLEnvironment": "espressogym.runtime.environment",
    "StepResult": "espressogym.runtime.results",
    "feed": "espressogym.runtime.feed",
    "open_cases": "espressogym.release.sources",
}

__all__ = [
    "CheckpointState",
    "EspressoGymError",
    "HealthKind",
    "Policy",
    "RLEnvironment",
    "StepResult",
    "feed",
    "open_cases",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
