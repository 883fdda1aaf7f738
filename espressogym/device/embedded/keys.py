"""Finds the adb keys that are the user's own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from espressogym.device.adb import Server


def own_public_keys(server: Server) -> Iterator[tuple[int, int]]:
    """Of the key in the user's home, and of the server's if it was started with another HOME."""
    # This starts the server, which makes its key if there is none.
    server.states()
    for home in {Path.home(), *_server_homes(server.port)}:
        with suppress(OSError, ValueError):
            text = (home / ".android/adbkey").read_bytes()
            # Validation guards signing, and takes 50 ms.
            key = load_pem_private_key(text, None, unsafe_skip_rsa_key_validation=True)
            if isinstance(key, RSAPrivateKey):
                public = key.public_key().public_numbers()
                yield public.n, public.e


def _server_homes(port: int) -> Iterator[Path]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, KeyError):
            if (
                process.name() == "adb"
                and process.uids().real == os.getuid()
                and any(each.laddr[1] == port for each in process.net_connections("tcp"))
            ):
                yield Path(process.environ()["HOME"])
