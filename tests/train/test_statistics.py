import itertools
import random

import pytest

from espressogym.train import Rollout, score
from espressogym.train.statistics import Result, clustered_interval, pass_at_k, summarise, wilson


def result(case, success):
    rollout = Rollout(
        kind="tool_calls", case=case, goal="", budget=1, success=success, ending="finished"
    )
    return Result.of(rollout, score(rollout), "")


def test_a_fault_is_no_failure():
    outcomes = {"a": (True, False, None), "b": (None,), "c": (False,)}
    summary = summarise([result(case, each) for case in outcomes for each in outcomes[case]])
    assert (summary["episodes"], summary["success_rate"], summary["faults"]) == (5, 1 / 3, 2)
    assert summary["pass_at_k"] == {"1": 0.25, "2": 1.0}
    assert [each["success_rate"] for each in summary["cases"].values()] == [0.5, None, 0]
    assert summarise([])["interval"] is None


def test_wilsons_interval_has_the_published_value():
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize(("won", "k"), list(itertools.product(range(7), (1, 2, 6))))
def test_pass_at_k_is_the_share_of_all_draws_that_hold_a_success(won, k):
    draws = list(itertools.combinations([True] * won + [False] * (6 - won), k))
    assert pass_at_k(won, 6, k) == pytest.approx(sum(map(any, draws)) / len(draws))


def test_repeating_a_deterministic_agent_does_not_narrow_the_interval():
    for solved in (0, 4, 10):
        once, often = ([(n * (i < solved), n) for i in range(10)] for n in (1, 50))
        assert clustered_interval(often) == pytest.approx(clustered_interval(once))


@pytest.mark.parametrize("likeness", [0.1, 1, 100])
def test_the_interval_covers_the_true_rate_however_alike_a_cases_rollouts_are(likeness):
    chance, covered = random.Random(0), 0
    for _ in range(500):
        rates = [chance.betavariate(0.3 * likeness, 0.7 * likeness) for _ in range(20)]
        counts = [(sum(chance.random() < rate for _ in range(8)), 8) for rate in rates]
        low, high = clustered_interval(counts)
        covered += low <= 0.3 <= high
    assert 0.92 <= covered / 500 <= 0.99
