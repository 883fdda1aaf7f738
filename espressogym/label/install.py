"""Adds the marker sources to a project, so that its own builds compile the markers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from espressogym.label.marker_sources import marker_sources
from espressogym.label.marks import PACKAGE
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically

_DEVICE_SET = re.compile(r"android(Test|DeviceTest|InstrumentedTest)|main")


def add_marker_sources(root: Path, test_paths: Iterable[str]) -> list[Path]:
    """Serves the device test files at `test_paths`, named from `root`. Returns the new files."""
    by_module: dict[PurePosixPath, set[PurePosixPath]] = defaultdict(set)
    for test_path in test_paths:
        module, source_root = _locate(root, PurePosixPath(test_path))
        by_module[module].add(source_root)
    wanted = {
        root / module / source_root / PACKAGE / name: content
        for module, source_roots in sorted(by_module.items())
        for source_root in sorted(_homes(root / module, source_roots))
        for name, content in marker_sources().items()
    }
    for path, content in wanted.items():
        if not path.resolve().is_relative_to(root.resolve()):
            raise EspressoGymError(f"A link leads {path} out of {root}. Copy the markers by hand.")
        if path.exists() and path.read_bytes().replace(b"\r\n", b"\n") != content:
            raise EspressoGymError(f"{path} is not the shipped marker source. Remove it and retry.")
    added = [path for path in wanted if not path.exists()]
    for path in added:
        write_atomically(path, wanted[path])
    return added


def _locate(root: Path, path: PurePosixPath) -> tuple[PurePosixPath, PurePosixPath]:
    """A test file's module, and its source root within that."""
    module = next((p for p in path.parents if any((root / p).glob("build.gradle*"))), path.parent)
    for folder in reversed(path.parents):
        if folder.parent.parent.name == "src" and folder.is_relative_to(module):
            return folder.parents[2], folder.relative_to(folder.parents[2])
    # A layout of the project's own, where only the package tells.
    package = re.search(rb"^package\s+([\w.]+)", (root / path).read_bytes(), re.MULTILINE)
    depth = package[1].count(b".") + 1 if package else 0
    source_root = path.parents[min(depth, len(path.parents) - 1)]
    return source_root, PurePosixPath()


def _homes(module: Path, source_roots: set[PurePosixPath]) -> set[PurePosixPath]:
    """Each compilation that sees a test must see the markers, and exactly once."""
    if PurePosixPath() in source_roots:
        return source_roots
    matches = [_DEVICE_SET.match(root.parent.name) for root in source_roots]
    # A flavor's set sees the plain one. A shared set is compiled with both sides' own sets.
    sets = {match[0] for match in matches if match} or {"androidTest"}
    if None in matches:
        sets.add("test")
    # Only java/ folders reach javac.
    homes = {PurePosixPath("src", name, "java") for name in sets}
    found = module.glob(f"src/*/*/{PACKAGE}/Trainer.java")
    present = {PurePosixPath(path.parents[1].relative_to(module)) for path in found}
    return homes if present <= homes else present
