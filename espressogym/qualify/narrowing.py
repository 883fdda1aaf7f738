"""Makes a weak case stricter, so that a state which wrongly passed no longer does."""

from espressogym.qualify.bench import Bench, changed, flagged
from espressogym.qualify.episode import Pass
from espressogym.qualify.failures import GateFailed, Narrowed
from espressogym.qualify.words import mentions, states
from espressogym.spec.case import Anchor, Case

_MOST_TELLING_FACTS = 6
_MOST_OTHER_FACTS = 2
_STATE_KINDS = ("activity", "checked", "unchecked", "selected", "state")
_NAMED_BY_GOAL, _STATE, _STRUCTURE, _WORDING = range(4)


def narrow(bench: Bench, wrong: Pass, weakness: GateFailed) -> None:
    """Raises Narrowed if the wrong pass can be told from the golden one."""
    narrow_by_screen(bench, wrong, weakness)
    case = bench.case
    for checkpoint in reversed(case.checkpoints[: case.checkpoints.index(case.terminal)]):
        # Replacing a prerequisite would widen, unless the new one comes after it.
        keeps_order = case.terminal.after in (None, checkpoint.after)
        usable = checkpoint.polled and not checkpoint.invariant and keeps_order
        if usable and checkpoint.id not in wrong.reached:
            stricter = changed(case, case.terminal, after=checkpoint.id)
            raise Narrowed(stricter, f"the terminal counts after {checkpoint.id!r}", weakness)


def narrow_by_screen(bench: Bench, wrong: Pass, weakness: GateFailed) -> None:
    """Anchors the terminal to what the golden run's final screen has and the wrong one lacks."""
    case, finals = bench.case, bench.survey.finals
    if case.terminal.outside_app:
        return
    anchor = case.terminal.anchor or Anchor()
    unstated = [text for text in bench.typed if not states(case.goal, text)]
    differences = dict.fromkeys(frozenset.intersection(*finals) - wrong.facts, True)
    # Views are also marked as selected in passing, as a spinner's first row is.
    gone = (fact for fact in wrong.facts.difference(*finals) if not fact.startswith("selected"))
    differences |= dict.fromkeys(gone, False)
    ranked = sorted(
        (_rank(fact, case.goal), not shown, fact)
        for fact, shown in differences.items()
        if fact not in anchor.shows + anchor.hides
        and not any(mentions(fact, text) for text in unstated)
    )
    telling = [each for each in ranked if each[0] <= _STATE][:_MOST_TELLING_FACTS]
    chosen = [fact for _, _, fact in telling or ranked[:_MOST_OTHER_FACTS]]
    if not chosen:
        return
    anchor = Anchor(
        shows=(*anchor.shows, *(fact for fact in chosen if differences[fact])),
        hides=(*anchor.hides, *(fact for fact in chosen if not differences[fact])),
    )
    stricter = flagged(changed(case, case.terminal, anchor=anchor), "anchored")
    raise Narrowed(stricter, f"the terminal is anchored to the screen ({weakness})", weakness)


def without_value(case: Case, value: str, *, optional: bool) -> Case | None:
    """The case with a goal that no longer asks for a value, if the goal can be so reworded."""
    goal = case.goal.replace(f'"{value}"', "any text (or none)" if optional else "any text")
    if goal == case.goal or f'"{value}' in goal:
        return None
    return flagged(case.model_copy(update={"goal": goal}), "unchecked_value")


def without_checkpoints(case: Case, ids: set[str]) -> Case:
    """Leaves out checkpoints that hold from the start, and so would pay for nothing."""
    kept = tuple(
        each.model_copy(update={"after": None}) if each.after in ids else each
        for each in case.checkpoints
        if each.id not in ids
    )
    return case.model_copy(update={"checkpoints": kept})


def _rank(fact: str, goal: str) -> int:
    kind, _, said = fact.partition(": ")
    if kind == "view":
        return _STRUCTURE
    if f'"{said}"' in goal:
        return _NAMED_BY_GOAL
    return _STATE if kind.startswith(_STATE_KINDS) else _WORDING
