"""Finds the declaration that a name refers to, across files, by the languages' scope rules."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from espressogym.source.corpus import Corpus
from espressogym.source.declarations import (
    Class,
    Declaration,
    Function,
    Property,
    Scope,
    SourceFile,
)
from espressogym.source.layout import is_host_only
from espressogym.source.reach import Reach


def declared_in(scope: Scope, name: str) -> list[Declaration]:
    found = (scope.classes.get(name), scope.properties.get(name), *scope.functions.get(name, ()))
    return [declaration for declaration in found if declaration]


class Symbols:
    """Sees test code only, but for `app_constant`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.reach = Reach(corpus)
        self.in_file = cache(self._in_file)
        self.in_class = cache(self._in_class)
        self.statics = cache(self._statics)
        self.lineage = cache(self._lineage)
        self.type_names = cache(self._type_names)
        self.find_class = cache(self._find_class)
        self.app_constant = cache(self._app_constant)
        self._package = cache(self._read_package)

    def _in_file(self, file: SourceFile, name: str) -> list[Declaration]:
        """What `name` means at the top level of `file`."""
        found = declared_in(file, name)
        if name in file.imports:
            return found + self.qualified(file, file.imports[name])
        for prefix in (file.package, *file.wildcards):
            visible = self.qualified(file, f"{prefix}.{name}" if prefix else name)
            found += [other for other in visible if other.file is not file]
        return found

    def qualified(self, user: SourceFile, dotted: str) -> list[Declaration]:
        names = dotted.split(".")
        for split in range(len(names) - 1, -1, -1):
            package, (first, *rest) = ".".join(names[:split]), names[split:]
            if package not in self._corpus.packages:
                continue
            top_level = self._package(package)
            if first not in top_level and first.endswith("Kt") and rest:
                first, *rest = rest
            if found := _nearest(user, top_level.get(first, [])):
                return self._descend(found, rest)
        return []

    def _descend(self, found: list[Declaration], names: list[str]) -> list[Declaration]:
        for name in names:
            owner = next((one for one in found if isinstance(one, Class)), None)
            found = self.statics(owner, name) if owner else []
        return found

    def _read_package(self, package: str) -> dict[str, list[Declaration]]:
        declared: dict[str, list[Declaration]] = defaultdict(list)
        for path in self._corpus.packages[package]:
            file = self._corpus.file(path)
            for name in {*file.classes, *file.functions, *file.properties}:
                declared[name] += declared_in(file, name)
        return declared

    def _in_class(self, owner: Class, name: str) -> list[Declaration]:
        """Its own and inherited members, overrides first."""
        return [found for level in self.lineage(owner) for found in declared_in(level, name)]

    def _statics(self, owner: Class, name: str) -> list[Declaration]:
        """What `Owner.name` may mean."""
        companions = filter(None, (level.companion for level in self.lineage(owner)))
        shared = [found for companion in companions for found in self.in_class(companion, name)]
        return [*self.in_class(owner, name), *shared]

    def _lineage(self, declared: Class) -> list[Class]:
        """The class and those of its supertypes that are test code, nearest first."""
        lineage = [declared]
        for level in lineage:
            for name in level.supertypes:
                parent = self._find_supertype(level, name)
                if parent and parent not in lineage:
                    lineage.append(parent)
        return lineage

    def subclasses(self, parent: Class) -> Iterator[Class]:
        """Those that can run on a device."""
        for path, source in self._corpus.sources.items():
            if parent.name.encode() in source and self._corpus.layout.runs_on_device(path):
                classes = self._corpus.file(path).all_classes()
                yield from (each for each in classes if parent in self.lineage(each)[1:])

    def _find_supertype(self, declared: Class, name: str) -> Class | None:
        # Not through `find_class`, which needs lineages itself.
        first, *rest = name.split(".")
        scopes = reversed(declared.owner.nesting) if declared.owner else ()
        nested = [scope.classes[first] for scope in scopes if first in scope.classes]
        found = _first_class([*nested, *self.in_file(declared.file, first)])
        for inner in rest:
            found = found.classes.get(inner) if found else None
        return found or _first_class(self.qualified(declared.file, name) if rest else [])

    def _type_names(self, declared: Class) -> frozenset[str]:
        """The simple names of the class and all its supertypes, those of libraries too."""
        names = (n for level in self.lineage(declared) for n in (level.name, *level.supertypes))
        return frozenset(name.rpartition(".")[2] for name in names)

    def _find_class(self, file: SourceFile, owner: Class | None, name: str) -> Class | None:
        first, *rest = name.split(".")
        scopes = reversed(owner.nesting) if owner else ()
        nested = [found for scope in scopes for found in self.in_class(scope, first)]
        found = self._descend([*nested, *self.in_file(file, first)], rest)
        return _first_class(found or (self.qualified(file, name) if rest else []))

    def _app_constant(self, user: SourceFile, dotted: str) -> Property | None:
        """A property of the app's own code, named as `NAME` or `Class.NAME`."""
        first, *rest = dotted.split(".")
        names = [*user.imports.get(first, f"{user.package}.{first}").split("."), *rest]
        split = next((i for i, name in enumerate(names) if name[:1].isupper()), len(names) - 1)
        folder = "/" + "/".join(names[:split])
        paths = [
            p for key, group in self._app_folders.items() if key.endswith(folder) for p in group
        ]
        if split < len(names) - 1:
            paths = [
                p for p in paths if os.path.basename(p).startswith(names[split] + ".")
            ] or paths
        found = [d for path in paths for d in declared_in(self._corpus.file(path), names[split])]
        members = self._descend(_nearest(user, found), names[split + 1 :])
        return next((one for one in members if isinstance(one, Property)), None)

    @cached_property
    def _app_folders(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self._corpus.app_paths:
            folders["/" + os.path.dirname(path)].append(path)
        return folders


def _first_class(found: list[Declaration]) -> Class | None:
    return next((one for one in found if isinstance(one, Class)), None)


def _nearest(user: SourceFile, found: list[Declaration]) -> list[Declaration]:
    """Several modules may declare one name: the one closest in the folder tree is meant."""
    visible = [
        one
        for one in found
        if one.file is user
        or (
            "private" not in one.modifiers
            and (is_host_only(user.path) or not is_host_only(one.file.path))
        )
    ]
    if len(visible) < 2:
        return visible
    closeness = {one: len(os.path.commonpath([one.file.path, user.path])) for one in visible}
    visible.sort(key=lambda one: -closeness[one])
    folder = os.path.dirname(visible[0].file.path)
    return [
        one
        for one in visible
        if one is visible[0] or (isinstance(one, Function) and one.file.path.startswith(folder))
    ]
