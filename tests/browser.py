"""Drives the Chromium that is on the PATH."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium_page(**options):
    """A new page. An error in its scripts fails the test."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(**options)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        yield page
        assert problems == []
