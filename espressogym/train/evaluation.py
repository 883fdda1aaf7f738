"""Runs an agent over cases, and keeps faults out of its score."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from espressogym.device.pool import DevicePool
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.faults import Fault
from espressogym.spec.settings import Settings
from espressogym.store.case_sets import CaseSet
from espressogym.train.agents import Agent

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rollout:
    case: str
    # None after a fault of the infrastructure.
    success: bool | None
    steps: int
    health: str


def evaluate(
    cases: CaseSet, agent: Agent, pool: DevicePool, settings: Settings, *, seeds: range, steps: int
) -> Iterator[Rollout]:
    """An episode for each case and seed."""
    for case, seed in ((case, seed) for case in cases for seed in seeds):
        with (
            pool.acquire() as serial,
            RLEnvironment(case.config_path, serial, settings=settings) as env,
        ):
            if env.start(seed).health.ok:
                # `end()` reports the fault.
                with suppress(Fault):
                    agent(env, case, Random(f"{seed} {case.row.key}"), steps)
            result = env.end()
        verdict = "solved" if result.success else "not solved"
        log.info("%s: %s", case.row.key, verdict if result.health.ok else result.health.kind)
        yield Rollout(case.row.key, result.success, result.step, result.health.kind)


def summarise(rollouts: Sequence[Rollout]) -> dict[str, int | float | None]:
    scored = [each.success for each in rollouts if each.success is not None]
    return {
        "episodes": len(rollouts),
        "success_rate": sum(scored) / len(scored) if scored else None,
        "faults": len(rollouts) - len(scored),
    }
