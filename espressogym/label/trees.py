"""Lists the files of a project that the guard compares, and says which are build files."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

SOURCE_SUFFIXES = (".kt", ".java")

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_SCRIPTS = ("build.gradle", "build.gradle.kts", *_SETTINGS)
_BUILD_FILE_SUFFIXES = (".gradle", ".gradle.kts", ".versions.toml", ".properties")
_WRAPPER = frozenset({"gradle-wrapper.jar", "gradlew", "gradlew.bat"})
_BUILD_LOGIC = frozenset({"buildSrc", "build-logic", "buildLogic", "build_logic"})
_CONTENT = frozenset({"src", "assets", "res", "resources", "java", "javatests", "kotlin"})
# What tools leave beside a build script.
_TOOL_FOLDERS = frozenset({".gradle", ".kotlin", ".cxx", ".idea"})
# The only folders under a module's build/ in which Gradle itself writes sources.
_GENERATED = frozenset({"generated", "generated-sources", "intermediates", "kspCaches", "tmp"})


def is_build_file(path: PurePosixPath) -> bool:
    """Among an app's sources and assets nothing is a build file, whatever its name."""
    for folder in path.parts[:-1]:
        if folder in _BUILD_LOGIC or folder in _CONTENT:
            return folder in _BUILD_LOGIC
    return path.name in _WRAPPER or path.name.endswith(_BUILD_FILE_SUFFIXES)


def list_files(root: Path, original: Path) -> dict[PurePosixPath, int]:
    """The mode of every entry but folders, git's data and build output. Links are not followed.

    Only the `original` tree says where modules are, so that a new script hides nothing.
    """
    return dict(_walk(root, original, PurePosixPath(), in_output=False))


def _walk(
    root: Path, original: Path, folder: PurePosixPath, *, in_output: bool
) -> Iterator[tuple[PurePosixPath, int]]:
    with os.scandir(root / folder) as listing:
        entries = list(listing)
    for entry in entries:
        name, path = entry.name, folder / entry.name
        if name == ".git" and "src" not in folder.parts:
            continue
        if not entry.is_dir(follow_symlinks=False):
            if not in_output or name.endswith(SOURCE_SUFFIXES):
                yield path, entry.stat(follow_symlinks=False).st_mode
        elif name == "build" and _is_module(original, folder) and not _is_module(original, path):
            yield from _walk(root, original, path, in_output=True)
        elif not (name in _TOOL_FOLDERS and _is_module(original, folder)) and not (
            in_output and folder.name == "build" and name in _GENERATED
        ):
            yield from _walk(root, original, path, in_output=in_output and name != "src")


def _is_module(original: Path, folder: PurePosixPath) -> bool:
    return "src" not in folder.parts and any(
        (original / folder / name).exists() for name in (*_SCRIPTS, "src")
    )
