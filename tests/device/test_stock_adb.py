"""The stock `adb` program and plain adbutils drive the embedded device with no special case."""

import io
import os
import pty
import random
import socket
import subprocess
import zipfile

import adbutils
import pytest
from PIL import Image

from espressogym.device.instrument import InstrumentationRun

pytestmark = pytest.mark.android
CONTENT = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def plain(serial):
    return adbutils.AdbClient().device(serial)


def test_devices_lists_it(adb, serial):
    (line,) = [line for line in adb("devices", "-l").stdout.decode().splitlines() if serial in line]
    assert line.split()[1:4] == ["device", "product:embedded", "model:EspressoGym_Embedded"]
    assert adb("wait-for-device", "root").returncode == 0


def test_shell_keeps_the_streams_and_the_status_apart(adb, plain):
    result = adb("shell", "cat; echo problem >&2; exit 3", input=b"typed\n")
    assert (result.stdout, result.stderr, result.returncode) == (b"typed\n", b"problem\n", 3)
    assert adb("shell", input=b"for i in 1 2\ndo echo $i\ndone\n").stdout == b"1\n2\n"
    assert plain.shell2("echo a; false").returncode == 1
    assert plain.shell2("echo a >&2", v2=True).stderr == "a\n"


def test_a_person_can_edit_a_line_and_interrupt_a_command(adb_server, serial):
    keyboard, terminal = pty.openpty()

    def type_and_read(keys, until):
        os.write(keyboard, keys)
        seen = b""
        while until not in seen:
            seen += os.read(keyboard, 4096)

    command = [adb_server, "-s", serial, "shell"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal) as session:
        type_and_read(b"", b"embedded:/ # ")
        type_and_read(b"cd /sdcarX\x7fd\r", b"embedded:/sdcard # ")
        type_and_read(b"echo $((6*7)); sleep 600\r", b"42\r\n")
        type_and_read(b"\x03", b"# ")
        os.write(keyboard, b"exit 5\r")
    assert session.returncode == 5


def test_push_and_pull_carry_folders_whole(adb, plain, tmp_path):
    (tmp_path / "out/déjà vu").mkdir(parents=True)
    (tmp_path / "out/déjà vu/a,b.bin").write_bytes(CONTENT)
    (tmp_path / "out/empty").touch()
    assert adb("push", tmp_path / "out", "/data/local/tmp/folder").returncode == 0
    assert adb("pull", "/data/local/tmp/folder", tmp_path / "back").returncode == 0
    assert (tmp_path / "back/déjà vu/a,b.bin").read_bytes() == CONTENT
    assert (tmp_path / "back/empty").read_bytes() == b""
    plain.sync.push(b"text", "/storage/emulated/0/note.txt")
    assert plain.sync.read_text("/sdcard/note.txt") == "text"
    assert b"does not exist" in adb("pull", "/sdcard/nothing", tmp_path).stderr


def test_exec_out_gives_a_screenshot_and_a_tree(adb, plain):
    size = tuple(plain.window_size())
    assert Image.open(io.BytesIO(adb("exec-out", "screencap", "-p").stdout)).size == size
    assert plain.screenshot(error_ok=False).size == size
    assert adb("exec-out", "uiautomator", "dump", "/dev/tty").stdout.endswith(
        b"</hierarchy>UI hierchary dumped to: /dev/tty\n"
    )


def test_an_installed_app_can_be_launched_used_and_removed(adb, plain, shopping, store):
    package = shopping.app.package
    adb("uninstall", package)
    assert b"Success" in adb("install", "-r", "-t", store.path(shopping.app.file)).stdout
    assert package in plain.list_packages(["-3"])
    assert plain.app_info(package).version_code == 1
    plain.app_start(package)
    assert plain.app_current().package == package
    assert f"{package}:id/add_item" in plain.dump_hierarchy()
    plain.keyevent("HOME")
    assert plain.app_current().package != package
    assert adb("uninstall", package).stdout == b"Success\n"
    assert package not in plain.list_packages()
    plain.install(store.path(shopping.app.file), silent=True)
    assert adb("shell", "pm", "path", package).stdout.startswith(b"package:/data/app/")


def test_an_apk_without_a_companion_is_refused_with_the_reason(adb, plain, tmp_path):
    with zipfile.ZipFile(tmp_path / "foreign.apk", "w") as archive:
        archive.writestr("classes.dex", CONTENT)
    result = adb("install", tmp_path / "foreign.apk")
    assert result.returncode == 1
    assert b"no JVM companion for this APK" in result.stderr
    with pytest.raises(adbutils.AdbInstallError, match="espressogym mint"):
        plain.install(tmp_path / "foreign.apk", silent=True)


@pytest.mark.parametrize(
    ("method", "remote"),
    [("echoesOnAbstractSocket", "localabstract:probe"), ("echoesOnPort", "tcp:8123")],
)
def test_forward_reaches_the_apps_server(adb, device, probe, install, method, remote):
    install(device, probe)
    port = int(adb("forward", "tcp:0", remote).stdout)
    arguments = {"class": f"probe.Probe#{method}", "name": "probe", "port": "8123"}
    with InstrumentationRun(device, probe, arguments) as run:
        assert run.wait_for_output("probe=ready", 120), run.report.summary
        with socket.create_connection(("127.0.0.1", port), 60) as client:
            client.sendall(CONTENT[:100_000])
            with client.makefile("rb") as echo:
                assert echo.read(100_000) == CONTENT[:100_000]
        assert run.wait(120).passed
    assert adb("forward", "--remove", f"tcp:{port}").returncode == 0


def test_logcat_filters_formats_follows_and_clears(adb, adb_server, serial):
    adb("shell", "logcat -c; log -t Mine -p w first; log -t Mine -p d quiet; log -t Other x")
    assert adb("logcat", "-d", "-v", "tag", "Mine:W", "*:S").stdout == b"W/Mine    : first\n"
    command = [adb_server, "-s", serial, "logcat", "-v", "raw", "-m", "3", "-s", "Mine"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as following:
        assert following.stdout.readline() == b"first\n"
        adb("shell", "log -t Mine later")
        assert following.stdout.read() == b"quiet\nlater\n"
    adb("logcat", "-c")
    assert adb("logcat", "-d", "-s", "Mine").stdout == b""
