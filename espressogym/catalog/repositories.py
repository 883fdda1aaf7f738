"""A catalog: repositories pinned to commits, one a line in a tab-separated file."""

import re
from dataclasses import dataclass
from pathlib import Path

from espressogym.spec.errors import EspressoGymError

MAX_CATALOG_BYTES = 16 * 1024 * 1024
_COLUMNS = ("name", "commit", "licence")
_ON_GITHUB = re.compile(r"\w[\w.-]*/[\w.-]+")
_URL = re.compile(r"[a-z][a-z0-9+]*://\S+|[\w.-]+@[\w.-]+:\S+")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Repository:
    # GitHub's `owner/name`, or a git URL.
    name: str
    commit: str
    # For readers of the catalog. A bundle's licence is detected from the files.
    licence: str = ""

    @property
    def url(self) -> str:
        return self.name if _URL.fullmatch(self.name) else f"https://github.com/{self.name}.git"


def read_catalog(path: Path) -> list[Repository]:
    """Blank lines, `#` comments and columns other than name, commit and licence are ignored."""
    numbered = enumerate(_read_text(path).splitlines(), start=1)
    rows = [
        (number, [cell.strip() for cell in line.split("\t")])
        for number, line in numbered
        if line.strip() and not line.startswith("#")
    ]
    header = ["name" if cell == "repo" else cell for cell in rows[0][1]] if rows else []
    if not {"name", "commit"} <= set(header) or len(rows) < 2:
        raise EspressoGymError(
            f"{path} is not a catalog. It needs the tab-separated header "
            f"`{' '.join(_COLUMNS)}`, then a line for each repository."
        )
    repositories: dict[str, Repository] = {}
    for number, cells in rows[1:]:
        row = dict(zip(header, cells, strict=False))
        repository = Repository(*(row.get(column, "") for column in _COLUMNS))
        if problem := _find_problem(repository, repositories):
            raise EspressoGymError(f"{path}, line {number}: {problem}")
        repositories[repository.name] = repository
    return list(repositories.values())


def _find_problem(repository: Repository, earlier: dict[str, Repository]) -> str | None:
    if not _ON_GITHUB.fullmatch(repository.name) and not _URL.fullmatch(repository.name):
        return "give the repository as GitHub's owner/name, or as a git URL."
    if not _COMMIT.fullmatch(repository.commit):
        return "give the commit's full hash, as `git rev-parse HEAD` prints it."
    return "this repository is listed twice. Keep one line." if repository.name in earlier else None


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CATALOG_BYTES:
            raise EspressoGymError(f"{path} is over {MAX_CATALOG_BYTES >> 20} MiB. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise EspressoGymError(f"Cannot read the catalog {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EspressoGymError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
