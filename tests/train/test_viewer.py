import dataclasses
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from espressogym.control.actions import Action
from espressogym.control.dialects import Prompt
from espressogym.control.observation import Observation
from espressogym.train import Rollout, Turn, score, viewer
from espressogym.train.runs import Plan, Run, RunManifest, rollout_file
from espressogym.train.statistics import Result, summarise
from tests.browser import chromium_page

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>bold</b> \u2028"
COUNT = 5000


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a run with thousands of rollouts, of which the first two have their files."""
    png = io.BytesIO()
    Image.new("RGB", (54, 120), "teal").save(png, "PNG")
    node = '<node class="Button" text="&lt;i&gt;Save" clickable="true" bounds="[0,0][400,200]"/>'
    bare = Observation(f"<hierarchy>{node}</hierarchy>", (1080, 2400), "com.example")
    seen = dataclasses.replace(bare, screenshot=png.getvalue())
    turns = [
        Turn(
            observation=seen,
            prompt=Prompt.of("user", MARKUP, seen.screenshot),
            reply=MARKUP,
            valid=False,
            explanation=MARKUP,
        ),
        Turn(observation=bare, action=Action(kind="tap", element=0)),
    ]
    first = Rollout(
        case="a", goal=MARKUP, budget=9, turns=turns, final=seen, success=True, ending="budget"
    )
    manifest = RunManifest(version="", source="", plan=Plan(agent=MARKUP), cases={"a": ""})
    with Run(tmp_path_factory.mktemp("run"), manifest) as run:
        for seed in range(COUNT):
            changes = {"seed": seed, "goal": f"Goal {seed}", "success": False} if seed else {}
            rollout, name = first.model_copy(update=changes), run.name_of("a", seed)
            run.results.append(Result.of(rollout, score(rollout), name))
            if seed < 2:
                rollout.write(rollout_file(run.folder, name))
                viewer.write_rollout(run.folder, name, rollout)
        viewer.write_index(run, summarise(run.results))
    return (run.folder / "index.html").as_uri()


def test_the_page_steps_through_rollouts_and_shows_text_as_text(address):
    with chromium_page() as page:
        page.goto(address)
        expect(page.locator("#frame")).to_contain_text(MARKUP.strip())
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.locator("#goal")).to_have_text(MARKUP)
        expect(page.locator("#frame img")).to_have_js_property("naturalWidth", 54)
        assert page.locator("img").count() == page.locator("#frame b").count() == 1

        page.keyboard.press("ArrowRight")
        expect(page.locator("#frame circle")).to_have_attribute("cx", "200")
        expect(page.locator("#frame text")).to_have_text("<i>Save")
        page.keyboard.press("ArrowDown")
        expect(page.locator("#goal")).to_have_text("Goal 1")
        page.get_by_role("button", name="2 tap").click()
        page.reload()
        expect(page.locator("#steps [aria-pressed=true]")).to_have_text("2 tap")
        expect(page.locator("#goal")).to_have_text("Goal 1")

        assert page.locator("#rollouts li").count() < 30
        page.locator("#scroller").evaluate("list => list.scrollTop = list.scrollHeight")
        page.get_by_text(f"Goal {COUNT - 1}").click()
        expect(page.locator("#frame")).to_contain_text("is missing")
        page.get_by_role("button", name="solved 1").click()
        expect(page.locator("#rollouts li")).to_have_count(1)
        page.get_by_role("searchbox").fill("nothing like it")
        expect(page.get_by_text("No rollout matches.")).to_be_visible()
