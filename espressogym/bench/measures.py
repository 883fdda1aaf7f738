"""What `bench` can measure. The command line imports this alone."""

from enum import StrEnum, auto


class Measure(StrEnum):
    STEP = auto()
    CHECK = auto()
    RESET = auto()
    ADAPTERS = auto()
    COLD = auto()
    IDLE = auto()
    SCALING = auto()
    STARTUP = auto()
    GATES = auto()
    MEMORY = auto()
    GROWTH = auto()


_LONG = (Measure.GATES, Measure.MEMORY, Measure.GROWTH)
QUICK = tuple(each for each in Measure if each not in _LONG)
