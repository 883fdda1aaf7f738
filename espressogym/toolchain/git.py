"""Runs git so that the user's hooks, signing and identity play no part."""

import errno
import os
import subprocess
from pathlib import Path

from espressogym.spec.errors import EspressoGymError

_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "commit.gpgSign": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "user.name": "EspressoGym",
    "user.email": "espressogym@localhost",
}
# Set when we are run from a git hook. They would turn every command on the user's repository.
_REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}


class GitError(EspressoGymError):
    pass


def git(folder: Path, *arguments: str) -> str:
    """What the command prints, without the last line end."""
    options = [part for name, value in _CONFIG.items() for part in ("-c", f"{name}={value}")]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    finished = subprocess.run(
        ["git", *options, "-C", folder, *arguments],
        env={**environment, "GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if finished.returncode:
        said = finished.stderr.decode(errors="replace")
        if "Out of diskspace" in said or os.strerror(errno.ENOSPC) in said:
            # No fault of the repository, and no answer to a question.
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        cause = said.strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed: {cause.rstrip('.')}.")
    return os.fsdecode(finished.stdout).removesuffix("\n")


def try_git(folder: Path, *arguments: str) -> str | None:
    """For questions whose answer may be no."""
    try:
        return git(folder, *arguments)
    except GitError:
        return None
