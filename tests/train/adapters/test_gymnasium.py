import gc
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from espressogym import EspressoGymError
from espressogym.control.actions import Action
from espressogym.device.errors import DeviceError
from espressogym.train.adapters.gymnasium import Numbered, environment
from espressogym.train.adapters.gymnasium.spaces import Moves
from tests.train.adapters.phones import (
    BREAD,
    FINISH,
    SORT,
    UNICODE,
    have_stopped,
    is_free,
    kill_app,
    tap,
)

ID = "espressogym.train.adapters.gymnasium:EspressoGym-v0"
live = pytest.mark.android


@pytest.fixture
def make(source, serial):
    made = []

    def make(names=BREAD, **choices):
        made.append(gym.make(ID, source=source, names=names, serials=serial, **choices))
        return made[-1]

    yield make
    for env in made:
        env.close()
    assert is_free(serial)


def test_sampled_moves_are_well_formed_and_follow_the_seed():
    first, second = Moves(seed=1), Moves(seed=1)
    samples = [first.sample() for _ in range(200)]
    assert samples == [second.sample() for _ in range(200)]
    assert {Action.of(each).kind for each in samples} >= {"tap", "scroll", "type", "finish"}
    assert "any reply" in first
    assert {"kind": "fly"} not in first


@live
def test_the_checker_passes_without_a_warning(source):
    with gym.make(ID, source=source, names=[BREAD, SORT]) as env, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env.unwrapped)


@live
def test_a_solved_episode_pays_at_its_end_and_frees_the_device(make, serial):
    env = make(render_mode="rgb_array", width=270, height=600)
    before, _ = env.reset()
    after, reward, terminated, truncated, _ = env.step(tap("Bread", before["text"]))
    assert (reward, terminated, truncated) == (0, False, False)
    assert after["screenshot"].shape == (600, 270, 3)
    assert not np.array_equal(before["screenshot"], after["screenshot"])
    assert np.array_equal(env.render(), after["screenshot"])
    assert not is_free(serial)

    _, reward, terminated, truncated, info = env.step('{"kind": "finish"}')
    assert (reward, terminated, truncated, info["success"]) == (1, True, False, True)
    assert is_free(serial)
    with pytest.raises(EspressoGymError, match="reset"):
        env.step(FINISH)


@live
def test_invalid_moves_are_explained_and_spend_the_budget(make):
    env = make(steps=3, screenshot=False)
    env.reset()
    for move, is_last in (("junk", False), (7, False), ({"kind": "tap", "element": 999}, True)):
        seen, reward, terminated, truncated, info = env.step(move)
        assert (reward, terminated, truncated, info["valid"]) == (0, False, is_last, False)
        assert info["explanation"]
    assert (info["ending"], info["success"]) == ("budget", False)
    assert seen.keys() == {"goal", "text"}


@live
def test_the_reward_follows_its_weights(make):
    env = make(reward="dense", weights={"valid": 0.3, "progress": 0, "efficiency": 0})
    env.step(tap("Tea", env.reset()[0]["text"]))
    assert env.step(FINISH)[1] == pytest.approx(0.3)


@live
def test_numpy_numbers_are_taken(make):
    env = make(screenshot=False)
    env.reset()
    assert env.step({"kind": "tap", "x": np.float32(30.5), "y": np.int32(300)})[-1]["valid"]


@live
def test_numbered_actions_solve_a_task_from_pixels(make):
    env = Numbered(make(width=90, height=200), size=32)
    pixels, info = env.reset()
    assert pixels in env.observation_space
    assert info["action_mask"].sum() == len(info["actions"]) < 32
    bread = info["actions"].index(Action.of(tap("Bread", info["screen"].text)))
    assert not env.step(np.int64(31))[-1]["valid"]
    assert env.step(np.int64(bread))[-1]["valid"]
    assert env.step(0)[1:3] == (1, True)


@live
def test_a_fault_truncates_with_a_flag_and_no_verdict(make, serial):
    env = make(reward="dense")
    seen, _ = env.reset()
    env.step(tap("Bread", seen["text"]))
    kill_app(serial, seen["text"])
    seen, reward, terminated, truncated, info = env.step({"kind": "wait", "seconds": 0})
    assert (reward, terminated, truncated) == (0, False, True)
    assert info["fault"]
    assert "success" not in info
    assert seen in env.observation_space
    assert env.reset()[0]["goal"] == 'Tick "Bread".'


@live
def test_a_lost_screenshot_is_a_fault_and_a_start_is_tried_again(make, monkeypatch):
    env, failures, capture = make(), [], environment.capture_image

    def flaky(*arguments):
        if failures:
            raise failures.pop()
        return capture(*arguments)

    monkeypatch.setattr(environment, "capture_image", flaky)
    failures += [DeviceError("dark")] * 3
    with pytest.raises(EspressoGymError, match=r"did not start.*dark"):
        env.reset()
    failures.append(DeviceError("dark"))
    seen, _ = env.reset()
    failures.append(DeviceError("dark"))
    *_, truncated, info = env.step(tap("Tea", seen["text"]))
    assert truncated
    assert "dark" in info["fault"]
    assert env.unwrapped.rollout.success is None


@live
def test_reset_chooses_the_task_by_seed_key_or_position(make):
    env = make([BREAD, SORT], screenshot=False)
    tasks = env.unwrapped.tasks

    def start(**how):
        info = env.reset(**how)[1]
        return info["task"], info["seed"]

    drawn = [start(seed=seed) for seed in (0, 1, 0)]
    assert drawn[0] == drawn[2]
    assert [seed for _, seed in drawn] == [0, 1, 0]
    assert {task for task, _ in drawn} == set(tasks)
    assert start(options={"task": tasks[1], "seed": 5}) == (tasks[1], 5)
    assert start(options={"task": np.int64(0)})[0] == tasks[0]
    for options in ({"task": "nope"}, {"task": 2}, {"tsak": 0}, {"seed": -1}):
        with pytest.raises(EspressoGymError):
            env.reset(options=options)


@live
@pytest.mark.parametrize(
    "wrong",
    [{"names": "nope"}, {"split": "test"}, {"reward": "best"}, {"steps": 0}, {"step": 1}],
    ids=str,
)
def test_a_wrong_argument_is_refused_at_once(source, wrong):
    with pytest.raises(EspressoGymError):
        gym.make(ID, source=source, **wrong)


@live
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_vector_keeps_text_intact_and_resets_by_itself(source, mode):
    envs = gym.make_vec(ID, 2, mode, source=source, names=[BREAD, UNICODE], width=90, height=200)
    try:
        seen, info = envs.reset(seed=[0, 1])
        assert seen in envs.observation_space
        assert set(seen["goal"]) == {'Tick "Bread".', 'Send the message "Grüße 🌍 100%s".'}
        assert seen["screenshot"].shape == (2, 200, 90, 3)
        bread = [goal == 'Tick "Bread".' for goal in seen["goal"]]
        solving = tap("Bread", seen["text"][bread.index(True)])
        later, *_ = envs.step([solving if each else "junk" for each in bread])
        assert [a != b for a, b in zip(seen["text"], later["text"], strict=True)] == bread

        _, rewards, terminated, _, _ = envs.step([FINISH, FINISH])
        assert (list(rewards), list(terminated)) == (bread, [True, True])
        _, rewards, terminated, _, again = envs.step(envs.action_space.sample())
        assert not rewards.any()
        assert not terminated.any()
        assert list(again["serial"]) == list(info["serial"])
    finally:
        envs.close()
    assert have_stopped(*info["serial"])


@live
def test_a_dropped_environment_lets_go(source, serial):
    env = gym.make(ID, source=source, names=BREAD, serials=serial)
    env.reset()
    assert not is_free(serial)
    del env
    gc.collect()
    assert is_free(serial)


@live
def test_a_program_that_dies_in_an_episode_leaves_no_device(source):
    program = (
        f"import gymnasium as gym; env = gym.make({ID!r}, source={source!r}, names={BREAD!r})\n"
        "print(env.reset()[1]['serial']); raise SystemExit(3)"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (3, "")
    assert have_stopped(finished.stdout.strip())
