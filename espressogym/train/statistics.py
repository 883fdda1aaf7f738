"""What a number of rollouts add up to. A fault is counted apart, and is in no rate."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean
from typing import Any, Self

from espressogym.spec.record import Record
from espressogym.train.rewards import Reward
from espressogym.train.rollout import Ending, Rollout

_Z = NormalDist().inv_cdf(0.975)
Interval = tuple[float, float]


class Result(Record):
    """A rollout in brief: one line of results.jsonl."""

    case: str
    seed: int
    goal: str
    success: bool | None
    reward: float | None
    breakdown: dict[str, float]
    steps: int
    invalid_actions: int
    violations: tuple[str, ...]
    ending: Ending
    health: str
    detail: str
    calls: int
    exact_calls: int
    seconds: float
    # Faults that came before this attempt.
    retries: int = 0
    # The rollout's file, without its folder and ending.
    name: str = ""
    # The id in its run's manifest.
    run: str = ""

    @classmethod
    def of(cls, rollout: Rollout, reward: Reward | None, name: str, retries: int = 0) -> Self:
        same = ("case", "seed", "goal", "steps", "invalid_actions", "violations", "ending")
        return cls(
            **{field: getattr(rollout, field) for field in same},
            success=None if reward is None else rollout.success,
            reward=None if reward is None else reward.value,
            breakdown=reward.breakdown if reward else {},
            health=rollout.health.kind,
            detail=rollout.health.detail,
            calls=len(rollout.call_scores),
            exact_calls=rollout.exact_calls,
            seconds=round(rollout.seconds, 3),
            retries=retries,
            name=name,
        )


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    by_case = defaultdict(list)
    for each in results:
        by_case[each.case].append(each)
    cases = {key: _figures(some) for key, some in sorted(by_case.items())}
    counts = [(each["successes"], each["episodes"] - each["faults"]) for each in cases.values()]
    faults = Counter(each.health for each in results if each.success is None)
    return {
        **_figures(results),
        "interval": clustered_interval(counts),
        "pass_at_k": pass_at_each_k(counts),
        "faults_by_kind": dict(faults.most_common()),
        "cases": cases,
    }


def wilson(rate: float, trials: float) -> Interval:
    """At 95%."""
    centre = rate + _Z**2 / (2 * trials)
    reach = _Z * sqrt(rate * (1 - rate) / trials + (_Z / (2 * trials)) ** 2)
    low, high = ((centre + side * reach) / (1 + _Z**2 / trials) for side in (-1, 1))
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def clustered_interval(counts: Iterable[tuple[int, int]]) -> Interval | None:
    """Wilson's, from each case's successes and trials.

    Rollouts of one case tend to agree, so they count for as many independent ones as would give
    the same variance: at least the cases, and at most the rollouts.
    """
    cases = [(won, trials) for won, trials in counts if trials]
    if not cases:
        return None
    total, number = sum(trials for _, trials in cases), len(cases)
    rate = sum(won for won, _ in cases) / total
    if number == 1:
        return wilson(rate, total)
    least = total**2 / sum(trials**2 for _, trials in cases)
    if rate in (0, 1):
        return wilson(rate, least)
    spread = sum((won - rate * trials) ** 2 for won, trials in cases) / total**2
    variance = max(spread * number / (number - 1), rate * (1 - rate) / total)
    return wilson(rate, max(least, rate * (1 - rate) / variance))


def pass_at_k(won: int, trials: int, k: int) -> float:
    """The chance that k of the trials, drawn without replacement, hold a success."""
    return 1 - comb(trials - won, k) / comb(trials, k)


def pass_at_each_k(counts: Sequence[tuple[int, int]]) -> dict[str, float]:
    """Each is a mean over the cases that have at least k rollouts without a fault."""
    most = max((trials for _, trials in counts), default=0)
    usual = {*range(1, 6), 10, *(2**power for power in range(most.bit_length())), most}
    return {
        str(k): fmean(pass_at_k(won, trials, k) for won, trials in counts if trials >= k)
        for k in sorted(usual)
        if 0 < k <= most
    }


def _figures(results: Sequence[Result]) -> dict[str, Any]:
    scored = [each for each in results if each.success is not None]
    won, calls = sum(bool(each.success) for each in scored), sum(each.calls for each in scored)

    def mean(field: str) -> float | None:
        return fmean(getattr(each, field) for each in scored) if scored else None

    return {
        "episodes": len(results),
        "success_rate": mean("success"),
        "faults": len(results) - len(scored),
        "successes": won,
        "interval": wilson(won / len(scored), len(scored)) if scored else None,
        "mean_reward": mean("reward"),
        "mean_steps": mean("steps"),
        "invalid_actions": sum(each.invalid_actions for each in scored),
        "violations": sum(bool(each.violations) for each in scored),
        "crashes": sum(each.ending == "crash" for each in scored),
        "retries": sum(each.retries for each in results),
        **({"exact_match": sum(each.exact_calls for each in scored) / calls} if calls else {}),
    }


def describe(summary: dict[str, Any]) -> str:
    """The summary for a terminal: a line for each case, then the totals."""

    def shown(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key}: {shown(each)}" for key, each in value.items()) or "-"
        if isinstance(value, tuple):
            return " to ".join(map(shown, value))
        return "-" if value is None else str(round(value, 3) if isinstance(value, float) else value)

    lines = [f"{'solved':>7} {'reward':>6} {'steps':>6} {'faults':>6}  case"]
    for key, each in summary["cases"].items():
        solved = f"{each['successes']}/{each['episodes'] - each['faults']}"
        cells = (f"{shown(each[name]):>6}" for name in ("mean_reward", "mean_steps", "faults"))
        lines.append(f"{solved:>7} {' '.join(cells)}  {key}")
    totals = (f"{name}: {shown(value)}" for name, value in summary.items() if name != "cases")
    return "\n".join([*lines, "", *totals])
