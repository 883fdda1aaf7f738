"""Many rollouts at once over a small pool, switching cases, with some cancelled on the way.

By hand, at full size: python -m tests.train.crowd SOURCE 64 8
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter

from espressogym import open_cases
from espressogym.train import EpisodePool
from espressogym.train.agents.baselines import golden, noop

_FATES = ["golden", "waiting", "noop", "starting", "golden", "stepping", "golden", "golden"]


async def crowd(pool, cases, count):
    """Checks that none is lost or mixed up and that no device leaks. Gives how they ended."""
    playing, order = set(), random.Random(0)

    async def run(case, seed, fate):
        loop, cancel = asyncio.get_running_loop(), asyncio.current_task().cancel
        lease = pool.episode(case, seed)
        if fate == "waiting":
            loop.call_soon(cancel)
        if fate == "starting":
            watcher = loop.create_task(cancel_once_seated(lease, cancel))  # noqa: F841
        async with lease as episode:
            if fate == "starting":
                await asyncio.Event().wait()
            assert episode.serial not in playing
            playing.add(episode.serial)
            try:
                agent = noop if fate == "noop" else golden(episode)
                if fate == "stepping":
                    loop.call_soon(cancel)
                while not episode.done:
                    await episode.step(agent(episode.sight()))
                rollout = await episode.end()
            finally:
                playing.remove(episode.serial)
        assert (rollout.case, rollout.seed) == (case.row.key, seed)
        assert rollout.success is (fate == "golden"), rollout
        assert rollout.turns[0].observation.app == case.row.app

    fates = [_FATES[number % len(_FATES)] for number in range(count)]
    tasks = [asyncio.create_task(run(order.choice(cases), *each)) for each in enumerate(fates)]
    await asyncio.wait(tasks)
    for task, fate in zip(tasks, fates, strict=True):
        assert task.cancelled() if fate.endswith("ing") else task.result() is None

    # Every device can be held at once, and still works.
    together = asyncio.Barrier(len(pool))

    async def hold():
        async with pool.episode(cases[0], timeout=300) as episode:
            await asyncio.wait_for(together.wait(), 300)
            assert episode.health.ok
            return episode.serial

    assert len(set(await asyncio.gather(*(hold() for _ in range(len(pool)))))) == len(pool)
    assert pool.in_use == 0
    return Counter(fates)


async def cancel_once_seated(lease, cancel):
    while lease._request.seat is None:
        await asyncio.sleep(0.005)
    cancel()


if __name__ == "__main__":
    import psutil

    began = time.monotonic()
    with EpisodePool.embedded(int(sys.argv[3])) as pool:
        fates = asyncio.run(crowd(pool, open_cases(sys.argv[1]).pull(), int(sys.argv[2])))
    left = len(psutil.Process().children(recursive=True))
    print(json.dumps({**fates, "processes_left": left, "seconds": time.monotonic() - began}))
