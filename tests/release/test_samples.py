"""From the sample apps' bundles to solved episodes."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from espressogym import RLEnvironment
from espressogym.control.replay import replay
from espressogym.device.adb import connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.release.sources import open_cases
from espressogym.runtime.feed import feed
from espressogym.spec.settings import load_settings
from tests.browser import chromium_page
from tests.device.waiting import eventually

pytestmark = pytest.mark.android


@pytest.fixture(scope="module")
def released(minted, cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("samples") / "release"
    finished = cli("release", *minted["bundles"], "--out", out, "--shards", 2)
    assert finished.returncode == 0, finished.stderr
    return out


@pytest.fixture
def empty_cache(settings, tmp_path):
    """It holds the device's own tools, but nothing of any app."""
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "tools").symlink_to(settings.cache_dir / "tools")
    return load_settings(cache_dir=cache)


def solve(ready, env):
    for _ in replay(env, ready.trace().steps):
        pass
    return env.end().success


def test_choose_on_the_page_pull_and_solve(released, empty_cache, tmp_path, cli, monkeypatch):
    with chromium_page(offline=True) as page:
        page.goto((released / "index.html").as_uri())
        page.locator('[name="app"][value="com.example.shopping"]').check()
        page.fill("#search", "quantity")
        page.locator(".card button").first.click()
        expect(page.locator(".filmstrip img").last).to_have_js_property("naturalWidth", 1080)
        goal = page.locator("#goal").text_content()
        page.keyboard.press("Escape")
        with page.expect_download() as download:
            page.click("#export")
        download.value.save_as(tmp_path / "selection.json")
    monkeypatch.setenv("ESPRESSOGYM_CACHE_DIR", str(empty_cache.cache_dir))
    pulled = json.loads(cli("pull", tmp_path / "selection.json", "--json").stdout)["cases"][0]
    ready = open_cases(tmp_path / "selection.json").get(pulled["key"])
    assert Path(pulled["config_path"]).is_relative_to(empty_cache.cache_dir)
    with RLEnvironment(pulled["config_path"]) as env:
        assert not env.start().terminal.passed
        assert env.goal == goal
        assert solve(ready, env)


def test_the_next_app_is_installed_while_an_episode_runs(released, empty_cache):
    cases = open_cases(released, settings=empty_cache)
    first, last = cases.rows[0], cases.rows[-1]
    assert first.app != last.app
    with EmbeddedDevice(empty_cache) as device:
        walk = feed(cases.filter(name=[first.key, last.key]), device.serial, empty_cache)
        for ready in walk:
            with RLEnvironment(ready.config_path, device.serial, settings=empty_cache) as env:
                env.start()
                eventually(lambda: connect(device.serial).run(f"pm path {last.app}").status == 0)
                assert solve(ready, env)
