"""An evaluation's folder. A rollout counts once its line is in results.jsonl, and not before."""

import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout
from pydantic import Field

from espressogym.spec.device import DeviceProfile
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.spec.record import MAX_RECORD_BYTES, Record
from espressogym.train.playing import EpisodeOptions
from espressogym.train.rollout import Rollout
from espressogym.train.statistics import Result

MANIFEST, RESULTS, SUMMARY, ROLLOUTS = "manifest.json", "results.jsonl", "summary.json", "rollouts"
_LOCK = ".lock"


class Plan(Record):
    """The choices that decide an evaluation's results."""

    agent: str = "golden"
    # For the model agent. Its key is never stored.
    model: str | None = None
    model_url: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    # A case's rollouts have this seed and those that follow it.
    seed: int = Field(default=0, ge=0, lt=2**63)
    rollouts: int = Field(default=1, ge=1, le=100_000)
    options: EpisodeOptions = EpisodeOptions(screenshot=True, vision=False, width=540)
    reward: str = "sparse"
    weights: dict[str, float] = Field(default_factory=dict)


class RunManifest(Record):
    format: Literal[1] = 1
    run: str = Field(default_factory=lambda: uuid.uuid4().hex)
    version: str
    source: str
    mirror: str | None = None
    plan: Plan
    # The embedded device's. None for named devices, and for tool-call tasks.
    device: DeviceProfile | None = None
    # Each case's key, with the hash of its bundle or of its row.
    cases: dict[str, str]

    def differences(self, other: Self) -> list[str]:
        """Where the cases now lie makes none."""
        ours, theirs = self._settings(), other._settings()
        return [
            "the cases, or their bundles" if key == "cases" else f"{key} was {value!r}"
            for key, value in ours.items()
            if value != theirs[key]
        ]

    def _settings(self) -> dict[str, Any]:
        plan = self.plan.model_dump(exclude={"options"}) | self.plan.options.model_dump()
        return plan | self.model_dump(include={"version", "device", "cases"})


class Run:
    """Opens or resumes a folder, which it holds for itself. Faults are forgotten, to be retried."""

    def __init__(self, folder: Path, manifest: RunManifest, copy: Path | None = None) -> None:
        self.folder, self.manifest = folder, manifest
        # A file that other runs may append their results to as well.
        self._copy = copy
        self.results: list[Result] = []
        self._numbers = {key: number for number, key in enumerate(sorted(manifest.cases))}
        self._lock = FileLock(folder / _LOCK, timeout=0)

    def __enter__(self) -> Self:
        if not (self.folder / MANIFEST).exists() and any(self.folder.glob("[!.]*")):
            raise EspressoGymError(f"{self.folder} holds other files. Give --out a new folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise EspressoGymError(f"Another eval is running in {self.folder}.") from None
        try:
            self._resume()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def name_of(self, case: str, seed: int) -> str:
        words = re.sub(r"[^A-Za-z0-9]+", "-", case.rpartition("/")[2])[:60]
        return f"{self._numbers[case]:04}-{words}-{seed}"

    def add(self, result: Result) -> None:
        """Call it once the rollout is written."""
        for path in filter(None, (self.folder / RESULTS, self._copy)):
            with path.open("ab") as file:
                file.write(self._line(result))
        self.results.append(result)

    def _line(self, result: Result) -> bytes:
        return (
            result.model_copy(update={"run": self.manifest.run}).model_dump_json().encode() + b"\n"
        )

    def _catch_up(self, path: Path) -> None:
        """Appends the lines of this run that the file does not have yet."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            earlier = file.read()
            known = set(earlier.splitlines(keepends=True))
            file.write(b"" if earlier.endswith(b"\n") or not earlier else b"\n")
            file.writelines(line for line in map(self._line, self.results) if line not in known)

    def _resume(self) -> None:
        path = self.folder / MANIFEST
        if not path.exists():
            self.manifest.write(path)
        earlier = RunManifest.read(path)
        if changes := earlier.differences(self.manifest):
            raise EspressoGymError(
                f"{self.folder} holds a run with other settings: {'; '.join(changes)}. "
                f"Give --out a new folder, or resume with `espressogym eval {self.folder}`."
            )
        self.manifest = earlier
        self.results = [
            each
            for each in read_results(self.folder)
            if each.success is not None and rollout_file(self.folder, each.name).exists()
        ]
        write_atomically(self.folder / RESULTS, b"".join(map(self._line, self.results)))
        if self._copy:
            self._catch_up(self._copy)


def manifest_at(source: str) -> Path | None:
    """The manifest, if `source` is a run's folder or its manifest. A bundle has one too."""
    path = Path(source).expanduser()
    path = path / MANIFEST if path.is_dir() else path
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    with path.open("rb") as file:
        return path if re.search(rb'"plan"\s*:', file.read(MAX_RECORD_BYTES)) else None


def rollout_file(folder: Path, name: str) -> Path:
    return folder / ROLLOUTS / f"{Path(name).name}.json"


def read_results(folder: Path) -> list[Result]:
    path = folder / RESULTS
    # What follows the last line break was cut off by a kill.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [Result.parse(line, f"{path}:{number}") for number, line in enumerate(lines, start=1)]


def rollout_files(path: Path) -> list[Path]:
    """Of a run's folder, a folder of rollouts, or one rollout's file."""
    if (path / RESULTS).exists():
        files = sorted(rollout_file(path, each.name) for each in read_results(path))
    else:
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise EspressoGymError(f"{path} holds no rollout. Give the --out folder of an eval.")
    return files


def read_rollouts(path: Path, *, images: bool = True) -> Iterator[Rollout]:
    return (Rollout.read(file, images=images) for file in rollout_files(path))
