"""Finds the non-Python folders, which a wheel holds inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def shipped(relative: str) -> Path:
    """A file or folder of the distribution, named as in the repository. Never write there."""
    return _ROOT / relative
