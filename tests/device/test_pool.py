import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from espressogym.device import registry
from espressogym.device.adb import connect
from espressogym.device.errors import DeviceBusy, DeviceError, DeviceUnavailable
from espressogym.device.lease import lease
from espressogym.device.pool import DevicePool
from tests.device.waiting import eventually

pytestmark = pytest.mark.android
HOLDER = """
import sys
from espressogym.device.lease import lease
with lease(sys.argv[1], holder=sys.argv[2]):
    print("held", flush=True)
    sys.stdin.read()
"""


def held_elsewhere(serial, holder):
    command = [sys.executable, "-c", HOLDER, serial, holder]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline() == b"held\n"
    return process


def test_a_lease_excludes_other_processes_until_its_holder_dies(serial):
    with held_elsewhere(serial, "episode") as other:
        with pytest.raises(DeviceBusy, match="in use by another episode"), lease(serial):
            pass
        other.kill()
    with lease(serial), pytest.raises(DeviceBusy), lease(serial):
        pass


@pytest.mark.parametrize("holder", ["episode", "pool"])
def test_a_pool_waits_for_a_named_device_that_another_process_holds(serial, holder):
    with DevicePool.attached([serial]) as pool:
        with held_elsewhere(serial, holder), pytest.raises(DeviceBusy), pool.acquire(timeout=0):
            pass
        with pool.acquire(timeout=0) as acquired, lease(acquired):
            assert acquired == serial


def test_a_pool_passes_over_a_missing_device_unless_it_has_no_other(serial):
    with DevicePool.attached(["emulator-9998", serial]) as pool, pool.acquire() as acquired:
        assert acquired == serial
    with pytest.raises(DeviceUnavailable), DevicePool.attached(["emulator-9998"]).acquire():
        pass


def test_threads_never_share_a_member_and_each_finds_it_clean(adb_server, serial, settings):
    def use(number):
        with pool.acquire() as acquired:
            line = f"ls /sdcard/mark* 2>/dev/null; touch /sdcard/mark{number}; sleep 0.01"
            seen = connect(acquired).run(f"{line}; ls /sdcard/mark*").text
            assert seen == f"/sdcard/mark{number}"
            return acquired

    with DevicePool.embedded(2, settings) as pool, ThreadPoolExecutor(4) as threads:
        used = set(threads.map(use, range(20)))
    assert len(used) <= 2
    assert serial not in used
    assert not any(map(registry.find, used))
    with pytest.raises(DeviceError, match="closed"), pool.acquire():
        pass


def test_a_dead_member_is_replaced(adb_server, settings):
    with DevicePool.embedded(1, settings) as pool:
        with pool.acquire() as first:
            os.kill(registry.find(first).pid, signal.SIGKILL)
            eventually(lambda: registry.find(first) is None)
        with pool.acquire() as second:
            assert connect(second).run("getprop sys.boot_completed").text == "1"
        assert pool.replacements == {"died": 1}
