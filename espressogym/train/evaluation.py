"""Runs an agent over cases, keeps every rollout, and keeps faults out of the score."""

import hashlib
import json
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from espressogym.runtime.results import Health, HealthKind
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.case_sets import CaseSet, ReadyCase
from espressogym.train import viewer
from espressogym.train.agents import AgentFault, play
from espressogym.train.agents.named import Casting, find_agent
from espressogym.train.playing import Playable
from espressogym.train.pools import EpisodePool
from espressogym.train.rewards import find_preset, score
from espressogym.train.rollout import Rollout
from espressogym.train.runs import SUMMARY, Plan, Run, RunManifest, rollout_file, rollout_files
from espressogym.train.statistics import Result, summarise
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.tasks import ToolTask

log = logging.getLogger(__name__)
Cases = CaseSet | Sequence[ToolTask]
_Job = tuple[ReadyCase | ToolTask, int]
_T = TypeVar("_T")
# So many rollouts in a row, lost to the agent's own server, mean that it is down.
_MOST_AGENT_FAULTS = 5
_AGENT_FAULT = "The agent failed: "


def evaluate(
    cases: Cases,
    plan: Plan,
    pool: EpisodePool | None = None,
    out: Path | None = None,
    *,
    workers: int | None = None,
    retries: int = 2,
    results: Path | None = None,
    source: str = "",
    mirror: str | None = None,
    settings: Settings | None = None,
) -> dict[str, Any]:
    """Plays what `out` does not hold yet, and gives the summary of the whole run.

    Tool-call tasks need no pool. `source` and `mirror` tell the manifest where the cases lie.
    """
    settings = settings or load_settings()
    find_preset(plan.reward, plan.weights)
    casting = find_agent(plan, settings, tool_calls=not isinstance(cases, CaseSet))
    if not len(cases):
        raise EspressoGymError("No case matches. Loosen the filters, or ask for unproven cases.")
    manifest = RunManifest(
        version=version("espressogym"),
        source=_absolute(source),
        mirror=mirror and _absolute(mirror),
        plan=plan,
        device=pool.profile if pool else None,
        cases=hashes_of(cases),
    )
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    with ExitStack() as held:
        if pool is None and isinstance(cases, CaseSet):
            pool = held.enter_context(EpisodePool.embedded(workers or 1, settings))
            manifest = manifest.model_copy(update={"device": pool.profile})
        run = held.enter_context(Run(out or settings.cache_dir / "evals" / name, manifest, results))
        log.info("Saving to %s. To resume: espressogym eval %s", run.folder, run.folder)
        try:
            player = _Player(run, casting, pool, retries)
            _play_all(cases, run, player, workers or (len(pool) if pool else 1))
        finally:
            summary = summarise(run.results) | {"out": str(run.folder)}
            write_atomically(run.folder / SUMMARY, json.dumps(summary, indent=2).encode())
            viewer.write_index(run, summary)
    return summary


def rescore(
    paths: Iterable[Path], reward: str, weights: Mapping[str, float] | None = None
) -> list[Result]:
    """Of saved rollouts, which stay as they are."""
    find_preset(reward, weights)
    files = (file for path in paths for file in rollout_files(path))
    read = ((Rollout.read(file, images=False), file.stem) for file in files)
    return [Result.of(each, score(each, reward, weights), name) for each, name in read]


def hashes_of(cases: Cases) -> dict[str, str]:
    if isinstance(cases, CaseSet):
        return {row.key: cases.bundle_hash(row) for row in cases.rows}
    return {
        task.key: hashlib.sha256(task.row.model_dump_json().encode()).hexdigest() for task in cases
    }


class _Player:
    def __init__(self, run: Run, casting: Casting, pool: EpisodePool | None, retries: int) -> None:
        self._run, self._plan = run, run.manifest.plan
        self._casting, self._pool, self._retries = casting, pool, retries

    def __call__(self, job: _Job) -> tuple[Rollout, int]:
        """The first rollout without a fault, or else the last, and how many came before it."""
        for retries in range(self._retries):
            rollout = self._attempt(*job)
            if rollout.success is not None:
                return rollout, retries
            log.warning("%s: %s Trying again.", rollout.case, rollout.health.detail)
        return self._attempt(*job), self._retries

    def save(self, rollout: Rollout, retries: int) -> Result:
        name = self._run.name_of(rollout.case, rollout.seed)
        rollout.write(rollout_file(self._run.folder, name))
        viewer.write_rollout(self._run.folder, name, rollout)
        reward = score(rollout, self._plan.reward, self._plan.weights)
        self._run.add(result := Result.of(rollout, reward, name, retries))
        return result

    def _attempt(self, case: ReadyCase | ToolTask, seed: int) -> Rollout:
        with self._lease(case, seed) as episode:
            try:
                return play(episode, self._casting(episode))
            except AgentFault as fault:
                health = Health(kind=HealthKind.TRANSPORT_LOST, detail=f"{_AGENT_FAULT}{fault}")
                lost = {"success": None, "ending": "fault", "health": health}
                return episode.end().model_copy(update=lost)

    def _lease(self, case: ReadyCase | ToolTask, seed: int) -> AbstractContextManager[Playable]:
        if isinstance(case, ToolTask):
            return nullcontext(ToolEpisode(case, seed, self._plan.options))
        assert self._pool
        return self._pool.episode(case, seed, self._plan.options)


def _play_all(cases: Cases, run: Run, player: _Player, workers: int) -> None:
    plan, done = run.manifest.plan, {(each.case, each.seed) for each in run.results}
    seeds, total = range(plan.seed, plan.seed + plan.rollouts), len(cases) * plan.rollouts
    if done:
        log.info("%d of %d rollouts are done already", len(done), total)
    jobs = (
        (case, seed)
        for case in cases
        for seed in seeds
        if (case.key if isinstance(case, ToolTask) else case.row.key, seed) not in done
    )
    agent_faults = 0
    for rollout, retries in _in_parallel(player, jobs, workers):
        result = player.save(rollout, retries)
        verdict = "solved" if result.success else result.detail or "not solved"
        log.info("[%d/%d] %s: %s", len(run.results), total, result.case, verdict)
        agent_faults = agent_faults + 1 if result.detail.startswith(_AGENT_FAULT) else 0
        if agent_faults == _MOST_AGENT_FAULTS:
            raise AgentFault(f"{result.detail} Then resume: espressogym eval {run.folder}")


def _in_parallel(work: Callable[[_Job], _T], jobs: Iterator[_Job], workers: int) -> Iterator[_T]:
    """Takes a job only when a thread is free. Ctrl-C does not wait for a model's answer."""
    finished: SimpleQueue[_T | BaseException | None] = SimpleQueue()
    # It also keeps the threads from running ahead of the caller, who saves what they made.
    places, taking, stopped = threading.Semaphore(2 * workers), threading.Lock(), threading.Event()

    def take() -> _Job | None:
        places.acquire()
        with taking:
            return None if stopped.is_set() else next(jobs, None)

    def serve() -> None:
        try:
            while job := take():
                finished.put(work(job))
            finished.put(None)
        except BaseException as error:
            finished.put(error)

    for _ in range(workers):
        threading.Thread(target=serve, name="rollouts", daemon=True).start()
    try:
        for _ in range(workers):
            while (outcome := finished.get()) is not None:
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
                places.release()
    finally:
        stopped.set()
        places.release(workers)


def _absolute(place: str) -> str:
    """An address, or the name of a shipped set, stays as it is."""
    return os.path.abspath(place) if os.path.exists(place) else place
