import pytest
from pydantic import ValidationError

from espressogym import EspressoGymError
from espressogym.runtime.results import CheckpointResult
from espressogym.runtime.scoreboard import Scoreboard, apply_overrides
from tests.runtime.cases import case_with


def board_of(case, **policies):
    return Scoreboard(case, apply_overrides(case, policies))


def step(board, number=1, **states):
    """Evaluates what is due. Asking for a checkpoint that is not given fails the test."""
    for checkpoint in board.due_at(number):
        board.update(checkpoint, number, lambda c: CheckpointResult(id=c.id, state=states[c.id]))
    return {key: result.state for key, result in board.results.items()}


def ids(checkpoints):
    return [each.id for each in checkpoints]


def test_undoing_the_task_loses_the_terminal_but_not_latched_progress():
    board = board_of(case_with(opened={"latch": True}, saved={}))
    step(board, opened="PASSED", saved="PASSED")

    assert step(board, saved="FAILED") == {"opened": "PASSED", "saved": "FAILED"}


def test_a_round_trip_counts_only_after_its_far_end():
    board = board_of(case_with(on={}, off={"after": "on"}))

    assert step(board, on="FAILED")["off"] == "FAILED"
    assert step(board, on="PASSED", off="FAILED")["off"] == "FAILED"
    assert step(board, on="FAILED", off="PASSED")["off"] == "PASSED"


def test_a_broken_invariant_stays_broken():
    board = board_of(case_with(signed_in={"invariant": True, "latch": True}, saved={}))
    step(board, signed_in="PASSED", saved="FAILED")
    step(board, signed_in="FAILED", saved="FAILED")

    assert step(board, saved="PASSED")["signed_in"] == "FAILED"
    assert board.violations == ["signed_in"]


def test_an_invariant_that_cannot_be_seen_is_not_broken():
    board = board_of(case_with(signed_in={"invariant": True}, saved={}))
    step(board, signed_in="NOT_OBSERVABLE", saved="NOT_OBSERVABLE")

    assert board.violations == []


def test_policies_decide_what_is_due():
    case = case_with(often={}, asked={}, late={}, saved={})
    board = board_of(case, often=3, asked="on_demand", late="at_end", saved="on_demand")

    assert [ids(board.due_at(n)) for n in (1, 2, 3)] == [[], [], ["often"]]
    assert ids(board.due_at_end()) == ["often", "late", "saved"]
    assert "saved" in ids(board.due_at_start())


def test_invariants_and_prerequisites_run_every_step_whatever_the_policy():
    case = case_with(safe={"invariant": True}, on={}, off={"after": "on"})
    board = board_of(case, safe="at_end", on="on_demand", off="at_end")

    assert ids(board.due_at(1)) == ["safe", "on"]


@pytest.mark.parametrize(
    ("policies", "complaint"),
    [({"svaed": "at_end"}, "It has: saved"), ({"saved": "never"}, "at_end"), ({"saved": 0}, "no")],
)
def test_a_bad_override_names_the_choices(policies, complaint):
    with pytest.raises(EspressoGymError, match=complaint):
        apply_overrides(case_with(saved={}), policies)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"block": 0}, "no check block"),
        ({"after": "saved"}, "no earlier checkpoint"),
        ({"invariant": True}, "no terminal"),
    ],
)
def test_a_case_that_could_not_be_scored_is_refused(fields, complaint):
    with pytest.raises(ValidationError, match=complaint):
        case_with(saved=fields)
