"""Catalogs: lists of repositories, read as people save them and written tab-separated."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from espressogym.catalog.checkout import Source
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.files import write_atomically

MAX_CATALOG_BYTES = 16 * 1024 * 1024
_HEADINGS = {
    "name": re.compile(r"name|(git |repo |repository )?url|repo(sitory)?( name)?|path"),
    "commit": re.compile(r"commit( hash| sha)?|sha|revision"),
    "licence": re.compile(r"licen[cs]e"),
}
_ON_GITHUB = re.compile(r"(?:(?:https?://)?(?:www\.)?github\.com/)?(\w[\w-]*/[\w.-]+?)(\.git)?/?")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Repository:
    # GitHub's `owner/name`, or a git URL.
    name: str
    # None follows the default branch.
    commit: str | None = None
    # For readers of the catalog. A bundle's licence is detected from the files.
    licence: str = ""

    @property
    def source(self) -> Source:
        url = self.name if Source(self.name).is_url else f"https://github.com/{self.name}.git"
        return Source(url, self.commit)

    @property
    def key(self) -> str:
        """GitHub ignores letter case."""
        return self.name if Source(self.name).is_url else self.name.lower()


def repository_name(text: str, base: Path) -> str | None:
    """The catalog's spelling of a URL, an `owner/name`, or a path that starts with . or / or ~/."""
    if not text.isprintable():
        return None
    if text.startswith((".", "/", "~/")):
        return (base / Path(text).expanduser()).resolve().as_uri()
    if on_github := _ON_GITHUB.fullmatch(text):
        return on_github[1]
    return text if Source(text).is_url and " " not in text else None


def read_catalog(path: Path) -> list[Repository]:
    """Without a header, the columns are name, commit and licence. Only the name is needed."""
    rows = list(_rows(path))
    columns = {"name": 0, "commit": 1, "licence": 2}
    for index, (_, cells) in enumerate(rows):
        if "name" in (found := _find_columns(cells, path)):
            columns, rows = found, rows[index + 1 :]
            break
        if any(repository_name(cell, path.parent) for cell in cells):
            break
    repositories: dict[str, Repository] = {}
    for number, cells in rows:
        row = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        try:
            repository = _repository(row, path.parent)
        except ValueError as error:
            raise EspressoGymError(f"{path}, line {number}: {error}") from None
        if repositories.setdefault(repository.key, repository).commit != repository.commit:
            raise EspressoGymError(
                f"{path}, line {number}: {repository.name} is listed with two commits. Keep one."
            )
    if not repositories:
        raise EspressoGymError(f"{path} lists no repository. Give one owner/name or URL a line.")
    return list(repositories.values())


def write_catalog(path: Path, repositories: Iterable[Repository]) -> None:
    rows = [_HEADINGS, *((each.name, each.commit or "", each.licence) for each in repositories)]
    write_atomically(path, "".join("\t".join(row) + "\n" for row in rows).encode())


def _repository(row: dict[str, str], base: Path) -> Repository:
    name, commit = repository_name(row.get("name", ""), base), row.get("commit", "").lower()
    if not name:
        raise ValueError(f"{row.get('name', '')[:80]!r} is no owner/name, git URL or ./path.")
    if commit and not _COMMIT.fullmatch(commit):
        raise ValueError(f"{commit[:80]!r} is no full commit hash, as `git rev-parse` prints it.")
    return Repository(name, commit or None, " ".join(row.get("licence", "").split()))


def _find_columns(cells: list[str], path: Path) -> dict[str, int]:
    headings = [" ".join(re.split(r"[\s_-]+", cell.lower())) for cell in cells]
    columns = {}
    for column, pattern in _HEADINGS.items():
        found = [at for at, heading in enumerate(headings) if pattern.fullmatch(heading)]
        # Beside a column of addresses, "name" is only what people call the project.
        found = [at for at in found if headings[at] != "name"] or found
        if len(found) > 1:
            raise EspressoGymError(f"{path} has two columns for the {column}. Remove one.")
        if found:
            columns[column] = found[0]
    return columns


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    text = _read_text(path)
    data = "".join(line for line in text.splitlines() if not line.startswith("#"))
    reader = csv.reader(io.StringIO(text), delimiter=max("\t;,|", key=data.count))
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise EspressoGymError(f"{path}, line {reader.line_num}: {error}.") from None


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CATALOG_BYTES:
            raise EspressoGymError(f"{path} is over {MAX_CATALOG_BYTES >> 20} MiB. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise EspressoGymError(f"Cannot read the catalog {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EspressoGymError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
