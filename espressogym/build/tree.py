"""The files that a build runs among, and may have tampered with."""

from collections.abc import Mapping
from pathlib import Path

from espressogym.spec.errors import EspressoGymError
from espressogym.toolchain.git import git


class BuildTree:
    def __init__(self, root: Path) -> None:
        """`root` is a Gradle root. Its scripts may read anything in the enclosing checkout."""
        home = Path.home().resolve()
        folders = (folder for folder in (root, *root.parents) if not home.is_relative_to(folder))
        self.top = next((folder for folder in folders if (folder / ".git").exists()), root)
        data = self.top / ".git"
        # Builds get it read-only: a hook planted there would run unconfined at our next commit.
        self.git = data if data.exists() else None

    def holds(self, path: Path) -> bool:
        resolved = path.resolve()
        return resolved.is_relative_to(self.top) and ".git" not in resolved.parts

    def write(self, path: Path, data: bytes | None) -> None:
        """None deletes the file."""
        if not self.holds(path):
            raise EspressoGymError(f"A link leads {path} out of the project. Remove the link.")
        if data is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def change(self, files: Mapping[Path, str | None], message: str) -> None:
        """Writes those files, or deletes them for None, and commits them alone."""
        for path, text in files.items():
            self.write(path, None if text is None else text.encode(errors="surrogateescape"))
        if self.git and files:
            names = [f":(literal){path.relative_to(self.top)}" for path in files]
            git(self.top, "add", "--force", "--", *names)
            git(self.top, "commit", "--allow-empty", "-m", message, "--", *names)
