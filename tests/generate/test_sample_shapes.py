"""The main shapes, compiled with the sample apps and taken through every gate."""

import pytest

from espressogym.spec.case import Case

pytestmark = pytest.mark.android


@pytest.mark.parametrize(
    ("method", "checkpoints"),
    [
        ("robotLambdas", 1),
        ("coroutineWithRandomValue", 1),
        ("roundTrip", 2),
        ("bodyInHelper", 1),
        ("fluentPagesInScenario", 1),
        ("actionAndCheckInOneChain", 1),
        ("loopsInTryFinally", 1),
        ("parameterizedRow", 1),
    ],
)
def test_the_shape_qualifies(sample_case, method, checkpoints):
    assert len(Case.read(sample_case(method)).checkpoints) == checkpoints


def test_a_round_trip_counts_only_after_its_middle(sample_case):
    middle, terminal = Case.read(sample_case("roundTrip")).checkpoints
    assert (terminal.after, terminal.latch) == (middle.id, False)


def test_a_random_value_reaches_the_goal(sample_case):
    assert "{{title}}" in Case.read(sample_case("coroutineWithRandomValue")).goal
