"""Finds Gradle projects and their build files."""

import os
from collections.abc import Iterator
from pathlib import Path

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_SCRIPTS = ("build.gradle", "build.gradle.kts")
_BUILD_SUFFIXES = (".gradle", ".gradle.kts", ".toml", ".properties")
_LOGIC_FOLDERS = {"buildSrc", "build-logic", "buildLogic", "build_logic"}
_MAX_BUILD_FILE_BYTES = 1024 * 1024


def find_gradle_roots(repo: Path) -> list[Path]:
    """Every folder that Gradle can be started in, outermost first. Build logic is not one."""
    roots: list[Path] = []
    for folder, names in _walk(repo):
        if _is_build_logic(folder.relative_to(repo)):
            continue
        stands_alone = not any(folder.is_relative_to(root) for root in roots)
        if names.intersection(_SETTINGS) or (stands_alone and names.intersection(_SCRIPTS)):
            roots.append(folder)
    return roots


def module_folder(root: Path, file: Path) -> Path:
    """The nearest folder above a file that has a build script."""
    inside = (folder for folder in file.parents if folder.is_relative_to(root))
    return next((f for f in inside if any((f / name).is_file() for name in _SCRIPTS)), root)


def build_files(root: Path) -> Iterator[Path]:
    """Scripts, catalogs, properties and convention plugins. Links are not followed."""
    for folder, names in _walk(root):
        is_logic = _is_build_logic(folder.relative_to(root))
        suffixes = (*_BUILD_SUFFIXES, ".kt", ".groovy") if is_logic else _BUILD_SUFFIXES
        for path in (folder / name for name in sorted(names) if name.endswith(suffixes)):
            if path.is_symlink() or not path.is_file():
                continue
            if path.stat().st_size <= _MAX_BUILD_FILE_BYTES:
                yield path


def read_build_file(path: Path) -> str:
    """Text that encodes back to the same bytes, whatever they were."""
    return path.read_bytes().decode(errors="surrogateescape")


def _is_build_logic(relative: Path) -> bool:
    return not _LOGIC_FOLDERS.isdisjoint(relative.parts)


def _walk(top: Path) -> Iterator[tuple[Path, set[str]]]:
    for name, folders, files in os.walk(top):
        folder = Path(name)
        skipped = {"node_modules"}
        if not set(files).isdisjoint(_SCRIPTS + _SETTINGS):
            # A module's sources and outputs hold no project, though they may hold fixtures.
            skipped.add("build")
            is_module = (folder / "src" / "main").is_dir()
            if is_module and not _is_build_logic(folder.relative_to(top)):
                skipped.add("src")
        folders[:] = sorted(f for f in folders if f not in skipped and not f.startswith("."))
        yield folder, set(files)
