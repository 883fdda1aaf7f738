"""Opens task files, and the sets that ship with EspressoGym."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Unpack

from pydantic import ValidationError
from pydantic_core import from_json

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import FormatError, describe_invalid
from espressogym.store.filters import Choice, Filters, unknown
from espressogym.train.toolcalls.rows import Call, Row
from espressogym.train.toolcalls.scoring import fits

_log = logging.getLogger(__name__)
SHIPPED = "tool-calls"
MAX_FILE_BYTES = 256 << 20
MAX_LINE_CHARACTERS = 1 << 20
_SETS = Path(__file__).with_name("sets")


@dataclass(frozen=True)
class ToolTask:
    # FILE/ID, where the id is the row's own or else its position, from 0.
    key: str
    row: Row

    @property
    def goal(self) -> str:
        return next(each.content for each in self.row.messages if each.role == "user")

    @property
    def split(self) -> str:
        return self.row.metadata

    @property
    def answers(self) -> list[list[Call]]:
        """The expected calls, by turn. Never show them to an agent."""
        return [each.tool_calls for each in self.row.messages if each.tool_calls]


def is_task_file(source: str | os.PathLike[str]) -> bool:
    location = os.fspath(source)
    return _is_shipped(location) or location.lower().endswith((".jsonl", ".ndjson"))


def open_tasks(source: str | os.PathLike[str], **filters: Unpack[Filters]) -> list[ToolTask]:
    """Opens a JSON Lines file, `tool-calls` (all the shipped sets) or `tool-calls:NAME`."""
    for name, value in filters.items():
        if value and name not in ("split", "name", "search"):
            raise EspressoGymError(
                f"Tool-call tasks have no {name}. Choose them by split, name or search."
            )
    splits, names = _values(filters.get("split")), _values(filters.get("name"))
    if strangers := splits - {"train", "eval"}:
        raise unknown("split", min(strangers), ("train", "eval"))
    words = (filters.get("search") or "").lower().split()
    chosen = [
        task
        for path in _files(os.fspath(source))
        for task in _read(path)
        if (not splits or task.split in splits)
        and (not names or any(_is_named(task, name) for name in names))
        and all(word in f"{task.goal} {task.key}".lower() for word in words)
    ]
    if not chosen:
        raise EspressoGymError(f"No task of {source} matches. Loosen the filters.")
    return chosen


def _is_shipped(location: str) -> bool:
    return location.partition(":")[0] == SHIPPED


def _files(location: str) -> list[Path]:
    if not _is_shipped(location):
        return [Path(location).expanduser()]
    sets = {f"{SHIPPED}:{path.stem}": path for path in sorted(_SETS.glob("*.jsonl"))}
    if location == SHIPPED:
        return list(sets.values())
    if location not in sets:
        raise unknown("set", location, sets)
    return [sets[location]]


def _read(path: Path) -> list[ToolTask]:
    tasks: dict[str, ToolTask] = {}
    mistyped: list[int] = []
    for number, line in _lines(path):
        try:
            row = Row.model_validate(from_json(line, allow_inf_nan=False))
        except ValidationError as error:
            raise FormatError(f"{path}, line {number}: {describe_invalid(error)}.") from None
        except ValueError as error:
            cause = str(error).replace("line 1 ", "")
            raise FormatError(
                f"{path}, line {number}: not JSON ({cause}). Put each task on one line."
            ) from None
        key = f"{path.stem}/{len(tasks) if row.id is None else row.id}"
        if key in tasks:
            raise FormatError(f"{path}, line {number}: an earlier task is {key} too. Rename one.")
        tasks[key] = ToolTask(key, row)
        mistyped += [] if _keeps_to_its_types(tasks[key]) else [number]
    if mistyped:
        _log.warning(
            "%s, line %d: an expected argument lacks its declared type, so an agent that keeps "
            "to the types cannot be exact. Such lines: %d.",
            *(path, mistyped[0], len(mistyped)),
        )
    if not tasks:
        raise FormatError(f"{path} holds no task.")
    return list(tasks.values())


def _keeps_to_its_types(task: ToolTask) -> bool:
    schemas = {tool.name: tool.parameters for tool in task.row.tools}
    return all(fits(each.arguments, schemas[each.name]) for turn in task.answers for each in turn)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise FormatError(
                        f"{path}, line {number}: over {MAX_LINE_CHARACTERS:,} characters. "
                        "Put each task on a line of its own."
                    )
                if line.strip():
                    yield number, line.rstrip()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FormatError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _is_named(task: ToolTask, glob: str) -> bool:
    return fnmatchcase(task.key, glob) or fnmatchcase(task.key.partition("/")[2], glob)


def _values(choice: Choice) -> set[str]:
    return {choice} if isinstance(choice, str) else set(choice or ())
