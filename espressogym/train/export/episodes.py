"""Chooses what to export. A golden trace becomes a rollout, so both are written alike."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Unpack

from espressogym.control.actions import Action, InvalidAction
from espressogym.control.gestures import action_of
from espressogym.control.observation import Observation
from espressogym.control.observe import package_of
from espressogym.release.sources import open_cases
from espressogym.runtime.screen import Screen
from espressogym.spec.case import fill
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import Split
from espressogym.spec.trace import Frame
from espressogym.store.bundles import Bundle
from espressogym.store.case_sets import ReadyCase
from espressogym.store.filters import Choice, Filters, unknown
from espressogym.store.layout import blob_file
from espressogym.train.rewards import find_preset, score
from espressogym.train.rollout import Rollout, Turn
from espressogym.train.runs import manifest_at, rollout_files

# Of a rollout whose case was opened by its path. It may well be one of the eval split.
_NO_SPLIT = "unknown"
_ROLLOUT_START = re.compile(rb'"kind"\s*:\s*"(device|tool_calls)"\s*,\s*"case"')


@dataclass(frozen=True)
class Wanted:
    """Which rollouts. Without either bound, those that succeeded. A fault is never taken."""

    success: bool | None = None
    min_reward: float | None = None
    reward: str = "sparse"
    weights: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        find_preset(self.reward, self.weights)

    def objection(self, rollout: Rollout) -> str | None:
        reward = score(rollout, self.reward, self.weights)
        if reward is None:
            return "a fault"
        if self.min_reward is not None and not reward.value >= self.min_reward:
            return "a lower reward"
        must_succeed = self.min_reward is None if self.success is None else self.success
        return "not solved" if must_succeed and not rollout.success else None


@dataclass(frozen=True)
class Golden:
    """Its screenshots are of the screen's full size."""

    rollout: Rollout


@dataclass(frozen=True)
class LeftOut:
    reason: str


Found = Rollout | Golden | LeftOut


def open_episodes(
    source: str | Path,
    wanted: Wanted | None = None,
    *,
    unproven: bool = False,
    mirror: str | None = None,
    **filters: Unpack[Filters],
) -> Iterator[Found]:
    """Reads one episode at a time. Without a `split`, only the train split is taken."""
    splits = _listed(filters.pop("split", None)) or [Split.TRAIN.value]
    if strangers := set(splits) - {*Split, _NO_SPLIT}:
        raise unknown("split", min(strangers), list(Split))
    if files := _rollout_files(source):
        names = _listed(filters.pop("name", None))
        if unusable := [name for name, value in filters.items() if value]:
            raise EspressoGymError(
                f"Rollouts cannot be chosen by {unusable[0]}. Use --split, --name or --min-reward."
            )
        for file in files:
            yield _saved(file, wanted or Wanted(), splits, names)
        return
    cases = open_cases(str(source), unproven=unproven, mirror=mirror).filter(**filters)
    yield from (_other_split(row.split) for row in cases.rows if row.split not in splits)
    if shared := [split for split in Split if split in splits]:
        bundle = None
        for case in cases.filter(split=shared):
            if bundle is None or bundle.folder != case.bundle:
                bundle = Bundle(case.bundle)
            yield _golden(case, bundle)


def _rollout_files(source: str | Path) -> list[Path]:
    """Empty if the source is one of cases."""
    if manifest := manifest_at(str(source)):
        return rollout_files(manifest.parent)
    path = Path(source).expanduser()
    first = min(path.glob("*.json"), default=path) if path.is_dir() else path
    if not first.is_file():
        return []
    with first.open("rb") as file:
        return rollout_files(path) if _ROLLOUT_START.search(file.read(200)) else []


def _saved(file: Path, wanted: Wanted, splits: list[str], names: list[str]) -> Found:
    rollout = Rollout.read(file, images=False)
    keys = (rollout.case, rollout.case.rpartition("/")[2])
    if names and not any(fnmatchcase(key, name) for key in keys for name in names):
        return LeftOut("another name")
    if rollout.kind != "device":
        return LeftOut("a tool-call task")
    if (split := rollout.split or _NO_SPLIT) not in splits:
        return _other_split(split)
    objection = wanted.objection(rollout)
    return LeftOut(objection) if objection else Rollout.read(file)


def _other_split(split: str) -> LeftOut:
    return LeftOut(f"the {split} split (--split {split} takes it)")


def _golden(case: ReadyCase, bundle: Bundle) -> Found:
    trace = bundle.bundled(case.row.id).trace
    if trace is None or trace.final is None:
        return LeftOut("no proven trace")
    turns = []
    for step in trace.steps:
        assert step.frame
        seen = _observation(step.frame, bundle, case.row.app)
        gesture = step.gesture.model_copy(update={"text": fill(step.gesture.text, trace.values)})
        try:
            turns.append(Turn(observation=seen, action=action_of(gesture, seen)))
        except InvalidAction:
            return LeftOut("a gesture that no action makes")
    final = _observation(trace.final, bundle, case.row.app)
    turns.append(Turn(observation=final, action=Action(kind="finish")))
    rollout = Rollout(
        case=case.row.key,
        split=case.row.split.value,
        goal=fill(bundle.case(case.row.id).goal, trace.values),
        budget=len(turns),
        turns=tuple(turns),
        success=True,
        ending="finished",
    )
    return Golden(rollout)


def _observation(frame: Frame, bundle: Bundle, own: str) -> Observation:
    tree, png = (bundle.read(blob_file(blob)) for blob in (frame.tree, frame.screenshot))
    app = package_of(Screen(tree.decode()))
    seen = Observation(tree.decode(), (0, 0), app, png, "" if app == own else own)
    return replace(seen, size=seen.image_size)


def _listed(choice: Choice) -> list[str]:
    return [choice] if isinstance(choice, str) else list(choice or ())
