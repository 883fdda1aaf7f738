"""Describes an episode to the host: its methods, its blocks, and each checkpoint's defaults."""

from dataclasses import dataclass

from espressogym.generate import checks
from espressogym.generate.branches import Branch
from espressogym.generate.plan import Plan, PlannedCheckpoint, agent_actions
from espressogym.source.project import SourceProject
from espressogym.source.resources import AppWords
from espressogym.source.texts import text_of
from espressogym.source.values import Expr
from espressogym.spec.case import Block, Checkpoint, Policy, Program

# Their text identifies a view or explains a failure. It is not something that a user sees.
_NOT_SHOWN = ("WithTag", "TestTag", "withTag", "withClassName", "withResourceName", "res", "throw")
# The number of arguments that each takes without a message.
_PLAIN_ARITY = {"assertTrue": 1, "assertFalse": 1, "assertNull": 1, "assertNotNull": 1, "fail": 0}
_SHARE_OF_PROGRESS = 0.5


@dataclass(frozen=True)
class GeneratedCase:
    program: Program
    checkpoints: tuple[Checkpoint, ...]
    # Weaknesses that the source shows, whoever made the label.
    flags: tuple[str, ...]


def describe_case(
    plan: Plan, project: SourceProject, untouched: str, episode: str
) -> GeneratedCase:
    test, declared = plan.test, plan.test.runnable_class
    assert declared
    runners = (level.annotations.get("RunWith", "") for level in test.symbols.lineage(declared))
    row = "[0]" if "Parameterized" in next(filter(None, runners), "") else ""
    words = project.resources.seen_from(test.ref.path)
    program = Program(
        class_name=declared.binary_name,
        untouched_method=untouched + row,
        labelled_method=test.ref.method + row,
        episode_method=episode + row,
        blocks=tuple(_block(branch, plan, words) for branch in plan.branches),
    )
    checkpoints = tuple(_checkpoint(each, plan) for each in plan.checkpoints)
    return GeneratedCase(program, checkpoints, plan.flags)


def _checkpoint(planned: PlannedCheckpoint, plan: Plan) -> Checkpoint:
    is_terminal = planned is plan.terminal
    progress = sum(not each.invariant for each in plan.checkpoints) - 1
    is_event = all(map(checks.is_event, planned.checks)) or any(
        map(checks.is_transient, planned.checks)
    )
    policy = Policy.AT_END if is_terminal else Policy.ON_DEMAND
    score = 1.0 if is_terminal else round(_SHARE_OF_PROGRESS / max(progress, 1), 4)
    return Checkpoint(
        id=planned.id,
        description=planned.description,
        block=next(i for i, branch in enumerate(plan.branches) if branch.steps == planned.steps),
        score=0.0 if planned.invariant else score,
        latch=is_event if is_terminal else not planned.invariant,
        invariant=planned.invariant,
        after=planned.after,
        policy=Policy.EVERY_STEP if planned.is_pollable else policy,
    )


def _block(branch: Branch, plan: Plan, words: AppWords) -> Block:
    if branch.kind == "action":
        values = [action.typed for action in agent_actions(branch.steps) if action.typed]
    else:
        effects = checks.checks_of(branch.steps)
        values = [part for effect in effects for part in (effect.target, effect.call) if part]
    texts = [text for value in values for text in _texts(value, plan.run_time_values, words)]
    return Block(
        kind=branch.kind,
        line=branch.steps[0].line,
        source="\n".join("    " * piece.depth + piece.text for piece in branch.pieces),
        values=tuple(dict.fromkeys(filter(None, texts))),
    )


def _texts(value: Expr, named: tuple[str, ...], words: AppWords, depth: int = 12) -> list[str]:
    """Spelled as in the goal."""
    if value.variable in named:
        return [f"{{{{{value.variable}}}}}"]
    if value.kind == "template":
        parts = [
            [str(part.value)] if part.kind == "literal" else _texts(part, named, words)
            for part in value.args
        ]
        return ["".join(part[0] for part in parts)] if all(parts) else []
    if value.kind == "literal":
        return [value.text] if value.text else []
    if (text := text_of(value, words)) is not None:
        return [text]
    if not depth or value.name.endswith(_NOT_SHOWN) or value.kind == "object":
        return []
    arity = _PLAIN_ARITY.get(
        value.name, 2 if value.name in ("assertEquals", "assertThat") else None
    )
    args = value.args[1:] if arity is not None and len(value.args) > arity else value.args
    parts_of = (*filter(None, [value.receiver]), *args)
    return [text for part in parts_of for text in _texts(part, named, words, depth - 1)]
