"""Turns resource ids into the words that the app shows."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

log = logging.getLogger(__name__)

_ANDROID = "{http://schemas.android.com/apk/res/android}"
_APP = "{http://schemas.android.com/apk/res-auto}"
_RESOURCE_FOLDERS = ("res", "composeResources")
_NO_RESOURCES = frozenset({"build", "node_modules", "assets", *_RESOURCE_FOLDERS})
_CODE_FOLDERS = ("java", "kotlin")
# The device is set to American English. Later folders win.
_VALUES = ("values", "values-en", "values-en-rUS")
_VIEW_FOLDERS = ("layout", "menu", "navigation")
_SCREENFUL = re.compile("Recycler|List|Grid|Flipper|Pager|Scroll|Fragment|WebView")
_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|"((?:[^"\\]|\\.)*)"|\s+', re.DOTALL | re.ASCII)

# Strings of Android and AndroidX, which no repository holds.
_PLATFORM_STRINGS = {
    "ok": "OK",
    "yes": "OK",
    "no": "Cancel",
    "cancel": "Cancel",
    "copy": "Copy",
    "cut": "Cut",
    "paste": "Paste",
    "selectAll": "Select all",
    "search_go": "Search",
    "abc_action_bar_up_description": "Navigate up",
    "abc_action_menu_overflow_description": "More options",
    "abc_action_mode_done": "Done",
    "nav_app_bar_navigate_up_description": "Navigate up",
    "nav_app_bar_open_drawer_description": "Open navigation drawer",
}


@dataclass(frozen=True)
class View:
    """What a layout or a menu says about the view with some id."""

    # The tag without its package, such as "EditText", or "item" in a menu.
    widget: str
    # What a person would call it. Empty if the layout does not say.
    caption: str
    # The names of its drawable and of the file that declares it.
    icon: str = ""
    file: str = ""


class Resources:
    """The resource folders of one repository, each read on first use."""

    def __init__(self, repository: Path) -> None:
        self._repository = repository
        self._by_test_folder: dict[tuple[str, ...], AppWords] = {}

    def seen_from(self, test_path: str) -> "AppWords":
        """The words of the test's own Gradle project, nearest module first."""
        parts = Path(test_path).parts[:-1]
        if parts not in self._by_test_folder:
            depth = max((n for n in range(len(parts)) if self._is_project(parts[:n])), default=0)
            folders = [f for f in self._folders if f.parts[:depth] == parts[:depth]]
            folders.sort(key=lambda f: (-_shared_depth(f.parts, parts), "main" not in f.parts))
            self._by_test_folder[parts] = AppWords(folders)
        return self._by_test_folder[parts]

    def _is_project(self, parts: tuple[str, ...]) -> bool:
        return any(self._repository.joinpath(*parts).glob("settings.gradle*"))

    @cached_property
    def _folders(self) -> list["_Folder"]:
        found = []
        for parent, names, _ in os.walk(self._repository):
            for path in (Path(parent, name) for name in sorted(names) if name in _RESOURCE_FOLDERS):
                if not path.is_symlink():
                    found.append(_Folder(path, path.relative_to(self._repository).parts))
            # Outside a source set, as in Bazel's layout, resources lie among the code.
            is_source_set = Path(parent).parent.name == "src"
            skipped = _NO_RESOURCES.union(_CODE_FOLDERS if is_source_set else ())
            names[:] = sorted(n for n in names if n not in skipped and not n.startswith("."))
        return found


class AppWords:
    def __init__(self, folders: list["_Folder"]) -> None:
        self._folders = folders

    def string(self, name: str, *, platform: bool = False) -> str | None:
        return _PLATFORM_STRINGS.get(name) if platform else self._string(name, frozenset())

    def plural(self, name: str, quantity: int) -> str | None:
        one = self.string(f"{name}:one") if quantity == 1 else None
        return one or self.string(f"{name}:other")

    def view(self, name: str) -> View | None:
        """Where layouts disagree about an id, only what they agree on."""
        for folder in self._folders:
            if views := folder.views.get(name):
                captions = {self._caption(view.caption) for view in views}
                if len(views) <= 3:
                    captions -= {""}
                return View(
                    _agreed({view.widget for view in views}),
                    _agreed(captions),
                    _agreed({view.icon for view in views}),
                    _agreed({view.file for view in views}),
                )
        return None

    def _string(self, name: str, seen: frozenset[str]) -> str | None:
        raw = next((f.strings[name] for f in self._folders if name in f.strings), None)
        return _PLATFORM_STRINGS.get(name) if raw is None else self._value(raw, seen | {name})

    def _value(self, raw: str, seen: frozenset[str]) -> str | None:
        raw = raw.strip()
        if not raw.startswith(("@", "?")):
            return _unescape(raw)
        kind, _, name = raw.partition("/")
        if kind == "@android:string":
            return _PLATFORM_STRINGS.get(name)
        return self._string(name, seen) if kind == "@string" and name not in seen else None

    def _caption(self, raw: str) -> str:
        caption = " ".join((self._value(raw, frozenset()) or "").split())
        return "" if "%" in caption else caption


class _Folder:
    def __init__(self, path: Path, parts: tuple[str, ...]) -> None:
        self._path = path
        self.parts = parts

    @cached_property
    def strings(self) -> dict[str, str]:
        """Unprocessed values. A plural is `name:quantity`, and an array's item `name:index`."""
        found = {}
        for root in (root for values in _VALUES for _, root in self._documents(values)):
            for element in root:
                name = element.get("name", "").replace(".", "_")
                if "string" in (element.tag, element.get("type")):
                    found[name] = "".join(element.itertext())
                elif element.tag in ("plurals", "string-array"):
                    for index, item in enumerate(element):
                        found[f"{name}:{item.get('quantity', index)}"] = "".join(item.itertext())
        return found

    @cached_property
    def views(self) -> dict[str, list[View]]:
        found = defaultdict(list)
        for file, root in (each for kind in _VIEW_FOLDERS for each in self._documents(kind)):
            labels = {_id(e, "labelFor"): e.get(f"{_ANDROID}text", "") for e in root.iter()}
            parents = {child: parent for parent in root.iter() for child in parent}
            for element in root.iter():
                if name := _id(element, "id"):
                    caption = labels.get(name) or _raw_caption(element, parents)
                    icon = _attribute(element, "icon", "src", "srcCompat").rpartition("/")[2]
                    found[name].append(View(_widget(element), caption, icon, file))
        return found

    def _documents(self, folder: str) -> Iterator[tuple[str, Element]]:
        for path in sorted(self._path.glob(f"{folder}/*.xml")):
            try:
                # A link could lead out of the repository.
                if path.is_file() and path.resolve().is_relative_to(self._path.resolve()):
                    yield path.stem, ElementTree.parse(path).getroot()
            except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
                log.warning("Goals will lack the words of %s: %s", path, error)


def _agreed(values: set[str]) -> str:
    return values.pop() if len(values) == 1 else ""


def _shared_depth(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))


def _id(element: Element, attribute: str) -> str:
    return element.get(_ANDROID + attribute, "").rpartition("/")[2]


def _widget(element: Element) -> str:
    return element.get("class", element.tag).rpartition(".")[2]


def _attribute(element: Element, *names: str) -> str:
    values = (element.get(space + name) for name in names for space in (_ANDROID, _APP))
    return next((value for value in values if value and value != "@null"), "")


def _raw_caption(element: Element, parents: dict[Element, Element]) -> str:
    widget, parent = _widget(element), parents.get(element)
    is_field = any(word in widget for word in ("Edit", "AutoComplete", "TextInput"))
    names = ("hint",) if is_field else ("text", "title", "label", "queryHint", "hint")
    if caption := _attribute(element, *names, "contentDescription", "tooltipText"):
        return caption
    if is_field and parent is not None and "TextInputLayout" in _widget(parent):
        return _raw_caption(parent, parents)
    takes_label = is_field or any(w in widget for w in ("Switch", "CheckBox", "Spinner", "SeekBar"))
    if takes_label and parent is not None:
        # A form puts its label just before the input.
        earlier = list(parent)[: list(parent).index(element)]
        if earlier and _widget(earlier[-1]).endswith("TextView"):
            return _attribute(earlier[-1], "text")
    # A custom view takes its words through attributes of its own.
    own = [v for k, v in element.items() if k.startswith(_APP) and v.startswith("@string/")]
    if own and not is_field:
        return own[0]
    # A row or a card is known by its first text.
    inner = list(element.iter())
    texts = [text for part in inner if (text := _attribute(part, "text"))]
    is_row = len(inner) <= 6 and not any(_SCREENFUL.search(_widget(part)) for part in inner)
    return texts[0] if is_row and 0 < len(texts) <= 2 else ""


def _unescape(raw: str) -> str:
    """aapt's rules: quotes keep their white space, and a backslash escapes."""

    def replace(match: re.Match[str]) -> str:
        code, escaped, quoted = match.groups()
        if code:
            return chr(int(code, 16))
        if escaped:
            return {"n": "\n", "t": "\t"}.get(escaped, escaped)
        return " " if quoted is None else re.sub(r"\\u\w{4}|\\.", lambda m: _unescape(m[0]), quoted)

    # Escapes spell an emoji as two surrogates.
    return _ESCAPE.sub(replace, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
