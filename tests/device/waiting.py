import time

import psutil


def eventually(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def jvm_of(embedded):
    """The innermost of the daemon's descendants."""
    return psutil.Process(embedded.pid).children(recursive=True)[-1]
