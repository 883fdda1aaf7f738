"""Hands out clean, working devices, one holder at a time."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Protocol, Self

from espressogym.device.adb import connect
from espressogym.device.baseline import RESTORE_BASELINE, wait_until_booted
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.emulator import Emulator
from espressogym.device.errors import DeviceBusy, DeviceError
from espressogym.device.lease import lease
from espressogym.spec.artifact import Apk
from espressogym.spec.device import EmulatorProfile
from espressogym.spec.settings import Settings

_log = logging.getLogger(__name__)
# Another process's lease ends without notice.
_FOREIGN_LEASE_POLL_SECONDS = 0.2


class Member(Protocol):
    @property
    def serial(self) -> str: ...

    @property
    def alive(self) -> bool: ...

    def start(self) -> object: ...

    def restore(self) -> None:
        """Undoes what the last holder did, or raises DeviceError."""

    def stop(self) -> None: ...


class Attached:
    """A phone or emulator that someone else started."""

    _RECOVERY_SECONDS = 10

    def __init__(self, serial: str) -> None:
        self.serial = serial
        self.alive = False

    def start(self) -> None:
        connect(self.serial)
        self.restore()
        self.alive = True

    def restore(self) -> None:
        wait_until_booted(self.serial, self._RECOVERY_SECONDS).output(RESTORE_BASELINE)

    def stop(self) -> None:
        self.alive = False


class DevicePool:
    """Safe to share between threads. Members start on first use, and dead ones are replaced."""

    def __init__(self, members: Iterable[Member]) -> None:
        self._members = list(members)
        if not self._members:
            raise DeviceError("A pool needs at least one device.")
        self._idle = list(self._members)
        self._started: set[Member] = set()
        self._changed = threading.Condition()
        self._closed = False
        # How many members were replaced, by cause.
        self.replacements: Counter[str] = Counter()

    @classmethod
    def embedded(cls, size: int, settings: Settings | None = None) -> Self:
        return cls(EmbeddedDevice(settings) for _ in range(size))

    @classmethod
    def emulators(
        cls,
        size: int,
        profile: EmulatorProfile | None = None,
        settings: Settings | None = None,
        apks: Sequence[Apk] = (),
    ) -> Self:
        return cls(Emulator(profile, settings, apks) for _ in range(size))

    @classmethod
    def attached(cls, serials: Iterable[str]) -> Self:
        """Only the named devices are ever touched. Several processes can name the same ones."""
        return cls(Attached(serial) for serial in dict.fromkeys(serials))

    @classmethod
    def attached_or_embedded(cls, serials: Sequence[str], size: int, settings: Settings) -> Self:
        """The named devices, or else `size` embedded ones."""
        return cls.attached(serials) if serials else cls.embedded(size, settings)

    def __len__(self) -> int:
        return len(self._members)

    @contextmanager
    def acquire(self, timeout: float | None = None) -> Iterator[str]:
        """Yields the serial of a device in its baseline state."""
        deadline = None if timeout is None else time.monotonic() + timeout
        broken: set[Member] = set()
        while True:
            with ExitStack() as held:
                member = self._take(held, broken, deadline)
                try:
                    self._prepare(member)
                except DeviceError as error:
                    broken.add(member)
                    if len(broken) == len(self._members):
                        raise
                    _log.warning("Passing over a device: %s", error)
                    continue
                if not isinstance(member, Attached):
                    held.enter_context(lease(member.serial, holder="pool"))
                yield member.serial
                return

    def close(self) -> None:
        """Stops the idle members now, and the others when they are given back."""
        with self._changed:
            self._closed = True
            idle, self._idle = self._idle, []
            self._changed.notify_all()
        for member in idle:
            member.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, held: ExitStack, broken: set[Member], deadline: float | None) -> Member:
        with self._changed:
            while not self._closed:
                usable = [member for member in self._idle if member not in broken]
                # A running member first, so that no more start than are needed.
                for member in sorted(usable, key=lambda member: not member.alive):
                    if (claim := _claim(member)) is not None:
                        self._idle.remove(member)
                        held.callback(self._give_back, member)
                        held.push(claim)
                        return member
                left = None if deadline is None else deadline - time.monotonic()
                if left is not None and left <= 0:
                    raise DeviceBusy("Every device of the pool is in use. Make it larger, or wait.")
                self._changed.wait(_FOREIGN_LEASE_POLL_SECONDS if usable else left)
        raise DeviceError("The pool is closed.")

    def _give_back(self, member: Member) -> None:
        with self._changed:
            if not self._closed:
                self._idle.append(member)
                self._changed.notify_all()
                return
        member.stop()

    def _prepare(self, member: Member) -> None:
        if member in self._started:
            try:
                if not member.alive:
                    raise DeviceError(f"{member.serial} has stopped running.")
                member.restore()
                return
            except DeviceError as error:
                _log.warning("Replacing a device: %s", error)
                with self._changed:
                    self.replacements["unresponsive" if member.alive else "died"] += 1
                self._started.discard(member)
                member.stop()
        member.start()
        self._started.add(member)


def _claim(member: Member) -> ExitStack | None:
    """Leases a device that other processes can name too. None if one of them holds it."""
    claim = ExitStack()
    if isinstance(member, Attached):
        try:
            claim.enter_context(lease(member.serial, holder="pool"))
            # An episode that runs outside any pool holds only this lease.
            with lease(member.serial):
                pass
        except DeviceBusy:
            claim.close()
            return None
    return claim
