import json
import shutil
import subprocess
import sys

import pytest

from espressogym import EspressoGymError
from espressogym.train import Rollout
from espressogym.train.evaluation import evaluate
from espressogym.train.runs import Plan, Run, RunManifest, read_results, read_rollouts
from espressogym.train.toolcalls.tasks import open_tasks

TASKS = "tool-calls:calendar"
AGENTS = """
import itertools, os, signal
from espressogym.train.agents import AgentFault

calls = itertools.count(1)

def killed(sight):
    if next(calls) == int(os.environ.get("KILL_AT", 0)):
        os.kill(os.getpid(), signal.SIGKILL)
    return str(sight.random.random())

def flaky(sight):
    if next(calls) % 2:
        raise AgentFault("Busy.")
    return "Hello"

def down(sight):
    if "UP" not in os.environ:
        raise AgentFault("Refused.")
    return "Hello"

class Counting:
    def __init__(self):
        self.turns = 0

    def __call__(self, sight):
        self.turns += 1
        return f"turn {self.turns}"
"""


@pytest.fixture
def run(cli, tmp_path):
    """Runs `eval --json` beside a module of agents, and gives what it printed."""
    (tmp_path / "own.py").write_text(AGENTS)

    def evaluate(*arguments):
        finished = cli("eval", *arguments, "--json", cwd=tmp_path)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    return evaluate


def figures(summary):
    return summary["episodes"], summary["success_rate"], summary["faults"]


def replies(folder):
    return [(each.case, each.seed, each.turns[0].reply) for each in read_rollouts(folder)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["anything", "--agent", "gold"], "golden, noop, random"),
        ([TASKS, "--agent", "nowhere:agent"], "Cannot load the agent"),
        ([TASKS, "--agent", "model"], "needs --model"),
        ([TASKS, "--reward", "shaped", "--weight", "progress=2"], "outrank"),
        ([TASKS, "--weight", "lots"], "NAME=NUMBER"),
        ([TASKS, "--seed", "-1"], "seed"),
        ([TASKS, "--out", "."], "holds other files"),
    ],
)
def test_a_bad_option_is_explained(cli, arguments, cause):
    finished = cli("eval", *arguments)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert cause in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(cli, run, tmp_path, monkeypatch):
    command = (TASKS, "--agent", "own:killed", "--rollouts", 3, "--results", "lines.jsonl")
    whole = run(*command[:-2], "--out", "whole")
    monkeypatch.setenv("KILL_AT", "20")
    assert cli("eval", *command, "--out", "cut", cwd=tmp_path).returncode == -9
    monkeypatch.delenv("KILL_AT")
    early = {path: path.stat().st_ino for path in (tmp_path / "cut/rollouts").glob("*.json")}
    with (tmp_path / "cut/results.jsonl").open("a") as torn:
        torn.write('{"case": "cal')

    for arguments in [(*command, "--out", "cut"), ("cut", *command[-2:])]:
        assert run(*arguments) == whole | {"out": "cut"}
    assert replies(tmp_path / "cut") == replies(tmp_path / "whole")
    assert len((tmp_path / "lines.jsonl").read_text().splitlines()) == whole["episodes"]
    assert sum(path.stat().st_ino == inode for path, inode in early.items()) >= 15


def test_a_run_is_repeated_from_its_manifest_and_never_mixed_with_another(cli, run, tmp_path):
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text("".join(f"{each.row.model_dump_json()}\n" for each in open_tasks(TASKS)))
    first = run(tasks.name, "--agent", "own:killed", "--split", "eval", "--seed", 5, "--out", "a")
    assert run("a/manifest.json", "--out", "b") == first | {"out": "b"}
    assert replies(tmp_path / "a") == replies(tmp_path / "b")

    def refusal(*arguments):
        return cli("eval", *arguments, cwd=tmp_path).stderr

    assert "seed was 5" in refusal("a", "--seed", 6)
    assert "the cases" in refusal(tasks, "--agent", "own:killed", "--seed", 5, "--out", "a")
    tasks.write_text(tasks.read_text().replace("calendar", "diary"))
    assert "no longer holds" in refusal("a/manifest.json")


def test_a_folder_takes_one_eval_at_a_time(tmp_path):
    evaluate(open_tasks(TASKS), Plan(), out=tmp_path)
    with (
        Run(tmp_path, RunManifest.read(tmp_path / "manifest.json")),
        pytest.raises(EspressoGymError, match="Another eval"),
    ):
        evaluate(open_tasks(TASKS), Plan(), out=tmp_path)


def test_a_fault_is_retried_then_excluded_and_played_again_on_resuming(
    cli, run, tmp_path, monkeypatch
):
    count = len(open_tasks(TASKS))
    retried = run(TASKS, "--agent", "own:flaky", "--out", "a")
    assert (retried["retries"], retried["faults"]) == (count, 0)
    excluded = run(TASKS, "--agent", "own:flaky", "--out", "b", "--retries", 0)
    assert figures(excluded) == (count, 0, (count + 1) // 2)

    stopped = cli("eval", TASKS, "--agent", "own:down", "--out", "c", cwd=tmp_path)
    assert "Refused. Then resume" in stopped.stderr
    assert {each.reward for each in read_results(tmp_path / "c")} == {None}
    monkeypatch.setenv("UP", "1")
    assert figures(run("c")) == (count, 0, 0)


def test_a_class_is_made_anew_for_each_episode(run, tmp_path):
    run(TASKS, "--agent", tmp_path / "own.py:Counting", "--out", "a", "--pool", 3)
    assert {reply for _, _, reply in replies(tmp_path / "a")} == {"turn 1"}


def test_importing_the_package_loads_none_of_its_parts():
    code = "import sys, espressogym.train; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.android
def test_golden_solves_every_proven_sample_and_noop_earns_nothing(run, minted, serial):
    (bundle,) = minted["bundles"]
    options = ("--serial", serial, "--no-screenshots", "--retries", 0)
    golden = run(bundle, "--out", "golden", *options)
    assert (golden["success_rate"], golden["faults"], golden["invalid_actions"]) == (1, 0, 0)
    # The gates have tried doing nothing on every case.
    options += ("--name", "mailer.*", "--reward", "shaped")
    noop = run(bundle, "--agent", "noop", "--out", "noop", *options)
    assert (noop["success_rate"], noop["faults"], noop["mean_reward"]) == (0, 0, 0)


@pytest.mark.android
def test_a_selection_is_evaluated_repeated_rescored_and_released(
    cli, run, minted, serial, tmp_path
):
    release, selection, results = (tmp_path / name for name in ("r", "s.json", "results.jsonl"))
    cli("release", *minted["bundles"], "--out", release, check=True)
    cli("browse", release, "--name", "shopping-list.*", "--export", selection, check=True)
    options = ("--serial", serial, "--results", results, "--width", 108)
    first = run(
        selection, "--agent", "random", "--steps", 2, "--rollouts", 2, "--out", "a", *options
    )
    assert (first["episodes"], first["faults"], first["mean_steps"]) == (10, 0, 2)
    run("a/manifest.json", "--out", "b", *options)
    one, other = (
        [[turn.action for turn in each.turns] for each in read_rollouts(tmp_path / name)]
        for name in "ab"
    )
    assert one == other
    assert len(results.read_text().splitlines()) == 20
    cli("release", *minted["bundles"], "--out", release, "--results", results, check=True)

    shutil.rmtree(tmp_path / "a/rollouts/images")
    rescored = json.loads(cli("rescore", tmp_path / "a", "--reward", "dense", "--json").stdout)
    assert figures(rescored) == figures(first)
    assert rescored["mean_reward"] > first["mean_reward"]


@pytest.mark.android
def test_one_config_is_a_source_and_its_rollout_keeps_its_images(
    run, sample_case, serial, tmp_path
):
    summary = run(sample_case("clearsList"), "--serial", serial, "--out", "a")
    assert figures(summary) == (1, 1, 0)
    rollout = Rollout.read(next((tmp_path / "a/rollouts").glob("*.json")))
    assert {turn.observation.image_size for turn in rollout.turns} == {(540, 1200)}
