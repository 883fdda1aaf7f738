"""Waits for what a device cannot announce."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


def poll(look: Callable[[], T], until: Callable[[T], object], seconds: float) -> T:
    """Looks until satisfied or out of time, and gives what it saw last."""
    deadline = time.monotonic() + seconds
    pause = _FIRST_PAUSE
    while not until(seen := look()) and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return seen
