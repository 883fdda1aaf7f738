"""Which files of a repository are test code, and which of those can run on a device."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_BUILD_FILES = ("build.gradle", "build.gradle.kts")
_SOURCE_SET = re.compile(r"(?:^|/)src/([^/]+)/")
_DEVICE_SET = re.compile(r"androidTest|androidDeviceTest|androidInstrumentedTest|instrumentTest")
_HOST_SET = re.compile(r"test([A-Z]|$)|(android(Unit|Host)|jvm|desktop|ios|js|wasm|native)\w*Test")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:javatests|tests?|androidTest)/")
_TEST_MODULE = re.compile(r"com\.android\.test\b|\btargetProjectPath\b")
_COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)


def source_paths(root: Path) -> Iterator[str]:
    """Every Kotlin and Java file, in a fixed order. Links are not followed."""
    for folder, folders, names in os.walk(root):
        relative = Path(folder).relative_to(root).as_posix()
        skipped = ("node_modules", "build") if set(_BUILD_FILES) & set(names) else ("node_modules",)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f not in skipped)
        for name in sorted(names):
            is_source = name.endswith((".kt", ".java")) and (relative + name).isprintable()
            if is_source and not os.path.islink(f"{folder}/{name}"):
                yield name if relative == "." else f"{relative}/{name}"


def source_set(path: str) -> str:
    found = _SOURCE_SET.search(path)
    return found[1] if found else ""


def is_host_only(path: str) -> bool:
    return bool(_HOST_SET.match(source_set(path)))


class Layout:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._module = cache(self._find_module)
        self._runs_on_device = cache(self._is_device_set)

    def is_test_code(self, path: str) -> bool:
        if "test" in source_set(path).lower():
            return True
        module, script = self._module(path.rpartition("/")[0])
        if _TEST_MODULE.search(script) or re.search(r"test(s|ing)?\b", module.rpartition("/")[2]):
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
