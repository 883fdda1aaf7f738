"""Rewards, as pure functions of a recorded rollout.

Two laws hold in every preset and for all weights that are accepted: any success outranks any
failure, and an agent that does not act earns nothing.
"""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from espressogym.runtime.results import CheckpointState
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import Record, describe_invalid
from espressogym.store.filters import unknown
from espressogym.train.rollout import Rollout

Weight = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
Terms = dict[str, float]

# Of its lead over the best failure, a success can lose this much to invalid actions.
_LEAD_AT_STAKE = 5 / 6
# A smaller share of the whole could vanish in rounding.
_LEAST_SHARE = 1e-6
_WORST_CALL, _BEST_CALL = -0.5, 1.0


class Reward(Record):
    # From 0 to 1.
    value: float
    preset: str
    # What each term adds. They sum to `value`.
    breakdown: Terms

    def __float__(self) -> float:
        return self.value


class Preset(Record):
    """Its fields are its weights."""

    @property
    def best(self) -> float:
        """The greatest sum of the terms, which is scaled to 1."""
        return 1.0

    def terms(self, rollout: Rollout) -> Terms:
        raise NotImplementedError

    def _require_lead(self, lead: float, over: str) -> Self:
        if lead <= _LEAST_SHARE * max(self.best, 1):
            raise ValueError(f"success must weigh more than {over}, or a failure could outrank it")
        return self


class Sparse(Preset):
    def terms(self, rollout: Rollout) -> Terms:
        return {"success": float(bool(rollout.success))}


class Checkpoints(Preset):
    regression: Weight = 0

    def terms(self, rollout: Rollout) -> Terms:
        if rollout.success:
            return {"checkpoints": 1.0, "regression": 0.0}
        held = {key for key, state in rollout.states[-1].items() if state is CheckpointState.PASSED}
        lost = _share(rollout, _gained(rollout) - held)
        return {"checkpoints": _progress(rollout), "regression": -self.regression * lost}


class Shaped(Preset):
    success: Weight = 1.0
    format: Weight = 0.1
    efficiency: Weight = 0.2
    invalid: Weight = 0.1
    violation: Weight = 0.3
    progress: Weight = 0.3

    @model_validator(mode="after")
    def _check(self) -> Self:
        return self._require_lead(self._lead, "format and progress together")

    @property
    def _lead(self) -> float:
        return self.success - self.format - self.progress

    @property
    def best(self) -> float:
        return self.success + self.format + self.efficiency

    def terms(self, rollout: Rollout) -> Terms:
        solved, penalty = bool(rollout.success), self.invalid * rollout.invalid_actions
        well_formed = sum(turn.well_formed for turn in rollout.turns) / len(rollout.turns)
        return {
            "success": self.success * solved,
            "format": self.format * well_formed,
            "efficiency": self.efficiency * _efficiency(rollout),
            "invalid": -(min(penalty, self._lead * _LEAD_AT_STAKE) if solved else penalty),
            "violation": -self.violation * (not solved and bool(rollout.violations)),
            "progress": self.progress * (not solved and _progress(rollout) > 0),
        }


class Dense(Preset):
    success: Weight = 0.70
    progress: Weight = 0.15
    valid: Weight = 0.10
    efficiency: Weight = 0.05

    @model_validator(mode="after")
    def _check(self) -> Self:
        return self._require_lead(self.success - self.valid, "valid")

    @property
    def best(self) -> float:
        return self.success + self.progress + self.valid + self.efficiency

    def terms(self, rollout: Rollout) -> Terms:
        return {
            "success": self.success * bool(rollout.success),
            "progress": self.progress * _progress(rollout),
            "valid": self.valid * (1 - rollout.invalid_actions / len(rollout.turns)),
            "efficiency": self.efficiency * _efficiency(rollout) * rollout.finished,
        }


PRESETS: dict[str, type[Preset]] = {
    "sparse": Sparse,
    "checkpoints": Checkpoints,
    "shaped": Shaped,
    "dense": Dense,
}


def find_preset(name: str, weights: Mapping[str, float] | None = None) -> Preset:
    """Refuses weights that would break a law. Call it early to check a user's settings."""
    if name not in PRESETS:
        raise unknown("reward", name, PRESETS)
    try:
        return PRESETS[name].model_validate(weights or {})
    except ValidationError as error:
        known = ", ".join(PRESETS[name].model_fields) or "none"
        raise EspressoGymError(
            f"Invalid weights for the {name} reward: {describe_invalid(error)}. "
            f"Its weights are: {known}."
        ) from None


def score(
    rollout: Rollout, preset: str = "sparse", weights: Mapping[str, float] | None = None
) -> Reward | None:
    """None after a fault of the infrastructure: retry that episode, or leave it out."""
    formula = find_preset(preset, weights)
    if rollout.success is None:
        return None
    if rollout.kind == "tool_calls":
        calls = rollout.call_scores or (_WORST_CALL,)
        value = (sum(calls) / len(calls) - _WORST_CALL) / (_BEST_CALL - _WORST_CALL)
        return Reward(value=value, preset="tool_calls", breakdown={"calls": value})
    if not (rollout.success or any(turn.did_something for turn in rollout.turns)):
        return Reward(value=0, preset=preset, breakdown={})
    if not any(turn.acts for turn in rollout.turns):
        # A success that came by itself shows a broken case, and nothing about the agent.
        return None
    terms = formula.terms(rollout)
    if (total := sum(terms.values())) < 0:
        terms["floor"] = -total
    return Reward(
        value=min(1.0, max(0.0, total / formula.best)),
        preset=preset,
        # Adding 0 turns -0.0 into 0.0.
        breakdown={name: term / formula.best + 0 for name, term in terms.items()},
    )


def _efficiency(rollout: Rollout) -> float:
    return max(0.0, 1 - rollout.steps / rollout.budget) if rollout.success else 0.0


def _progress(rollout: Rollout) -> float:
    """The terminal pays through success alone, so doing and then undoing earns nothing."""
    return 1.0 if rollout.success else _share(rollout, _gained(rollout) - {rollout.terminal})


def _open(rollout: Rollout) -> set[str]:
    """The checkpoints that were seen not to hold at the start."""
    start = rollout.states[0]
    unmet = {key for key in start if start[key] is not CheckpointState.PASSED}
    return (unmet | {rollout.terminal}) & rollout.scores.keys()


def _gained(rollout: Rollout) -> set[str]:
    return {
        key
        for key in _open(rollout)
        if any(states.get(key) is CheckpointState.PASSED for states in rollout.states)
    }


def _share(rollout: Rollout, keys: set[str]) -> float:
    """By suggested score. The terminal always weighs something, so a failure stays below 1."""
    scores = {key: rollout.scores[key] for key in sorted(_open(rollout))}
    least = sum(scores.values()) * _LEAST_SHARE
    scores[rollout.terminal] = max(scores.get(rollout.terminal) or 1.0, least)
    return sum(weight for key, weight in scores.items() if key in keys) / sum(scores.values())
