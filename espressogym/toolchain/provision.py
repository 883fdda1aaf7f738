"""Folders of the user's tool cache, each made once."""

import logging
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings
from espressogym.toolchain.locks import locked

_log = logging.getLogger(__name__)


class ToolchainError(EspressoGymError):
    """A tool cannot be fetched, built or run on this machine."""


def tools_folder(settings: Settings) -> Path:
    """Holds everything provisioned. Confined code may read it and never write it."""
    return settings.cache_dir / "tools"


def provision(
    name: str, settings: Settings, fill: Callable[[Path], object], *, title: str | None = None
) -> Path:
    """The folder called `name`, which `fill` fills on first use. `title` is shown meanwhile.

    `fill` gets an empty folder that is renamed into place once it returns, so a folder that
    exists is whole. Put in `name` whatever its content depends on.
    """
    folder = tools_folder(settings) / name
    if folder.is_dir():
        return folder
    flat_name = name.replace("/", "+")
    partial = tools_folder(settings) / ".partial" / flat_name
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        waiting = f"Waiting for another process to set up {title or name}"
        with locked(partial.with_name(f"{flat_name}.lock"), waiting):
            if not folder.is_dir():
                _fill(partial, fill, title)
                folder.parent.mkdir(parents=True, exist_ok=True)
                partial.rename(folder)
    except OSError as error:
        raise ToolchainError(
            f"Cannot set up {title or name} in {settings.cache_dir}: {error}. "
            "Free some space, or point ESPRESSOGYM_CACHE_DIR at a writable folder."
        ) from error
    return folder


def _fill(partial: Path, fill: Callable[[Path], object], title: str | None) -> None:
    # A killed run leaves its folder behind.
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    started = time.monotonic()
    if title:
        _log.info("Setting up %s (first use only)", title)
    try:
        fill(partial)
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    if title:
        _log.info("Set up %s in %.0f s", title, time.monotonic() - started)
