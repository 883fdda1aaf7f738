"""The device's files. App code shares the folder, so no link in it is ever followed."""

import errno
import io
import os
import posixpath
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDERS = ("/data/app", "/data/data", "/data/local/tmp", "/sdcard/Download")
_WRITABLE = ("/data/data/", "/data/local/tmp/", "/sdcard/")
_ALIASES = {
    "/data/user/0": "/data/data",
    "/mnt/sdcard": "/sdcard",
    "/storage/emulated/0": "/sdcard",
    "/storage/self/primary": "/sdcard",
}
_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def resolve(path: str, folder: str = "/") -> str:
    """The one absolute spelling of a device path. `..` stops at the root."""
    absolute = "/" + posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
    for alias, target in _ALIASES.items():
        if f"{absolute}/".startswith(f"{alias}/"):
            return target + absolute.removeprefix(alias)
    return absolute


class Filesystem:
    """Takes resolved paths, and raises OSError with the device's path in it."""

    def __init__(self, root: Path) -> None:
        for folder in _FOLDERS:
            (root / folder.lstrip("/")).mkdir(parents=True, exist_ok=True)
        self._root = os.open(root, _FOLDER_FLAGS)
        # Host files that appear read-only on the device: the installed APKs.
        self.mounts: dict[str, Path] = {}

    def stat(self, path: str) -> os.stat_result:
        if path in self.mounts:
            return self.mounts[path].stat()
        if self._mounted_in(path):
            return os.fstat(self._root)
        with self._parent(path) as (parent, name):
            return os.stat(name, dir_fd=parent, follow_symlinks=False)

    def mode(self, path: str) -> int:
        """Zero for what does not exist."""
        try:
            return self.stat(path).st_mode
        except OSError:
            return 0

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self.mode(path))

    def names(self, path: str) -> list[str]:
        if mounted := self._mounted_in(path):
            return mounted
        with self._parent(path) as (parent, name):
            folder = os.open(name, _FOLDER_FLAGS, dir_fd=parent)
            try:
                return sorted(os.listdir(folder))
            finally:
                os.close(folder)

    def open(self, path: str) -> io.FileIO:
        if path in self.mounts or path == os.devnull:
            return open(self.mounts.get(path, path), "rb", buffering=0)
        return open(self._open_regular(path, os.O_RDONLY), "rb", buffering=0)

    def create(self, path: str, *, append: bool = False) -> io.FileIO:
        if path == os.devnull:
            return open(path, "wb", buffering=0)
        _require_writable(path)
        flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if append else os.O_TRUNC)
        return open(self._open_regular(path, flags), "wb", buffering=0)

    def make_folder(self, path: str, *, parents: bool = False) -> None:
        if parents:
            if self.is_folder(path):
                return
            _require_writable(path)
            self.make_folder(posixpath.dirname(path), parents=True)
        with self._parent(path, changing=True) as (parent, name):
            os.mkdir(name, dir_fd=parent)

    def remove(self, path: str, *, recursive: bool = False) -> None:
        with self._parent(path, changing=True) as (parent, name):
            if recursive and self.is_folder(path):
                _remove_folder(parent, name)
            else:
                os.unlink(name, dir_fd=parent)

    def remove_if_present(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self.remove(path, recursive=True)

    def empty_shared_storage(self) -> None:
        for name in self.names("/sdcard"):
            self.remove(f"/sdcard/{name}", recursive=True)
        self.make_folder("/sdcard/Download")

    def remove_empty_folder(self, path: str) -> None:
        with self._parent(path, changing=True) as (parent, name):
            os.rmdir(name, dir_fd=parent)

    def rename(self, source: str, target: str) -> None:
        with (
            self._parent(target, changing=True) as (new_parent, new_name),
            self._parent(source, changing=True) as (old_parent, old_name),
        ):
            os.rename(old_name, new_name, src_dir_fd=old_parent, dst_dir_fd=new_parent)

    def _mounted_in(self, path: str) -> list[str]:
        if not path.startswith("/data/app"):
            return []
        inside = (mount for mount in self.mounts if mount.startswith(f"{path}/"))
        return sorted({mount.removeprefix(f"{path}/").partition("/")[0] for mount in inside})

    def _open_regular(self, path: str, flags: int) -> int:
        with self._parent(path) as (parent, name):
            # Without O_NONBLOCK, a named pipe would hang the daemon.
            descriptor = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o660, dir_fd=parent)
            mode = os.fstat(descriptor).st_mode
            if not stat.S_ISREG(mode):
                os.close(descriptor)
                raise _error(errno.EISDIR if stat.S_ISDIR(mode) else errno.EACCES, path)
            return descriptor

    @contextmanager
    def _parent(self, path: str, *, changing: bool = False) -> Iterator[tuple[int, str]]:
        """The open folder that holds `path`, and the name within it."""
        if "\0" in path:
            raise _error(errno.EINVAL, path)
        if changing:
            _require_writable(path)
        *folders, name = path[1:].split("/")
        parent = os.dup(self._root)
        try:
            for folder in folders:
                parent, outer = os.open(folder, _FOLDER_FLAGS, dir_fd=parent), parent
                os.close(outer)
            yield parent, name or "."
        except OSError as error:
            code = errno.EACCES if error.errno == errno.ELOOP else error.errno
            raise _error(code or errno.EIO, path) from None
        finally:
            os.close(parent)


def _remove_folder(parent: int, name: str) -> None:
    folder = os.open(name, _FOLDER_FLAGS, dir_fd=parent)
    try:
        # An app may have made it read-only, which shutil.rmtree cannot get past.
        os.fchmod(folder, 0o700)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                _remove_folder(folder, entry.name)
            else:
                os.unlink(entry.name, dir_fd=folder)
    finally:
        os.close(folder)
    os.rmdir(name, dir_fd=parent)


def _require_writable(path: str) -> None:
    if not path.startswith(_WRITABLE):
        raise _error(errno.EROFS, path)


def _error(code: int, path: str) -> OSError:
    return OSError(code, os.strerror(code), path)
