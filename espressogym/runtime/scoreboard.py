"""Which checkpoints are due, and what their verdicts add up to over one episode."""

from collections.abc import Callable, Mapping, Sequence

from espressogym.runtime.results import CheckpointResult, CheckpointState
from espressogym.spec.case import Case, Checkpoint, Policy
from espressogym.spec.errors import EspressoGymError

# A policy, or the N of "every N steps".
PolicyOverrides = Mapping[str, Policy | str | int]
Evaluate = Callable[[Checkpoint], CheckpointResult]


def find_checkpoint(checkpoints: Sequence[Checkpoint], checkpoint_id: str) -> Checkpoint:
    for checkpoint in checkpoints:
        if checkpoint.id == checkpoint_id:
            return checkpoint
    known = ", ".join(checkpoint.id for checkpoint in checkpoints)
    raise EspressoGymError(f"This case has no checkpoint {checkpoint_id!r}. It has: {known}.")


def apply_overrides(case: Case, overrides: PolicyOverrides) -> tuple[Checkpoint, ...]:
    changed = {}
    for checkpoint_id, choice in overrides.items():
        checkpoint = find_checkpoint(case.checkpoints, checkpoint_id)
        if isinstance(choice, int) and choice > 0:
            update: dict[str, object] = {"policy": Policy.EVERY_N_STEPS, "every": choice}
        elif choice in list(Policy):
            update = {"policy": Policy(str(choice))}
        else:
            raise EspressoGymError(
                f"{choice!r} is no policy. Give a number of steps, or one of: {', '.join(Policy)}."
            )
        changed[checkpoint_id] = checkpoint.model_copy(update=update)
    return tuple(changed.get(checkpoint.id, checkpoint) for checkpoint in case.checkpoints)


class Scoreboard:
    def __init__(self, case: Case, checkpoints: Sequence[Checkpoint]) -> None:
        self._case = case
        self._checkpoints = checkpoints
        self._prerequisites = {checkpoint.after for checkpoint in checkpoints}
        self._ever_passed: set[str] = set()
        self.violations: list[str] = []
        self.results = {
            checkpoint.id: CheckpointResult(
                id=checkpoint.id, state=CheckpointState.NOT_OBSERVABLE, message="Not evaluated yet."
            )
            for checkpoint in checkpoints
        }

    def due_at_start(self) -> list[Checkpoint]:
        """Whatever the caller's policies, all that can be evaluated without side effects."""
        return [each for each in self._case.checkpoints if each.polled or self._always(each)]

    def due_at(self, step: int) -> list[Checkpoint]:
        return [
            each
            for each in self._checkpoints
            if self._always(each)
            or each.policy is Policy.EVERY_STEP
            or (each.policy is Policy.EVERY_N_STEPS and step % each.every == 0)
        ]

    def due_at_end(self) -> list[Checkpoint]:
        return [
            each
            for each in self._checkpoints
            if self._always(each)
            or each.policy is not Policy.ON_DEMAND
            or each.id == self._case.terminal.id
        ]

    def update(self, checkpoint: Checkpoint, step: int, evaluate: Evaluate) -> CheckpointResult:
        result = self.results[checkpoint.id]
        if checkpoint.id in self.violations:
            return result
        if checkpoint.latch and result.passed and not checkpoint.invariant:
            return result
        if checkpoint.after and checkpoint.after not in self._ever_passed:
            result = self._waiting(checkpoint, self.results[checkpoint.after], step)
        else:
            result = evaluate(checkpoint)
        if result.passed:
            self._ever_passed.add(checkpoint.id)
        if checkpoint.invariant and result.state is CheckpointState.FAILED:
            self.violations.append(checkpoint.id)
        self.results[checkpoint.id] = result
        return result

    def _always(self, checkpoint: Checkpoint) -> bool:
        return checkpoint.invariant or checkpoint.id in self._prerequisites

    @staticmethod
    def _waiting(checkpoint: Checkpoint, earlier: CheckpointResult, step: int) -> CheckpointResult:
        return CheckpointResult(
            id=checkpoint.id,
            state=CheckpointState.NOT_OBSERVABLE if checkpoint.invariant else earlier.state,
            message=f"Counts only once {earlier.id!r} has passed.",
            step=step,
        )
