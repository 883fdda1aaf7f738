import dataclasses
import json
import shutil

import pytest

from espressogym import EspressoGymError
from espressogym.control.dialects import Prompt
from espressogym.spec.trace import BACK, HOME, Step, Trace
from espressogym.train import EpisodeOptions, EpisodePool, Reply, Rollout, play, score
from espressogym.train.agents.baselines import golden
from tests.train.scripted import FINISH, SCREEN, SOLVE, UNDO, ScriptedStation, task


def played(*moves, script=None, **options):
    station = ScriptedStation()
    station.script.update(script or {})
    with (
        EpisodePool([station]) as pool,
        pool.episode(task(), 0, EpisodeOptions(**options)) as episode,
    ):
        for move in moves:
            episode.step(move)
        assert episode.end() is episode.end()
        return episode.end()


def test_success_is_judged_at_the_end_and_does_not_end_the_episode():
    assert played(SOLVE, FINISH).success
    assert played(SOLVE, UNDO, FINISH).success is False
    assert played(SOLVE, end_on_success=True).ending == "solved"


def test_a_move_is_an_action_an_object_or_a_reply_and_a_bad_one_costs_a_step():
    junk = ["no idea \ud800", None, 7, {"kind": "fly"}, {1: 2}, "x" * 10**6]
    rollout = played(*junk, json.dumps(SOLVE), steps=7)
    assert [turn.valid for turn in rollout.turns] == [False] * 6 + [True]
    assert all(turn.explanation for turn in rollout.turns[:6])
    assert (rollout.ending, rollout.steps, rollout.success) == ("budget", 7, True)
    assert len(rollout.states) == 9
    assert Rollout.model_validate_json(rollout.model_dump_json()) == rollout


def test_a_step_after_the_end_or_after_the_lease_is_refused():
    with pytest.raises(EspressoGymError, match="is over"):
        played(FINISH, SOLVE)
    with EpisodePool([ScriptedStation()]) as pool:
        with pool.episode(task()) as stale:
            pass
        with pool.episode(task()), pytest.raises(EspressoGymError, match="lease has ended"):
            stale.step(SOLVE)


@pytest.mark.parametrize("method", ["step", "end"])
@pytest.mark.parametrize("kind", ["app_crashed", "not_responding"])
def test_an_app_that_fails_after_an_action_is_unsolved(method, kind):
    rollout = played(SOLVE, script={method: [kind]})
    assert (rollout.success, rollout.ending, score(rollout).value) == (False, "crash", 0)


@pytest.mark.parametrize(
    ("moves", "script"),
    [
        ([], {"begin": ["app_crashed"]}),
        ([SOLVE], {"step": ["device_lost"]}),
        ([SOLVE, FINISH], {"end": ["transport_lost"]}),
        ([FINISH], {"end": ["solve"]}),
    ],
)
def test_a_fault_or_an_unearned_success_has_no_reward(moves, script):
    rollout = played(*moves, script=script)
    assert (rollout.success, rollout.ending, score(rollout)) == (None, "fault", None)


def test_the_default_budget_fits_a_long_golden_trace():
    long = task(trace=Trace(steps=[*[Step(gesture=HOME)] * 79, Step(gesture=BACK)]))
    with EpisodePool([ScriptedStation()]) as pool, pool.episode(long) as episode:
        rollout = play(episode, golden(episode))
    assert (rollout.success, rollout.steps, rollout.ending) == (True, 80, "finished")


def test_the_prompt_that_the_agent_read_is_recorded():
    def agent(sight):
        return json.dumps(FINISH) if "Do example." in str(sight.prompt.messages) else "lost"

    with EpisodePool([ScriptedStation()]) as pool, pool.episode(task()) as episode:
        episode.step(UNDO)
        episode.step(Reply("?", Prompt.of("user", "My own")))
        unread, own, read = (turn.prompt for turn in play(episode, agent).turns)
    assert unread is None
    assert own == Prompt.of("user", "My own")
    assert "Do example." in str(read.messages)


def test_without_vision_a_recorded_screenshot_stays_out_of_the_prompt():
    seen = dataclasses.replace(SCREEN, screenshot=b"png")
    assert EpisodeOptions(vision=False).shown(seen) == SCREEN
    assert EpisodeOptions(vision=False, dialect="qwen3-vl").shown(seen) == seen


def test_a_saved_rollout_keeps_its_images_once_and_reads_back(tmp_path):
    rollout = played(Reply("?", Prompt.of("user", b"png", "Hello")))
    rollout = rollout.model_copy(update={"final": dataclasses.replace(SCREEN, screenshot=b"png")})
    rollout.write(path := tmp_path / "a.json")
    assert Rollout.read(path) == rollout
    assert [each.read_bytes() for each in (tmp_path / "images").iterdir()] == [b"png"]
    shutil.rmtree(tmp_path / "images")
    assert Rollout.read(path, images=False).turns[0].reply == "?"


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", '{"format": 2}', '{"format": 1, "final": {"screenshot": "../a.json"}}'],
)
def test_a_file_that_is_no_rollout_is_named(text, tmp_path):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(EspressoGymError, match=r"a\.json"):
        Rollout.read(tmp_path / "a.json")
