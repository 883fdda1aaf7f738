"""The file commands, worded as toybox words them."""

import errno
import hashlib
import os
import posixpath
import shutil
import stat
import time
from collections.abc import Iterator
from fnmatch import fnmatchcase

from espressogym.device.adbd.filesystem import Filesystem
from espressogym.device.adbd.shell.process import Command, Process


async def cat(process: Process) -> None:
    async for _, reader in process.inputs(process.options("u")[1]):
        while chunk := await reader.read():
            await process.io.stdout(chunk)


async def ls(process: Process) -> None:
    options, names = process.options("1AadhlRrt")
    pending = list(reversed(names or ["."]))
    titled = len(names) > 1 or "R" in options
    separator: list[str] = []
    while pending:
        name = pending.pop()
        path = process.path(name)
        try:
            if "d" in options or not process.files.is_folder(path):
                await process.print(_describe(process.files, path, name, options))
                continue
            children = _children(process.files, path, options)
            lines = [_describe(process.files, f"{path}/{c}", c, options) for c in children]
        except OSError as error:
            await process.complain(name, error)
            continue
        total = [f"total {len(lines)}"] if "l" in options else []
        await process.print(*separator, *[f"{name}:"] * titled, *total, *lines)
        separator = [""]
        if "R" in options:
            inside = (posixpath.join(name, c) for c in reversed(children) if c.strip("."))
            pending += [child for child in inside if process.files.is_folder(process.path(child))]


def _children(files: Filesystem, path: str, options: dict[str, str]) -> list[str]:
    shows_hidden = "a" in options or "A" in options
    names = [name for name in files.names(path) if shows_hidden or not name.startswith(".")]
    if "t" in options:
        names.sort(key=lambda name: -files.stat(posixpath.join(path, name)).st_mtime)
    names = [".", ".."] * ("a" in options) + names
    return names[::-1] if "r" in options else names


def _describe(files: Filesystem, path: str, name: str, options: dict[str, str]) -> str:
    found = files.stat("/" + posixpath.normpath(path).lstrip("/"))
    if "l" not in options:
        return name
    changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(found.st_mtime))
    return f"{stat.filemode(found.st_mode)} 1 root root {found.st_size} {changed} {name}"


async def rm(process: Process) -> None:
    options, names = process.options("fRr")
    if not names and "f" not in options:
        raise process.error("Needs 1 argument")

    def remove(path: str) -> None:
        if process.files.mode(path):
            process.files.remove(path, recursive="r" in options or "R" in options)
        elif "f" not in options:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))

    await process.each(names, remove)


async def mkdir(process: Process) -> None:
    options, names = process.options("m:p", least=1)
    await process.each(names, lambda path: process.files.make_folder(path, parents="p" in options))


async def rmdir(process: Process) -> None:
    await process.each(process.options("", least=1)[1], process.files.remove_empty_folder)


async def touch(process: Process) -> None:
    def update(path: str) -> None:
        with process.files.create(path, append=True) as file:
            if path != os.devnull:
                os.utime(file.fileno())

    await process.each(process.options("", least=1)[1], update)


async def chmod(process: Process) -> None:
    """Modes mean nothing here, as on /sdcard. Only a missing file is an error."""
    await process.each(process.options("R", least=2)[1][1:], process.files.stat)


async def move_or_copy(process: Process) -> None:
    options, (*sources, name) = process.options("afpRr", least=2)
    files, target = process.files, process.path(name)
    if len(sources) > 1 and not files.is_folder(target):
        raise process.error(f"'{name}' not directory")

    def transfer(source: str) -> None:
        into = files.is_folder(target)
        destination = posixpath.join(target, posixpath.basename(source)) if into else target
        if process.name == "mv":
            files.rename(source, destination)
        elif f"{destination}/".startswith(f"{source.rstrip('/')}/"):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        else:
            _copy(files, source, destination, recursive=bool(options.keys() & set("aRr")))

    await process.each(sources, transfer)


def _copy(files: Filesystem, source: str, target: str, *, recursive: bool) -> None:
    if recursive and files.is_folder(source):
        files.make_folder(target, parents=True)
        for name in files.names(source):
            _copy(files, f"{source}/{name}", f"{target}/{name}", recursive=True)
        return
    with files.open(source) as original, files.create(target) as duplicate:
        shutil.copyfileobj(original, duplicate)


async def find(process: Process) -> None:
    words = list(process.arguments)
    roots = []
    while words and not words[0].startswith("-"):
        roots.append(words.pop(0))
    tests = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) % 2 or tests.keys() - {"-maxdepth", "-name", "-type"}:
        raise process.error(f"bad arg '{words[-1]}'")

    def walk(name: str, depth: int) -> Iterator[str]:
        path = process.path(name)
        kind = "d" if stat.S_ISDIR(process.files.stat(path).st_mode) else "f"
        named = fnmatchcase(posixpath.basename(path), tests.get("-name", "*"))
        if named and tests.get("-type", kind) == kind:
            yield name
        for child in process.files.names(path) if kind == "d" and depth else ():
            yield from walk(posixpath.join(name, child), depth - 1)

    for root in roots or ["."]:
        await process.print(*walk(root, process.integer(tests.get("-maxdepth", "100"))))


async def checksum(process: Process) -> None:
    algorithm = process.name.removesuffix("sum")
    async for name, reader in process.inputs(process.options("")[1]):
        apk = process.files.mounts.get(process.path(name))
        if apk and algorithm == "sha256":
            # An installed APK is named by this hash, and every reset asks for it.
            await process.print(f"{apk.stem}  {name}")
            continue
        digest = hashlib.new(algorithm)
        while chunk := await reader.read():
            digest.update(chunk)
        await process.print(f"{digest.hexdigest()}  {name}")


COMMANDS: dict[str, Command] = {
    "cat": cat,
    "chmod": chmod,
    "cp": move_or_copy,
    "find": find,
    "ls": ls,
    "md5sum": checksum,
    "mkdir": mkdir,
    "mv": move_or_copy,
    "rm": rm,
    "rmdir": rmdir,
    "sha1sum": checksum,
    "sha256sum": checksum,
    "touch": touch,
}
