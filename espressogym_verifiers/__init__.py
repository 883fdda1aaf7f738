"""The taskset `espressogym-verifiers`. verifiers finds a plugin only as a top-level package."""

from espressogym.train.adapters.verifiers.environment import PhoneEnv
from espressogym.train.adapters.verifiers.harness import ChatHarness
from espressogym.train.adapters.verifiers.taskset import PhoneTaskset

__all__ = ["ChatHarness", "PhoneEnv", "PhoneTaskset"]
