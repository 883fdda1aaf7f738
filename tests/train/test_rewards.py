import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from espressogym import EspressoGymError
from espressogym.control.actions import Action
from espressogym.runtime.results import CheckpointState
from espressogym.train import Rollout, Turn, find_preset, score
from espressogym.train.rewards import PRESETS

TAP, WAIT, FINISH = (Turn(action=Action(kind=kind)) for kind in ("back", "wait", "finish"))
MISSED = Turn(action=Action(kind="tap", element=99), valid=False)
GARBLED = Turn(well_formed=False, valid=False)
SCORES = {"opened": 1.0, "typed": 1.0, "saved": 2.0}


def rollout(*turns, success=False, passing=("",), scores=SCORES, budget=10, **fields):
    """`passing` names the checkpoints that hold at each moment, from the start on."""
    states = [{key: "PASSED" if key in now else "FAILED" for key in scores} for now in passing]
    fields = {"ending": "finished" if FINISH in turns else "budget", "states": states} | fields
    about = {"case": "c", "goal": "g", "terminal": "saved", "scores": scores}
    return Rollout(**about, budget=budget, turns=turns, success=success, **fields)


def value(*arguments):
    return pytest.approx(score(*arguments).value)


def test_sparse_is_the_default_and_pays_success_alone():
    assert score(rollout(TAP, success=True)).value == 1
    assert score(rollout(TAP, passing=["", "opened typed"])).value == 0


def test_shaped_follows_its_formula():
    assert value(rollout(TAP, TAP, FINISH, success=True), "shaped") == (1 + 0.1 + 0.2 * 0.8) / 1.3
    sloppy = rollout(TAP, MISSED, GARBLED, FINISH, success=True)
    assert value(sloppy, "shaped") == (1 + 0.1 * 3 / 4 + 0.2 * 0.7 - 0.2) / 1.3
    halfway = rollout(TAP, TAP, passing=["", "opened", "opened typed"])
    assert value(halfway, "shaped") == (0.1 + 0.3) / 1.3
    assert value(halfway.model_copy(update={"violations": ("a", "b")}), "shaped") == 0.1 / 1.3
    assert value(halfway, "shaped", {"progress": 0.5, "format": 0}) == 0.5 / 1.2


def test_dense_follows_its_formula_and_normalises_its_weights():
    finished = rollout(TAP, MISSED, FINISH, success=True)
    assert value(finished, "dense") == 0.70 + 0.15 + 0.10 * 2 / 3 + 0.05 * 0.8
    assert value(rollout(TAP, success=True, ending="stopped"), "dense") == 0.95
    assert value(rollout(TAP, FINISH, passing=["", "opened"]), "dense") == 0.15 / 4 + 0.10
    tenfold = {"success": 7, "progress": 1.5, "valid": 1, "efficiency": 0.5}
    assert value(finished, "dense", tenfold) == score(finished, "dense").value


def test_checkpoints_pay_by_score_and_can_charge_for_regression():
    regressed = rollout(TAP, TAP, TAP, passing=["", "opened", "opened typed", "opened"])
    assert value(regressed, "checkpoints") == 0.5
    assert value(regressed, "checkpoints", {"regression": 0.5}) == 0.375
    assert value(rollout(TAP, success=True, passing=["", "saved"]), "checkpoints") == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_nothing_is_paid_for_what_held_at_the_start_or_was_repeated_or_undone(preset):
    def paid(*passing):
        return score(rollout(*[TAP] * 5, passing=passing), preset).value

    assert paid("opened", "", "opened") == paid("", "saved", "") == paid("")
    assert paid("", "typed", "", "typed", "", "typed") == paid("", "typed")
    unchecked_at_start = rollout(TAP, states=[{}, {"opened": "PASSED"}])
    assert score(unchecked_at_start, preset).value == paid("")


def test_a_longer_success_earns_less_even_after_many_invalid_actions():
    quick, slow = (rollout(*[MISSED] * 20, *[TAP] * n, success=True, budget=50) for n in (1, 9))
    assert score(quick, "shaped").value > score(slow, "shaped").value > 0.4 / 1.3


def test_tool_calls_score_their_rescaled_mean():
    assert (
        value(rollout(kind="tool_calls", call_scores=(1, 0.6, -0.5)), "dense")
        == (1.1 / 3 + 0.5) / 1.5
    )


@pytest.mark.parametrize(
    ("preset", "weights", "cause"),
    [
        ("shape", None, "Try shaped"),
        ("shaped", {"speed": 1}, "Its weights are: success, format"),
        ("shaped", {"progress": 0.9}, "outrank"),
        ("shaped", {"invalid": -1}, "invalid"),
        ("dense", {"success": 0.1}, "outrank"),
        ("dense", {"valid": float("nan")}, "finite"),
        ("dense", dict.fromkeys(PRESETS["dense"].model_fields, 0), "outrank"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(preset, weights, cause):
    with pytest.raises(EspressoGymError, match=cause):
        find_preset(preset, weights)


amounts = st.sampled_from([0, 0.1, 1, 1e6]) | st.floats(0, 2)


@st.composite
def rewards(draw):
    preset = draw(st.sampled_from(list(PRESETS)))
    names = PRESETS[preset].model_fields
    weights = draw(st.fixed_dictionaries({}, optional=dict.fromkeys(names, amounts)))
    try:
        find_preset(preset, weights)
    except EspressoGymError:
        assume(False)
    return preset, weights


@st.composite
def rollouts(draw, success, moves=(TAP, WAIT, MISSED, GARBLED)):
    runs = draw(st.lists(st.tuples(st.sampled_from(moves), st.integers(1, 40)), max_size=3))
    turns = [TAP] * bool(success) + [turn for turn, times in runs for _ in range(times)]
    moment = st.dictionaries(st.sampled_from(list(SCORES)), st.sampled_from(CheckpointState))
    everything = st.sampled_from([dict.fromkeys(SCORES, each) for each in ("FAILED", "PASSED")])
    return rollout(
        *turns,
        *[FINISH] * draw(st.booleans()),
        success=success,
        budget=max(1, len(turns)) + draw(st.integers(0, 50)),
        scores={key: draw(amounts) for key in SCORES},
        states=draw(st.lists(everything | moment, min_size=1, max_size=4)),
        violations=() if success else draw(st.sampled_from([(), ("logged_in",)])),
    )


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=400)


@seeded
@given(rewards(), rollouts(True), rollouts(False))
def test_any_success_outranks_any_failure(reward, solved, failed):
    high, low = score(solved, *reward), score(failed, *reward)
    assert 1 >= high.value > low.value >= 0
    for each in (high, low):
        assert sum(each.breakdown.values()) == pytest.approx(each.value, abs=1e-6)


@seeded
@given(rewards(), rollouts(False, moves=(WAIT, GARBLED, MISSED)))
def test_finishing_without_having_acted_earns_nothing(reward, idle):
    assert score(idle, *reward).value == 0


@seeded
@given(rewards(), rollouts(False))
def test_crashing_never_beats_failing_and_a_fault_has_no_reward(reward, failed):
    crashed = failed.model_copy(update={"states": (*failed.states, {}), "ending": "crash"})
    assert score(crashed, *reward).value <= score(failed, *reward).value
    assert score(failed.model_copy(update={"success": None}), *reward) is None
