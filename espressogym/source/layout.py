"""Which files of a repository are test code, and which of those can run on a device."""

import logging
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

log = logging.getLogger(__name__)

_BUILD_FILES = ("build.gradle", "build.gradle.kts")
_SOURCE_SET = re.compile(r"(?:^|/)src/([^/]+)/")
_DEVICE_SET = re.compile(r"androidTest|androidDeviceTest|androidInstrumentedTest|instrumentTest")
_HOST_SET = re.compile(r"test([A-Z]|$)|(android(Unit|Host)|jvm|desktop|ios|js|wasm|native)\w*Test")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:javatests|tests?|androidTest)/")
_TEST_MODULE = re.compile(r"com\.android\.test\b|\btargetProjectPath\b")
_COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)


def source_paths(root: Path) -> Iterator[str]:
    """Every Kotlin and Java file, in a fixed order. Links are not followed."""
    pending = [""]
    while pending:
        folder = pending.pop()
        try:
            entries = sorted(os.scandir(f"{root}/{folder}"), key=lambda entry: entry.name)
        except OSError as error:
            log.warning("Skipped %s: %s.", folder or root, error.strerror)
            continue
        is_module = any(entry.name in _BUILD_FILES for entry in entries)
        skipped = ("node_modules", "build") if is_module else ("node_modules",)
        folders = []
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name in skipped or not name.isprintable():
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}{name}/")
            elif name.endswith((".kt", ".java")) and entry.is_file(follow_symlinks=False):
                yield folder + name
        pending += reversed(folders)


def source_set(path: str) -> str:
    found = _SOURCE_SET.search(path)
    return found[1] if found else ""


def is_host_only(path: str) -> bool:
    return bool(_HOST_SET.match(source_set(path)))


def _is_test_module(folder: str, script: str) -> bool:
    return bool(_TEST_MODULE.search(script) or re.search(r"test(s|ing)?\b[^/]*$", folder))


class Layout:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._module = cache(self._find_module)
        self._holds_only_tests = cache(_is_test_module)
        self._runs_on_device = cache(self._is_device_set)

    def is_test_code(self, path: str) -> bool:
        if "test" in source_set(path).lower():
            return True
        if self._holds_only_tests(*self._module(path.rpartition("/")[0])):
            return True
        return not source_set(path) and bool(_TEST_FOLDER.search(path))

    def runs_on_device(self, path: str) -> bool:
        return self._runs_on_device(self._module(path.rpartition("/")[0])[1], source_set(path))

    def is_benchmark(self, path: str) -> bool:
        script = self._module(path.rpartition("/")[0])[1]
        return bool(_TEST_MODULE.search(script) and re.search("(?i)benchmark|baseline", script))

    def declares(self, path: str, pattern: str) -> bool:
        """Whether a build file in a folder above `path` has a line that matches."""
        names = (*_BUILD_FILES, "gradle.properties", "gradle/libs.versions.toml")
        files = (self._root / folder / name for folder in Path(path).parents for name in names)
        texts = (file.read_text(errors="replace") for file in files if file.is_file())
        return any(re.search(pattern, _COMMENT.sub("", text)) for text in texts)

    def _is_device_set(self, script: str, name: str) -> bool:
        if _DEVICE_SET.match(name) or _TEST_MODULE.search(script):
            return True
        if name == "commonTest":
            return bool(re.search(r"(?s)(Device|Instrumented)Test.*(sourceSetTree|common)", script))
        if not name:
            # A layout from before Gradle, or one whose script names its folders.
            return not script or "androidTest" in script
        if name == "main" or _HOST_SET.match(name):
            return False
        # A convention plugin may be what wires a shared set in.
        return name == "sharedTest" or (name in script and "androidTest" in script)

    def _find_module(self, folder: str) -> tuple[str, str]:
        """The nearest folder with a build script, and that script."""
        if not _SOURCE_SET.search(folder + "/"):
            for name in _BUILD_FILES:
                if (script := self._root / folder / name).is_file():
                    text = script.read_text(errors="replace")
                    return folder, re.sub(r".*apply\W+false.*", "", _COMMENT.sub("", text))
        return self._module(folder.rpartition("/")[0]) if folder else ("", "")
