"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class EspressoGymError(Exception):
    """Names a cause and the next step. The CLI prints it without a traceback."""


def how_to_install(extra: str) -> str:
    # By its path: the name is on no package index, where it could be a stranger's.
    return f'In your clone of EspressoGym, run: pip install ".[{extra}]"'


@contextmanager
def needing_extra(extra: str, use: str) -> Iterator[None]:
    """Goes around the imports of an optional part."""
    try:
        yield
    except ImportError as error:
        raise EspressoGymError(f"{use} needs {error.name}. {how_to_install(extra)}") from None
