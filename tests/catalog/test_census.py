import json
import subprocess

import pytest

from espressogym.catalog.census import Funnel, spread_of, take_census
from tests.sources import FOLDER, KOTLIN_IMPORTS, kotlin, write_project

MEMBERS = "@Test fun taps() { TAP(a) }\n@Test fun looks() { SEE(a) }"
FILES = kotlin("TAP(a)\nSEE(b)", MEMBERS) | {
    "app/src/test/java/app/HostTest.kt": KOTLIN_IMPORTS
    + kotlin("TAP(a)\nSEE(b)", header="class HostTest")["ATest.kt"]
}


def test_the_funnel_counts_robolectric_apart(tmp_path):
    funnel = take_census(write_project(tmp_path, FILES).tests())
    assert funnel == Funnel(tests=4, ui=3, robolectric_only=1, device=2, strict=1)


def test_the_spread_leaves_out_projects_without_strict_tests():
    spread = spread_of([0, 6, 2, 2])
    assert (spread.projects, spread.median, spread.top_tenth_share) == (3, 2, 0.6)
    assert spread.inverse_hhi == pytest.approx(100 / 44)
    assert spread_of([0]).projects == 0


def test_the_command_prints_a_line_for_each_test(tmp_path, cli):
    write_project(tmp_path, FILES)
    rows = [json.loads(line) for line in cli("census", tmp_path, "--json").stdout.splitlines()]
    names = {"path": f"{FOLDER}/ATest.kt", "class": "ATest", "method": "works"}
    assert (len(rows), rows[0]) == (4, {**names, "ui": True, "device": True, "strict": True})


def test_a_catalog_is_fetched_and_what_cannot_be_is_left_out(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("ESPRESSOGYM_CACHE_DIR", str(tmp_path / "cache"))
    app = write_project(tmp_path / "app", FILES).root
    git = ["git", "-C", app, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "First"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    catalog = tmp_path / "catalog.tsv"
    catalog.write_text(f"name\n{app.as_uri()}\n{(tmp_path / 'gone').as_uri()}\n")
    finished = cli("census", catalog)
    assert finished.stdout.splitlines()[1].split()[1:] == ["4", "3", "1", "2", "1", "0"]
    assert "Left out" in finished.stderr


def test_a_missing_path_is_one_clear_message(tmp_path, cli):
    finished = cli("census", tmp_path / "nowhere")
    assert finished.returncode == 1
    assert "is not a folder" in finished.stderr
    assert "Traceback" not in finished.stderr
