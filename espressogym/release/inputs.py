"""Finds the bundles, and the cases of each, that some paths stand for."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from espressogym.spec.errors import EspressoGymError
from espressogym.store.layout import MANIFEST

# `mint` lists its current cases here. Its older bundles stay, and may hold cases since rejected.
_CURRENT = "qualified.txt"


def find_bundles(paths: Sequence[Path]) -> dict[Path, set[str] | None]:
    """Each bundle's folder with the ids to take from it, or None for all."""
    found: dict[Path, set[str] | None] = {}
    for path in paths:
        for folder, ids in _bundles_at(path.resolve()).items():
            known = found.get(folder, set())
            found[folder] = None if ids is None or known is None else known | ids
    return found


def _bundles_at(path: Path) -> dict[Path, set[str] | None]:
    if (path / MANIFEST).is_file():
        return {path: None}
    found: dict[Path, set[str] | None]
    if (path / _CURRENT).is_file():
        ids = defaultdict(set)
        for line in filter(None, (path / _CURRENT).read_text("utf-8-sig").splitlines()):
            case_folder = (path / line).parent
            ids[case_folder.parent.parent].add(case_folder.name)
        found = dict(ids)
    else:
        found = {manifest.parent: None for manifest in sorted(path.glob(f"[!.]*/{MANIFEST}"))}
    if not found:
        cause = "holds no qualified case" if path.exists() else "does not exist"
        raise EspressoGymError(
            f"{path} {cause}. Give a bundle, a folder of bundles, or the --out folder of a mint."
        )
    return found
