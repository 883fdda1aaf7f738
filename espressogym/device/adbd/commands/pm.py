"""The package manager's commands."""

import hashlib
from collections.abc import Awaitable, Callable, Iterator

from espressogym.device.adbd.packages import InstallFailure, Package, load_package
from espressogym.device.adbd.shell.process import Command, CommandError, Process
from espressogym.device.adbd.system import System

_OPTIONS_WITH_VALUE = ("--user", "-S", "-i", "--install-location", "--abi", "--pkg")
_Options = dict[str, str]


async def pm(process: Process) -> int:
    verb, *rest = process.arguments or [""]
    if verb not in _VERBS:
        await process.print(f"Unknown command: {verb}")
        return 255
    options: _Options = {}
    operands = []
    words = iter(rest)
    for word in words:
        if word.startswith("-") and word != "-":
            options[word] = next(words, "") if word in _OPTIONS_WITH_VALUE else ""
        else:
            operands.append(word)
    return await _VERBS[verb](process, options, operands)


async def _install(process: Process, options: _Options, operands: list[str]) -> int:
    if operands and operands[0] != "-":
        sha256 = _hash_file(process, operands[0])
    elif options.get("-S", "").isdecimal():
        sha256 = await _hash_input(process, int(options["-S"]))
    else:
        raise CommandError("Error: must either specify a package size or an APK file", 255)
    try:
        package = load_package(process.system.cache, sha256)
    except InstallFailure as failure:
        await process.print(f"Failure [{failure}]")
        return 1
    if "-g" in options:
        package.granted.update(package.permissions)
    await process.system.install(package)
    await process.print("Success")
    return 0


def _hash_file(process: Process, name: str) -> str:
    try:
        with process.files.open(process.path(name)) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        raise CommandError(f"Error: Unable to open file: {name}", 255) from None


async def _hash_input(process: Process, size: int) -> str:
    """The bytes are not kept: only an APK that the cache already has can be installed."""
    digest = hashlib.sha256()
    while size and (chunk := await process.io.stdin.read(size)):
        digest.update(chunk)
        size -= len(chunk)
    return digest.hexdigest()


def _named(process: Process, operands: list[str]) -> Package | None:
    if not operands:
        raise CommandError("Error: no package specified")
    return process.system.packages.get(operands[0])


async def _uninstall(process: Process, options: _Options, operands: list[str]) -> int:
    if not (package := _named(process, operands)):
        await process.print("Failure [DELETE_FAILED_INTERNAL_ERROR]")
        return 1
    await process.system.uninstall(package, keep_data="-k" in options)
    await process.print("Success")
    return 0


async def _clear(process: Process, options: _Options, operands: list[str]) -> int:
    if not (package := _named(process, operands)):
        raise CommandError("Failed")
    await process.system.clear(package)
    await process.print("Success")
    return 0


async def _path(process: Process, options: _Options, operands: list[str]) -> int:
    if package := _named(process, operands):
        await process.print(f"package:{package.device_path}")
    elif operands[0] == "android":
        await process.print("package:/system/framework/framework-res.apk")
    else:
        return 1
    return 0


async def _set_permission(process: Process, options: _Options, operands: list[str]) -> int:
    verb = process.arguments[0]
    package = _named(process, operands)
    if len(operands) < 2:
        raise CommandError("Error: no permission specified")
    permission = operands[1]
    thrown = f"\nException occurred while executing '{verb}':\njava.lang."
    if package is None:
        raise CommandError(f"{thrown}IllegalArgumentException: Unknown package: {operands[0]}", 255)
    if permission not in package.permissions:
        cause = f"Package {package.name} has not requested permission {permission}"
        raise CommandError(f"{thrown}SecurityException: {cause}", 255)
    if (verb == "grant") == (permission in package.granted):
        return 0
    if verb == "revoke":
        # Android kills an app that loses a permission.
        await process.system.force_stop(package.name)
    package.granted ^= {permission}
    await process.system.publish()
    return 0


async def _list(process: Process, options: _Options, operands: list[str]) -> int:
    kind, wanted = [*operands, "", ""][:2]
    packages = process.system.packages.values()
    if kind in ("package", "packages"):
        names = [] if "-3" in options else ["android"]
        for package in () if "-s" in options else packages:
            names.append(f"{package.device_path}=" * ("-f" in options) + package.name)
        shown = () if "-d" in options else names
        await process.print(*(f"package:{name}" for name in shown if wanted in name))
    elif kind == "instrumentation":
        for package in packages:
            for runner, target in package.instrumentations:
                short = runner.removeprefix(package.name)
                short = short if short.startswith(".") else runner
                if wanted in ("", target):
                    await process.print(f"instrumentation:{package.name}/{short} (target={target})")
    elif kind == "users":
        await process.print("Users:", "\tUserInfo{0:Owner:c13} running")
    else:
        raise CommandError(f"Error: unknown list type '{kind}'", 255)
    return 0


def describe_package(system: System, name: str) -> Iterator[str]:
    """What `dumpsys package NAME` prints."""
    if not (package := system.packages.get(name)):
        yield f"Unable to find package: {name}"
        return
    yield "Packages:"
    yield f"  Package [{name}] ({package.apk.stem[:7]}):"
    yield f"    codePath=/data/app/{name}"
    yield f"    versionCode={package.version_code}"
    yield f"    versionName={package.version_name}"
    yield f"    dataDir=/data/user/0/{name}"
    yield "    requested permissions:"
    yield from (f"      {permission}" for permission in package.permissions)
    yield "      runtime permissions:"
    yield from (f"        {permission}: granted=true" for permission in sorted(package.granted))


async def run_as(process: Process) -> int:
    if len(process.arguments) < 2:
        raise process.error("usage: run-as <package-name> <command> [<args>]")
    name, *argv = process.arguments
    if name not in process.system.packages:
        raise process.error(f"unknown package: {name}")
    shell = process.shell.fork()
    shell.folder = f"/data/data/{name}"
    return await shell.execute(argv, process.io)


_VERBS: dict[str, Callable[[Process, _Options, list[str]], Awaitable[int]]] = {
    "clear": _clear,
    "grant": _set_permission,
    "install": _install,
    "list": _list,
    "path": _path,
    "revoke": _set_permission,
    "uninstall": _uninstall,
}
COMMANDS: dict[str, Command] = {"pm": pm, "run-as": run_as}
