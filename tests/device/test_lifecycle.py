import json
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from espressogym.device import registry
from espressogym.device.adb import Server, connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.embedded.jvm_build import JvmLaunch
from espressogym.device.errors import DeviceError, DeviceUnavailable
from espressogym.device.instrument import InstrumentationRun
from tests.device.waiting import eventually, is_gone, jvm_of

pytestmark = pytest.mark.android
OWNER = """
import os, sys
from espressogym.device.embedded import EmbeddedDevice
device = EmbeddedDevice().start(wait=False)
if sys.argv[1] == "forks" and not os.fork():
    sys.stdin.read()
    sys.exit()
print(device.serial, flush=True)
sys.stdin.read()
"""


def watch_remains(serial):
    """Gives a function that names what is still left of the device."""
    entry = registry.find(serial)
    daemon = psutil.Process(entry.pid)
    processes = [daemon, *daemon.children(recursive=True)]
    return lambda: [
        *(process for process in processes if not is_gone(process)),
        *registry.run_folder().glob(f"*{entry.folder.name}*"),
        *(Server().states().keys() & {serial}),
    ]


@pytest.fixture
def private_server(adb_server, monkeypatch):
    """An adb server that the test may kill."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(probe.getsockname()[1]))
    yield lambda verb: subprocess.run([adb_server, verb], check=True, capture_output=True)
    subprocess.run([adb_server, "kill-server"], capture_output=True)


def test_a_stopped_device_leaves_nothing(own):
    remains = watch_remains(own.serial)
    assert len(remains()) > 3
    own.stop()
    eventually(lambda: not remains())


@pytest.mark.parametrize("owner_kind", ["plain", "forks"])
def test_a_device_dies_with_a_killed_owner(adb_server, owner_kind):
    command = [sys.executable, "-c", OWNER, owner_kind]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        remains = watch_remains(owner.stdout.readline().decode().strip())
        owner.kill()
        eventually(lambda: not remains())


def test_a_killed_daemon_takes_its_jvm_along_and_can_be_started_again(own):
    remains = watch_remains(own.serial)
    os.kill(own.pid, signal.SIGKILL)
    eventually(lambda: not own.alive)
    own.start(wait=False)
    eventually(lambda: not remains())
    assert connect(own.serial).run("echo back").text == "back"


def test_a_jvm_that_dies_or_hangs_is_replaced_and_the_apps_stay(own, probe, install):
    device = connect(own.serial)
    install(device, probe)
    waits = {"class": "probe.Probe#waitsForever"}
    with InstrumentationRun(device, probe, waits) as run:
        assert run.wait_for_output("probe=ready", 120)
        jvm_of(own).kill()
        assert run.wait(120).aborted
    with InstrumentationRun(device, probe, waits) as run:
        assert run.wait_for_output("probe=ready", 120)
        hung = jvm_of(own)
        hung.suspend()
        assert device.run(["pm", "clear", probe.target_package]).text == "Success"
        assert run.wait(120).aborted
    eventually(lambda: is_gone(hung))
    assert device.output("screencap -p").startswith(b"\x89PNG")


def test_a_jvm_that_cannot_boot_says_why_and_leaves_nothing(adb_server, settings):
    broken = EmbeddedDevice(settings, JvmLaunch(["sh", "-c", "echo No classes; exit 1"], []))
    with pytest.raises(DeviceError, match="did not boot:\nNo classes"):
        broken.start()
    assert registry.find(broken.serial) is None
    eventually(lambda: broken.serial not in Server().states())


def test_a_device_comes_back_after_the_adb_server_restarts(
    private_server, settings, tmp_path, monkeypatch
):
    # The server's key is in another home than the owner's.
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("HOME", str(tmp_path))
        private_server("start-server")
    embedded = EmbeddedDevice(settings).start(wait=False)
    try:
        connect(embedded.serial).output("echo kept > /sdcard/file")
        private_server("kill-server")
        assert connect(embedded.serial).run("cat /sdcard/file").text == "kept"
        private_server("kill-server")
        private_server("start-server")
        eventually(lambda: Server().states().get(embedded.serial) == "device")
    finally:
        embedded.stop()


def test_an_unknown_or_offline_serial_gets_one_clear_message(own, cli):
    finished = cli("device", "check", "emulator-9998")
    assert finished.returncode == 1
    assert finished.stderr.startswith("error: adb knows no device 'emulator-9998'.")
    assert finished.stderr.count("\n") == 1
    os.kill(own.pid, signal.SIGKILL)
    eventually(lambda: not own.alive and Server().states()[own.serial] == "offline")
    with pytest.raises(DeviceUnavailable, match=r"is offline\. Restart it"):
        connect(own.serial)


def test_the_cli_starts_lists_checks_and_stops_a_device(cli, sample_case):
    case = sample_case("addsItem")
    serial = cli("device", "start", "--case", case).stdout.strip()
    remains = watch_remains(serial)
    try:
        listed = json.loads(cli("device", "list", "--json").stdout)
        assert {"serial": serial, "kind": "embedded", "state": "device"} in listed
        checked = cli("device", "check", serial, "--case", case, "--json")
        faults = {each["name"]: each["fault"] for each in json.loads(checked.stdout)}
        assert faults == dict.fromkeys([*faults, "screenshot", "instrument"])
        assert checked.returncode == 0
        connect(serial).output("rm -r /data/local/tmp/*; mkdir /data/local/tmp/uidump.xml")
        broken = cli("device", "check", serial)
        assert (broken.returncode, broken.stdout.count("FAILED")) == (1, 1)
    finally:
        assert cli("device", "stop", serial).returncode == 0
    eventually(lambda: not remains())
    assert "no running embedded device" in cli("device", "stop", serial).stderr
