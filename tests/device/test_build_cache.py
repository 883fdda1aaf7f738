import os
import subprocess
import sys

from espressogym.device.embedded.jvm_build import prune_builds


def test_only_builds_that_are_old_and_not_running_are_pruned(tmp_path):
    for name in ("old", "running", "fresh"):
        for part in (name, f"{name}-35", f"{name}-35-classes"):
            (tmp_path / part).mkdir()
            (tmp_path / part / "file").touch()
            if part != "fresh":
                os.utime(tmp_path / part, (0, 0))

    command = [sys.executable, "-c", "input()", tmp_path / "running/device.jar"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as device:
        prune_builds(tmp_path)
        device.communicate(b"\n")

    left = sorted(each.name.partition("-")[0] for each in tmp_path.iterdir())
    assert left == ["fresh"] * 3 + ["running"] * 3
