"""Calls the environments as GRPOTrainer does."""

import gc
import inspect
from collections import defaultdict

import pytest

from espressogym import EspressoGymError
from espressogym.control.actions import Action
from espressogym.train.adapters.trl import PhoneEnvironment, PhoneFactory, episode_reward
from espressogym.train.episode import Episode
from tests.train.adapters.phones import BREAD, SORT, have_stopped, is_free, kill_app, serials, tap

pytestmark = pytest.mark.android


@pytest.fixture
def one_phone(source, serial):
    with PhoneFactory(source, names=BREAD, serials=serial, reward="dense", steps=3) as phones:
        yield phones
    assert is_free(serial)


def test_act_is_the_only_tool_and_declares_fields_of_an_action(one_phone):
    methods = inspect.getmembers(PhoneEnvironment, inspect.isfunction)
    assert [name for name, _ in methods if name[0] != "_"] == ["act", "reset"]
    declared = inspect.signature(one_phone().act).parameters
    assert {"kind", "element"} <= declared.keys() <= Action.model_fields.keys()
    assert all(f"  {name}: " in one_phone().act.__doc__ for name in declared)


def test_a_batch_is_played_at_once_and_its_devices_serve_the_next(source):
    before, logged = serials(), defaultdict(list)
    with PhoneFactory(source, names=[BREAD, SORT]) as phones:
        rows = phones.rows(seeds=[3, 4])
        assert len({(row["task"], row["seed"]) for row in rows}) == 4
        solver, idler = batch = [phones(), phones()]
        assert serials() == before
        first, same = (each.reset(**rows[0]) for each in batch)
        assert first == same
        assert first.startswith('Goal: Tick "Bread".\n')
        assert solver.act(**tap("Bread", first)) != idler.act(kind="wait", seconds=0)
        rewards = episode_reward(
            environments=[*batch, object()],
            completions=[],
            log_metric=lambda name, value: logged[name].append(value),
        )
        assert rewards == [1, 0, None]
        assert logged == {"episodes/success": [1, 0], "episodes/faults": [0, 0]}

        for each in batch:
            each.reset(**rows[1])
        assert episode_reward(batch) == [0, 0]
        started = serials() - before
        assert len(started) == 2
    assert have_stopped(*started)


def test_wrong_arguments_are_counted_and_the_budget_frees_the_device(one_phone, serial):
    phone = one_phone()
    phone.reset(**one_phone.rows()[0])
    assert "colour" in phone.act(kind="tap", colour="red")
    assert "kind" in phone.act(self=1)
    assert phone.act(kind="tap", element=999) == phone.act(kind="back") == "The episode is over."
    assert is_free(serial)
    assert (phone.rollout.invalid_actions, phone.reward) == (3, 0)


def test_a_fault_has_no_reward(one_phone, serial):
    phone = one_phone()
    screen = phone.reset(task=0)
    phone.act(**tap("Bread", screen))
    kill_app(serial, screen)
    assert episode_reward([phone]) == [None]


def test_an_error_that_the_trainer_swallows_has_no_reward(one_phone, monkeypatch):
    phone = one_phone()
    phone.reset(task=0)
    monkeypatch.setattr(Episode, "step", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        phone.act(kind="back")
    assert episode_reward([phone]) == [None]


def test_a_batch_larger_than_the_pool_is_refused_and_does_not_wait(one_phone):
    holder, waiter = one_phone(), one_phone()
    holder.reset(task=0)
    with pytest.raises(EspressoGymError, match="one for each generation"):
        waiter.reset(task=0)
    del holder
    gc.collect()
    assert waiter.reset(task=0).startswith("Goal")


def test_screenshots_come_as_image_parts(source, serial):
    with PhoneFactory(source, names=BREAD, serials=serial, screenshot=True, width=270) as phones:
        phone = phones()
        for picture, text in (phone.reset(task=0), phone.act(kind="wait", seconds=0)):
            assert (picture["type"], picture["image"].size) == ("image", (270, 600))
            assert "Bread" in text["text"]
