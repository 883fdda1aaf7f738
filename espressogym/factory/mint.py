"""Mints a folder, a git URL or a whole catalog, here or on a Ray cluster."""

import errno
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from espressogym.catalog.checkout import Source
from espressogym.catalog.repositories import read_catalog
from espressogym.device.adb import connect
from espressogym.factory.ledger import Ledger, LedgerError
from espressogym.factory.minter import Minter, MintOptions, MintResult
from espressogym.factory.tables import ProjectOutcome
from espressogym.factory.workspace import open_workspace
from espressogym.spec.errors import EspressoGymError, needing_extra
from espressogym.spec.files import write_atomically
from espressogym.spec.settings import Settings

log = logging.getLogger(__name__)


def mint(
    location: str, out: Path, settings: Settings, options: MintOptions, ray: str | None = None
) -> MintResult:
    """`out` is an absolute path, and `ray` a cluster's address."""
    for serial in options.serials:
        connect(serial)
    if Path(location).is_file():
        sources = [repository.source for repository in read_catalog(Path(location))]
        result = _merge(_mint_many(sources, out, settings, options, ray))
    elif ray:
        raise EspressoGymError("--ray shares out the repositories of a catalog. Give its file.")
    else:
        result = _mint_source(Source(location), out, settings, options)
    _list_qualified(out, settings)
    return result


def mint_or_record(
    source: Source, out: Path, settings: Settings, options: MintOptions
) -> MintResult:
    """One repository of many: whatever is wrong with it, the rest go on."""
    try:
        return _mint_source(source, out, settings, options)
    except Exception as error:
        if isinstance(error, LedgerError) or getattr(error, "errno", None) == errno.ENOSPC:
            # It would take every other repository too.
            raise
        log.debug("%s failed", source.identity, exc_info=True)
        cause = (
            error if isinstance(error, EspressoGymError | OSError) else f"Our own fault: {error!r}"
        )
        problem = f"{source.name}: {cause}"
        Ledger(out, settings).record(
            [ProjectOutcome(source=source.identity, root="", problem=problem)]
        )
        return MintResult(problems=[problem])


def _mint_source(source: Source, out: Path, settings: Settings, options: MintOptions) -> MintResult:
    with open_workspace(source, out, settings, options.only) as workspace:
        return Minter(workspace, out, options).mint()


def _mint_many(
    sources: list[Source], out: Path, settings: Settings, options: MintOptions, ray: str | None
) -> Iterable[MintResult]:
    out.mkdir(parents=True, exist_ok=True)
    if not ray:
        return (mint_or_record(each, out, settings, options) for each in _announced(sources))
    with needing_extra("ray", "--ray"):
        from espressogym.factory.cluster import run_on_cluster
    return run_on_cluster(ray, mint_or_record, sources, out, settings, options)


def _announced(sources: list[Source]) -> Iterator[Source]:
    for number, source in enumerate(sources, start=1):
        log.info("Repository %d of %d: %s", number, len(sources), source.identity)
        yield source


def _merge(results: Iterable[MintResult]) -> MintResult:
    merged = MintResult()
    for result in results:
        merged.bundles += result.bundles
        merged.outcomes += result.outcomes
        merged.problems += result.problems
    return merged


def _list_qualified(out: Path, settings: Settings) -> None:
    """Earlier bundles stay, as someone may be using them. This file says what is current."""
    paths = (outcome.config_path for outcome in Ledger(out, settings).cases())
    listing = "".join(f"{path}\n" for path in paths if path and (out / path).is_file())
    write_atomically(out / "qualified.txt", listing.encode())
