import shlex

import pytest

pytestmark = pytest.mark.android


@pytest.fixture
def touch(phone):
    return phone.open("Touch")


def test_a_dialog_dims_the_screen_and_takes_every_tap(app):
    beneath = app.centre("Plain")
    bright = app.screenshot().getpixel((20, 2000))
    app.tap("Dialog")
    assert app.texts() == ["Sure?", "YES"]
    assert sum(app.screenshot().getpixel((20, 2000))) < sum(bright) * 0.8
    app.shell("input tap {} {}".format(*beneath))
    assert app.journal() == []
    app.tap("Dialog", "YES")
    assert app.journal() == ["yes"]


def test_a_menu_opens_at_its_button_and_closes_on_back(app):
    _, button = app.centre("Menu")
    app.tap("Menu")
    assert 0 < app.centre("Item")[1] - button < 300
    app.press("BACK")
    app.tap("Menu", "Item")
    assert app.journal() == ["item"]


def test_a_spinner_takes_a_choice(app):
    app.tap("One", "Two")
    assert {"Two", "Plain"} <= set(app.texts()) - {"One"}


def test_a_toast_is_drawn_and_takes_no_focus(app):
    bottom = (0, 1800, 1080, 2400)
    before = app.screenshot().crop(bottom)
    app.tap("Toast")
    assert app.screenshot().crop(bottom) != before
    assert "Plain" in app.texts()


def test_a_surface_view_shows_what_its_thread_drew(touch):
    assert touch.screenshot().getpixel(touch.centre("Surface")) == (255, 0, 0)


def test_each_gesture_is_told_apart(touch):
    x, y = touch.centre("Pad")
    half = f"input motionevent DOWN {x} {y}; input motionevent UP {x} {y}"
    touch.shell(f"input tap {x} {y}; input tap {x} {y}; input swipe {x} {y} {x} {y} 800")
    touch.shell(f"input swipe 100 {y} 900 {y} 200; {half}; {half}")
    assert touch.journal() == ["tap", "tap", "long press", "fling 4000", "double tap"]


def test_a_drag_carries_its_data_to_the_target(touch):
    touch.shell(
        "input draganddrop {} {} {} {}".format(*touch.centre("Source"), *touch.centre("Target"))
    )
    assert touch.journal() == ["dropped cargo"]


@pytest.mark.parametrize("text", ['Plain text, 100% <&> "OK"', "Żółć 日本語 🙂"])
def test_typed_text_arrives_and_enter_runs_the_editor_action(touch, text):
    touch.tap("Field")
    touch.shell(f"input text {shlex.quote(text)}; input text x; input keyevent DEL ENTER")
    assert text in touch.texts()
    assert set(touch.journal()) == {f"search {text}"}


def test_a_key_combination_selects_everything(touch):
    touch.tap("Field")
    touch.shell("input text old; input keycombination CTRL_LEFT A; input text new")
    assert "new" in touch.texts()


@pytest.mark.parametrize(
    "line", ["input", "input tap 1", "input tap x 1", "input wave", "am dance"]
)
def test_a_wrong_command_fails_and_harms_nothing(app, line):
    assert app.device.run(line).status == 255
    assert "Plain" in app.texts()
