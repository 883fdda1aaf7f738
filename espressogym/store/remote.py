"""The place where a release lies: a folder, a web server or an S3-compatible store."""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from obstore.exceptions import (
    BaseError,
    NotSupportedError,
    PermissionDeniedError,
    UnauthenticatedError,
)
from obstore.store import HTTPStore, LocalStore, S3Store

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.release import Pin
from espressogym.store.blobs import sha256_of
from espressogym.store.layout import HEAD, PAGE

if TYPE_CHECKING:
    from obstore import GetResult
    from obstore.store import ClientConfig, RetryConfig

TRANSFERS = 8
_CHUNK = 256 << 10
# The default timeout covers a whole transfer, which would cut large files off.
_CLIENT: "ClientConfig" = {"allow_http": True, "timeout": "1day", "read_timeout": "120s"}
_RETRY: "RetryConfig" = {"max_retries": 4, "retry_timeout": timedelta(minutes=1)}
_ADDRESSES = "Give a folder, an http(s):// address or s3://BUCKET/PREFIX."
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
}


class TransferError(EspressoGymError):
    pass


class NotThere(TransferError):
    pass


class Cancelled(Exception):
    pass


def is_url(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", location))


class Remote:
    """Nothing is touched until it is needed, so what is cached opens without it."""

    def __init__(self, location: str) -> None:
        self._address = location.removesuffix(f"/{PAGE}").removesuffix(f"/{HEAD}")
        scheme, _, rest = self._address.partition("://") if is_url(location) else ("", "", "")
        self.folder: Path | None = None
        if scheme in ("", "file"):
            name = url2pathname(urlsplit(self._address).path) if scheme else self._address
            self.folder = Path(name).expanduser().resolve()
        elif scheme not in ("http", "https", "s3"):
            raise TransferError(f"{scheme}:// is not supported. {_ADDRESSES}")
        # A password stays out of messages and selections.
        self.location = str(self.folder or _without_password(f"{scheme}://{rest.rstrip('/')}"))

    def read(self, path: str, limit: int) -> bytes:
        with self._translating("read", path):
            result = self._store.get(path)
            if result.meta["size"] > limit:
                raise TransferError(f"{self.location}/{path} is too large to be what it should be.")
            return bytes(result.bytes())

    def size(self, path: str) -> int | None:
        try:
            with self._translating("read", path):
                return self._store.head(path)["size"]
        except NotThere:
            return None

    def download(self, pin: Pin, partial: Path, stop: threading.Event) -> None:
        """Completes `partial` from wherever an earlier try left off, and checks its hash."""
        offset = partial.stat().st_size if partial.exists() else 0
        for start in dict.fromkeys([min(offset, pin.size), 0]):
            with self._translating("read", pin.path):
                self._append(pin, partial, start, stop)
            if sha256_of(partial) == pin.sha256:
                return
        partial.unlink()
        raise self._damaged(pin)

    def upload(self, path: str, content: Path | bytes) -> None:
        """Readers see the old file or the new one."""
        with self._translating("write", path):
            if self.folder:
                self._store.put(path, content)
                return
            kind = _CONTENT_TYPES.get(Path(path).suffix, "application/octet-stream")
            lasting = "no-cache" if path in (HEAD, PAGE) else "max-age=31536000, immutable"
            self._store.put(
                path,
                content,
                attributes={"Content-Type": kind, "Cache-Control": lasting},
                # WebDAV has no multipart upload.
                use_multipart=None if isinstance(self._store, S3Store) else False,
            )

    @cached_property
    def _store(self) -> HTTPStore | LocalStore | S3Store:
        if self.folder:
            if not self.folder.is_dir():
                raise NotThere(f"There is no folder {self.folder}. Check the path.")
            return LocalStore(self.folder)
        kind = S3Store if self._address.startswith("s3:") else HTTPStore
        try:
            return kind.from_url(self._address, client_options=_CLIENT, retry_config=_RETRY)
        except (BaseError, ValueError) as error:
            raise TransferError(
                f"Cannot use {self.location}: {_cause(error)}. {_ADDRESSES}"
            ) from None

    def _append(self, pin: Pin, partial: Path, start: int, stop: threading.Event) -> None:
        with partial.open("ab") as file:
            if start < pin.size:
                result = self._get_from(pin, start)
                if result.meta["size"] != pin.size:
                    raise self._damaged(pin)
                file.truncate(result.range[0])
                for chunk in result.stream(min_chunk_size=_CHUNK):
                    if stop.is_set():
                        raise Cancelled
                    file.write(chunk)

    def _get_from(self, pin: Pin, start: int) -> "GetResult":
        try:
            return self._store.get(pin.path, options={"range": {"offset": start}} if start else {})
        except NotSupportedError:
            # Simple web servers know no ranges.
            return self._store.get(pin.path)

    def _damaged(self, pin: Pin) -> TransferError:
        return TransferError(
            f"{self.location}/{pin.path} is damaged: it does not match its hash. "
            "Have it published again with --repair."
        )

    @contextmanager
    def _translating(self, verb: str, path: str) -> Iterator[None]:
        start = f"Cannot {verb} {self.location}/{path}"
        try:
            yield
        except FileNotFoundError:
            raise NotThere(f"{start}: not found. Check the address.") from None
        except (PermissionDeniedError, UnauthenticatedError):
            hint = "Check your access. For S3, set the AWS_* variables."
            raise TransferError(f"{start}: access is denied. {hint}") from None
        except BaseError as error:
            raise TransferError(f"{start}: {_cause(error)}. Run it again to resume.") from None


def pin_of(data: bytes, kind: str) -> Pin:
    return Pin(sha256=hashlib.sha256(data).hexdigest(), size=len(data), kind=kind)


def _cause(error: Exception) -> str:
    """obstore follows its first line with a dump of Rust structures."""
    return _without_password(str(error).partition("\n")[0])[:400].rstrip(".: ")


def _without_password(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)
