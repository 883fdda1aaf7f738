"""How hard a case is: as measured if it was evaluated, else by its golden trace's length."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from espressogym.spec.record import FormatError, describe_invalid
from espressogym.spec.release import Difficulty

# Fewer say too little about a pass rate.
MIN_ROLLOUTS = 4


class _Rollout(BaseModel):
    # The key in the release.
    case: str
    # None for an infrastructure fault, which says nothing about the case.
    success: bool | None


def difficulty_of(steps: int, pass_rate: float | None) -> Difficulty:
    if pass_rate is None:
        is_easy, is_hard = steps <= 2, steps >= 6
    else:
        is_easy, is_hard = pass_rate >= 2 / 3, pass_rate < 1 / 3
    return Difficulty.EASY if is_easy else Difficulty.HARD if is_hard else Difficulty.MEDIUM


def read_pass_rates(paths: Sequence[Path]) -> dict[str, float]:
    """From JSON Lines files with one rollout a line."""
    outcomes = defaultdict(list)
    for path in paths:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, start=1):
                rollout = _parse(line, f"{path}:{number}") if line.strip() else None
                if rollout and rollout.success is not None:
                    outcomes[rollout.case].append(rollout.success)
    return {key: sum(won) / len(won) for key, won in outcomes.items() if len(won) >= MIN_ROLLOUTS}


def _parse(line: str, place: str) -> _Rollout:
    try:
        return _Rollout.model_validate_json(line)
    except ValidationError as error:
        raise FormatError(
            f"{place} is no rollout: {describe_invalid(error)}. "
            'Each line needs {"case": KEY, "success": true, false or null}, in UTF-8.'
        ) from None
