import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from espressogym import CheckpointState, RLEnvironment
from espressogym.factory import compiling
from espressogym.factory.mint import mint
from espressogym.factory.minter import MintOptions
from espressogym.generate.episodes import generate_file
from espressogym.spec.shipped import shipped
from espressogym.toolchain.git import git
from tests.factory import interruptions

SAMPLES = shipped("android_sdk_kotlin/samples")
SHOPPING_TEST = "shopping/src/androidTest/java/com/example/shopping/ShoppingListTest.java"


@pytest.fixture
def samples(tmp_path):
    return Path(shutil.copytree(SAMPLES, tmp_path / "samples"))


def assert_one_clear_error(finished, *words):
    assert finished.returncode == 1
    assert "Traceback" not in finished.stderr
    (message,) = finished.stderr.split("error: ", 1)[1:]
    assert all(word in message for word in words), message


def test_a_missing_folder_is_named(cli, tmp_path):
    assert_one_clear_error(cli("mint", tmp_path / "typo", "--out", tmp_path / "out"), "typo")
    assert not (tmp_path / "out").exists()


def test_a_folder_without_gradle_says_what_to_give(cli, tmp_path):
    assert_one_clear_error(cli("mint", tmp_path, "--out", tmp_path / "out"), "settings.gradle")


def test_a_project_without_ui_tests_says_what_to_add(cli, tmp_path):
    (tmp_path / "settings.gradle").write_text("")
    assert_one_clear_error(cli("mint", tmp_path, "--out", tmp_path / "out"), "no UI tests")


def test_an_offline_serial_is_refused_before_any_work(cli, adb_server, tmp_path):
    finished = cli("mint", SAMPLES, "--out", tmp_path / "out", "--serial", "emulator-5999")
    assert_one_clear_error(finished, "emulator-5999", "device list")
    assert not (tmp_path / "out").exists()


@pytest.mark.android
def test_a_failing_build_names_its_file(cli, samples, tmp_path):
    (samples / "shopping/src/main/java/Broken.java").write_text("class Broken { int x = ; }")
    finished = cli("mint", samples, "--out", tmp_path / "out", "--only", "sortsByName", "--json")
    assert_one_clear_error(finished, "does not build", "Broken.java")
    assert [case["code"] for case in json.loads(finished.stdout)["cases"]] == ["BUILD_FAILED"]


@pytest.mark.android
def test_a_case_that_breaks_the_compile_is_rejected_alone(
    adb_server, samples, tmp_path, settings, monkeypatch, caplog
):
    def generate_with_a_fault(*arguments):
        file = generate_file(*arguments)
        return replace(file, source=file.source.replace(b"void clearsList_episode", b"No episode"))

    monkeypatch.setattr(compiling, "generate_file", generate_with_a_fault)
    before = {path: path.read_bytes() for path in samples.rglob("*") if path.is_file()}
    options = MintOptions(only=["clearsList", "sortsByName"])

    first = mint(str(samples), tmp_path / "out", settings, options)
    with caplog.at_level("INFO"):
        caplog.clear()
        again = mint(str(samples), tmp_path / "out", settings, options)

    codes = {outcome.method: outcome.code for outcome in first.outcomes}
    assert codes == {"clearsList": "COMPILE_FAILED", "sortsByName": None}
    assert again.bundles == first.bundles != []
    assert "labelled 2 of 2" in caplog.text
    assert "Building" not in caplog.text
    assert "Qualifying" not in caplog.text
    assert before == {path: path.read_bytes() for path in samples.rglob("*") if path.is_file()}
    (copy,) = (tmp_path / "out/work").glob("*/working-copy")
    marked = git(copy, "show", f"espressogym:{SHOPPING_TEST}")
    assert marked.count("Trainer.start()") == 1


@pytest.mark.android
def test_a_mint_that_is_killed_in_every_stage_loses_and_doubles_nothing(
    adb_server, cli, minted, tmp_path
):
    arguments = [SAMPLES, "--only", "sortsByName"]
    for stage in interruptions.STAGES:
        assert interruptions.interrupt(interruptions.kill, arguments, tmp_path, stage, 0)
    (project,) = json.loads(cli("report", tmp_path, "--json").stdout)["projects"]
    assert project["progress"].startswith("qualifying")

    cases = interruptions.cases_of(interruptions.start(arguments, tmp_path), tmp_path)

    (goal,) = [case["goal"] for case in minted["cases"] if case["method"] == "sortsByName"]
    assert cases == [("sortsByName", "qualified", None, goal)]
    report = json.loads(cli("report", tmp_path, "--json").stdout)
    shares = {row["measure"]: row["share"] for row in report["yields"]}
    assert shares == {**dict.fromkeys(shares, 1), "duplicates": 0}
    assert report["projects"][0]["progress"] is None


@pytest.mark.android
def test_every_sample_of_both_apps_is_qualified_and_proven(minted, cli):
    apps = [case for case in minted["cases"] if case["path"].startswith(("notes/", "shopping/"))]
    assert len(apps) >= 13
    assert [case for case in apps if not case["proven"]] == []
    assert all(cli("verify", bundle).returncode == 0 for bundle in minted["bundles"])


@pytest.mark.android
def test_stock_adb_solves_a_case_and_wrong_text_does_not(sample_case, serial, adb_server):
    def shell(*command):
        subprocess.run([adb_server, "-s", serial, "shell", *map(str, command)], check=True)

    def tap(view_id):
        (view,) = [each for each in env.screen().elements if each.resource_id.endswith(view_id)]
        left, top, right, bottom = view.bounds
        shell("input", "tap", (left + right) // 2, (top + bottom) // 2)

    def add(text):
        assert env.start().terminal.state is CheckpointState.FAILED
        tap("/add_item")
        tap("/name")
        shell("input", "text", text)
        assert not env.step_ended().terminal.passed
        tap("/save")
        return env.step_ended().terminal.state, env.end().success

    with RLEnvironment(sample_case("addsItem"), serial) as env:
        assert add("Coffee") == (CheckpointState.PASSED, True)
        assert add("Toffee") == (CheckpointState.FAILED, False)


@pytest.mark.android
def test_the_demo_plays_a_case_and_draws_it(cli, adb_server, tmp_path):
    finished = cli("demo", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout.index("=FAILED") < finished.stdout.rindex("=PASSED")
    assert (tmp_path / "espressogym-demo.png").read_bytes().startswith(b"\x89PNG")
