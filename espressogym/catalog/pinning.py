"""Adds repositories to a catalog, each pinned to a commit and with its licence."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

from espressogym.catalog.checkout import Source, check_out
from espressogym.catalog.repositories import (
    Repository,
    read_catalog,
    repository_name,
    write_catalog,
)
from espressogym.spec.errors import EspressoGymError

log = logging.getLogger(__name__)


def name_repository(text: str) -> Repository:
    """As typed in a shell, where a folder that exists wins over GitHub's owner/name."""
    is_folder = not Source(text).is_url and Path(text).is_dir()
    name = repository_name(str(Path(text).resolve()) if is_folder else text, Path.cwd())
    if not name:
        raise EspressoGymError(f"{text!r} is no folder, git URL or GitHub owner/name.")
    return Repository(name)


def add_repositories(catalog: Path, wanted: Iterable[Repository]) -> list[str]:
    """Saves after each one, and returns why the others were left out. Pinned ones stay as are."""
    listed = {each.key: each for each in _read_own(catalog)}
    problems = []
    for repository in wanted:
        known = listed.get(repository.key)
        if known and known.commit and repository.commit in (None, known.commit):
            continue
        try:
            listed[repository.key] = pinned = _pin(repository)
        except EspressoGymError as error:
            problems.append(str(error))
        else:
            log.info("Added %s at %s (%s)", pinned.name, pinned.commit, pinned.licence)
            write_catalog(catalog, listed.values())
    return problems


def _read_own(catalog: Path) -> list[Repository]:
    if not catalog.exists():
        return []
    repositories = read_catalog(catalog)
    lines = catalog.read_text(encoding="utf-8-sig").strip().splitlines()
    if lines[0] != "name\tcommit\tlicence" or len(lines) != len(repositories) + 1:
        raise EspressoGymError(
            f"Rewriting {catalog} would lose its other columns or comments. "
            f"Run `espressogym catalog import NEW.tsv {catalog}`, and add to NEW.tsv."
        )
    return repositories


def _pin(repository: Repository) -> Repository:
    with tempfile.TemporaryDirectory() as folder:
        checkout = check_out(repository.source, Path(folder), Path(folder))
    licence = " AND ".join(checkout.licence.ids) or "unknown"
    if not checkout.licence.redistributable:
        licence += ", not redistributable"
    name = repository.source.identity if Source(repository.name).is_url else repository.name
    return Repository(name, checkout.origin.commit, licence)
