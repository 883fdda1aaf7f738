"""Checks of the machine itself. Each says what it found, or raises with the remedy."""

import os
import platform
import shutil
import tempfile
from pathlib import Path

import psutil

from espressogym.doctor.findings import Absent
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings
from espressogym.toolchain.git import git
from espressogym.toolchain.sdk import installed_sdk

_GB = 2**30
# The tools, the framework and one build of the samples.
_LEAST_FREE_GB = 4


def system(settings: Settings) -> str:
    found = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise Absent(f"{found}. Only Linux x86-64 is tested. If a check fails, use such a machine.")
    return f"{found}, {os.cpu_count()} cores"


def memory(settings: Settings) -> str:
    total = psutil.virtual_memory().total
    if total < settings.build_memory_mb << 20:
        raise EspressoGymError(
            f"A build may take {settings.build_memory_mb} MB, and the machine has {total >> 20}. "
            "Lower ESPRESSOGYM_BUILD_MEMORY_MB."
        )
    return f"{total / _GB:.0f} GB"


def cache(settings: Settings) -> str:
    remedy = "Point ESPRESSOGYM_CACHE_DIR at a writable folder with room."
    try:
        settings.cache_dir.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.cache_dir).close()
    except OSError as error:
        raise EspressoGymError(f"{settings.cache_dir}: {error.strerror}. {remedy}") from None
    free = shutil.disk_usage(settings.cache_dir).free / _GB
    found = f"{settings.cache_dir}, {free:.1f} GB free"
    if free < _LEAST_FREE_GB:
        raise EspressoGymError(f"{found}, and {_LEAST_FREE_GB} are needed. {remedy}")
    return found


def git_program(settings: Settings) -> str:
    if not shutil.which("git"):
        raise EspressoGymError("It is not on the PATH, and `mint` and `demo` need it. Install git.")
    return git(Path(tempfile.gettempdir()), "--version")


def android_sdk(settings: Settings) -> str:
    if home := installed_sdk():
        return str(home)
    raise Absent("Builds use a stand-in. For AIDL or the NDK, install one and set ANDROID_HOME.")
