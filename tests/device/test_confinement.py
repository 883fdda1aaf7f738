"""Each test sets up a file or a server of its own, and shows that it stays out of reach."""

import os
import socket
import subprocess

import psutil
import pytest

from espressogym.device import registry
from espressogym.device.adb import connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.instrument import run_instrumentation
from espressogym.toolchain.confine import confinement_obstacle

pytestmark = pytest.mark.android


@pytest.fixture
def private(tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    return tmp_path / "diary.txt"


@pytest.fixture
def host_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server.getsockname()[1]
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def root(serial):
    return registry.find(serial).folder / "shared/root"


@pytest.fixture
def attempt(device, probe, install, settings):
    """Has app code try something, and gives the failure, or "" if it worked."""
    if obstacle := confinement_obstacle(settings):
        pytest.skip(obstacle)

    def attempt(method, on=device, **arguments):
        install(on, probe)
        arguments = {key: str(value) for key, value in arguments.items()}
        report = run_instrumentation(
            on, probe, {"class": f"probe.Probe#{method}", **arguments}, 120
        )
        (test,) = report.tests
        assert report.completed
        return test.stack

    return attempt


def test_app_code_reaches_its_own_storage_but_not_the_users_files(attempt, private, root):
    assert attempt("writesFile", path=root / "sdcard/own") == ""
    assert attempt("readsFile", path=root / "sdcard/own") == ""
    assert "NoSuchFileException" in attempt("readsFile", path=private)
    assert "NoSuchFileException" in attempt("writesFile", path=private)
    assert private.read_text() == "private"


def test_app_code_cannot_change_the_cache(attempt, store):
    planted = store.folder / "planted"
    assert "Read-only file system" in attempt("writesFile", path=planted)
    assert not planted.exists()


def test_app_code_cannot_reach_a_server_on_the_host(attempt, host_server):
    assert "ConnectException" in attempt("connectsToPort", port=host_server)


def test_app_code_does_not_see_the_owners_environment(attempt, settings, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "made up")
    with EmbeddedDevice(settings) as embedded:
        device = connect(embedded.serial)
        assert "AssertionError" in attempt("readsVariable", device, name="MODEL_API_KEY")
        assert attempt("readsVariable", device, name="PATH") == ""


def test_a_forwarded_port_is_the_apps_and_not_the_hosts(device, host_server):
    assert device.open_service(f"tcp:{host_server}", 60) is None


def test_the_shell_runs_no_host_program_and_sees_no_host_file(device, private):
    marker = private.with_name("marker")
    for line in (
        f"/usr/bin/touch {marker}",
        f"touch {marker}",
        f"echo $(touch {marker}) > {marker}",
    ):
        assert device.run(line).status
    assert "No such file" in device.run(["cat", str(private), f"/sdcard/../../../..{private}"]).text
    assert not marker.exists()


def test_a_pushed_path_cannot_climb_out(adb, private, root):
    (source := private.with_name("source")).write_text("pushed")
    climbing = f"/sdcard/{os.path.relpath(private, root / 'sdcard')}"
    result = adb("push", source, climbing)
    assert b"Read-only file system" in result.stdout + result.stderr
    assert private.read_text() == "private"


def test_no_link_that_an_app_leaves_is_followed(adb, device, private, root, tmp_path):
    folder = root / "data/local/tmp/links"
    folder.mkdir()
    (folder / "file").symlink_to(private)
    (folder / "folder").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    (source := tmp_path / "source").write_text("pushed")
    for name in ("file", "folder/diary.txt", "pipe"):
        path = f"/data/local/tmp/links/{name}"
        for line in (f"cat {path}", f"echo changed > {path}", f"cp {path} /sdcard/copy"):
            result = device.run(line)
            assert (result.status, result.stdout) == (1, b"")
        adb("pull", path, tmp_path / "pulled")
        adb("push", source, path)
    device.output("rm -r /data/local/tmp/links")
    assert private.read_text() == "private"
    assert not (tmp_path / "pulled").exists()


def test_the_daemon_listens_on_loopback_alone(serial):
    daemon = psutil.Process(registry.find(serial).pid)
    listening = [each.laddr for each in daemon.net_connections() if each.status == "LISTEN"]
    assert [f"{address.ip}:{address.port}" for address in listening] == [serial]


def test_an_adb_server_with_another_key_is_not_admitted(adb_server, serial, device, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    stranger = {**os.environ, "HOME": str(tmp_path), "ANDROID_ADB_SERVER_PORT": port}

    def adb(*arguments):
        return subprocess.run(
            [adb_server, *arguments], env=stranger, capture_output=True, text=True
        )

    try:
        assert "failed to authenticate" in adb("connect", serial).stdout
        assert "unauthorized" in adb("-s", serial, "shell", "echo in").stderr
    finally:
        adb("kill-server")
    assert device.run("echo still here").text == "still here"


def test_a_client_that_speaks_another_protocol_is_dropped(serial, device):
    host, port = serial.split(":")
    with socket.create_connection((host, int(port)), 60) as client:
        client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert client.recv(1) == b""
    assert device.run("echo still here").text == "still here"
