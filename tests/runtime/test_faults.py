import json
import os
import socket
import subprocess
import sys

import pytest

from tests.runtime.fault_campaign import FAULTS


@pytest.mark.android
def test_every_fault_is_health_and_the_next_episode_is_clean(sample_case):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        own_server = {"ANDROID_ADB_SERVER_PORT": str(probe.getsockname()[1])}
    arguments = [sample_case("soundOriginal"), str(len(FAULTS)), "0"]

    finished = subprocess.run(
        [sys.executable, "-m", "tests.runtime.fault_campaign", *arguments],
        env=os.environ | own_server,
        capture_output=True,
        text=True,
    )

    assert finished.returncode == 0, finished.stderr
    summary = json.loads(finished.stdout)
    assert summary["problems"] == []
    assert sum(summary["reported"].values()) == len(FAULTS)
