import pytest

from espressogym.device.baseline import RESTORE_BASELINE
from espressogym.device.errors import DeviceError, DeviceTimeout
from espressogym.device.install import ensure_installed
from espressogym.device.instrument import InstrumentationRun, run_instrumentation
from espressogym.spec.artifact import Blob

pytestmark = pytest.mark.android


def test_only_a_changed_apk_is_installed_again(device, shopping, probe, store, install):
    install(device, shopping)
    assert not ensure_installed(device, shopping.test, store)
    assert ensure_installed(device, probe.test, store)
    listed = device.run("pm list instrumentation").text
    assert f"/{shopping.runner} (target={shopping.app.package})" in listed


def test_an_apk_that_left_the_cache_is_named(device, shopping, store):
    lost = shopping.app.model_copy(update={"file": Blob(sha256="0" * 64, size=1, kind="apk")})
    with pytest.raises(DeviceError, match="Mint it again"):
        ensure_installed(device, lost, store)


def test_clearing_wipes_the_apps_own_files_only(device, shopping, install):
    install(device, shopping)
    package = shopping.app.package
    folders = [f"/data/data/{package}/files", f"/sdcard/Android/data/{package}", "/sdcard/Music"]
    device.output("; ".join(f"mkdir -p {folder}; touch {folder}/kept" for folder in folders))
    assert device.run(f"run-as {package} ls files").text == "kept"
    assert device.run(["pm", "clear", package]).text == "Success"
    assert device.run("find /data/data /sdcard -name kept").text == "/sdcard/Music/kept"


def test_permissions_are_granted_revoked_and_lost_with_the_data(device, shopping, install):
    install(device, shopping)
    # androidx.test:core asks for it.
    target = f"{shopping.test.package} android.permission.REORDER_TASKS"

    def granted():
        return "granted=true" in device.run(["dumpsys", "package", shopping.test.package]).text

    for undo in (f"pm revoke {target}", f"pm clear {shopping.test.package}"):
        device.output(f"pm grant {target}")
        assert granted()
        device.output(undo)
        assert not granted()
    refused = device.run(f"pm grant {shopping.test.package} android.permission.CAMERA")
    assert (refused.status, "has not requested permission" in refused.text) == (255, True)


def test_the_baseline_undoes_settings_and_shared_storage(device):
    device.output("settings put system font_scale 2; settings put secure x 1; touch /sdcard/left")
    assert device.run("settings get secure x").text == "1"
    assert device.output(RESTORE_BASELINE) == b""
    after = device.run("settings get system font_scale; settings get secure x; ls /sdcard")
    assert after.text.split() == ["1.0", "null", "Download"]


def test_tests_that_outlast_their_deadline_are_stopped(device, probe, install):
    install(device, probe)
    with pytest.raises(DeviceTimeout):
        run_instrumentation(device, probe, {"class": "probe.Probe#waitsForever"}, 1)
    arguments = {"class": "probe.Probe#readsVariable", "name": "PATH"}
    assert run_instrumentation(device, probe, arguments, 120).passed


def test_an_apps_process_can_be_found_and_killed(device, probe, install):
    install(device, probe)
    package = probe.target_package
    with InstrumentationRun(device, probe, {"class": "probe.Probe#waitsForever"}) as run:
        assert run.wait_for_output("probe=ready", 120)
        assert device.run("ps -A").text.endswith(package)
        assert "TestRunner" in device.run(f"logcat -d --pid=$(pidof -s {package})").text
        device.output(f"kill -9 $(pidof {package})")
        assert run.wait(120).crashed
    assert device.run(["pidof", package]).status == 1
