"""Finds the non-Python folders, which a wheel holds inside the package."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def shipped(relative: str) -> Path:
    """A file or folder of the distribution, named as in the repository. Never write there."""
    return _ROOT / relative


@cache
def digest_of_code(*folders: Path) -> str:
    """Changes with any file in these folders of ours, wherever they are installed."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(f"{path.relative_to(folder).as_posix()}\0".encode())
                digest.update(path.read_bytes())
    return digest.hexdigest()
