"""`espressogym census`."""

import gc
import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, print_json
from espressogym.spec.errors import EspressoGymError

log = logging.getLogger(__name__)


def census(
    paths: Annotated[
        list[Path], typer.Argument(help="Repositories, or catalog files. They are never changed.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Count the tests that act on the UI, can run on a device, and check after acting."""
    from espressogym.catalog.census import census_row, census_table, take_census
    from espressogym.source.project import SourceProject

    # Nearly all that analysis allocates stays alive, so frequent collections are wasted.
    gc.set_threshold(100_000)
    funnels = {}
    is_single = len(paths) == 1 and not paths[0].is_file()
    for name, folder in _projects(paths):
        tests = SourceProject(folder).tests()
        if as_json:
            for test in tests:
                print_json(census_row(test) if is_single else {"project": name, **census_row(test)})
        else:
            funnels[name] = take_census(tests)
    if funnels:
        print(census_table(funnels))


def _projects(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    for path in paths:
        yield from _catalog_projects(path) if path.is_file() else [(str(path), path)]


def _catalog_projects(catalog: Path) -> Iterator[tuple[str, Path]]:
    from espressogym.catalog.checkout import check_out
    from espressogym.catalog.repositories import read_catalog
    from espressogym.spec.settings import load_settings

    fetched = False
    for repository in read_catalog(catalog):
        folder = hashlib.sha256(repository.key.encode()).hexdigest()[:16]
        workspace = load_settings().cache_dir / "census" / folder
        try:
            original = check_out(repository.source, workspace, workspace).original
        except EspressoGymError as error:
            log.warning("Left out %s: %s", repository.name, error)
            continue
        fetched = True
        yield repository.name, original
    if not fetched:
        raise EspressoGymError(f"No repository of {catalog} could be fetched. Check your network.")
