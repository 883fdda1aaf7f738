"""Turns the options of `eval`, and any earlier run that they name, into cases and a plan."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import describe_invalid
from espressogym.spec.settings import Settings
from espressogym.store.case_sets import CaseSet
from espressogym.store.filters import Filters
from espressogym.train.agents.named import find_agent
from espressogym.train.evaluation import Cases, hashes_of
from espressogym.train.playing import EpisodeOptions
from espressogym.train.runs import Plan, RunManifest, manifest_at
from espressogym.train.toolcalls.tasks import is_task_file, open_tasks


@dataclass(frozen=True)
class PlannedRun:
    cases: Cases
    plan: Plan
    source: str
    mirror: str | None
    settings: Settings
    # The earlier run's folder, if that was given as the source.
    resumes: Path | None = None


def plan_run(
    source: str,
    mirror: str | None,
    unproven: bool,
    filters: Filters,
    chosen: Mapping[str, Any],
    settings: Settings,
) -> PlannedRun:
    """`chosen` holds fields of a Plan and of its options. None stands for a default."""
    path = manifest_at(source)
    earlier = RunManifest.read(path) if path else None
    plan = _plan(earlier.plan if earlier else Plan(), chosen, settings)
    find_agent(plan, settings)
    if earlier is None:
        cases = _open(source, mirror, unproven, filters, settings)
        return PlannedRun(cases, plan, source, mirror, settings)
    settings = settings.model_copy(update={"device": earlier.device or settings.device})
    mirror = mirror or earlier.mirror
    cases = _only(_open(earlier.source, mirror, True, filters, settings), earlier.cases)
    now = hashes_of(cases)
    wanted = now if any(filters.values()) else earlier.cases
    if changed := [key for key in wanted if now.get(key) != earlier.cases[key]]:
        raise EspressoGymError(
            f"{earlier.source} no longer holds {changed[0]} as it was in that run. "
            "Restore it, or give the source itself for a new run."
        )
    folder = Path(source).expanduser()
    resumes = folder if folder.is_dir() else None
    return PlannedRun(cases, plan, earlier.source, mirror, settings, resumes)


def _plan(base: Plan, chosen: Mapping[str, Any], settings: Settings) -> Plan:
    given = {name: value for name, value in chosen.items() if value is not None}
    options = {name: given.pop(name) for name in EpisodeOptions.model_fields if name in given}
    options = base.options.model_dump() | options
    options["screenshot"] |= options["vision"]
    if "model" in given:
        given.setdefault("agent", "model")
    if given.get("reward", base.reward) != base.reward:
        given.setdefault("weights", {})
    values = base.model_dump() | given | {"options": options}
    for name in ("model", "model_url"):
        values[name] = (
            values[name] or getattr(settings, name) if values["agent"] == "model" else None
        )
    try:
        return Plan.model_validate(values)
    except ValidationError as error:
        raise EspressoGymError(f"Invalid option: {describe_invalid(error)}.") from None


def _open(
    source: str, mirror: str | None, unproven: bool, filters: Filters, settings: Settings
) -> Cases:
    if is_task_file(source):
        return open_tasks(source, **filters)
    return open_cases(source, unproven=unproven, mirror=mirror, settings=settings).filter(**filters)


def _only(cases: Cases, keys: Mapping[str, str]) -> Cases:
    if isinstance(cases, CaseSet):
        return cases.only(keys)
    return [task for task in cases if task.key in keys]
