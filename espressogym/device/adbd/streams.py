"""Byte sources and sinks, as plain async callables."""

from collections.abc import AsyncIterator, Awaitable, Callable

Bytes = bytes | memoryview
# Gives the next chunk, and nothing at the end.
Read = Callable[[], Awaitable[bytes]]
Write = Callable[[Bytes], Awaitable[None]]

# The most that a command may hold in memory.
MAX_HELD_BYTES = 64 << 20


async def read_nothing() -> bytes:
    return b""


async def discard(data: Bytes) -> None:
    pass


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


class Capture:
    """A sink that keeps what it is given."""

    def __init__(self) -> None:
        self.data = bytearray()

    async def write(self, data: Bytes) -> None:
        if len(self.data) + len(data) > MAX_HELD_BYTES:
            raise BrokenPipeError
        self.data += data


class Reader:
    """Reads a source by count or by line."""

    def __init__(self, source: Read) -> None:
        self._source = source
        self._held = b""
        self._position = 0

    async def read(self, most: int = MAX_HELD_BYTES) -> bytes:
        if self._position == len(self._held):
            self._held, self._position = await self._source(), 0
        chunk = self._held[self._position : self._position + most]
        self._position += len(chunk)
        return chunk

    async def exactly(self, count: int) -> bytes:
        parts = []
        while count:
            parts.append(await self.read(count))
            if not parts[-1]:
                raise EOFError
            count -= len(parts[-1])
        return b"".join(parts)

    async def line(self) -> bytes:
        """The next line with its newline. An overlong one comes in parts."""
        line = bytearray()
        while not line.endswith(b"\n") and len(line) < MAX_HELD_BYTES:
            end = self._held.find(b"\n", self._position)
            # One byte of a fresh chunk is taken first, so that the search above can see the rest.
            count = end + 1 - self._position if end >= 0 else len(self._held) - self._position
            if not (chunk := await self.read(count or 1)):
                break
            line += chunk
        return bytes(line)

    async def lines(self) -> AsyncIterator[bytes]:
        while line := await self.line():
            yield line
