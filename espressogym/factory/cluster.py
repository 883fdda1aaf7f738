"""Shares a catalog's repositories out among the nodes of a Ray cluster."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import ray
from ray.exceptions import RayError, RayTaskError

from espressogym.catalog.checkout import Source
from espressogym.factory.ledger import Ledger
from espressogym.factory.minter import MintOptions, MintResult
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings, load_settings

log = logging.getLogger(__name__)

Job = Callable[[Source, Path, Settings, MintOptions], MintResult]
# One Gradle build, or two devices.
CORES_PER_REPOSITORY = 2
_PER_MACHINE = {"cache_dir", "build_slots"}
_PROGRESS_SECONDS = 5


def run_on_cluster(
    address: str,
    job: Job,
    sources: Sequence[Source],
    out: Path,
    settings: Settings,
    options: MintOptions,
) -> list[MintResult]:
    """A lost node's repositories run again elsewhere, from what the ledger has kept."""
    if not settings.ledger_url:
        raise EspressoGymError("Nodes cannot share SQLite safely. Set ESPRESSOGYM_LEDGER_URL.")
    progress = _Progress(Ledger(out, settings))
    options = replace(options, devices=min(options.devices, CORES_PER_REPOSITORY))
    shared = settings.model_dump(exclude=_PER_MACHINE)
    try:
        ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
    except ConnectionError:
        raise EspressoGymError(
            f"No Ray cluster answers at {address}. Check `ray status`."
        ) from None
    try:
        with tempfile.NamedTemporaryFile(dir=out, prefix=".visible-") as witness:
            task = ray.remote(num_cpus=CORES_PER_REPOSITORY, max_retries=3)(_run_on_node)
            tasks = {task.remote(job, s, Path(witness.name), shared, options): s for s in sources}
            results, running = {}, list(tasks)
            while running:
                finished, running = ray.wait(running, timeout=_PROGRESS_SECONDS)
                progress.log_news()
                for done in finished:
                    results[done] = _collect(done, tasks[done])
                    log.info("[%d/%d] %s is done", len(results), len(tasks), tasks[done].identity)
            return [results[each] for each in tasks]
    finally:
        ray.shutdown()


class _Progress:
    """Nodes note in the ledger how far each project has got."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._said = self._lines()

    def log_news(self) -> None:
        lines = self._lines()
        for line in sorted(lines - self._said):
            log.info("%s", line)
        self._said = lines

    def _lines(self) -> set[str]:
        return {f"{p.name}: {p.progress}" for p in self._ledger.projects() if p.progress}


def _run_on_node(
    job: Job, source: Source, witness: Path, shared: dict[str, object], options: MintOptions
) -> MintResult:
    if not witness.exists():
        raise EspressoGymError(f"A node cannot see {witness.parent}. Mount it on every node.")
    return job(source, witness.parent, load_settings(**shared), options)


def _collect(task: "ray.ObjectRef[MintResult]", source: Source) -> MintResult:
    try:
        return ray.get(task)
    except RayError as error:
        cause = error.cause if isinstance(error, RayTaskError) else type(error).__name__
        return MintResult(problems=[f"{source.name}: {cause} Rerun to try it again."])
