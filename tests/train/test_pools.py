import asyncio
import dataclasses
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from espressogym import open_cases
from espressogym.device import registry
from espressogym.device.adb import connect
from espressogym.device.errors import DeviceBusy, DeviceError
from espressogym.toolchain.confine import confined
from espressogym.train import EpisodeOptions, EpisodePool, play, score
from espressogym.train.agents.baselines import golden
from tests.train.crowd import crowd
from tests.train.scripted import SOLVE, Gate, ScriptedStation, task


def serial_for(pool, wanted):
    with pool.episode(wanted) as episode:
        return episode.serial


def test_a_device_that_has_the_app_is_preferred_and_no_more_start_than_are_needed():
    stations = [ScriptedStation(name) for name in "abc"]
    with EpisodePool(stations) as pool:
        with pool.episode(task(build="1")) as first, pool.episode(task(build="2")) as second:
            homes = {"1": first.serial, "2": second.serial}
        assert [serial_for(pool, task(build=each)) for each in "2121"] == [homes[b] for b in "2121"]
        assert serial_for(pool, task(build="3")) in homes.values()
    assert all(each.closed and not each.held for each in stations)


def test_those_who_wait_are_served_in_order():
    served = []

    async def take(number):
        async with pool.episode(task(build=str(number % 2))):
            served.append(number)

    async def main():
        await asyncio.gather(*map(take, range(30)))

    with EpisodePool([ScriptedStation()]) as pool:
        asyncio.run(main())
    assert served == list(range(30))


@pytest.mark.parametrize("during", ["prepare", "begin", "step", "end"])
def test_a_lease_cancelled_at_any_moment_returns_at_once_and_frees_its_device(during):
    station, gate = ScriptedStation(), Gate()
    station.script[during].append(gate)

    async def rollout():
        async with pool.episode(task()) as episode:
            await episode.step(SOLVE)
            return await episode.end()

    async def main():
        running, waiting, patient = (asyncio.create_task(rollout()) for _ in range(3))
        await asyncio.to_thread(gate.reached.wait)
        for each in (waiting, running):
            each.cancel()
            await asyncio.wait([each])
            assert each.cancelled()
        assert not patient.done()
        gate.opened.set()
        return await patient

    with EpisodePool([station]) as pool:
        assert asyncio.run(main()).steps == 1
        assert (pool.in_use, station.held, station.calls.count("prepare")) == (0, False, 2)


def test_a_full_pool_raises_after_the_timeout_and_forgets_the_request():
    async def ask():
        async with pool.episode(task(), timeout=0):
            pass

    with EpisodePool([ScriptedStation()]) as pool:
        with pool.episode(task(), timeout=0):
            with pytest.raises(DeviceBusy), pool.episode(task(), timeout=0.01):
                pass
            with pytest.raises(DeviceBusy):
                asyncio.run(ask())
        assert pool.in_use == 0


def test_a_device_that_cannot_start_is_passed_over_until_none_is_left():
    broken, sound = ScriptedStation("broken"), ScriptedStation("sound")
    broken.script["prepare"] = [DeviceError("No boot.")] * 2
    with EpisodePool([broken, sound]) as pool:
        assert [serial_for(pool, task()) for _ in range(3)] == ["sound"] * 3
        sound.script["prepare"] = [DeviceError("No boot.")]
        with pytest.raises(DeviceError, match="No boot"):
            serial_for(pool, task())
        assert pool.in_use == 0
        assert serial_for(pool, task())


def test_a_start_that_loses_its_device_is_made_again():
    station = ScriptedStation()
    station.script["begin"] = ["device_lost"]
    with EpisodePool([station]) as pool, pool.episode(task()) as episode:
        assert episode.health.ok


def test_a_case_whose_goal_escapes_the_seed_is_named(caplog):
    example = task()
    other = dataclasses.replace(example, case=example.case.model_copy(update={"goal": "Other."}))
    with EpisodePool([ScriptedStation()]) as pool:
        for each, seed in [(example, 0), (example, 0), (other, 1), (example, 1)]:
            assert not caplog.text
            with pool.episode(each, seed):
                pass
    assert "example makes another goal" in caplog.text


def test_closing_turns_the_waiting_away_and_stops_a_held_device():
    station = ScriptedStation()
    with ThreadPoolExecutor() as threads, EpisodePool([station]) as pool, pool.episode(task()):
        waiting = threads.submit(serial_for, pool, task())
        pool.close()
        assert "closed" in str(waiting.exception())
        assert station.closed
        assert not station.held


@pytest.fixture(scope="module")
def pool(adb_server, settings):
    with EpisodePool.embedded(2, settings) as pool:
        yield pool


@pytest.mark.android
def test_a_crowd_over_two_devices_loses_mixes_and_leaks_nothing(pool, minted):
    cases = open_cases(minted["bundles"][0]).filter(name=["shopping-list.*", "mailer.sound-g*"])
    asyncio.run(crowd(pool, cases.pull(), 16))


@pytest.mark.android
@pytest.mark.parametrize("method", ["coroutineWithRandomValue", "soundGoal"])
def test_a_group_gets_the_same_goal_clock_and_first_screen(pool, sample_case, adb_server, method):
    def start(episode):
        log = [adb_server, "-s", episode.serial, "logcat", "-d", "-s", "ActivityManager"]
        lines = subprocess.run(log, capture_output=True, text=True).stdout.splitlines()
        minute = [line for line in lines if "Start proc" in line][-1][:11]
        return episode.goal, minute, episode.observation

    case, options = sample_case(method), EpisodeOptions(screenshot=True, width=270)
    starts = {}
    for seed in (None, 7):
        with pool.episode(case, seed, options) as one, pool.episode(case, seed, options) as other:
            starts[seed] = start(one)
            assert start(other) == starts[seed]
            assert play(one, golden(one)).success
    with pool.episode(case, None, options) as later:
        assert start(later) == starts[None]
    assert starts[None][0] != starts[7][0]
    assert starts[None][1] != starts[7][1]


@pytest.mark.android
@pytest.mark.parametrize(("key", "kind"), [("F2", "app_crashed"), ("F3", "app_exited")])
def test_an_app_that_dies_after_the_goal_was_reached_is_unsolved(pool, sample_case, key, kind):
    with pool.episode(sample_case("soundOriginal")) as episode:
        episode.step(golden(episode)(episode.sight()))
        connect(episode.serial).run(f"input keyevent KEYCODE_{key}")
        episode.step({"kind": "tap", "element": 0})
        rollout = episode.end()
    assert rollout.states[1][rollout.terminal] == "PASSED"
    assert (rollout.health.kind, rollout.ending, score(rollout).value) == (kind, "crash", 0)


@pytest.mark.android
def test_a_killed_device_is_a_fault_and_is_replaced(pool, sample_case):
    case = sample_case("addsItem")
    with pool.episode(case) as episode:
        (entry,) = [each for each in registry.running() if each.serial == episode.serial]
        os.kill(entry.pid, signal.SIGKILL)
        assert score(play(episode, golden(episode))) is None
    with pool.episode(case) as episode:
        assert play(episode, golden(episode)).success


@pytest.mark.android
def test_on_ray_a_lost_actor_or_node_is_a_fault_and_is_replaced(pool, minted, settings, tmp_path):
    # This builds the device, which the cluster could not: it has nothing but loopback.
    serial_for(pool, open_cases(minted["bundles"][0]).pull()[0])
    # Without this file Ray asks cloud metadata addresses where it is.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    root, bundle = Path(__file__).parents[2], Path(minted["bundles"][0])
    command = confined(
        [sys.executable, "-m", "tests.train.ray_scenario", bundle],
        settings=settings,
        read_only=[Path(sys.prefix), Path(sys.base_prefix), root, bundle],
        writable=[tmp_path, settings.cache_dir],
        cwd=root,
        env={
            **{name: value for name, value in os.environ.items() if "ADB_" in name},
            "HOME": str(tmp_path),
            "ESPRESSOGYM_CACHE_DIR": str(settings.cache_dir),
            "ESPRESSOGYM_MAVEN_MIRROR": settings.maven_mirror or "",
            "ESPRESSOGYM_TRUST": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        },
    )
    finished = subprocess.run(command.argv, env=command.env, capture_output=True, text=True)
    assert finished.stdout.endswith("done\n"), finished.stderr
