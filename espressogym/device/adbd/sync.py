"""The `sync:` service behind `adb push`, `adb pull` and `adb ls`, in its first version."""

import os
import posixpath
import stat
import struct
from contextlib import suppress

from espressogym.device.adbd.filesystem import Filesystem, resolve
from espressogym.device.adbd.streams import Reader, decode, encode
from espressogym.device.adbd.transport import Stream

_REQUEST = struct.Struct("<4sI")
_STATUS = struct.Struct("<III")
_MAX_PATH = 1024
_MAX_CHUNK = 64 * 1024


class _Refused(Exception):
    pass


async def serve_sync(files: Filesystem, stream: Stream) -> None:
    session = _Session(files, stream)
    try:
        while await session.answer():
            pass
    except _Refused as refusal:
        await session.reply(b"FAIL", encode(str(refusal)))


class _Session:
    def __init__(self, files: Filesystem, stream: Stream) -> None:
        self._files = files
        self._stream = stream
        self._reader = Reader(stream.read)

    async def answer(self) -> bool:
        kind, length = await self._request()
        if kind == b"QUIT":
            return False
        handlers = {
            b"STAT": self._stat,
            b"LIST": self._list,
            b"SEND": self._receive_file,
            b"RECV": self._send_file,
        }
        if kind not in handlers:
            raise _Refused(f"unknown command {int.from_bytes(kind, 'little'):08x}")
        if length > _MAX_PATH:
            raise _Refused("path too long")
        await handlers[kind](decode(await self._reader.exactly(length)))
        return True

    async def reply(self, kind: bytes, data: bytes = b"") -> None:
        await self._stream.write(_REQUEST.pack(kind, len(data)), data)

    async def _request(self) -> tuple[bytes, int]:
        kind, number = _REQUEST.unpack(await self._reader.exactly(_REQUEST.size))
        return kind, number

    def _status(self, path: str) -> bytes:
        try:
            found = self._files.stat(resolve(path))
            # adb asks with a trailing slash whether a link leads to a folder.
            if path.endswith("/") and not stat.S_ISDIR(found.st_mode):
                raise NotADirectoryError
        except OSError:
            return _STATUS.pack(0, 0, 0)
        return _STATUS.pack(
            found.st_mode, found.st_size & 0xFFFFFFFF, int(found.st_mtime) & 0xFFFFFFFF
        )

    async def _stat(self, path: str) -> None:
        await self._stream.write(b"STAT", self._status(path))

    async def _list(self, path: str) -> None:
        names = []
        with suppress(OSError):
            names = [".", "..", *self._files.names(resolve(path))]
        for name in map(encode, names):
            status = self._status(posixpath.join(path, decode(name)))
            await self._stream.write(b"DENT", status, struct.pack("<I", len(name)), name)
        await self._stream.write(b"DONE", bytes(16))

    async def _send_file(self, path: str) -> None:
        try:
            file = self._files.open(resolve(path))
        except OSError as error:
            raise _Refused(f"open failed: {error.strerror}") from None
        with file:
            while chunk := file.read(_MAX_CHUNK):
                await self.reply(b"DATA", chunk)
        await self.reply(b"DONE")

    async def _receive_file(self, request: str) -> None:
        name, _, mode = request.rpartition(",")
        if not mode.isdecimal():
            raise _Refused("bad mode")
        path = resolve(name)
        try:
            if stat.S_ISLNK(int(mode) & 0xFFFF):
                raise PermissionError(0, "Permission denied")
            self._files.make_folder(posixpath.dirname(path), parents=True)
            file = self._files.create(path)
        except OSError as error:
            # The client reads the answer only after it has sent everything.
            while not isinstance(await self._chunk_or_time(), int):
                pass
            raise _Refused(f"couldn't create file: {error.strerror}") from None
        try:
            with file:
                while not isinstance(item := await self._chunk_or_time(), int):
                    file.write(item)
                if path != os.devnull:
                    os.utime(file.fileno(), (item, item))
        except BaseException:
            with suppress(OSError):
                self._files.remove(path)
            raise
        await self.reply(b"OKAY")

    async def _chunk_or_time(self) -> bytes | int:
        kind, number = await self._request()
        if kind == b"DONE":
            return number
        if kind != b"DATA" or number > _MAX_CHUNK:
            raise _Refused("invalid data message")
        return await self._reader.exactly(number)
