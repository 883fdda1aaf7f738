"""A repository's test code: the files that hold tests or the helpers that tests call."""

import logging
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from espressogym.source.declarations import SourceFile
from espressogym.source.languages import read_source
from espressogym.source.layout import Layout, source_paths

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 4 * 1024 * 1024
_IMPORTS_BYTES = 8192
_PACKAGE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*package\s+([^\s;]+)", re.MULTILINE)
_UI_FRAMEWORK = re.compile(
    rb"\.(?:test\.espresso\.(?!idling|Idling)|compose\.ui\.test\.|test\.uiautomator|kakao\."
    rb"|kakaocup\.|kaspresso\.|kautomator\.|barista\.(?:inter|assertion)|robotium\.|TouchUtils"
    rb"|kappuccino\.)"
)
_TEST_FRAMEWORK = re.compile(rb"import (?:static )?(?:org\.junit|com\.google\.common\.truth)")
# Their calls are known by name, so their own sources are never followed.
_FRAMEWORK_PACKAGE = re.compile(
    r"androidx\.test\.|com\.kaspersky\.(kaspresso|components)\b|io\.github\.kakaocup|com\.agoda\.kakao"
    r"|com\.robotium|[\w.]+\.barista\.(interaction|assertion|internal|rule)"
)
_MARKER_PACKAGE = "espressogym"
_IMPORT = re.compile(rb"import (?:static )?([\w.]+)")
_TOP_LEVEL_NAME = re.compile(
    rb"\n(?:[a-z]+ )*(?:class|object|interface|enum|fun|val) (?:<.*?> )?(?:\S+\.)?(\w+)"
)


class Corpus:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.layout = Layout(root)
        self.sources: dict[str, bytes] = {}
        self.packages: dict[str, list[str]] = defaultdict(list)
        self.app_paths: list[str] = []
        self._files: dict[str, SourceFile] = {}
        for path in source_paths(root):
            self._add(path)

    def file(self, path: str, *, keep: bool = True) -> SourceFile:
        """Parse trees are large, so `keep` only those that will be needed again."""
        if path in self._files:
            return self._files[path]
        source = self.sources[path] if path in self.sources else self._read(path, MAX_FILE_BYTES)
        file = read_source(path, source)
        if keep:
            self._files[path] = file
        return file

    @cached_property
    def reaching_ui(self) -> set[str]:
        """The files that use a UI test framework, or name something from a file that does."""
        added = {path for path, source in self.sources.items() if _UI_FRAMEWORK.search(source)}
        reaching = set(added)
        package_of = {path: name for name, paths in self.packages.items() for path in paths}
        imported = {
            path: set(_IMPORT.findall(source))
            for path, source in self.sources.items()
            if path not in reaching
        }
        users: dict[bytes, set[str]] = defaultdict(set)
        for path, names in imported.items():
            for name in (*names, package_of[path].encode()):
                for prefix in (name.rstrip(b"."), *_prefixes(name)):
                    users[prefix].add(path)
        while added:
            path = added.pop()
            names = {*_TOP_LEVEL_NAME.findall(self.sources[path]), Path(path).stem.encode()}
            for user in users[package_of[path].encode()] - reaching:
                if any(name in self.sources[user] for name in names):
                    reaching.add(user)
                    added.add(user)
        return reaching

    def _add(self, path: str) -> None:
        if not self.layout.is_test_code(path):
            head = self._read(path, _IMPORTS_BYTES)
            head = head[: head.rfind(b"import ") + 200]
            if not _UI_FRAMEWORK.search(head) and not _TEST_FRAMEWORK.search(head):
                self.app_paths.append(path)
                return
        source = self._read(path, MAX_FILE_BYTES + 1)
        if len(source) > MAX_FILE_BYTES:
            log.warning("Skipped %s: it is larger than %d MiB.", path, MAX_FILE_BYTES >> 20)
            return
        found = _PACKAGE.search(source)
        package = found[1].decode(errors="replace").replace("`", "") if found else ""
        if package == _MARKER_PACKAGE:
            # Followed into their empty bodies, the markers would vanish.
            return
        if not _FRAMEWORK_PACKAGE.match(package) or self.layout.is_test_code(path):
            self.sources[path] = source
            self.packages[package].append(path)

    def _read(self, path: str, limit: int) -> bytes:
        try:
            with open(f"{self.root}/{path}", "rb") as stream:
                return stream.read(limit)
        except OSError as error:
            log.warning("Skipped %s: %s.", path, error.strerror)
            return b""


def _prefixes(imported: bytes) -> tuple[bytes, bytes]:
    """The package of `a.b.Class`, and of `a.b.Class.member`."""
    parent = imported.rpartition(b".")[0]
    return parent, parent.rpartition(b".")[0]
