import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from espressogym.spec.settings import load_settings
from espressogym.toolchain.provision import ToolchainError, provision
from espressogym.toolchain.sdk import ensure_sdk
from espressogym.toolchain.slots import build_slot

KILLED_WHILE_FILLING = """
import os, signal, sys
from espressogym.spec.settings import load_settings
from espressogym.toolchain.provision import provision

def fill(folder):
    (folder / "half").touch()
    os.kill(os.getpid(), signal.SIGKILL)

provision("tool", load_settings(cache_dir=sys.argv[1]), fill)
"""


@pytest.fixture
def empty(tmp_path):
    return load_settings(cache_dir=tmp_path / "cache", build_slots=1)


def test_callers_at_once_share_one_filling(empty):
    everyone = threading.Barrier(4)
    fillings = []

    def fill(folder):
        fillings.append(folder)
        (folder / "program").write_text("whole")

    def use(_):
        everyone.wait()
        return (provision("tool", empty, fill) / "program").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(4))) == ["whole"] * 4
    assert len(fillings) == 1


def test_a_killed_filling_leaves_nothing_in_the_next(empty):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_FILLING, empty.cache_dir])
    assert killed.returncode == -signal.SIGKILL

    folder = provision("tool", empty, lambda folder: (folder / "whole").touch())

    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_cache_that_cannot_be_written_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ToolchainError, match="ESPRESSOGYM_CACHE_DIR"):
        provision("tool", load_settings(cache_dir=tmp_path / "file"), print)


def test_builds_take_turns_in_one_slot(empty):
    running = threading.Lock()

    def build(_):
        with build_slot(empty):
            alone = running.acquire(blocking=False)
            subprocess.run(["true"])
            running.release()
        return alone

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(build, range(3)))


def test_two_slots_admit_two_builds(tmp_path):
    roomy = load_settings(cache_dir=tmp_path, build_slots=2)
    with build_slot(roomy), build_slot(roomy):
        assert {path.name for path in (tmp_path / "slots").iterdir()} >= {"0.lock", "1.lock"}


def test_an_installed_sdk_is_used_only_if_it_has_what_is_needed(empty, tmp_path, monkeypatch):
    home = tmp_path / "sdk"
    (home / "platforms" / "android-21").mkdir(parents=True)
    (home / "build-tools" / "34.0.0").mkdir(parents=True)
    monkeypatch.setenv("ANDROID_HOME", str(home))

    sdk = ensure_sdk([21], ["34.0.0"], empty)

    assert (sdk.kind, sdk.home) == ("installed", home)
    with pytest.raises(ToolchainError, match="sdkmanager 'platforms;android-22'"):
        ensure_sdk([22], ["34.0.0"], empty)
