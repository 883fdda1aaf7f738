"""The gates that show that nothing but the agent decides a verdict: purity, reset and order."""

from collections.abc import Sequence
from typing import NoReturn

from espressogym.qualify.bench import Bench, changed
from espressogym.qualify.episode import Episode, Facts
from espressogym.qualify.failures import GateFailed, Narrowed
from espressogym.qualify.gates.solvable import play_original, requested_permissions, run_test
from espressogym.spec.case import Checkpoint, Policy
from espressogym.spec.reasons import Reason

_MOST_NEIGHBOURS = 2


def purity(bench: Bench) -> str:
    prerequisites = {each.after for each in bench.case.checkpoints}
    polled = [c for c in bench.case.checkpoints if c.polled or c.invariant or c.id in prerequisites]
    if not polled:
        return "No checkpoint is polled."
    with bench.episode(bench.raw_case(), astray=True) as episode:
        episode.settle(bench.survey.screens[0][0])
        _evaluate_twice(bench, episode, polled, [each[0] for each in bench.survey.screens])
        for move in bench.path:
            episode.follow([move])
            finals = bench.survey.finals if move is bench.path[-1] else []
            _evaluate_twice(bench, episode, polled, [move.leads_to, *finals])
        unmoved = episode.await_checkpoint(bench.case.terminal).passed
        if not unmoved and bench.case.terminal.latch and episode.env.health.ok:
            unmoved = bench.case.terminal.id in episode.reached
        if not unmoved and episode.env.health.ok:
            _stop_polling(bench, polled[-1], "changes a later verdict")
    return f"Each polled checkpoint was evaluated twice on {len(bench.path) + 1} screens."


def reset(bench: Bench) -> str:
    package = bench.case.instrumentation.target_package
    with bench.episode() as episode:
        episode.follow(bench.path)
        # No cleanup runs, as after a crash.
        episode.env.device.output(["am", "force-stop", package])
    _run_from_same_start(bench)
    return "After a solved episode was killed, the start was the same and the golden path passed."


def order(bench: Bench) -> str:
    random = bench.random()
    try:
        _run_from_same_start(bench)
    except GateFailed as failure:
        raise GateFailed(f"A repeat disagreed: {failure}", Reason.FLAKY, failure.line) from None
    others = [each for each in bench.neighbours if each.id != bench.case.id]
    random.shuffle(others)
    # Tests of one class are the likeliest to share state.
    others.sort(key=lambda each: each.program.class_name != bench.case.program.class_name)
    others = others[:_MOST_NEIGHBOURS]
    names = " and ".join(each.test.method for each in others)
    if others:
        # One that stops at a prompt leaves nothing behind, and Espresso waits 30 s to say so.
        granted = {"permissions": requested_permissions(bench)}
        for other in reversed(others):
            run_test(bench, other.model_copy(update=granted), other.program.untouched_method)
        try:
            _run_from_same_start(bench)
        except GateFailed as failure:
            raise GateFailed(f"After {names}: {failure}", line=failure.line) from None
    return f"It passed again after unfinished episodes, and after {names or 'no other test'}."


def _run_from_same_start(bench: Bench) -> None:
    first, second = (screens[0] for screens in bench.survey.screens)
    with bench.episode() as episode:
        facts = episode.facts(episode.settle(first))
        # An app that draws its first screen at random can only be judged by the golden path.
        if first == second and facts != first:
            raise GateFailed(f"The first screen differs in `{min(facts ^ first)}`.")
        play_original(episode)


def _evaluate_twice(
    bench: Bench, episode: Episode, polled: list[Checkpoint], due: Sequence[Facts | None]
) -> None:
    """A screen that is `due` may have been late rather than caused by the check."""
    env = episode.env
    for checkpoint in polled:
        before = episode.facts()
        once, again = env.check(checkpoint.id), env.check(checkpoint.id)
        if once.passed:
            episode.reached.add(checkpoint.id)
        if once.passed and again.state == "FAILED" and not checkpoint.latch:
            _stop_polling(bench, checkpoint, "fails when it is evaluated again")
        after = episode.facts()
        late = after in due and checkpoint.polled
        # A screen that goes on changing does so by itself.
        if after != before and not late and episode.facts(episode.settle(frozenset())) == after:
            _stop_polling(bench, checkpoint, "changes the screen")


def _stop_polling(bench: Bench, checkpoint: Checkpoint, effect: str) -> NoReturn:
    case = bench.case
    line = case.program.blocks[checkpoint.block].line
    weakness = GateFailed(f"Evaluating {checkpoint.id!r} {effect}.", Reason.IMPURE_CHECK, line)
    if checkpoint.invariant or any(each.after == checkpoint.id for each in case.checkpoints):
        raise weakness
    policy = Policy.AT_END if checkpoint.id == case.terminal.id else Policy.ON_DEMAND
    note = f"{checkpoint.id!r} {effect}, so it is evaluated {policy}"
    raise Narrowed(changed(case, checkpoint, policy=policy), note, weakness)
