"""Waits for what a device cannot announce."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25


def poll(
    look: Callable[[], T],
    until: Callable[[T], object],
    seconds: float,
    wait: Callable[[float], object] = time.sleep,
) -> T:
    """Looks until satisfied or out of time, and gives what it saw last.

    `wait` may be a device's, whose seconds go by faster than the wall's.
    """
    deadline = time.monotonic() + seconds
    pause = _FIRST_PAUSE
    while not until(seen := look()) and (left := min(seconds, deadline - time.monotonic())) > 0:
        wait(min(pause, left))
        seconds -= pause
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return seen
