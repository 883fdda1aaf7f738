"""Plays on two Ray nodes that have no app in their cache, and loses an actor and then a node."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import ray
from ray.cluster_utils import Cluster

from espressogym import open_cases
from espressogym.spec.settings import load_settings
from espressogym.train import EpisodePool, play, score
from espressogym.train.agents.baselines import golden
from tests.train.crowd import crowd

settings = load_settings()
cases = open_cases(sys.argv[1]).filter(name="shopping-list.*").pull()
nodes_cache = Path(tempfile.mkdtemp())
(nodes_cache / "tools").symlink_to(settings.cache_dir / "tools")
os.environ["ESPRESSOGYM_CACHE_DIR"] = str(nodes_cache)

small = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
quick = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
cluster = Cluster()
cluster.add_node(num_cpus=0, include_dashboard=False, _system_config=quick, **small)
workers = [cluster.add_node(num_cpus=1, **small) for _ in range(2)]


def lose_its_node(actor):
    node_id = ray.get(actor.__ray_call__.remote(lambda _: ray.get_runtime_context().get_node_id()))
    cluster.remove_node(next(node for node in workers if node.node_id == node_id))


with EpisodePool.on_ray(2, cluster.address, settings) as pool:
    asyncio.run(crowd(pool, cases, 8))
    for lose in (ray.kill, lose_its_node):
        with pool.episode(cases[0]) as episode:
            lose(episode._station._actor)
            rollout = play(episode, golden(episode))
        assert (score(rollout), rollout.health.kind) == (None, "device_lost"), rollout
        with pool.episode(cases[0]) as one, pool.episode(cases[1]) as other:
            assert all(play(each, golden(each)).success for each in (one, other))
ray.shutdown()
cluster.shutdown()
print("done")
