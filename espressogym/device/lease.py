"""Keeps two users of the SDK, in any processes, off one device."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from espressogym.device.errors import DeviceBusy
from espressogym.device.registry import lease_file


@contextmanager
def lease(serial: str, timeout: float = 0, *, holder: str = "episode") -> Iterator[None]:
    """Holds `serial` until the block or the process ends. Any thread may leave the block.

    Leases exclude others with the same `holder`, so an episode can run inside a pool's lease.
    """
    lock = FileLock(lease_file(serial, holder), thread_local=False)
    try:
        lock.acquire(timeout=timeout)
    except Timeout:
        raise DeviceBusy(
            f"Device {serial!r} is in use by another {holder}. End that one, or use another device."
        ) from None
    try:
        yield
    finally:
        lock.release()
