"""Hands out started episodes, in the order in which they were asked for.

Whatever touches a device is queued on that device's own thread. So a lease that is cancelled
while it starts or steps only has to queue its release, and the device always comes back.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Self, TypeVar

from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.errors import DeviceBusy, DeviceError
from espressogym.device.pool import Attached, Member
from espressogym.runtime.results import HealthKind
from espressogym.spec.device import DeviceProfile
from espressogym.spec.errors import needing_extra
from espressogym.spec.settings import Settings, load_settings
from espressogym.store.blobs import BlobStore
from espressogym.train.episode import Episode
from espressogym.train.playing import AsyncEpisode, EpisodeOptions, check_seed
from espressogym.train.stations import LocalStation, Station
from espressogym.train.tasks import CaseLike, Task, Tasks

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
# A start that fails so is the device's doing, and its replacement may well succeed.
_WORTH_A_RESTART = (HealthKind.DEVICE_LOST, HealthKind.TRANSPORT_LOST, HealthKind.PROCESS_DIED)


@dataclass(eq=False)
class _Seat:
    station: Station
    holder: "_Request | None" = None
    # The hash of each package that the device has.
    apps: dict[str, str] = field(default_factory=dict)
    serial: str | None = None
    failed: bool = False
    _thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "device"))

    def run(self, work: Callable[[], _T]) -> Future[_T]:
        try:
            return self._thread.submit(work)
        except RuntimeError:
            # The interpreter is exiting, and has let the thread finish.
            done: Future[_T] = Future()
            done.set_result(work())
            return done

    def fitness(self, task: Task) -> tuple[bool, bool, bool]:
        return not self.failed, task.apps.items() <= self.apps.items(), self.serial is not None


@dataclass(eq=False)
class _Request:
    task: Task
    seed: int
    options: EpisodeOptions
    started: Future[Episode] = field(default_factory=Future)
    seat: _Seat | None = None
    episode: Episode | None = None
    passed_over: set[_Seat] = field(default_factory=set)
    withdrawn: bool = False


class EpisodePool:
    """Safe to share between threads and event loops. Devices start when they are first needed."""

    # What its devices look like, if they are embedded ones.
    profile: DeviceProfile | None = None

    def __init__(self, stations: Iterable[Station], settings: Settings | None = None) -> None:
        self._seats = [_Seat(station) for station in stations]
        if not self._seats:
            raise DeviceError("A pool needs at least one device.")
        self._tasks = Tasks(BlobStore(settings or load_settings()))
        # A finaliser may leave a lease while its thread holds the lock.
        self._lock = threading.RLock()
        self._waiting: list[_Request] = []
        self._closed = False
        # Of each case's latest group: its seed and its goal.
        self._groups: dict[str, tuple[int, str]] = {}

    @classmethod
    def of(cls, members: Iterable[Member], settings: Settings | None = None) -> Self:
        """Over any devices that a DevicePool takes, such as Emulator objects."""
        settings = settings or load_settings()
        return cls((LocalStation(member, settings) for member in members), settings)

    @classmethod
    def embedded(cls, size: int = 1, settings: Settings | None = None) -> Self:
        settings = settings or load_settings()
        pool = cls.of((EmbeddedDevice(settings) for _ in range(size)), settings)
        pool.profile = settings.device
        return pool

    @classmethod
    def on_ray(cls, size: int, address: str = "auto", settings: Settings | None = None) -> Self:
        """Embedded devices across a cluster. It joins `address`, unless Ray is initialised."""
        with needing_extra("ray", "A pool on Ray"):
            from espressogym.train.cluster import ray_stations
        settings = settings or load_settings()
        pool = cls(ray_stations(size, address, settings), settings)
        pool.profile = settings.device
        return pool

    @classmethod
    def attached(cls, serials: Iterable[str], settings: Settings | None = None) -> Self:
        return cls.of(map(Attached, dict.fromkeys(serials)), settings)

    @classmethod
    def attached_or_embedded(
        cls, serials: Sequence[str], size: int, settings: Settings | None = None
    ) -> Self:
        """The named devices, or else `size` embedded ones."""
        return cls.attached(serials, settings) if serials else cls.embedded(size, settings)

    def __len__(self) -> int:
        return len(self._seats)

    @property
    def in_use(self) -> int:
        """Devices that are leased, or are still on their way back."""
        return sum(seat.holder is not None for seat in self._seats)

    def episode(
        self,
        case: CaseLike | Task,
        seed: int | None = None,
        options: EpisodeOptions | None = None,
        *,
        timeout: float | None = None,
    ) -> "Lease":
        """For `with` or `async with`. No seed means seed 0, so that a group still agrees.

        If no device is free within `timeout` seconds, entering raises DeviceBusy.
        """
        request = _Request(self._tasks.open(case), check_seed(seed), options or EpisodeOptions())
        return Lease(self, request, timeout)

    def close(self) -> None:
        """Abandons the running episodes, turns the waiting away, and stops the devices."""
        with self._lock:
            self._closed = True
            waiting, self._waiting = self._waiting, []
            holders = [seat.holder for seat in self._seats if seat.holder]
        for request in waiting:
            request.started.set_exception(DeviceError("The pool is closed."))
        for request in holders:
            self._withdraw(request)
        wait([seat.run(seat.station.close) for seat in self._seats])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _ask(self, request: _Request) -> None:
        # Only _withdraw cancels a request, so its future must not follow a cancelled task.
        if request.started.running() or request.started.done():
            raise DeviceError("A lease is for one episode. Call pool.episode() again.")
        request.started.set_running_or_notify_cancel()
        with self._lock:
            if self._closed:
                raise DeviceError("The pool is closed.")
            self._waiting.append(request)
            self._seat_the_waiting()

    def _seat_the_waiting(self) -> None:
        free = [seat for seat in self._seats if seat.holder is None]
        for request in list(self._waiting) if free else ():
            if usable := [seat for seat in free if seat not in request.passed_over]:
                seat = max(usable, key=lambda seat: seat.fitness(request.task))
                seat.holder, request.seat = request, seat
                self._waiting.remove(request)
                free.remove(seat)
                seat.run(lambda seat=seat, request=request: self._start(seat, request))  # type: ignore[misc]
            if not free:
                return

    def _start(self, seat: _Seat, request: _Request) -> None:
        try:
            for _ in range(2):
                seat.station.release()
                if not self._prepare(seat, request):
                    return
                episode = Episode(seat.station, request.task, request.seed, request.options)
                request.episode = episode
                seat.apps.update(request.task.apps)
                if episode.health.kind not in _WORTH_A_RESTART:
                    break
            self._compare_goals(episode)
            request.started.set_result(episode)
        except BaseException as error:
            request.started.set_exception(error)

    def _prepare(self, seat: _Seat, request: _Request) -> bool:
        """False if the request has gone back to the head of the line, for another device."""
        if request.withdrawn:
            raise DeviceError("The pool is closed." if self._closed else "The lease has ended.")
        try:
            serial = seat.station.prepare()
        except DeviceError as error:
            with self._lock:
                seat.failed = True
                request.passed_over.add(seat)
                if request.withdrawn or self._closed or len(request.passed_over) == len(self):
                    raise
                _log.warning("Passing over a device: %s", error)
                seat.holder = request.seat = None
                self._waiting.insert(0, request)
                self._seat_the_waiting()
            return False
        if serial != seat.serial:
            seat.serial, seat.apps = serial, {}
        seat.failed = False
        return True

    def _compare_goals(self, episode: Episode) -> None:
        """A seed reaches neither an emulator's app nor every source of chance."""
        key, now = episode.task.key, (episode.seed, episode.goal)
        if episode.health.ok:
            earlier, self._groups[key] = self._groups.get(key, now), now
            if earlier[0] == episode.seed and earlier != now:
                _log.warning(
                    "%s makes another goal from the same seed. Keep it out of groups.", key
                )

    def _give_up_waiting(self, request: _Request) -> None:
        with self._lock:
            if request in self._waiting:
                raise DeviceBusy("Every device of the pool is in use. Make it larger, or wait.")

    def _withdraw(self, request: _Request) -> Future[None] | None:
        """Never blocks. The future is done once the device is free again."""
        with self._lock:
            request.withdrawn = True
            if request in self._waiting:
                self._waiting.remove(request)
            seat = request.seat
        return seat.run(lambda: self._release(seat, request)) if seat else None

    def _release(self, seat: _Seat, request: _Request) -> None:
        if seat.holder is not request:
            return
        try:
            if request.episode:
                request.episode.abandon()
            seat.station.release()
        finally:
            with self._lock:
                seat.holder = None
                self._seat_the_waiting()


class Lease:
    """One episode's hold on a device. Any thread may leave it, with or without `end()`."""

    def __init__(self, pool: EpisodePool, request: _Request, timeout: float | None) -> None:
        self._pool, self._request, self._timeout = pool, request, timeout

    def __enter__(self) -> Episode:
        started = self._request.started
        self._pool._ask(self._request)
        try:
            if not wait([started], self._timeout).done:
                self._pool._give_up_waiting(self._request)
            return started.result()
        except BaseException as error:
            self.__exit__(type(error))
            raise

    def __exit__(self, raised: type[BaseException] | None = None, *_: object) -> None:
        if released := self._leave(raised):
            released.result()

    async def __aenter__(self) -> AsyncEpisode:
        self._pool._ask(self._request)
        started = asyncio.wrap_future(self._request.started)
        try:
            await asyncio.wait([started], timeout=self._timeout)
            if not started.done():
                self._pool._give_up_waiting(self._request)
            episode = await started
        except BaseException as error:
            started.cancel()
            await self.__aexit__(type(error))
            raise
        assert self._request.seat
        return AsyncEpisode(episode, self._request.seat.run)

    async def __aexit__(self, raised: type[BaseException] | None = None, *_: object) -> None:
        if released := self._leave(raised):
            await asyncio.shield(asyncio.wrap_future(released))

    def _leave(self, raised: type[BaseException] | None) -> Future[None] | None:
        """The release, if it is to be waited for. Cancellation and Ctrl-C return at once."""
        released = self._pool._withdraw(self._request)
        return released if raised is None or issubclass(raised, Exception) else None
