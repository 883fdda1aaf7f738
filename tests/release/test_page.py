import re

import pytest
from playwright.sync_api import expect

from espressogym.release.making import ReleaseOptions, make_release
from espressogym.release.sources import open_cases
from espressogym.spec.settings import load_settings
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import write_bundle
from tests.browser import chromium_page
from tests.release.servers import serving, web_folder
from tests.store import synthetic

MARKUP = '</script><img src=x onerror="document.title=1"><!-- {{ 7 }} & "Café"\u2028'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("page")
    store, bundles = BlobStore(load_settings(cache_dir=top / "cache")), top / "bundles"
    synthetic.bundle(bundles, store, "notes", 30, via="compose", steps=7)
    synthetic.bundle(bundles, store, "shop", 4, devices=(synthetic.EMBEDDED, synthetic.EMULATOR))
    synthetic.bundle(bundles, store, "maps", 5, proven=False, licence=synthetic.WITHHELD)
    for number in range(6):
        synthetic.bundle(bundles, store, f"small{number}", 1)
    built = synthetic.build(store, "org.example.with.a.very.long.package.name.that.goes.on.odd")
    words = {"goal": MARKUP, "action": "tap()", "check": MARKUP}
    twins = [synthetic.qualified(store, synthetic.case(built, f"odd{n}", **words)) for n in "12"]
    usual = synthetic.provenance("odd", repairs=(MARKUP,))
    origin = usual.origin.model_copy(update={"url": "javascript:document.title=1"})
    write_bundle(bundles, usual.model_copy(update={"origin": origin}), twins, store)
    make_release([bundles], top / "release", store, ReleaseOptions(name=MARKUP))
    return top / "release"


@pytest.fixture(scope="module")
def browser_page():
    with chromium_page(offline=True) as page:
        yield page


@pytest.fixture
def page(browser_page, folder, host):
    browser_page.set_viewport_size({"width": 1280, "height": 900})
    browser_page.goto("about:blank")
    browser_page.goto((folder / "index.html").as_uri())
    return browser_page


def facet(page, name, value):
    return page.locator(f'#facets label:has([name="{name}"][value="{value}"])')


def export(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export selection").click()
    download.value.save_as(path)
    return path


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"framework": ["espresso"], "device": ["emulator"]},
        {"difficulty": ["easy", "hard"], "split": ["eval"]},
        {"search": "CASE1 example"},
        {"one_per_cluster": True, "framework": ["espresso"]},
    ],
)
def test_the_page_chooses_and_totals_as_python_does(page, folder, tmp_path, filters):
    page.fill("#search", filters.get("search", ""))
    page.set_checked("#distinct", "one_per_cluster" in filters)
    for name, values in filters.items():
        for value in values if isinstance(values, list) else ():
            facet(page, name, value).click()
    expected = open_cases(folder).filter(**filters)
    totals = expected.totals()
    expect(page.locator("#totals dd")).to_have_text(
        [
            *map(str, (totals.cases, totals.apps, totals.clusters)),
            f"{totals.bytes / 1000:.0f} kB",
            f"{totals.largest_share:.0%}",
        ]
    )
    assert open_cases(export(page, tmp_path / "selection.json")).rows == expected.rows


def test_counts_tell_what_each_choice_would_leave(page):
    expect(facet(page, "proven", "no").locator("small")).to_have_text("5")
    facet(page, "framework", "compose").click()
    expect(facet(page, "framework", "espresso").locator("small")).to_have_text("12")
    expect(facet(page, "device", "emulator").locator("small")).to_have_text("0")
    expect(page.locator("#legend li")).to_have_text(["owner/notes30100%"])
    page.reload()
    expect(page.locator(".card")).to_have_count(24)
    page.get_by_role("button", name="Show more (6 left)").click()
    expect(page.locator(".card")).to_have_count(30)
    facet(page, "device", "emulator").click()
    expect(page.locator("#empty")).to_be_visible()
    expect(page.locator("#export")).to_be_disabled()


def test_a_case_shows_its_filmstrip_assertions_receipts_and_provenance(page):
    page.fill("#search", "shop/case2")
    page.locator(".card button").click()
    expect(page.locator(".filmstrip p")).to_have_text(['1tap "case2"', '2tap "case2"', "✓Solved"])
    expect(page.locator(".filmstrip img").first).to_have_js_property("naturalWidth", 90)
    expect(page.locator(".filmstrip circle")).to_have_count(2)
    expect(page.locator(".assertion pre")).to_contain_text("shown(")
    expect(page.locator(".receipts .passed")).to_have_count(26)
    expect(page.locator(".provenance")).to_contain_text("c" * 40)


def test_text_from_repositories_stays_text(page):
    page.fill("#search", "onerror")
    page.locator(".card button").first.click()
    for place in ("h1", "#goal", ".assertion pre", ".provenance"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator('img[src="x"], a[href^="javascript"]')).to_have_count(0)


def test_the_keyboard_alone_is_enough(page, tmp_path):
    keys = page.keyboard
    keys.press("/")
    keys.type("shop")
    for _ in range(2):
        keys.press("Tab")
    keys.press("Space")
    expect(facet(page, "proven", "yes").locator("input")).not_to_be_checked()
    expect(facet(page, "proven", "yes").locator("input")).to_be_focused()
    page.locator("#skip").press("Enter")
    for key in ("Tab", "Enter", "ArrowRight"):
        keys.press(key)
    expect(page.locator("#key")).to_have_text("owner/shop/case1")
    expect(page).to_have_url(re.compile("case=owner%2Fshop%2Fcase1"))
    keys.press("Escape")
    expect(page.locator(".card button").first).to_be_focused()
    for key in ("Tab", "Space"):
        keys.press(key)
    chosen = open_cases(export(page, tmp_path / "selection.json"))
    assert [row.id for row in chosen.rows] == ["case1", "case2", "case3"]


def test_nothing_overflows_a_narrow_screen(page):
    page.set_viewport_size({"width": 340, "height": 700})
    expect(facet(page, "split", "eval")).to_be_hidden()
    page.get_by_text("Filters", exact=True).click()
    page.fill("#search", "odd")
    expect(page.locator("html")).to_have_js_property("scrollWidth", 340)
    page.locator(".card button").first.click()
    expect(page.locator(".provenance")).to_be_visible()
    expect(page.locator("dialog")).to_have_js_property("scrollWidth", 340)


def test_a_served_page_exports_its_own_address(page, folder, tmp_path):
    page.context.set_offline(False)
    with serving(web_folder(folder.parent)) as server:
        page.goto(f"{server.url}/release/index.html#search=shop&case=owner/shop/case3")
        expect(page.locator(".filmstrip img").first).to_have_js_property("naturalWidth", 90)
        page.keyboard.press("Escape")
        chosen = open_cases(export(page, tmp_path / "selection.json"))
        assert chosen.selection().release == f"{server.url}/release"
        assert len(chosen.pull()) == 4
    page.context.set_offline(True)
