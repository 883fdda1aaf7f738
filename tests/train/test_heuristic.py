from random import Random

from espressogym.control.observation import Observation
from espressogym.train import EpisodeOptions, Sight, Turn
from espressogym.train.agents.heuristic import heuristic


def button(text):
    return f'class="Button" clickable="true" text="{text}"'


def field(hint):
    return f'class="EditText" hint="{hint}"'


def switch(text, checked):
    return f'class="Switch" clickable="true" checkable="true" checked="{checked}" text="{text}"'


def moves(goal, *views):
    """What it does on a screen that never changes, until it finishes."""
    nodes = "".join(f'<node {each} enabled="true" bounds="[0,0][9,9]"/>' for each in views)
    seen, turns = Observation(f"<hierarchy>{nodes}</hierarchy>", (9, 9)), ()
    for left in range(10, 0, -1):
        action = heuristic(Sight(goal, seen, turns, left, EpisodeOptions(), Random(0)))
        if action.kind == "finish":
            return [(turn.action.kind, turn.action.element, turn.action.text) for turn in turns]
        turns += (Turn(observation=seen, action=action),)
    raise AssertionError("It never finishes.")


def test_each_value_goes_into_the_field_named_before_it_and_is_confirmed():
    views = field("Port"), field("Host"), button("Cancel"), button("OK")
    assert moves('Set the host to "bücher" and the port to "80".', *views) == [
        ("type", 1, "bücher"),
        ("type", 0, "80"),
        ("tap", 3, None),
    ]


def test_a_switch_that_is_as_the_goal_wants_it_is_left_alone():
    views = switch("Sound", "true"), switch("Light", "true"), switch("Fan", "false")
    assert moves('Turn on "Fan" and "Sound", and turn off "Light".', *views) == [
        ("tap", 2, None),
        ("tap", 1, None),
    ]


def test_it_follows_the_goals_order_and_does_not_tap_the_outcome():
    goal = 'Long-press "Two", tap "One", then go back. The app should then show "Three".'
    assert moves(goal, button("One"), button("Two"), button("Three")) == [
        ("long_press", 1, None),
        ("tap", 0, None),
        ("back", None, None),
    ]


def test_it_gives_up_where_nothing_matches_and_scrolling_shows_no_more():
    assert moves('Tap "Far".') == []
    assert moves('Tap "Far".', 'class="ListView" scrollable="true"') == [("scroll", 0, None)]
