"""The device's side of an adb connection: packets, the key check, and multiplexed streams."""

import asyncio
import itertools
import logging
import os
import struct
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, cast

from espressogym.device.adbd.auth import TOKEN_BYTES, KeyRing
from espressogym.device.adbd.streams import Bytes

Service = Callable[[str, "Stream"], Coroutine[Any, Any, None]]

_log = logging.getLogger(__name__)
_HEADER = struct.Struct("<6I")
_CNXN, _AUTH, _OPEN, _OKAY, _WRTE, _CLSE = struct.unpack("<6I", b"CNXNAUTHOPENOKAYWRTECLSE")
_AUTH_TOKEN, _AUTH_SIGNATURE = 1, 2
# From this version on, packets need no checksum.
_VERSION = 0x01000001
_MAX_PAYLOAD = 1 << 20
_MAX_HANDSHAKE_PAYLOAD = 4096
_HANDSHAKE_SECONDS = 30


class Endpoint:
    """What all connections to one device share."""

    def __init__(self, banner: str, keys: KeyRing, service: Service) -> None:
        self.banner = banner
        self.keys = keys
        self.service = service
        # Set while no adb server is attached.
        self.deserted = asyncio.Event()
        self.deserted.set()
        self._admitted: set[Transport] = set()

    def join(self, transport: "Transport") -> None:
        self._admitted.add(transport)
        self.deserted.clear()

    def leave(self, transport: "Transport") -> None:
        self._admitted.discard(transport)
        if not self._admitted:
            self.deserted.set()


class Transport(asyncio.Protocol):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._received = bytearray()
        self._token = os.urandom(TOKEN_BYTES)
        self._admitted = False
        self._streams: dict[int, Stream] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._ids = itertools.count(1)
        self.max_payload = _MAX_PAYLOAD

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        self._patience = asyncio.get_running_loop().call_later(_HANDSHAKE_SECONDS, transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        self._endpoint.leave(self)
        for stream in list(self._streams.values()):
            stream.on_closed()

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= _HEADER.size and not self._socket.is_closing():
            command, first, second, length, _, magic = _HEADER.unpack_from(received)
            limit = _MAX_PAYLOAD if self._admitted else _MAX_HANDSHAKE_PAYLOAD
            if magic != command ^ 0xFFFFFFFF or length > limit:
                self._socket.abort()
                return
            end = _HEADER.size + length
            if len(received) < end:
                return
            payload = bytes(memoryview(received)[_HEADER.size : end])
            del received[:end]
            handle = self._dispatch if self._admitted else self._shake_hands
            handle(command, first, second, payload)

    def send(self, command: int, first: int, second: int, *parts: Bytes) -> None:
        if self._socket.is_closing():
            return
        checksum = 0 if self._admitted else sum(map(sum, parts))
        length = sum(map(len, parts))
        header = _HEADER.pack(command, first, second, length, checksum, command ^ 0xFFFFFFFF)
        self._socket.write(b"".join((header, *parts)))

    def _shake_hands(self, command: int, first: int, second: int, payload: bytes) -> None:
        signed = command == _AUTH and first == _AUTH_SIGNATURE
        if signed and self._endpoint.keys.admits(self._token, payload):
            self.send(_CNXN, _VERSION, self.max_payload, self._endpoint.banner.encode())
            self._admitted = True
            self._patience.cancel()
            self._endpoint.join(self)
        elif command == _CNXN or signed:
            if command == _CNXN:
                self.max_payload = max(_MAX_HANDSHAKE_PAYLOAD, min(second, _MAX_PAYLOAD))
            self._token = os.urandom(TOKEN_BYTES)
            self.send(_AUTH, _AUTH_TOKEN, 0, self._token)
        # An offered public key gets no answer: adb shows "unauthorized", as for a phone.

    def _dispatch(self, command: int, remote: int, local: int, payload: bytes) -> None:
        if command == _OPEN:
            stream = Stream(self, next(self._ids), remote)
            self._streams[stream.local] = stream
            name = payload.rstrip(b"\0").decode(errors="surrogateescape")
            task = asyncio.get_running_loop().create_task(self._serve(name, stream))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif (known := self._streams.get(local)) is None:
            return
        elif command == _OKAY:
            known.on_acknowledged()
        elif command == _WRTE:
            known.on_data(payload)
        elif command == _CLSE:
            known.on_closed()

    async def _serve(self, name: str, stream: "Stream") -> None:
        try:
            await self._endpoint.service(name, stream)
            await stream.drain()
        except (ConnectionError, EOFError):
            pass
        except Exception:
            _log.exception("The service %r failed", name)
        finally:
            del self._streams[stream.local]
            stream.close()


class Stream:
    """One service's two-way byte stream. adb allows one unacknowledged packet each way."""

    def __init__(self, transport: Transport, local: int, remote: int) -> None:
        self.local = local
        self.on_hang_up: Callable[[], object] | None = None
        self._transport = transport
        self._remote = remote
        self._accepted = False
        self._closed = False
        self._incoming: deque[bytes] = deque()
        self._readable = asyncio.Event()
        self._outgoing: deque[Bytes] = deque()
        self._outgoing_bytes = 0
        self._sent = asyncio.Event()
        self._unacknowledged = False

    def accept(self) -> None:
        """A service that returns without this has refused the stream."""
        self._accepted = True
        self._transport.send(_OKAY, self.local, self._remote)

    async def read(self) -> bytes:
        """The next packet, or nothing once the host has closed."""
        while not self._incoming:
            if self._closed:
                return b""
            self._readable.clear()
            await self._readable.wait()
        if not self._closed:
            self._transport.send(_OKAY, self.local, self._remote)
        return self._incoming.popleft()

    async def write(self, *parts: Bytes) -> None:
        while self._outgoing_bytes >= self._transport.max_payload and not self._closed:
            await self._next_send()
        if self._closed:
            raise BrokenPipeError
        if not self._outgoing:
            # Deferred, so that a command's output and its exit status share a packet.
            asyncio.get_running_loop().call_soon(self._flush)
        self._outgoing.extend(parts)
        self._outgoing_bytes += sum(map(len, parts))

    async def drain(self) -> None:
        self._flush()
        while self._outgoing_bytes and not self._closed:
            await self._next_send()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._transport.send(_CLSE, self.local if self._accepted else 0, self._remote)

    def on_data(self, payload: bytes) -> None:
        if payload:
            self._incoming.append(payload)
            self._readable.set()

    def on_acknowledged(self) -> None:
        self._unacknowledged = False
        self._flush()

    def on_closed(self) -> None:
        self._closed = True
        self._readable.set()
        self._sent.set()
        if self.on_hang_up:
            self.on_hang_up()

    async def _next_send(self) -> None:
        self._sent.clear()
        await self._sent.wait()

    def _flush(self) -> None:
        if self._unacknowledged or self._closed:
            return
        room = self._transport.max_payload
        parts: list[Bytes] = []
        while self._outgoing and room:
            part = self._outgoing.popleft()
            if len(part) > room:
                self._outgoing.appendleft(memoryview(part)[room:])
                part = memoryview(part)[:room]
            parts.append(part)
            room -= len(part)
        if size := self._transport.max_payload - room:
            self._outgoing_bytes -= size
            self._unacknowledged = True
            self._transport.send(_WRTE, self.local, self._remote, *parts)
            self._sent.set()
