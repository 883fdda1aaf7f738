"""What every adapter needs: the chosen tasks, devices to play them on, and their reward."""

import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from numbers import Integral
from typing import Any

from pydantic import ValidationError

from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import describe_invalid
from espressogym.store.case_sets import CaseSet, ReadyCase
from espressogym.store.filters import Choice
from espressogym.train.episode import Episode
from espressogym.train.playing import EpisodeOptions
from espressogym.train.pools import EpisodePool
from espressogym.train.rewards import Reward, find_preset, score
from espressogym.train.rollout import Rollout

Source = str | os.PathLike[str] | CaseSet


class Arena:
    """Checks every argument at once, and starts no device before the first episode."""

    def __init__(
        self,
        source: Source,
        *,
        split: Choice = None,
        difficulty: Choice = None,
        names: Choice = None,
        reward: str = "sparse",
        weights: Mapping[str, float] | None = None,
        pool_size: int = 1,
        serials: str | Sequence[str] = (),
        **options: Any,
    ) -> None:
        find_preset(reward, weights)
        self._reward, self._weights = reward, weights
        try:
            self.options = EpisodeOptions(**options)
        except ValidationError as error:
            raise EspressoGymError(f"Invalid argument: {describe_invalid(error)}.") from None
        cases = source if isinstance(source, CaseSet) else open_cases(source)
        self.cases = cases.filter(split=split, difficulty=difficulty, name=names)
        if not self.cases:
            raise EspressoGymError("No proven case matches. Loosen split, difficulty or names.")
        named = [serials] if isinstance(serials, str) else serials
        self.pool = EpisodePool.attached_or_embedded(named, pool_size)
        _when_dropped(self, self.pool.close)

    def case(self, task: str | int) -> ReadyCase:
        """By its key, or by its position among the chosen. It is downloaded if need be."""
        if not isinstance(task, Integral):
            return self.cases.get(str(task))
        if not 0 <= task < len(self.cases):
            raise EspressoGymError(f"There is no task {task}. Give 0 to {len(self.cases) - 1}.")
        return self.cases.get(self.cases.rows[task].key)

    def score(self, rollout: Rollout) -> Reward | None:
        return score(rollout, self._reward, self._weights)

    def close(self) -> None:
        self.pool.close()


class Seat:
    """Holds one episode from call to call, for a library that has no `with` around an episode."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._lease = ExitStack()
        self._episode: Episode | None = None
        _when_dropped(self, self._lease.close)

    @property
    def taken(self) -> bool:
        return self._episode is not None

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise EspressoGymError("No episode is running. Call reset() first.")
        return self._episode

    def start(self, task: str | int, seed: int) -> Episode:
        """Never waits for a device: its holder may be in this thread, waiting for us."""
        arena = self._arena
        lease = arena.pool.episode(arena.case(task), seed, arena.options, timeout=0)
        self.leave()
        self._episode = self._lease.enter_context(lease)
        return self._episode

    def end(self) -> Rollout:
        try:
            return self.episode.end()
        finally:
            self.leave()

    def leave(self) -> None:
        self._episode = None
        self._lease.close()


def describe_fault(rollout: Rollout) -> str:
    return f"{rollout.health.kind}: {rollout.health.detail}"


def _when_dropped(owner: object, release: Callable[[], object]) -> None:
    """Also runs as the interpreter exits. A forked child inherits `owner`, but not its devices."""
    process = os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == process and release())
