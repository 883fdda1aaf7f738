"""The sample tests with one flaw each, as `mint` judged them."""

from pathlib import Path

import pytest

from espressogym import RLEnvironment
from espressogym.control.act import perform
from espressogym.control.replay import replay
from espressogym.control.targets import tap_on
from espressogym.spec.case import Case
from espressogym.spec.receipt import Gate
from espressogym.spec.trace import Gesture
from espressogym.store.bundles import Bundle

pytestmark = pytest.mark.android

FLAWS = {
    "Original": "ORIGINAL_FAILED",
    "Golden": "GOLDEN_FAILED",
    "NoOp": "TRIVIAL_TERMINAL",
    "Truncate": "PASSES_TRUNCATED",
    "Mutate": "PASSES_MUTATED",
    "Shortcut": "PASSES_SHORTCUT",
    "Detour": "DETOUR_FAILED",
    "Reset": "RESET_FAILED",
    "Order": "ORDER_DEPENDENT",
    "Purity": "IMPURE_CHECK",
    "Goal": "UNSTATED_INPUT",
    "Idle": "IDLE_TIMEOUT",
}


@pytest.fixture
def outcome(minted):
    return lambda method: next(case for case in minted["cases"] if case["method"] == method)


@pytest.fixture
def bundled(minted, sample_case):
    def find(method):
        path = sample_case(method)
        folder = next(each for each in minted["bundles"] if path.is_relative_to(each))
        return Bundle(Path(folder)).bundled(Case.read(path).id)

    return find


@pytest.mark.parametrize(("flaw", "code"), [*FLAWS.items(), ("Flaky", "FLAKY")])
def test_an_unsound_test_is_rejected_by_its_own_gate(outcome, flaw, code):
    found = outcome(f"unsound{flaw}")

    assert (found["status"], found["code"]) == ("rejected", code)


def test_a_case_with_a_web_view_needs_an_emulator(outcome):
    assert outcome("needsWebView")["code"] == "NEEDS_EMULATOR"


def test_permissions_are_granted_only_to_a_case_whose_test_needs_them(bundled):
    assert bundled("needsPermission").case.permissions == ("android.permission.READ_CONTACTS",)
    assert bundled("soundOriginal").case.permissions == ()


@pytest.mark.parametrize("flaw", [*FLAWS, "Outside"])
def test_its_sound_twin_is_published_with_every_receipt(bundled, flaw):
    twin = bundled(f"sound{flaw}")

    assert {each.gate for each in twin.receipts if each.passed} == set(Gate)
    assert {each.case_sha256 for each in twin.receipts} == {twin.case.digest()}
    assert all(step.frame for step in twin.trace.steps)


def test_a_case_that_no_finger_can_solve_is_not_proven(bundled):
    receipts = bundled("unsoundOutside").receipts

    assert [each.gate for each in receipts if not each.passed] == [Gate.OUTSIDE]


def test_a_weak_check_is_anchored_to_the_final_screen(bundled):
    assert "text: Hello" in bundled("weakUntilAnchored").case.terminal.anchor.shows


def test_an_absence_that_comes_about_in_another_way_earns_nothing(sample_case, serial):
    with RLEnvironment(sample_case("weakAbsence"), serial) as env:
        env.start()
        named = {each.short_id: each for each in env.screen().elements}
        perform(env, tap_on(named["urgent"]).gesture)
        perform(env, tap_on(named["message"]).gesture)
        perform(env, Gesture(kind="type", replace=True))

        assert "The screen lacks" in env.step_ended().terminal.message
        assert env.end().success is False


def test_a_wrong_pass_two_taps_off_the_path_is_found(bundled):
    assert "text: Sent" in bundled("weakTwoTapsAway").case.terminal.anchor.shows


def test_a_case_that_only_a_screen_judges_has_no_second_solution(outcome):
    assert outcome("unsoundAnchor")["code"] == "PASSES_SHORTCUT"


def test_a_value_that_nothing_checks_leaves_the_goal(bundled):
    assert bundled("weakUntilReworded").case.goal == "Send the message any text (or none)."


def test_a_round_trip_must_reach_its_far_end(bundled):
    assert bundled("weakRoundTrip").case.terminal.after == "open"


def test_scrolling_to_a_view_becomes_swipes(bundled):
    *swipes, tap = bundled("soundOutside").trace.steps

    assert {step.gesture.kind for step in swipes} == {"swipe"}
    assert str(tap) == 'tap "Account 40"'


@pytest.mark.parametrize("method", ["soundGoal", "weakOnEmptyList", "soundOutside", "createsNote"])
def test_a_published_trace_solves_a_new_episode(bundled, sample_case, serial, method):
    with RLEnvironment(sample_case(method), serial) as env:
        env.start()
        passes = [result.terminal.passed for _, result in replay(env, bundled(method).trace.steps)]

        assert passes == [False] * (len(passes) - 1) + [True]
        assert env.end().success
