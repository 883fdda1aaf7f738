"""Runs other people's code where it sees only what it is given."""

import functools
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.toolchain.conda import ensure_package
from espressogym.toolchain.provision import ToolchainError, tools_folder

_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not all of /etc: package managers and services keep tokens there.
_CONFIGURATION = (
    *("alternatives", "fonts", "group", "hosts", "ld.so.cache", "localtime"),
    *("nsswitch.conf", "os-release", "passwd", "resolv.conf"),
)
_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}


class ConfinementError(ToolchainError):
    """This machine cannot confine a process, and the user has not chosen to trust it."""


@dataclass(frozen=True)
class Command:
    """For `Popen(command.argv, env=command.env, cwd=command.cwd)`."""

    argv: list[str]
    env: dict[str, str]
    cwd: Path | None
    is_confined: bool


def confined(
    argv: Sequence[str | Path],
    *,
    settings: Settings,
    read_only: Iterable[Path] = (),
    writable: Iterable[Path] = (),
    network: bool = False,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Command:
    """Wraps `argv` so that it sees the system's programs, the tools folder and the given paths.

    Paths keep their names, and the deeper of two nested ones decides. Nothing of the caller's
    environment is passed on. Without `network` it has a loopback of its own. It dies, with all
    that it started, when its process is killed or the *thread* that started it ends.
    """
    program = [str(part) for part in argv]
    environment = {**_ENVIRONMENT, **(env or {})}
    obstacle = confinement_obstacle(settings)
    if obstacle and settings.trust:
        return Command(program, environment, cwd, is_confined=False)
    if obstacle:
        raise ConfinementError(
            f"Cannot confine other people's code here: {obstacle}. If you trust that code, or "
            "this machine is disposable, pass --trust or set ESPRESSOGYM_TRUST=1."
        )
    mounts = {path.absolute(): "--bind" for path in writable}
    mounts |= {path.absolute(): "--ro-bind" for path in (tools_folder(settings), *read_only)}
    wrapper = _sandbox(_bubblewrap(settings))
    for path in sorted(mounts):
        wrapper += [mounts[path], str(path), str(path)]
    if network:
        wrapper.append("--share-net")
    wrapper += ["--chdir", str(cwd.absolute() if cwd else "/tmp")]
    return Command([*wrapper, "--", *program], environment, cwd, is_confined=True)


def confinement_obstacle(settings: Settings) -> str | None:
    """Why processes cannot be confined on this machine, or None if they can."""
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux"
    return _probe(_bubblewrap(settings))


def _bubblewrap(settings: Settings) -> Path:
    return ensure_package("bubblewrap", "bubblewrap", settings, title="bubblewrap") / "bin/bwrap"


@functools.cache
def _probe(bubblewrap: Path) -> str | None:
    trial = subprocess.run(
        [*_sandbox(bubblewrap), "true"], env=_ENVIRONMENT, capture_output=True, text=True
    )
    return (trial.stderr.strip() or "bubblewrap failed") if trial.returncode else None


def _sandbox(bubblewrap: Path) -> list[str]:
    # Without --cap-drop, code started by root could remount what is read-only.
    argv = [str(bubblewrap), "--unshare-all", "--die-with-parent", "--new-session"]
    argv += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in (*_PROGRAMS, *(f"/etc/{name}" for name in _CONFIGURATION)):
        argv += ["--ro-bind-try", path, path]
    return argv
