"""Writes a selection of steps as source, entering again the lambdas that they stood in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from espressogym.generate.refusal import RefusalError
from espressogym.source.analysis import AnalysedTest
from espressogym.source.steps import Step
from espressogym.spec.reasons import Reason


@dataclass(frozen=True)
class Piece:
    text: str
    # The original line of the text's first line.
    line: int
    # How many re-entered lambdas enclose it.
    depth: int = 0


def write_steps(
    test: AnalysedTest, steps: Sequence[Step], level: int, replayed: Collection[Step] = ()
) -> list[Piece]:
    """As statements of the frame at `level`. Those in `replayed` use their replay source."""
    pieces: list[Piece] = []
    for (_, statement), group in groupby(steps, lambda s: (s.frames[level], s.statements[level])):
        chosen = list(group)
        whole = [step for step in test.steps if step.shares_statement(chosen[0], level)]
        if chosen == whole and not any(step.replay and step in replayed for step in chosen):
            text = test.file.text(statement.start, statement.end)
            pieces.append(Piece(text, test.file.line(statement.start)))
        else:
            pieces += _write_part(test, chosen, level, replayed)
    return pieces


def _write_part(
    test: AnalysedTest, steps: list[Step], level: int, replayed: Collection[Step]
) -> list[Piece]:
    pieces: list[Piece] = []
    for frames, group in groupby(steps, lambda step: step.frames[level + 1 : level + 2]):
        chosen = list(group)
        if not frames:
            pieces += _write_links(chosen, replayed)
            continue
        if not frames[0].reenterable:
            raise _unsplittable(chosen[0], frames[0].name)
        line = test.file.line(frames[0].block.start) - frames[0].opening.count("\n")
        inner = write_steps(test, chosen, level + 1, replayed)
        pieces.append(Piece(frames[0].opening, line))
        pieces += [Piece(piece.text, piece.line, piece.depth + 1) for piece in inner]
        pieces.append(Piece("}", chosen[-1].line))
    return pieces


def _write_links(steps: list[Step], replayed: Collection[Step]) -> list[Piece]:
    pieces: list[Piece] = []
    for before, step in zip([None, *steps], steps, strict=False):
        if not step.source:
            raise _unsplittable(step, "")
        if before and step.continuation and before.index + 1 == step.index:
            head = pieces.pop()
            ending = ";" if head.text.endswith(";") else ""
            pieces.append(
                Piece(head.text.removesuffix(";") + step.continuation + ending, head.line)
            )
        else:
            pieces.append(Piece((step in replayed and step.replay) or step.source, step.line))
    return pieces


def _unsplittable(step: Step, scope: str) -> RefusalError:
    if scope in ("if", "try", "block"):
        detail = f"The task begins or ends inside this `{scope}`, but not both."
        return RefusalError(Reason.UNSUPPORTED_SHAPE, detail, step)
    detail = "The task crosses the edge of a scope that cannot be entered twice."
    return RefusalError(Reason.LIFECYCLE_COUPLED, detail, step)
