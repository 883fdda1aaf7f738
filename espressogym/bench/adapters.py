"""Times each installed adapter's step against the episode loop's own, on the same moves."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from importlib.util import find_spec
from typing import Any

from espressogym.bench.figures import Figure, seconds_of, timing
from espressogym.bench.subjects import Subject
from espressogym.control.actions import Action
from espressogym.spec.errors import EspressoGymError
from espressogym.train import EpisodeOptions, EpisodePool
from espressogym.train.adapters.trl import PhoneFactory
from espressogym.train.agents.baselines import golden

Move = dict[str, Any]
Step = Callable[[Move], object]
# With no screenshot a step is at its shortest, so what an adapter adds shows most.
_CHOICES: dict[str, Any] = {"screenshot": False, "steps": 1000}
_SEED = 0


def overheads(subject: Subject, serial: str, seconds: float) -> dict[str, Figure]:
    """The ways take turns, an episode each, so that a drift in speed meets them all."""
    moves = _golden_moves(subject, serial)
    with ExitStack() as stack:
        ways: dict[str, Callable[[], AbstractContextManager[Step]]] = {
            "loop": lambda: _loop(subject, serial),
            "trl": lambda: _trl(subject, serial),
        }
        if find_spec("gymnasium"):
            ways["gymnasium"] = lambda: _gymnasium(subject, serial)
        if find_spec("openenv"):
            link = stack.enter_context(_server(subject, serial))
            ways["server"] = lambda: _served(link)
        times: dict[str, list[float]] = {name: [] for name in ways}
        deadline = time.monotonic() + seconds * len(ways)
        while not any(times.values()) or time.monotonic() < deadline:
            for name, episode in ways.items():
                with episode() as step:
                    times[name] += [seconds_of(step, move) for move in moves]
    loop = timing(times.pop("loop"))
    return {
        f"step_{name}": timing(each, "1.2x more at most").against(loop, "in the episode loop")
        for name, each in times.items()
    }


def _golden_moves(subject: Subject, serial: str) -> list[Move]:
    moves = []
    pool = EpisodePool.attached([serial])
    with pool, pool.episode(subject.config_path, _SEED, EpisodeOptions(**_CHOICES)) as episode:
        agent = golden(episode)
        while (action := Action.of(agent(episode.sight()))).kind != "finish":
            moves.append(action.to_json())
            episode.step(action)
        if not moves or not episode.end().success:
            raise EspressoGymError(f"The trace does not solve {subject.key}. Choose another case.")
    return moves


@contextmanager
def _loop(subject: Subject, serial: str) -> Iterator[Step]:
    pool = EpisodePool.attached([serial])
    with pool, pool.episode(subject.config_path, _SEED, EpisodeOptions(**_CHOICES)) as episode:
        yield lambda move: (episode.step(move), episode.observation.text)


@contextmanager
def _trl(subject: Subject, serial: str) -> Iterator[Step]:
    with PhoneFactory(subject.cases, serials=[serial], **_CHOICES) as phones:
        phone = phones()
        phone.reset(task=0, seed=_SEED)
        yield lambda move: phone.act(**move)


@contextmanager
def _gymnasium(subject: Subject, serial: str) -> Iterator[Step]:
    from espressogym.train.adapters.gymnasium import EspressoGymEnv

    with EspressoGymEnv(subject.cases, serials=[serial], **_CHOICES) as env:
        env.reset(seed=_SEED)
        yield env.step


@contextmanager
def _server(subject: Subject, serial: str) -> Iterator[http.client.HTTPConnection]:
    command = [sys.executable, "-m", "espressogym", "serve", str(subject.config_path)]
    command += ["--serial", serial, "--port", "0", "--steps", str(_CHOICES["steps"])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip().removeprefix("http://")
            if not address:
                raise EspressoGymError("The server did not start. Run `espressogym serve` itself.")
            with closing(http.client.HTTPConnection(address)) as link:
                yield link
        finally:
            server.terminate()


@contextmanager
def _served(link: http.client.HTTPConnection) -> Iterator[Step]:
    def post(path: str, **body: object) -> object:
        link.request("POST", path, json.dumps(body))
        answer = link.getresponse()
        if answer.status != http.client.OK:
            raise EspressoGymError(f"The server answered {path} with {answer.read()!r}.")
        return json.load(answer)

    # The server drops a connection that has idled through the other ways' episodes.
    link.close()
    post("/reset", seed=_SEED, screenshot=False)
    yield lambda move: post("/step", action=move)
    post("/close")
