"""The life of an emulator, through real adb, with fixtures/emulator.py in its place."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from espressogym.device.adb import connect
from espressogym.device.emulator import Emulator
from espressogym.device.errors import DeviceError
from espressogym.device.pool import DevicePool
from espressogym.spec.device import EmulatorProfile
from espressogym.toolchain.conda import ensure_package
from tests.device.waiting import eventually, is_gone

pytestmark = pytest.mark.android
OWNER = """
import sys
from espressogym.device.emulator import Emulator
from espressogym.spec.device import EmulatorProfile
Emulator(EmulatorProfile.model_validate_json(sys.argv[1])).start()
"""


@pytest.fixture
def profile():
    # Below the range that the system hands out, and far from real emulators.
    first = 20_000 + os.getpid() % 1000 * 10
    return EmulatorProfile(first_port=first, last_port=first + 8, boot_timeout_seconds=120)


@pytest.fixture
def sdk(adb_server, profile, tmp_path, monkeypatch):
    stand_in = Path(__file__).parent / "fixtures/emulator.py"
    scripts = {
        "emulator/emulator": f'exec "{sys.executable}" "{stand_in}" "$@"',
        "cmdline-tools/latest/bin/avdmanager": 'grep -q no && touch "$ANDROID_AVD_HOME/$5.ini"',
    }
    for name, script in scripts.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    tmp_path.joinpath(*profile.image.split(";")).mkdir(parents=True)
    monkeypatch.setenv("ANDROID_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    return tmp_path


def process_of(sdk, port):
    pid_file = sdk / f"{port}.pid"
    return psutil.Process(int(eventually(lambda: pid_file.exists() and pid_file.read_text())))


def test_a_pool_takes_free_ports_resets_by_snapshot_and_replaces_what_breaks(
    sdk, profile, settings, shopping
):
    taken = socket.create_server(("127.0.0.1", profile.first_port + 1))
    with taken, DevicePool.emulators(2, profile, settings, shopping.apks) as pool:
        with pool.acquire() as first, pool.acquire() as second:
            ports = [profile.first_port + 2, profile.first_port + 4]
            assert [first, second] == [f"emulator-{port}" for port in ports]
            connect(second).output("touch /data/local/tmp/dirt")
            process_of(sdk, ports[0]).kill()
        with pool.acquire(), pool.acquire():
            assert connect(second).run("ls /data/local/tmp").text == ""
            assert shopping.app.package in connect(first).list_packages()
        assert pool.replacements.total() == 1
        (sdk / "bad-snapshot").touch()
        with pool.acquire():
            assert pool.replacements.total() == 2
        processes = [process_of(sdk, port) for port in ports]
    assert all(map(is_gone, processes))
    assert not any((settings.cache_dir / "avds" / str(port)).exists() for port in ports)


def test_an_emulator_that_exits_is_reported_in_its_own_words(sdk, profile, settings):
    (sdk / "no-kvm").touch()
    with pytest.raises(DeviceError, match="requires hardware acceleration"):
        Emulator(profile, settings).start()


def test_an_emulator_that_never_boots_is_given_up(sdk, profile, settings):
    (sdk / "never-boots").touch()
    emulator = Emulator(profile.model_copy(update={"boot_timeout_seconds": 0.1}), settings)
    with pytest.raises(DeviceError, match=r"not ready within 0\.1 s"):
        emulator.start()
    assert not emulator.alive


def test_an_emulator_dies_with_a_killed_owner(sdk, profile):
    (sdk / "never-boots").touch()
    with subprocess.Popen([sys.executable, "-c", OWNER, profile.model_dump_json()]) as owner:
        emulator = process_of(sdk, profile.first_port)
        owner.send_signal(signal.SIGKILL)
    eventually(lambda: is_gone(emulator))


def test_a_missing_sdk_package_is_named_with_its_remedy(sdk, settings):
    image = "system-images;android-35;default;x86_64"
    with pytest.raises(DeviceError, match=f"sdkmanager '{image}'"):
        Emulator(EmulatorProfile(image=image), settings).start()


def test_the_workflows_pass_actionlint(settings):
    prefix = ensure_package("actionlint", "actionlint", settings, title="actionlint")
    workflows = list((Path(__file__).parents[2] / ".github/workflows").glob("*.yml"))
    assert workflows
    linted = subprocess.run([prefix / "bin/actionlint", *workflows], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout
