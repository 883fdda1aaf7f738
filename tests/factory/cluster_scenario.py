"""Mints a catalog on two Ray nodes, and loses the one that takes the first repository."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from ray.cluster_utils import Cluster

from espressogym.catalog.repositories import read_catalog
from espressogym.factory.cluster import run_on_cluster
from espressogym.factory.mint import mint_or_record
from espressogym.factory.minter import MintOptions
from espressogym.spec.settings import load_settings

catalog, out = map(Path, sys.argv[1:])
doomed = out / "doomed"
os.mkfifo(doomed)


def job(source, out, settings, options):
    result = mint_or_record(source, out, settings, options)
    if source.name == "first" and doomed.exists():
        import ray

        with doomed.open("w") as pipe:
            doomed.unlink()
            pipe.write(ray.get_runtime_context().get_node_id())
        signal.pause()
    return result


def lose_a_node():
    node_id = doomed.read_text()
    cluster.remove_node(next(node for node in workers if node.node_id == node_id))


small = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
quick = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
cluster = Cluster()
cluster.add_node(num_cpus=0, include_dashboard=False, _system_config=quick, **small)
workers = [cluster.add_node(num_cpus=2, **small) for _ in range(2)]
threading.Thread(target=lose_a_node, daemon=True).start()
sources = [repository.source for repository in read_catalog(catalog)]
results = run_on_cluster(cluster.address, job, sources, out, load_settings(), MintOptions())
print(json.dumps([[len(result.outcomes), len(result.problems)] for result in results]))
cluster.shutdown()
