"""Finds the adb keys that are the user's own."""

import os
from collections.abc import Iterator
from pathlib import Path

import adbutils

from espressogym.device.adb import Server, translating_errors

_LENGTH_DELIMITED = 2


def own_adb_keys(server: Server) -> list[Path]:
    """The key in the user's home, and the server's if the user started it from another home."""
    reported = (Path(os.fsdecode(text)) for text in _status_strings(server))
    keys = {Path.home() / ".android/adbkey", *(path for path in reported if path.name == "adbkey")}
    return sorted(key for key in keys if os.path.isfile(key) and key.stat().st_uid == os.getuid())


def _status_strings(server: Server) -> Iterator[bytes]:
    with translating_errors("the adb server"), server.make_connection() as connection:
        connection.send_command("host:server-status")
        try:
            connection.check_okay()
        except adbutils.AdbError:
            return  # Older than platform-tools 35.
        message = iter(connection.read_exact(int(connection.read_exact(4), 16)))
    # A protobuf message that holds only varints and strings.
    while tag := _varint(message):
        value = _varint(message)
        if tag & 7 == _LENGTH_DELIMITED:
            yield bytes(next(message, 0) for _ in range(value))


def _varint(message: Iterator[int]) -> int:
    value = 0
    for index, byte in enumerate(message):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            break
    return value
