"""A measured figure, and the table of them."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from espressogym.spec.errors import EspressoGymError

# A rare stall needs about this many samples to show in the 99th percentile.
_MOST_SAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    # A median, where there are samples. None if it could not be measured, and `note` says why.
    value: float | None
    unit: str
    # What it is compared with, in the same unit and from the same run.
    baseline: float | None = None
    baseline_is: str = ""
    p99: float | None = None
    samples: int = 1
    target: str = ""
    note: str = ""

    def against(self, baseline: "Figure", name: str) -> "Figure":
        return replace(self, baseline=baseline.value, baseline_is=name)


def timing(seconds: Sequence[float], target: str = "") -> Figure:
    if not seconds:
        raise EspressoGymError("There was nothing to time. Choose another case with --name.")
    ranked = sorted(1000 * each for each in seconds)
    p99 = ranked[math.ceil(0.99 * len(ranked)) - 1]
    return Figure(
        round(median(ranked), 2), "ms", p99=round(p99, 2), samples=len(ranked), target=target
    )


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def sample(batch: Callable[[], list[float]], seconds: float) -> list[float]:
    """Takes one batch, and then more for so long."""
    deadline = time.monotonic() + seconds
    samples = batch()
    while time.monotonic() < deadline and len(samples) < _MOST_SAMPLES:
        samples += batch()
    return samples


def table(figures: Mapping[str, Figure]) -> str:
    rows = [("Measure", "Value", "p99", "n", "Target", "Baseline")]
    for name, each in figures.items():
        if each.value is None:
            rows.append((name, "-", "", "", "", f"Not measured: {each.note}"))
            continue
        p99 = "" if each.p99 is None else f"{each.p99:g}"
        value = f"{each.value:g} {each.unit}"
        rows.append((name, value, p99, str(each.samples), each.target, _comparison(each)))
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _comparison(figure: Figure) -> str:
    if not figure.baseline or not figure.value:
        return ""
    ratio = max(figure.baseline / figure.value, figure.value / figure.baseline)
    side = "less" if figure.value < figure.baseline else "more"
    return f"{figure.baseline:g} {figure.unit} {figure.baseline_is} ({ratio:.2f}x {side})"
