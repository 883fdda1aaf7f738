"""Bounds how many builds run at once on one machine."""

import fcntl
import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from espressogym.spec.settings import Settings

_log = logging.getLogger(__name__)


@contextmanager
def build_slot(settings: Settings) -> Iterator[None]:
    """Holds one of the cache's `build_slots`. The system frees it if the holder dies."""
    folder = settings.cache_dir / "slots"
    folder.mkdir(parents=True, exist_ok=True)
    slots = [FileLock(folder / f"{index}.lock") for index in range(settings.build_slots)]
    # Only the head of the queue watches the slots. The rest sleep in the kernel, in order.
    with (folder / "door.lock").open("w") as door:
        try:
            fcntl.flock(door, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _log.info("Waiting behind other builds")
            fcntl.flock(door, fcntl.LOCK_EX)
        slot = _first_free(slots)
    try:
        yield
    finally:
        slot.release()


def _first_free(slots: list[FileLock]) -> FileLock:
    for attempt in itertools.count():
        slot = slots[attempt % len(slots)]
        if attempt == len(slots):
            _log.info("Waiting for another build to finish")
        try:
            slot.acquire(timeout=0 if attempt < len(slots) else 0.5, poll_interval=0.25)
        except Timeout:
            continue
        break
    return slot
