"""Keeps a repaired recipe, so that the next build of a working copy need not fail its way to it."""

import hashlib
from pathlib import Path

from espressogym.build.projects import build_files
from espressogym.build.recipe import Recipe
from espressogym.build.tree import BuildTree
from espressogym.spec.files import write_atomically
from espressogym.spec.settings import Settings


class RecipeMemory:
    """Lies in git's folder, where no build can edit it. Other build files get another recipe."""

    def __init__(self, root: Path, tree: BuildTree, settings: Settings) -> None:
        self._root = root
        self._folder = tree.git / "espressogym" if tree.git and tree.git.is_dir() else None
        self._mirror = settings.maven_mirror

    def recall(self) -> Recipe | None:
        file = self._file()
        return Recipe.model_validate_json(file.read_bytes()) if file and file.exists() else None

    def keep(self, recipe: Recipe) -> None:
        if file := self._file():
            # A host that is down today gets another chance tomorrow.
            write_atomically(file, recipe.model_dump_json(exclude={"dead_hosts"}).encode())

    def _file(self) -> Path | None:
        if not self._folder:
            return None
        digest = hashlib.sha256(repr((self._root, self._mirror)).encode())
        for path in build_files(self._root):
            # Builds keep counters and dates in properties files of their own.
            if path.suffix != ".properties" or path.name.startswith("gradle"):
                digest.update(path.read_bytes())
        return self._folder / f"recipe-{digest.hexdigest()[:16]}.json"
