"""The cases as verifiers' tasks, with the arguments that choose and reward them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import verifiers.v1 as vf
from pydantic import BeforeValidator, Field

from espressogym.control.dialects import DEFAULT_DIALECT
from espressogym.spec.errors import EspressoGymError
from espressogym.train.adapters.arena import Arena, describe_fault
from espressogym.train.agents import Agent
from espressogym.train.agents.baselines import golden, noop
from espressogym.train.playing import AsyncEpisode
from espressogym.train.rollout import Rollout

# Under this key a trace's `info` holds how its episode ended.
_OUTCOME = "espressogym"
# A configuration file may give one name without a list around it.
Several = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class PhoneTasksetConfig(vf.TasksetConfig):
    source: str = ""
    """A release's folder or address, a selection file, a bundle, or a mint's folder."""
    split: Several = Field(default_factory=list)
    """train or eval."""
    difficulty: Several = Field(default_factory=list)
    """easy, medium or hard."""
    names: Several = Field(default_factory=list)
    """Globs for a case's key or id."""
    seed: int = Field(default=0, ge=0)
    """Every rollout of a task gets it, and so the same goal, clock and first screen."""
    steps: int | None = None
    """The step budget. By default 50, or twice the golden trace if that is more."""
    pool_size: int = Field(default=2, ge=1)
    """How many embedded devices may run. Further rollouts wait their turn."""
    serials: Several = Field(default_factory=list)
    """Emulators or phones to use in their place."""
    reward: str = "sparse"
    """sparse, checkpoints, shaped or dense."""
    weights: dict[str, float] = Field(default_factory=dict)
    """The reward's weights that are to differ from its defaults."""
    dialect: str = DEFAULT_DIALECT
    """How the model is prompted, and how its replies are read."""
    screenshot: bool = True
    """Show the model an image of each screen."""
    width: int = 540
    """Of that image's shorter side."""


class PhoneData(vf.TaskData):
    """It has no prompt, because a goal may hold values that only the started episode knows."""

    seed: int


class PhoneTask(vf.Task[PhoneData, vf.State, vf.TaskConfig]):
    # Only for vf-validate, which calls on a task without an Env.
    taskset: "PhoneTaskset"

    @property
    def key(self) -> str:
        return str(self.data.id)

    @vf.reward
    async def episode(self, trace: vf.Trace[Any, Any, Any]) -> float:
        """A hook, so that verifiers skips it for a trace that failed."""
        return float(trace.info[_OUTCOME]["reward"])

    async def validate(self, runtime: vf.Runtime) -> bool:
        return bool((await self._play(golden))["success"])

    async def finalize(self, trace: vf.Trace[Any, Any, Any], runtime: vf.Runtime) -> None:
        """vf-validate's no-op check scores a trace for which no episode has run."""
        if trace.agent.name == "validate":
            record(trace, await self._play(lambda _: noop))

    async def _play(self, make_agent: Callable[[Any], Agent]) -> dict[str, Any]:
        async with self.taskset.episode(self.data) as episode:
            agent = make_agent(episode)
            while not episode.done:
                await episode.step(agent(episode.sight()))
            return self.taskset.judge(await episode.end())


class PhoneTaskset(vf.Taskset[PhoneTask, PhoneTasksetConfig]):
    def __init__(self, config: PhoneTasksetConfig) -> None:
        super().__init__(config)
        # The command line builds the config once without arguments, so the field needs a default.
        if not config.source:
            raise EspressoGymError("Name a release or a bundle in the taskset's `source`.")
        foreign = {"seed", *vf.TasksetConfig.model_fields}
        self.arena = Arena(**config.model_dump(exclude=foreign))

    def load(self) -> Iterator[PhoneTask]:
        for row in self.arena.cases.rows:
            data = {
                "id": row.key,
                "name": row.id,
                "description": row.goal,
                "seed": self.config.seed,
            }
            task = PhoneTask(PhoneData.model_validate(data), self.config.task)
            task.taskset = self
            yield task

    @asynccontextmanager
    async def episode(self, data: PhoneData) -> AsyncIterator[AsyncEpisode]:
        case = await asyncio.to_thread(self.arena.case, str(data.id))
        async with self.arena.pool.episode(case, data.seed, self.arena.options) as episode:
            yield episode

    def judge(self, rollout: Rollout) -> dict[str, Any]:
        """A fault is raised, which leaves verifiers an errored trace to retry or leave out."""
        reward = self.arena.score(rollout)
        if reward is None:
            raise vf.SandboxError(describe_fault(rollout))
        return {
            "goal": rollout.goal,
            "seed": rollout.seed,
            "ending": rollout.ending,
            "reward": reward.value,
            "breakdown": reward.breakdown,
            "success": rollout.success,
            "steps": rollout.steps,
            "invalid_actions": rollout.invalid_actions,
            "violations": len(rollout.violations),
        }


def record(trace: vf.Trace[Any, Any, Any], outcome: dict[str, Any]) -> None:
    trace.info[_OUTCOME] = outcome
    for name in ("success", "steps", "invalid_actions", "violations"):
        trace.record_metric(name, outcome[name])
