"""Writes the rows and their images. The file appears whole or not at all."""

import json
import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from espressogym.control.actions import InvalidAction
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import replacing, write_atomically
from espressogym.train.export.episodes import Found, Golden, LeftOut
from espressogym.train.export.rows import Wording, conversations
from espressogym.train.rollout import Rollout, image_name
from espressogym.train.runs import MANIFEST, RESULTS, Plan
from espressogym.train.toolcalls.golden import task_row

_log = logging.getLogger(__name__)
_Row = dict[str, Any]


def write_export(
    episodes: Iterable[Found], out: Path, wording: Wording | None = None, *, relative: bool = False
) -> dict[str, Any]:
    """`out` is a .jsonl file, or a folder for data.jsonl. Gives what was written and left out."""
    path = (out if out.suffix.lower() == ".jsonl" else out / "data.jsonl").expanduser().absolute()
    if path.name == RESULTS and path.with_name(MANIFEST).exists():
        raise EspressoGymError(f"{path} holds an eval's results. Give --out another file.")
    writer = _Writer(path.parent, wording or Wording(), relative)
    left_out: Counter[str] = Counter()
    counts: list[int] = []
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        for found in episodes:
            rows = found if isinstance(found, LeftOut) else writer.rows(found)
            if isinstance(rows, LeftOut):
                left_out[rows.reason] += 1
            else:
                file.writelines(f"{json.dumps(row)}\n" for row in rows)
                counts.append(len(rows))
        reasons = "; ".join(f"{count} for {reason}" for reason, count in left_out.most_common())
        if not counts:
            cause = f"Left out: {reasons}." if reasons else "No case matches the filters."
            raise EspressoGymError(f"There is nothing to export. {cause}")
    if reasons:
        _log.info("Left out: %s.", reasons)
    totals = {"episodes": len(counts), "rows": sum(counts), "images": len(writer.images)}
    return {"path": str(path), **totals, "left_out": dict(left_out)}


class _Writer:
    def __init__(self, folder: Path, wording: Wording, relative: bool) -> None:
        self._folder, self._wording, self._relative = folder, wording, relative
        self.images: set[str] = set()

    def rows(self, found: Rollout | Golden) -> list[_Row] | LeftOut:
        wording, rollout = self._wording, found.rollout if isinstance(found, Golden) else found
        if not any(turn.valid for turn in rollout.turns):
            return LeftOut("no valid step")
        if wording.tool_calls:
            name = rollout.case if isinstance(found, Golden) else f"{rollout.case}#{rollout.seed}"
            valid = (turn for turn in rollout.turns if turn.valid)
            steps = [(t.observation, t.action) for t in valid if t.observation and t.action]
            return [task_row(name, rollout.goal, rollout.split or "eval", steps)]
        if isinstance(found, Golden):
            # As `eval` shows them.
            wording = replace(wording, width=wording.width or Plan().options.width)
        try:
            worded = list(conversations(rollout, wording))
        except InvalidAction as error:
            return LeftOut(f'"{error.reason}"')
        about = {"case": rollout.case, "split": rollout.split, "seed": rollout.seed}
        return [
            # Trainers take a data set with an `images` column for one that needs a vision model.
            {"messages": each.messages, "images": [self._store(png) for png in each.images]}
            | {**about, "step": step}
            if each.images
            else {"messages": each.plain(), **about, "step": step}
            for step, each in worded
        ]

    def _store(self, png: bytes) -> str:
        name = image_name(png)
        if name not in self.images:
            write_atomically(self._folder / name, png)
            self.images.add(name)
        return name if self._relative else str(self._folder / name)
