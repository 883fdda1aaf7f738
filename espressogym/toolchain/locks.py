"""Taking turns with other processes."""

import logging
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

_log = logging.getLogger(__name__)


def locked(path: Path, waiting: str) -> AbstractContextManager[object]:
    """Holds the lock file at `path`, and logs `waiting` if another has it first."""
    lock = FileLock(path)
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        _log.info("%s", waiting)
        return lock.acquire()
