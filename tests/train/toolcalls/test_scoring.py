import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.spec.errors import EspressoGymError
from espressogym.train import EpisodeOptions, Rollout, score
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.tasks import open_tasks
from tests.train.toolcalls.rows import MAIL, call, task

ON, OFF = call("light_on"), call("light_off")


def answered(folder, expected, move):
    episode = ToolEpisode(task(folder, expected))
    episode.step({"tool_calls": move} if isinstance(move, list) else move)
    assert episode.done
    return episode.end()


@pytest.mark.parametrize(
    ("given_call", "expected_score"),
    [
        (call("mail", subject="Café", to="a@example.com"), 1),
        (call("mail", subject="Café", to="a@example.com", copies=None), 1),
        (call("mail", to="a@example.com", subject="café"), 0.6),
        (call("mail", to="a@example.com", subject="Café", copies=2), 0.6),
        (call("mail", to="a@example.com"), 0.15),
        (call("volume", level=3), 0),
        (call("teleport"), -0.25),
        (call("mail", to="a@example.com", subject=7), -0.5),
        (call("mail", to="a@example.com", subject="Café", copies=True), -0.5),
        (call("mail", copies=2), -0.5),
    ],
)
def test_a_call_earns_what_the_table_says(tmp_path, given_call, expected_score):
    rollout = answered(tmp_path, [MAIL], [given_call])
    assert rollout.call_scores == pytest.approx((expected_score,))
    assert score(rollout).value == pytest.approx((expected_score + 0.5) / 1.5)
    assert rollout.success == rollout.exact_calls == (expected_score == 1)


@pytest.mark.parametrize(("level", "expected_score"), [(1.0, 1), (True, -0.5), ("1", -0.5)])
def test_values_are_compared_as_json(tmp_path, level, expected_score):
    rollout = answered(tmp_path, [call("volume", level=1)], [call("volume", level=level)])
    assert rollout.call_scores == (expected_score,)


@pytest.mark.parametrize(
    ("expected", "given_calls", "scores"),
    [
        ([ON, OFF], [ON, OFF], (1, 1)),
        ([ON, OFF], [OFF, ON], (0, 0)),
        ([ON, MAIL], [MAIL], (-0.5, 1)),
        ([MAIL], [ON, MAIL, MAIL], (-0.5, 1, -0.5)),
        ([MAIL, ON], [call("mail")], (-0.5, -0.5)),
        ([MAIL, ON], [], (-0.5, -0.5)),
    ],
)
def test_several_calls_are_paired_in_order(tmp_path, expected, given_calls, scores):
    assert answered(tmp_path, expected, given_calls).call_scores == scores


def test_trying_every_tool_earns_less_than_one_wrong_tool(tmp_path):
    sprayed = answered(tmp_path, [ON], [MAIL, ON, OFF, call("volume", level=1)])
    assert not sprayed.success
    assert score(sprayed).value < score(answered(tmp_path, [ON], [OFF])).value


@pytest.mark.parametrize("move", ["", "Done!", '{"name": "light_on"', {}, {"name": 3}, None])
def test_silence_and_nonsense_earn_nothing_and_are_explained(tmp_path, move):
    rollout = answered(tmp_path, [ON], move)
    assert (score(rollout).value, rollout.invalid_actions) == (0, 1)
    assert "tool_calls" in rollout.turns[0].explanation


@pytest.mark.parametrize(
    "reply",
    [
        '[{"name": "light_on"}, {"name": "volume", "arguments": {"level": 2}}]',
        '<think>{"name": "light_off"}</think><tool_call>{"name": "light_on", "arguments": {}}'
        '</tool_call>\n<tool_call>{"name": "volume", "parameters": {"level": 2}}</tool_call>',
        "```json\n"
        + json.dumps(
            {
                "tool_calls": [
                    {"id": "1", "function": {"name": "light_on", "arguments": ""}},
                    {"id": "2", "function": {"name": "volume", "arguments": '{"level": 2}'}},
                ]
            }
        ),
    ],
)
def test_calls_are_read_from_text_as_models_write_them(tmp_path, reply):
    assert answered(tmp_path, [ON, call("volume", level=2)], reply).success


def test_a_messages_calls_may_come_one_at_a_time(tmp_path):
    episode = ToolEpisode(task(tmp_path, [ON, MAIL]))
    episode.step(ON)
    assert not episode.done
    episode.step(MAIL)
    assert episode.done
    assert episode.end().exact_calls == 2
    with pytest.raises(EspressoGymError, match="over"):
        episode.step(ON)


def test_the_second_request_follows_the_agents_own_answer(tmp_path):
    episode = ToolEpisode(task(tmp_path, [MAIL], [ON]))
    assert [each["content"] for each in episode.sight().prompt.openai()] == [
        "It is Monday.",
        "Request 0",
    ]
    turn = episode.step({"tool_calls": [OFF]})
    messages = episode.sight().prompt.openai()
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "tool", "user"]
    assert "example.com" not in str(episode.sight())
    assert (turn.valid, turn.explanation) == (True, "")
    episode.step({"tool_calls": [ON]})
    assert episode.end().call_scores == (0, 1)


def test_requests_that_are_never_reached_count_as_missed(tmp_path):
    episode = ToolEpisode(task(tmp_path, [ON], [OFF, MAIL]), options=EpisodeOptions(steps=1))
    episode.step({"tool_calls": [ON]})
    rollout = episode.end()
    assert (rollout.ending, rollout.call_scores) == ("budget", (1, -0.5, -0.5))
    assert rollout.success is False


NAMES = st.sampled_from(["name", "arguments", "tool_calls", "function", "hour", "set_alarm"])
TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NAMES | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES | TEXT, inner, max_size=3),
)
CALLS = st.builds(dict, name=NAMES, arguments=st.dictionaries(NAMES, VALUES, max_size=2))
(ALARM,) = open_tasks("tool-calls:alarms", name="0")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(move=(VALUES | CALLS).flatmap(lambda value: st.sampled_from([value, json.dumps(value)])))
def test_no_move_raises_or_spoils_the_record(tmp_path_factory, move):
    episode = ToolEpisode(ALARM)
    episode.step(move)
    rollout, path = episode.end(), tmp_path_factory.getbasetemp() / "tool-rollout.json"
    assert 0 <= score(rollout).value < 1
    rollout.write(path)
    assert Rollout.read(path).call_scores == rollout.call_scores
