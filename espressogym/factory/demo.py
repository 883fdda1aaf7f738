"""Mints a few cases of the shipped sample app, and plays one through adb."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from espressogym.control.observe import screenshot
from espressogym.control.replay import replay
from espressogym.factory.filmstrip import Shot, draw_filmstrip
from espressogym.factory.mint import mint
from espressogym.factory.minter import MintOptions, MintResult
from espressogym.runtime.environment import RLEnvironment
from espressogym.runtime.results import StepResult
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.spec.trace import Trace
from espressogym.store.bundles import Bundle

_TESTS = ("NotesTest#createsNote", "NotesTest#deletesNote", "AccountTest#turnsOnFocusMode")
_TASK_SET = ("notes/*/tasks/*",)


def mint_samples(tests: Sequence[str], out: Path, settings: Settings) -> MintResult:
    """The result has a bundle."""
    settings = settings.model_copy(update={"ledger_url": None, "model": None})
    options = MintOptions(only=tests, devices=os.cpu_count() or 1)
    minted = mint(str(shipped("android_sdk_kotlin/samples")), out, settings, options)
    if not minted.bundles:
        outcomes = [outcome.describe(out) for outcome in minted.outcomes]
        raise EspressoGymError("\n".join(minted.problems or ["No case qualified.", *outcomes]))
    return minted


def mint_task_set(out: Path, settings: Settings) -> Iterator[str]:
    """Yields the lines to show."""
    minted = mint_samples(_TASK_SET, out, settings)
    yield from (outcome.describe(out) for outcome in minted.outcomes)
    yield f"\nNext: espressogym eval {shlex.quote(str(out))} --split eval --agent heuristic"


def run_demo(filmstrip: Path, settings: Settings) -> Iterator[str]:
    """Yields the lines to show."""
    out = settings.cache_dir / "demo"
    minted = mint_samples(_TESTS, out, settings)
    yield from (outcome.describe(out) for outcome in minted.outcomes)
    config_path, trace = _longest_solution(Bundle(minted.bundles[0]))
    with RLEnvironment(config_path, settings=settings) as env:
        first = env.start()
        yield f"\nGoal: {env.goal}\nDevice: {env.serial}\n"
        shots = [Shot(screenshot(env.device), "start", first)]
        yield _row(shots[-1])
        for step, result in replay(env, trace.steps):
            shots.append(Shot(screenshot(env.device), str(step), result))
            yield _row(shots[-1])
        final = env.end()
    if not final.success:
        cause = final.health.detail or final.terminal.message
        raise EspressoGymError(f"The demonstration did not solve its case: {cause}")
    write_atomically(filmstrip, draw_filmstrip(env.goal, shots))
    yield f"\nSolved. The filmstrip is {filmstrip}"


def _longest_solution(bundle: Bundle) -> tuple[Path, Trace]:
    traces = {case_id: bundle.bundled(case_id).trace for case_id in bundle.manifest.cases}
    proven = [(case_id, trace) for case_id, trace in traces.items() if trace and trace.final]
    if not proven:
        raise EspressoGymError(f"No case of {bundle.folder} is proven solvable. See its receipts.")
    case_id, trace = max(proven, key=lambda pair: len(pair[1].steps))
    return bundle.config_path(case_id), trace


def _row(shot: Shot) -> str:
    return f"{shot.result.step:2}  {shot.caption:40}  {_states(shot.result)}"


def _states(result: StepResult) -> str:
    return "  ".join(f"{name}={each.state}" for name, each in result.checkpoints.items())
