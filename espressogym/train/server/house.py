"""What all sessions share: the tasks, the rules, and the places for running episodes."""

import itertools
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Protocol

from espressogym.spec.errors import EspressoGymError
from espressogym.store.filters import unknown
from espressogym.train.playing import EpisodeOptions
from espressogym.train.rewards import find_preset
from espressogym.train.server.offers import Listing, Offer
from espressogym.train.server.wire import Refusal, Reset, checked

# Long enough for the device of a client that has just left to come back.
_PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Rules:
    # Fields of EpisodeOptions, for a reset that does not give its own. None is the default.
    options: Mapping[str, object] = field(default_factory=dict)
    reward: str = "sparse"
    weights: Mapping[str, float] | None = None
    max_sessions: int = 64
    idle_seconds: float = 300

    def __post_init__(self) -> None:
        find_preset(self.reward, self.weights)
        self.options_with({})

    def options_with(self, own: Mapping[str, object]) -> EpisodeOptions:
        layers = (*self.options.items(), *own.items())
        return checked(EpisodeOptions, {name: value for name, value in layers if value is not None})


class Holder(Protocol):
    def give_way(self) -> bool: ...

    def close_if_abandoned(self) -> None: ...


class House:
    def __init__(self, offer: Offer, rules: Rules) -> None:
        if not offer.listings:
            raise EspressoGymError("No proven case matches. Loosen the filters, or add --unproven.")
        self.offer, self.rules = offer, rules
        self.capacity = min(rules.max_sessions, offer.devices or rules.max_sessions)
        # Those whose episode is running, oldest first.
        self.holders: tuple[Holder, ...] = ()
        self._changed = threading.Condition()
        self._in_turn = itertools.count()
        self.splits: dict[str, list[Listing]] = {}
        self._named: dict[str, list[Listing]] = {}
        for each in offer.listings:
            self.splits.setdefault(each["split"], []).append(each)
            self._named.setdefault(each["task"].partition("/")[2], []).append(each)
        self._named |= {each["task"]: [each] for each in offer.listings}

    def tasks(self, split: str | None) -> list[Listing]:
        if split is not None and split not in self.splits:
            raise Refusal(HTTPStatus.NOT_FOUND, str(unknown("split", split[:80], self.splits)))
        return self.offer.listings if split is None else self.splits[split]

    def choose(self, asked: Reset) -> tuple[str, EpisodeOptions]:
        own = asked.model_dump(include=set(EpisodeOptions.model_fields))
        options = self.rules.options_with(own)
        return self._find(asked)["task"], options

    @contextmanager
    def place(self, holder: Holder) -> Iterator[None]:
        while len(self.holders) >= self.capacity and any(h.give_way() for h in self.holders):
            pass
        with self._changed:
            if not self._changed.wait_for(
                lambda: len(self.holders) < self.capacity, _PATIENCE_SECONDS
            ):
                raise Refusal(
                    HTTPStatus.TOO_MANY_REQUESTS,
                    f"The server is running as many episodes as it can: {self.capacity}. Finish or "
                    "/close one, or serve with a larger --pool-size or --max-sessions.",
                )
            self.holders += (holder,)
        try:
            yield
        finally:
            with self._changed:
                self.holders = tuple(each for each in self.holders if each is not holder)
                self._changed.notify()

    @contextmanager
    def freeing_the_abandoned(self) -> Iterator[None]:
        stop = threading.Event()

        def patrol() -> None:
            while not stop.wait(min(self.rules.idle_seconds / 4, 5)):
                for holder in self.holders:
                    holder.close_if_abandoned()

        threading.Thread(target=patrol, name="abandoned-episodes", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _find(self, asked: Reset) -> Listing:
        tasks = self.tasks(asked.split)
        if asked.task is not None and asked.index is not None:
            raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "Give `task` or `index`, but not both.")
        wanted = asked.index if asked.task is None else asked.task
        if wanted is None:
            return tasks[(next(self._in_turn) if asked.seed is None else asked.seed) % len(tasks)]
        if isinstance(wanted, int):
            if wanted >= len(tasks):
                last = len(tasks) - 1
                raise Refusal(HTTPStatus.NOT_FOUND, f"There is no task {wanted}. Give 0 to {last}.")
            return tasks[wanted]
        found = [
            each for each in self._named.get(wanted, ()) if asked.split in (None, each["split"])
        ]
        if len(found) != 1:
            hint = unknown("task", wanted[:200], [each["task"] for each in (found or tasks)[:500]])
            raise Refusal(HTTPStatus.NOT_FOUND, f"{hint} GET /tasks lists them all.")
        return found[0]
