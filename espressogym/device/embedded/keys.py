"""Finds the adb keys that are the user's own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from espressogym.device.adb import Server


def own_adb_keys(server: Server) -> list[Path]:
    """The key in the user's home, and the server's if the user started it with another HOME."""
    # This starts the server, which makes its key if there is none.
    server.states()
    keys = {home / ".android/adbkey" for home in (Path.home(), *_server_homes(server.port))}
    return sorted(key for key in keys if os.path.isfile(key))


def _server_homes(port: int) -> Iterator[Path]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, KeyError):
            if (
                process.name() == "adb"
                and process.uids().real == os.getuid()
                and any(each.laddr[1] == port for each in process.net_connections("tcp"))
            ):
                yield Path(process.environ()["HOME"])
