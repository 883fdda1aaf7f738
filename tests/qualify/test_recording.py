from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.control.targets import aim
from espressogym.qualify.gates.idle import find_suspects
from espressogym.qualify.recording import Recording
from espressogym.qualify.words import portable_facts, states, with_placeholders, wrong_value
from espressogym.runtime.screen import Screen
from espressogym.spec.case import fill
from tests.runtime.cases import case_with


def rows(*names, top=0):
    nodes = "".join(
        f'<node class="Row" clickable="true" bounds="[0,{y}][100,{y + 50}]" text="{name}"/>'
        for y, name in zip(range(top, 999, 50), names, strict=False)
    )
    return Screen(
        f'<hierarchy><node scrollable="true" bounds="[0,0][100,999]">{nodes}</node></hierarchy>'
    )


def touch(start, end, millis):
    return [
        {"kind": "pointer", "down": True, "x": start[0], "y": start[1], "millis": 0},
        {"kind": "pointer", "down": False, "x": end[0], "y": end[1], "millis": millis},
    ]


def record(screen, *events, **values):
    recording = Recording(values)
    recording.see(screen)
    recording.add(0, events)
    return [each.step for each in recording.steps]


def test_one_block_can_hide_several_gestures():
    steps = record(
        rows("Tea", "Milk"),
        *touch((50, 75), (50, 75), 20),
        *touch((50, 25), (52, 25), 750),
        *touch((50, 90), (50, 10), 100),
        {"kind": "key", "code": 4},
    )

    assert list(map(str, steps)) == [
        'tap "Milk"',
        'long press "Tea"',
        "swipe (50, 90) to (50, 10)",
        "press Back",
    ]


def test_a_tap_follows_its_target_and_its_run_time_name():
    (step,) = record(rows("Tea", "Note 17"), *touch((50, 75), (50, 75), 20), title="Note 17")

    assert aim(rows("Note 99", top=200), step, {"title": "Note 99"}).at == (50, 225)
    assert aim(rows("Tea", "Note 18"), step, {"title": "Note 99"}) is None


def test_facts_about_the_clock_are_not_compared():
    facts = ["text: 12:30", "text: Jan 2", "text: Saved 5 minutes ago", "text: 3 notes"]

    assert portable_facts(facts, {}) == {"text: 3 notes"}


def test_a_goal_states_a_value_only_as_whole_words():
    assert states('Search for "tea".', "tea\n")
    assert not states("Add a steak.", "tea")
    assert not states("Set it to 15.", "5")


@settings(derandomize=True, max_examples=100)
@given(st.text(min_size=1))
def test_a_wrong_value_is_never_the_right_one(value):
    assert wrong_value(value) != value
    assert not value.isascii() or not value.isdigit() or wrong_value(value).isdigit()


@settings(derandomize=True, max_examples=100)
@given(st.text("ab.*\\"), st.dictionaries(st.sampled_from(["a", "name"]), st.text("ab.*\\")))
def test_placeholders_can_be_filled_in_again(text, values):
    assert fill(with_placeholders(text, values), values) == text


def test_only_unknown_callers_and_running_timers_call_for_a_real_wait():
    program = case_with(saved={}).program
    plain = [
        "com.example.T",
        "org.junit.Runner",
        "android.app.Instrumentation$InstrumentationThread",
    ]
    coroutine = {"callers": [*plain, "kotlinx.coroutines.test.TestBuildersKt"]}

    assert not find_suspects({"callers": plain}, program)
    assert not find_suspects({**coroutine, "coroutine_timers": []}, program)
    assert find_suspects({**coroutine, "coroutine_timers": ["(timeMillis=10000)"]}, program)
    assert find_suspects(coroutine, program)
    assert find_suspects({"callers": [*plain, "com.example.T$1"]}, program)
    assert find_suspects({"callers": plain[:2]}, program)
