"""Programs from conda-forge."""

import asyncio
import logging
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from espressogym.spec.settings import Settings
from espressogym.toolchain.provision import ToolchainError, provision, tools_folder

if TYPE_CHECKING:
    from rattler import RepoDataRecord

_CHANNELS = ["conda-forge"]
_log = logging.getLogger(__name__)


def ensure_package(
    name: str, spec: str, settings: Settings, *, title: str, dependencies: bool = True
) -> Path:
    """The prefix `name`, holding the newest package that matches `spec`."""

    async def install(partial: Path) -> None:
        import rattler

        records = await (_solve(spec, settings) if dependencies else _newest(spec, settings))
        _log.info("Fetching %d MB", sum(record.size or 0 for record in records) >> 20)
        await rattler.install(
            records,
            partial,
            cache_dir=settings.cache_dir / "conda" / "packages",
            show_progress=False,
            alternative_target_prefix=tools_folder(settings) / name,
        )

    return provision(name, settings, lambda partial: _run(install(partial), title), title=title)


async def _solve(spec: str, settings: Settings) -> list["RepoDataRecord"]:
    import rattler

    return await rattler.solve(
        _CHANNELS,
        [spec],
        gateway=rattler.Gateway(settings.cache_dir / "conda" / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )


async def _newest(spec: str, settings: Settings) -> list["RepoDataRecord"]:
    import rattler

    gateway = rattler.Gateway(settings.cache_dir / "conda" / "index")
    found = await gateway.query(
        _CHANNELS, [rattler.Subdir.current(), "noarch"], [spec], recursive=False
    )
    records = [record for part in found for record in part if "__win" not in record.depends]
    if not records:
        raise LookupError(f"nothing matches {spec}")
    return [max(records, key=lambda record: (record.version, record.build_number))]


def _run(work: Coroutine[Any, Any, None], title: str) -> None:
    # On a thread of its own, since the caller (a notebook, a trainer) may be inside an event loop.
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as pool:
        task = loop.create_task(work)
        try:
            pool.submit(loop.run_until_complete, task).result()
        except Exception as error:  # rattler's errors have no common base
            raise ToolchainError(
                f"Cannot get {title} from conda-forge: {str(error).strip()}. "
                "Check the network, HTTPS_PROXY and SSL_CERT_FILE, then run the command again."
            ) from error
        finally:
            # Ctrl-C must not wait for the download.
            loop.call_soon_threadsafe(task.cancel)
