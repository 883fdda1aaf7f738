import json

import pytest

from espressogym.train.evaluation import Rollout, summarise


def test_a_fault_is_no_failure():
    rollouts = [Rollout("a", success, 1, "") for success in (True, False, None, None)]
    assert summarise(rollouts) == {"episodes": 4, "success_rate": 0.5, "faults": 2}


def test_an_unknown_agent_is_told_the_known_ones(cli):
    assert "golden, noop, random" in cli("eval", "anything", "--agent", "gold").stderr


@pytest.mark.android
def test_on_a_selection_golden_solves_every_case_and_noop_none(cli, minted, serial, tmp_path):
    release, selection, results = (tmp_path / name for name in ("r", "s.json", "results.jsonl"))
    cli("release", *minted["bundles"], "--out", release, check=True)
    cli("browse", release, "--name", "shopping-list.*", "--export", selection, check=True)

    def score(agent, *options):
        command = ("eval", selection, "--agent", agent, "--serial", serial, "--json", *options)
        return json.loads(cli(*command, check=True).stdout)

    assert score("golden") == {"episodes": 5, "success_rate": 1.0, "faults": 0}
    assert score("noop") == {"episodes": 5, "success_rate": 0.0, "faults": 0}
    assert score("random", "--steps", 2, "--rollouts", 4, "--results", results)["faults"] == 0
    assert [json.loads(line)["steps"] for line in results.read_text().splitlines()] == [2] * 20
    cli("release", *minted["bundles"], "--out", release, "--results", results, check=True)
