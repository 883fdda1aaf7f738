"""The git repository where builds run, and where repairs and markers are committed."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from espressogym.build.tree import BuildTree
from espressogym.catalog.checkout import Checkout
from espressogym.label.guard import check_trees
from espressogym.label.install import add_marker_sources
from espressogym.spec.artifact import Blob
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.git import git

BRANCH = "espressogym"


class WorkingCopy:
    """Made anew from the checkout, so that nothing an earlier build left can reach a bundle."""

    def __init__(self, checkout: Checkout, root: Path) -> None:
        self.root = root
        self._original = checkout.original
        if root.exists():
            shutil.rmtree(root)
        root.mkdir()
        if checkout.history:
            # Hard links would let a build write to the user's own objects.
            git(root, "clone", "--no-hardlinks", "--no-checkout", "--", str(checkout.history), ".")
            git(root, "update-ref", f"refs/heads/{BRANCH}", "HEAD")
        else:
            git(root, "init")
        git(root, "symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
        # The guard compares bytes, so git may not convert them.
        write_atomically(
            root / ".git/info/attributes", b"* -text -filter -ident -working-tree-encoding\n"
        )
        shutil.copytree(self._original, root, symlinks=True, dirs_exist_ok=True)
        self._commit("Take the files as they were given")
        self._base = git(root, "rev-parse", "HEAD")

    def write(self, sources: Mapping[str, bytes]) -> None:
        tree = BuildTree(self.root)
        for name, source in sources.items():
            tree.write(self.root / name, source)

    def store_changes(self, store: BlobStore) -> Blob:
        """A patch from the given files to the present ones."""
        patch = self.root / ".git/espressogym.patch"
        plain = ("--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
        git(self.root, "diff", "--binary", "--no-color", *plain, f"--output={patch}", self._base)
        return store.add_file(patch, "patch")

    def commit_markers(self, marked: Mapping[str, bytes]) -> None:
        """Drops generated code and build output, and commits `marked` if the guard agrees."""
        git(self.root, "reset", "--hard")
        git(self.root, "clean", "-ffdx")
        self.write(marked)
        add_marker_sources(self.root, marked)
        if violations := check_trees(self._original, self.root):
            raise EspressoGymError(
                f"The guard refuses the working copy: {violations[0]}. See {self.root}."
            )
        self._commit("Mark tests for EspressoGym")

    def _commit(self, message: str) -> None:
        git(self.root, "add", "--all", "--force")
        if git(self.root, "status", "--porcelain", "--no-renames"):
            # Its summary would read old files, which a partial clone lacks.
            git(self.root, "commit", "--quiet", "--message", message)
