import json
from pathlib import Path

import pytest

from espressogym.bench.figures import Figure, table, timing

android = pytest.mark.android


def test_a_timing_is_the_median_and_the_99th_percentile_in_milliseconds():
    figure = timing([each / 1000 for each in range(200, 0, -1)])

    assert (figure.value, figure.p99, figure.samples) == (100.5, 198, 200)


def test_the_table_gives_ratios_and_says_what_was_not_measured():
    reset = Figure(50, "ms").against(Figure(1000, "ms"), "with a fresh JVM")

    text = table({"reset": reset, "cold": Figure(None, "", note="It needs an emulator.")})

    assert "1000 ms with a fresh JVM (20.00x less)" in text
    assert "Not measured: It needs an emulator." in text


@android
def test_every_quick_measure_gets_a_value_and_its_baseline(cli, sample_case, serial):
    finished = cli("bench", sample_case("addsItem"), "--serial", serial, "--seconds", 0.1, "--json")

    assert finished.returncode == 0, finished.stderr
    figures = json.loads(finished.stdout)
    assert [name for name, each in figures.items() if each["value"] is None] == []
    assert figures["views.reset"]["baseline"] == figures["views.reset_fresh_jvm"]["value"]
    stock = figures["views.step_stock_adb"]
    assert figures["views.step_full_screenshot"]["baseline"] == stock["value"]
    assert {"views.step_trl", "views.two_devices", "views.idle_cpu", "help"} < figures.keys()


@android
@pytest.mark.parametrize(
    ("options", "message"),
    [(["--serial", "emulator-9999"], "no device 'emulator-9999'"), (["--name", "nil*"], "--name")],
)
def test_a_wrong_option_is_named(cli, minted, options, message):
    finished = cli("bench", Path(minted["bundles"][0]), *options)

    assert finished.returncode == 1
    assert message in finished.stderr
