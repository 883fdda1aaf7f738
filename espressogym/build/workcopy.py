"""The git working copy that a build runs in, and may have tampered with."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path


class WorkingCopy:
    def __init__(self, root: Path) -> None:
        """`root` is a Gradle root. Its scripts may read anything in the enclosing checkout."""
        home = Path.home().resolve()
        folders = (folder for folder in (root, *root.parents) if not home.is_relative_to(folder))
        self.top = next((folder for folder in folders if (folder / ".git").exists()), root)
        git = self.top / ".git"
        # Builds get it read-only: a hook planted there would run unconfined at our next commit.
        self.git = git if git.exists() else None

    def holds(self, path: Path) -> bool:
        resolved = path.resolve()
        return resolved.is_relative_to(self.top) and ".git" not in resolved.parts

    def change(self, files: Mapping[Path, str | None], message: str) -> None:
        """Writes those files, or deletes them for None, and commits them alone."""
        for path, text in files.items():
            if not self.holds(path):
                raise ValueError(f"{path} leads out of the working copy")
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text.encode(errors="surrogateescape"))
        if self.git and files:
            names = [str(path.relative_to(self.top)) for path in files]
            self._git("add", "--force", "--", *names)
            self._git("commit", "--no-verify", "--allow-empty", "-m", message, "--", *names)

    def _git(self, *args: str) -> None:
        identity = ["-c", "user.name=EspressoGym", "-c", "user.email=espressogym@localhost"]
        subprocess.run(
            ["git", "--literal-pathspecs", *identity, *args],
            cwd=self.top,
            # The user's own configuration may sign commits or run hooks.
            env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
            check=True,
            capture_output=True,
        )
