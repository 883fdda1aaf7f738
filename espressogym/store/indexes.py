"""Catalogs, shards and inventories, which are stored as gzipped JSON."""

import gzip
import zlib
from pathlib import Path
from typing import TypeVar

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import FormatError, Record
from espressogym.spec.release import MAX_INDEX_BYTES, Head
from espressogym.store.layout import HEAD
from espressogym.store.remote import NotThere, Remote

Stored = TypeVar("Stored", bound=Record)
_LIMIT = f"the limit of {MAX_INDEX_BYTES >> 20} MiB"


def zip_index(record: Record) -> bytes:
    data = record.model_dump_json().encode()
    if len(data) > MAX_INDEX_BYTES:
        raise EspressoGymError(
            f"A {type(record).__name__.lower()} would pass {_LIMIT}. "
            "Ask for more shards, or release fewer bundles at once."
        )
    return gzip.compress(data, compresslevel=4, mtime=0)


def read_index(kind: type[Stored], path: Path) -> Stored:
    name = f"The {kind.__name__.lower()} {path}"
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_INDEX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"{name} cannot be read: {error}. Make the release again.") from None
    if len(data) > MAX_INDEX_BYTES:
        raise FormatError(f"{name} is larger than {_LIMIT}.")
    return kind.parse(data, name)


def read_head(remote: Remote) -> Head:
    try:
        return Head.parse(remote.read(HEAD, 1 << 20), f"{remote.location}/{HEAD}")
    except NotThere:
        raise NotThere(
            f"There is no release at {remote.location}: it has no {HEAD}. Check the address, "
            "or make one with `espressogym release`."
        ) from None
