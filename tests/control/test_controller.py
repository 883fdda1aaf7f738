import io

import pytest
from PIL import Image

from espressogym import RLEnvironment
from espressogym.control.controller import Controller
from espressogym.control.dialects import DIALECTS
from espressogym.train import EpisodeOptions, EpisodePool, play
from espressogym.train.agents.baselines import golden

pytestmark = pytest.mark.android
AWKWARD = "Thé 牛奶 🥛 100%s $(id) '\"; &"


@pytest.fixture
def env(sample_case, serial):
    with RLEnvironment(sample_case("addsItem"), serial) as env:
        env.start()
        yield env


def index_of(seen, role, label=""):
    return next(
        each.index for each in seen.elements if each.role == role and label in each.label.title()
    )


def open_form(controller):
    assert controller.act(
        {"kind": "tap", "element": index_of(controller.observe(), "button", "Add")}
    )
    return index_of(controller.observe(), "field")


@pytest.mark.parametrize("in_episode", [True, False])
def test_any_text_is_typed_as_it_is(env, in_episode):
    controller = Controller(env if in_episode else env.serial)
    field = open_form(controller)
    for text, replace in (("a " * 80, False), ("old", True), (AWKWARD, True), ("!", False)):
        typing = {"kind": "type", "element": field, "text": text, "replace": replace}
        assert controller.act(typing).valid
        seen = controller.observe()
    assert seen.elements[field].value == f"{AWKWARD}!"


def test_typing_moves_the_focus_from_one_field_to_the_next(env):
    controller = Controller(env)
    open_form(controller)
    for number in (0, 1, 0):
        fields = [each for each in controller.observe().elements if each.role == "field"]
        typing = {"kind": "type", "element": fields[number].index, "text": "7", "replace": True}
        assert controller.act(typing).valid
    assert [e.value for e in controller.observe().elements if e.role == "field"] == ["7", "7"]


def test_the_longest_text_is_typed_and_replaced_in_a_few_commands(env, monkeypatch):
    controller, commands, run = Controller(env), [], env.device.run
    field = open_form(controller)
    monkeypatch.setattr(
        env.device, "run", lambda line, *rest: commands.append(line) or run(line, *rest)
    )
    for text in ("a" * 5000, "b"):
        assert controller.act(
            {"kind": "type", "element": field, "text": text, "replace": True}
        ).valid
        assert controller.observe().screen.focused_field.text == text
    assert len("".join(commands)) < 200


def test_a_screenshot_is_scaled_and_coordinates_are_not(env):
    seen = Controller(env).observe(screenshot=True, width=540)
    assert Image.open(io.BytesIO(seen.screenshot)).size == seen.image_size == (540, 1200)
    assert (seen.size, seen.app) == ((1080, 2400), "com.example.shopping")


def test_invalid_actions_are_counted_and_change_nothing(env):
    controller = Controller(env)
    before, nested = controller.observe(), []
    for _ in range(100_000):
        nested = [nested]
    mistakes = {
        "no element 999": {"kind": "tap", "element": 999},
        "off the screen": {"kind": "tap", "x": 1080, "y": 5},
        "focus": {"kind": "type", "text": "a"},
        "not a text field": {"kind": "type", "element": index_of(before, "button"), "text": "a"},
        "The only app here": {"kind": "open_app", "app": "x; am force-stop com.example.shopping"},
        "string": {"kind": "type", "text": nested},
    }
    for cause, action in mistakes.items():
        outcome = controller.act(action)
        assert not outcome.valid
        assert cause in outcome.explanation
    assert controller.invalid_actions == len(mistakes)
    assert controller.observe().tree == before.tree
    assert env.step_ended().health.ok


def test_an_element_that_has_gone_is_not_touched(env):
    controller = Controller(env)
    add = {"kind": "tap", "element": index_of(controller.observe(), "button", "Add")}
    assert controller.act(add).valid
    assert "no longer" in controller.act(add).explanation


def test_open_app_only_returns_to_the_app(env):
    controller = Controller(env)
    open_form(controller)
    form = controller.observe().text
    assert controller.act({"kind": "open_app", "app": "Shopping"}).valid
    assert controller.observe().text == form
    controller.act({"kind": "home"})
    (reopen,) = [each for each in controller.observe().valid_actions() if each.app]
    assert controller.act(reopen).valid
    assert controller.observe().app == "com.example.shopping"


def test_a_double_tap_toggles_twice_and_idle_gestures_change_nothing(env):
    controller = Controller(env)
    seen = controller.observe()
    switch = index_of(seen, "switch")
    for action in (
        {"kind": "double_tap", "element": switch},
        {"kind": "wait", "seconds": 10},
        {"kind": "scroll", "direction": "down"},
        {"kind": "swipe", "x": 500, "y": 1500, "direction": "left"},
        {"kind": "long_press", "x": 500, "y": 1500},
    ):
        assert controller.act(action).valid
    assert controller.observe().text == seen.text


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@pytest.mark.parametrize("method", ["addsItemWithQuantity", "renamesNote"])
def test_a_golden_trace_solves_its_case_through_each_dialect(sample_case, serial, method, dialect):
    options = EpisodeOptions(dialect=dialect.name, width=540)
    with (
        EpisodePool.attached([serial]) as pool,
        pool.episode(sample_case(method), 0, options) as episode,
    ):
        agent = golden(episode)
        rollout = play(episode, lambda sight: dialect.render(agent(sight), sight.observation))
    assert rollout.success
    assert rollout.invalid_actions == 0
