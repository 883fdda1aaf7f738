import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from espressogym.control.actions import KEYS, Action, InvalidAction
from espressogym.control.dialects import DIALECTS, Exchange, find_dialect
from espressogym.control.gestures import direction_of, gesture_of
from espressogym.spec.errors import EspressoGymError
from tests.control.screens import shop

SHOP, TINY = shop(), shop((45, 100))
every_dialect = pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
quick = settings(derandomize=True, deadline=None, max_examples=80)

X, Y, ELEMENT = st.integers(0, 1079), st.integers(0, 2399), st.integers(0, 7)
TOUCH, WAY = (
    st.sampled_from(["tap", "long_press"]),
    st.sampled_from(["up", "down", "left", "right"]),
)
TRICKY = [
    "'",
    '"',
    "\\",
    "\n",
    "')",
    "', a='",
    "</think>",
    "\nAction: wait()",
    '{"kind": 1}',
    "\\x3c",
]
TEXT = st.lists(
    st.sampled_from(TRICKY) | st.characters(categories=["L", "P", "S", "Zs"]), min_size=2
)
ACTIONS = st.one_of(
    st.builds(Action, kind=TOUCH, x=X, y=Y),
    st.builds(Action, kind=TOUCH, element=ELEMENT),
    st.builds(Action, kind=st.just("swipe"), x=X, y=Y, to_x=X, to_y=Y),
    st.builds(
        Action,
        kind=st.sampled_from(["swipe", "scroll"]),
        element=st.none() | ELEMENT,
        direction=WAY,
    ),
    st.builds(Action, kind=st.just("type"), text=TEXT.map("".join), replace=st.booleans()),
    st.builds(Action, kind=st.just("key"), key=st.sampled_from(list(KEYS))),
)


def qwen(**arguments):
    return (
        f"<tool_call>\n{json.dumps({'name': 'mobile_use', 'arguments': arguments})}\n</tool_call>"
    )


def gesture(name, reply, seen=SHOP):
    reply = reply if isinstance(reply, str) else f"Action: {json.dumps(reply)}"
    return gesture_of(find_dialect(name).parse(reply, seen), seen)


@every_dialect
@quick
@given(ACTIONS)
def test_a_rendered_action_is_read_as_the_same_gesture(dialect, action):
    meant, read = gesture_of(action, SHOP), gesture(dialect.name, dialect.render(action, SHOP))
    same = {"kind", "text", "replace", "key"}
    assert read.model_dump(include=same) == meant.model_dump(include=same)
    if read.at != meant.at and dialect.name == "androidworld":
        # Its indexes name a row by the words in it.
        assert SHOP.screen.element_at(read.at) is SHOP.screen.element_at(meant.at)
    else:
        assert (*read.at, *read.to) == pytest.approx((*meant.at, *meant.to), abs=2)


@every_dialect
@pytest.mark.parametrize(
    "fields", [{"kind": "wait"}, {"kind": "finish"}, {"kind": "open_app", "app": "Bob's"}]
)
def test_actions_without_a_gesture_survive_too(dialect, fields):
    read = dialect.parse(dialect.render(Action(**fields), SHOP), SHOP)
    assert fields.items() <= read.to_json().items()


@every_dialect
@quick
@given(ACTIONS, st.data())
def test_no_damage_to_a_reply_raises_anything_else(dialect, action, data):
    reply = dialect.render(action, SHOP)
    start = data.draw(st.integers(reply.rfind("Action") + 1, len(reply)))
    junk = [
        "NaN",
        "1e999",
        "9" * 400,
        "-",
        "null",
        "[]",
        "{}",
        "true",
        '"',
        "\ud800",
        "\\ud800",
        "²",
    ]
    end = start + data.draw(st.integers(0, 8))
    damaged = reply[:start] + data.draw(st.sampled_from(junk)) + reply[end:]
    with suppress(InvalidAction):
        assert str(dialect.parse(damaged, SHOP))
    assert dialect.prompt("Goal", TINY, [Exchange(TINY, damaged)] * 6).messages


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("androidworld", json.dumps),
        ("mobileworld", json.dumps),
        ("qwen3-vl", lambda fields: qwen(**fields)),
    ],
)
@pytest.mark.parametrize("junk", [None, [], [[1], {}], {"a": 1}, True, -1, 10**400, 1e999, "²", ""])
def test_any_value_in_any_field_is_read_or_explained(name, wrap, junk):
    sound = {"x": 1, "y": 1, "text": "a", "direction": "up", "coordinate": [1, 1]}
    others = ["index", "keycode", "app_name", "goal_status", "clear_text", "touch_xy", "start_x"]
    types = [
        "click",
        "input_text",
        "scroll",
        "swipe",
        "drag",
        "drag_and_drop",
        "status",
        "open_app",
    ]
    types += ["press_keyboard", "type", "key", "wait", "long_press", "system_button", "terminate"]
    refused = 0
    for kind in types:
        for field in [*sound, *others, "time", "button", "status", "action", "action_type"]:
            try:
                reply = wrap({"action_type": kind, "action": kind, **sound, field: junk})
                find_dialect(name).parse(reply, SHOP)
            except InvalidAction:
                refused += 1
    assert refused


@every_dialect
@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "x" * 10**6,
        '{"kind":' * 10_000,
        '{"arguments": ' + "[" * 90_000,
        "Action: type(content='" + "' " * 40_000,
        "Action:" + " " * 90_000,
        "Action: click(point=__import__('os').getpid())",
        '<think>{"kind": "back", "action_type": "wait"}\nAction: wait()',
    ],
    ids=range(9),
)
def test_what_is_no_action_is_refused(dialect, reply):
    with pytest.raises(InvalidAction):
        dialect.parse(reply, SHOP)


@pytest.mark.parametrize(
    ("name", "reply", "image", "at"),
    [
        ("qwen3-vl", qwen(action="click", coordinate=[333, 999]), (540, 1200), (360, 2399)),
        ("qwen2.5-vl", qwen(action="click", coordinate=[546, 602]), (1080, 2400), (540, 600)),
        ("qwen2.5-vl", qwen(action="click", coordinate=[266, 301]), (540, 1200), (540, 600)),
        ("ui-tars-1.0", "Action: click(start_box='(235,512)')", (540, 1200), (254, 1229)),
        ("ui-tars-1.0", "Action: click(start_box='[0,0,500,500]')", (540, 1200), (270, 600)),
        ("ui-tars-1.5", "Action: click(point='<point>266 301</point>')", (540, 1200), (540, 600)),
        ("mobileworld", {"action_type": "click", "x": 270, "y": 300}, (540, 1200), (540, 600)),
        ("androidworld", {"action_type": "click", "x": 270, "y": 300}, (540, 1200), (270, 300)),
        # The list and the row's two texts count, and the row itself does not.
        ("androidworld", {"action_type": "click", "index": 5}, None, (220, 740)),
    ],
)
def test_each_version_has_its_own_coordinates(name, reply, image, at):
    assert gesture(name, reply, shop(image)).at == at


@pytest.mark.parametrize("name", ["qwen2.5-vl", "ui-tars-1.5"])
@pytest.mark.parametrize("image", [(540, 1200), (32, 71)])
def test_a_model_that_answers_in_pixels_gets_an_image_of_just_those(name, image):
    dialect, seen = find_dialect(name), shop(image)
    width, height = Image.open(io.BytesIO(dialect.prompt("Goal", seen).images[0])).size
    assert (width, height) == dialect.space(seen)
    assert (width % 28, height % 28) == (0, 0)
    assert width * height >= 100 * 28 * 28


@pytest.mark.parametrize(
    ("name", "reply", "finger"),
    [
        ("androidworld", {"action_type": "scroll", "direction": "down"}, "up"),
        ("androidworld", {"action_type": "scroll", "direction": "left"}, "right"),
        ("androidworld", {"action_type": "swipe", "direction": "down"}, "down"),
        ("androidworld", {"action_type": "swipe", "direction": "left"}, "right"),
        ("mobileworld", {"action_type": "swipe", "direction": "left"}, "left"),
        ("mobileworld", {"action_type": "scroll", "direction": "up"}, "down"),
        ("mobileworld", {"action_type": "scroll", "direction": "left"}, "up"),
        ("ui-tars-1.5", "scroll(point='<point>9 600</point>', direction='down')", "up"),
        ("ui-tars-1.0", "scroll(start_box='(500,200)', end_box='(500,800)')", "down"),
    ],
)
def test_the_finger_moves_as_in_the_source(name, reply, finger):
    swipe = gesture(name, reply)
    assert direction_of(swipe.at, swipe.to) == finger


def test_typing_is_as_in_the_source():
    typing = {"action_type": "input_text", "text": "Thé"}
    assert gesture("androidworld", typing).text == "Thé\n"
    assert gesture("mobileworld", typing).text == "Thé"
    assert gesture("ui-tars-1.5", "Action: type(content='it's (ok)\\n')").text == "it's (ok)\n"


@every_dialect
def test_a_prompt_stops_growing_and_tells_of_an_invalid_action(dialect):
    history = [Exchange(SHOP, dialect.render(Action(kind="back"), SHOP))] * 500
    prompt = dialect.prompt("Buy {tea}", SHOP, [*history, Exchange(SHOP, "Hm", "No such luck.")])
    text = json.dumps(prompt.messages)
    assert len(text) < 8000
    assert "Buy {tea}" in text
    assert "No such luck." in text
    assert 1 <= len(prompt.images) == text.count('"image"') <= 5
    assert json.dumps(prompt.openai()).count("data:image/png;base64,") == len(prompt.images)


@pytest.mark.parametrize(
    ("family", "choice"), [("qwen-vl", "qwen3-vl"), ("UI-TARS", "ui-tars-1.5")]
)
def test_a_family_without_its_version_is_refused(family, choice):
    with pytest.raises(EspressoGymError, match=f"Coordinates differ.*{choice}"):
        find_dialect(family)
