from collections import Counter

import pytest

from espressogym.device.adb import connect
from tests.device.random_actions import run_random_actions

pytestmark = pytest.mark.android


@pytest.mark.parametrize("method", ["addsItem", "createsNote"])
def test_random_actions_break_neither_the_device_nor_the_next_episode(sample_case, serial, method):
    connect(serial).output("logcat -c")
    tally = Counter()
    run_random_actions(sample_case(method), serial, seed=0, actions=100, tally=tally)
    assert tally["episodes ok"] == tally["golden passes"] == 4
