"""Fixtures that many tests share."""

import json
import os
import socket
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from espressogym.spec.settings import load_settings
from espressogym.spec.shipped import shipped


def pytest_configure():
    # Set before adbutils is imported, so that no test reaches the user's own adb server.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    os.environ.update(ANDROID_ADB_SERVER_PORT=str(port), ADB_EMU="0", ADB_USB="0", ADB_MDNS="0")
    os.environ.setdefault("ESPRESSOGYM_MAVEN_MIRROR", "mavenCentral")


def pytest_unconfigure():
    """Any use of a device starts the server, also in a test that never asked for one."""
    import adbutils

    subprocess.run([adbutils.adb_path(), "kill-server"], capture_output=True)


@pytest.fixture(scope="session")
def adb_server():
    """The path of the stock `adb` program, with a private server running."""
    import adbutils

    adb = adbutils.adb_path()
    subprocess.run([adb, "start-server"], check=True, capture_output=True)
    return adb


@pytest.fixture(scope="session")
def settings():
    return load_settings()


@pytest.fixture(scope="session")
def cli():
    """Runs the program as a user does, and returns the finished process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "espressogym", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def minted(adb_server, cli, settings):
    """What `mint --json` prints for all the sample apps. The ledger makes a rerun quick."""
    if saved := os.environ.get("ESPRESSOGYM_TEST_MINTED"):
        return json.loads(Path(saved).read_text())
    samples = shipped("android_sdk_kotlin/samples")
    # Another checkout's mint of the same samples would double every case in the folder.
    out = settings.cache_dir / f"test-mint-{zlib.crc32(bytes(samples)):08x}"
    finished = cli("mint", samples, "--out", out, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


@pytest.fixture(scope="session")
def sample_case(minted):
    """Gives the config path of the qualified sample case made from a test method."""

    def find(method):
        (case,) = [case for case in minted["cases"] if case["method"] == method]
        assert case["status"] == "qualified", case
        return Path(case["config_path"])

    return find


@pytest.fixture(scope="session")
def serial(adb_server, settings):
    """One embedded device for the whole run. A test that breaks devices starts its own."""
    from espressogym.device.embedded import EmbeddedDevice

    with EmbeddedDevice(settings) as device:
        yield device.serial
