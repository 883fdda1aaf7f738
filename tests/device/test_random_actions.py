from collections import Counter

import pytest

from espressogym import RLEnvironment
from espressogym.store.cases import bundle_of
from tests.device.random_actions import run_random_actions

pytestmark = pytest.mark.android


@pytest.mark.parametrize("method", ["addsItem", "createsNote"])
def test_random_actions_break_neither_the_device_nor_the_next_episode(sample_case, serial, method):
    config_path, tally = sample_case(method), Counter()
    with RLEnvironment(config_path, serial) as env:
        env.device.output("logcat -c")
        trace = bundle_of(config_path).bundled(env.case.id).trace
        run_random_actions(env, trace, seed=0, actions=100, tally=tally)
    assert tally["episodes ok"] == tally["golden passes"] == 4
