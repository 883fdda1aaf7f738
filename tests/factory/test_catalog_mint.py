"""Many repositories in one run. Their tests are ignored, so nothing has to be built."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from espressogym.factory.ledger import Ledger
from espressogym.spec.settings import load_settings
from espressogym.toolchain.confine import confined
from espressogym.toolchain.git import git
from tests.factory import interruptions

IGNORED_TEST = """
import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.*;
import org.junit.*;

public class SaveTest {
    @Ignore @Test public void saves() {
        onView(withText("Save")).perform(click());
        onView(withText("Saved")).check(matches(isDisplayed()));
    }
}
"""


@pytest.fixture
def catalog(tmp_path):
    for name in ("first", "last"):
        tests = tmp_path / name / "src/androidTest/java"
        tests.mkdir(parents=True)
        (tests / "SaveTest.java").write_text(IGNORED_TEST)
        (tmp_path / name / "build.gradle").write_text("")
        git(tmp_path / name, "init")
        git(tmp_path / name, "add", ".")
        git(tmp_path / name, "commit", "-m", "First")
    (tmp_path / "list.txt").write_text("./first\n./absent\n./last\n")
    return tmp_path / "list.txt"


def test_a_bad_repository_does_not_stop_the_rest(cli, catalog, tmp_path, settings):
    finished = cli("mint", catalog, "--out", tmp_path / "out", "--json")
    assert [case["code"] for case in json.loads(finished.stdout)["cases"]] == ["IGNORED"] * 2
    assert "absent: Cannot fetch" in finished.stderr
    problems = [project.problem for project in Ledger(tmp_path / "out", settings).projects()]
    assert [bool(problem) for problem in problems] == [True, False, False]


def test_a_full_disk_is_named_and_the_rerun_finishes(catalog):
    command = ["unshare", "--user", "--map-root-user", "--mount", sys.executable]
    command += [interruptions.__file__, "disk", "2", catalog.with_name("first")]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "The rerun gave the same 1 cases" in finished.stdout


def test_a_lost_ray_node_loses_and_doubles_nothing(catalog, tmp_path, settings, postgres_server):
    url, out, home = postgres_server(), tmp_path / "out", tmp_path / "home"
    out.mkdir()
    home.mkdir()
    # Without this file Ray asks cloud metadata addresses where it is.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    here = Path(__file__).parent
    command = confined(
        [sys.executable, str(here / "cluster_scenario.py"), str(catalog), str(out)],
        settings=settings,
        read_only=[Path(sys.prefix), Path(sys.base_prefix), here.parents[1]],
        writable=[tmp_path, Path(url.partition("host=")[2])],
        network=False,
        cwd=tmp_path,
        env={
            "HOME": str(home),
            "ESPRESSOGYM_LEDGER_URL": url,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        },
    )
    finished = subprocess.run(command.argv, env=command.env, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert json.loads(finished.stdout.splitlines()[-1]) == [[1, 0], [0, 1], [1, 0]]
    assert not (out / "doomed").exists()
    assert len(Ledger(out, load_settings(ledger_url=url)).cases()) == 2
