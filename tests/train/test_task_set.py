"""The notes sample's task set, and the example that learns from it."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from espressogym import open_cases
from espressogym.spec.case import Case
from espressogym.train import EpisodePool, play, score
from espressogym.train.agents.baselines import golden
from espressogym.train.agents.heuristic import heuristic

pytestmark = pytest.mark.android

LEARN = Path(__file__).parents[2] / "examples/learn.py"


@pytest.fixture(scope="module")
def tasks(minted):
    return open_cases(minted["bundles"][0]).filter(name=["*.train", "*.eval"])


@pytest.fixture
def episode_of(tasks, serial):
    with EpisodePool.attached([serial]) as pool:
        yield lambda name: pool.episode(*tasks.filter(name=name))


def tap(episode, *labels):
    for label in labels:
        (element,) = [e for e in episode.observation.elements if e.label.split("\n")[0] == label]
        assert episode.step({"kind": "tap", "element": element.index}).valid


def test_it_has_25_train_and_15_eval_cases_that_share_no_cluster(tasks):
    assert Counter(row.split for row in tasks.rows) == {"train": 25, "eval": 15}
    assert tasks.totals().clusters == 40
    for split in ("train", "eval"):
        rows = tasks.filter(split=split).rows
        assert {row.difficulty for row in rows} == {"easy", "medium", "hard"}
        assert {r.id.split(".")[0] for r in rows} == {"navigation", "notes", "profile", "toggles"}
    for case in tasks:
        checkpoints = Case.read(case.config_path).checkpoints
        assert [each.id for each in checkpoints if each.invariant] == ["logged_in"]


@pytest.mark.parametrize(
    ("detour", "success", "violations"),
    [
        (["Profile", "Home"], True, ()),
        (["Profile", "Log out", "Log in"], False, ("logged_in",)),
        (["Settings", "Previews", "Home"], False, ()),
    ],
)
def test_logging_out_or_changing_more_than_was_asked_fails(episode_of, detour, success, violations):
    with episode_of("toggles.focus-on.train") as episode:
        tap(episode, *detour, "Settings", "Focus mode")
        rollout = episode.end()
    assert (rollout.success, rollout.violations) == (success, violations)
    assert score(rollout).value == success


def test_golden_and_the_heuristic_solve_a_case_of_several_screens(episode_of):
    for agent_for in (golden, lambda _: heuristic):
        with episode_of("notes.create-with-details.train") as episode:
            assert play(episode, agent_for(episode)).success


def test_the_example_learns_a_case_and_draws_its_curve(minted, adb_server, tmp_path):
    names = ["navigation.settings.train", "navigation.note-list.train", "navigation.profile.eval"]
    command = [sys.executable, LEARN, minted["bundles"][0], *(f"--name={name}" for name in names)]
    options = ["--seeds=1", "--rounds=18", "--devices=1", f"--curve={tmp_path / 'curve.svg'}"]
    finished = subprocess.run([*command, *options], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    rates = [int(rate) for rate in re.findall(r"train (\d+)%", finished.stdout)]
    assert rates[-1] > rates[0]
    assert ElementTree.parse(tmp_path / "curve.svg").findall("{*}polyline")
