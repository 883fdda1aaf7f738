import io
import zlib

import pytest
from PIL import Image, ImageChops, ImageStat

from espressogym.device.instrument import Status, run_instrumentation
from espressogym.device.screenshots import capture_image, capture_png
from espressogym.device.time_skips import pass_time, skip_time
from tests.device.waiting import eventually

pytestmark = pytest.mark.android

UNTOUCHED = "statics 10100 true, globals null en_US UTC false, stray false, threads 0"


def test_nothing_but_committed_files_outlives_a_process(app):
    app.tap("Look", "Leave")
    assert app.journal() == [f"{UNTOUCHED}, files false 0"]
    app.shell(f"am force-stop {app.package}; am start -n {app.package}/.Main")
    assert "Cannot stop" not in app.shell("logcat -d")
    app.tap("Look")
    assert app.journal()[-1] == f"{UNTOUCHED}, files true 1"
    app.open().tap("Look")
    assert app.journal() == [f"{UNTOUCHED}, files false 0"]


def test_input_waits_for_short_timers_and_background_work_and_the_wall_does_the_rest(app):
    app.tap("Soon")
    assert app.journal() == ["soon"]
    app.tap("Work")
    assert app.journal() == ["worked true"]
    app.tap("Later")
    eventually(lambda: app.journal() == ["later"])


def test_waiting_skips_to_timers_but_sits_out_those_that_follow_the_wall(app):
    app.tap("Later")
    assert skip_time(app.device, 30)
    assert app.journal() == ["later"]
    app.tap("Timer")
    pass_time(app.device, 2)
    assert app.journal() == ["timer"]


@pytest.mark.parametrize("size", [(540, 1200), (333, 333), (5000, 90)])
def test_a_screenshot_of_any_size_is_the_display_stretched(app, size):
    wanted = app.screenshot().resize(size, Image.Resampling.BOX)
    image = capture_image(app.device, size)

    assert image == Image.open(io.BytesIO(capture_png(app.device, size))).convert("RGB")
    assert max(ImageStat.Stat(ImageChops.difference(image, wanted)).mean) < 5


def test_a_png_has_the_checksum_that_strict_readers_demand(app):
    stream = capture_png(app.device).partition(b"IDAT")[2]

    assert len(zlib.decompress(stream)) == (1 + 4 * 1080) * 2400


@pytest.mark.parametrize(("button", "reason"), [("Exit", 1), ("Crash", 4), ("Look", 10)])
def test_the_device_tells_why_a_process_ended(app, button, reason):
    app.tap(button)
    app.shell(f"am force-stop {app.package}")
    assert f" reason={reason} " in app.shell(f"dumpsys activity exit-info {app.package}")


@pytest.mark.parametrize("endless", ["Animate", "Spin"])
def test_an_app_that_never_rests_does_not_hold_input_up(app, endless):
    app.tap(endless, "Provider")
    assert app.journal() == ["text/provided"]


def test_a_frozen_clock_moves_only_with_commands(boot):
    embedded, phone = boot(freeze_clock=True, width=540, height=1200, density=210, locale="de-DE")
    with embedded:
        phone.open().tap("Clock", "Clock", "Clock")
        assert phone.screenshot().size == (540, 1200)
        phone.tap("Clock", "Look")
        *times, state = phone.journal()
        assert int(times[3]) - int(times[2]) == int(times[2]) - int(times[1])
        assert "de_DE" in state


def test_a_crash_is_logged_as_android_logs_it_and_ends_the_app(app):
    app.tap("Crash")
    log = app.shell("logcat -d")
    assert "FATAL EXCEPTION: main" in log
    assert "IllegalStateException: on purpose" in log
    assert "NEEDS_EMULATOR" not in log
    assert "launcher" in app.front()


def test_a_hung_app_is_ended_with_an_anr(boot):
    embedded, phone = boot()
    with embedded:
        phone.open().tap("Hang")
        assert f"ANR in {phone.package}" in phone.shell("logcat -d")
        assert "launcher" in phone.front()


@pytest.mark.parametrize(("button", "lack"), [("Web", "WebView"), ("Native", "JNI")])
def test_what_the_device_lacks_is_named(app, button, lack):
    app.tap(button)
    assert f"E EspressoGym: NEEDS_EMULATOR {lack}" in app.shell("logcat -d")


def test_a_second_device_loads_ahead_the_classes_that_the_first_needed(boot, workbench, settings):
    listing = settings.cache_dir / f"manifests/{workbench.test.file.sha256}.classes"
    listing.unlink(missing_ok=True)
    for _ in range(2):
        embedded, phone = boot()
        with embedded:
            arguments = {"class": f"{phone.package}.InstrumentationTest#testApkHasItsOwnAssets"}
            assert run_instrumentation(phone.device, workbench, arguments, 120).passed
            loaded = phone.shell("cmd espressogym classes").split()
        assert f"{phone.package}.InstrumentationTest" in listing.read_text().split()
        listing.write_text(f"{phone.package}.Touch\n{listing.read_text()}\nno.such.Class")
    assert f"{phone.package}.Touch" in loaded


def test_instrumented_code_gets_automation_assets_and_media(phone, workbench):
    report = run_instrumentation(phone.device, workbench, {}, 120)
    failed = {test.method: test.stack for test in report.tests if test.status != Status.PASSED}
    assert (len(report.tests), list(failed)) == (6, ["needsNativeCode"]), failed
    assert failed["needsNativeCode"].startswith("NEEDS_EMULATOR JNI")
