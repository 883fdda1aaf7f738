"""The checks in their order. One fault hides no other, and is not repeated by those above it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from espressogym.doctor import host, tools
from espressogym.doctor.extras import examine_extras
from espressogym.doctor.findings import Absent, Finding
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings, load_settings
from espressogym.toolchain.jdk import DEFAULT_JDK, has_jdk


class _Check(NamedTuple):
    name: str
    run: Callable[[Settings], str]
    needs: tuple[str, ...] = ()
    # On first use it downloads hundreds of megabytes.
    fetches: bool = False


_CHECKS = (
    _Check("system", host.system),
    _Check("memory", host.memory),
    _Check("cache", host.cache),
    _Check("git", host.git_program),
    _Check("confinement", tools.confinement, ("cache",)),
    _Check("adb", tools.adb),
    _Check("ledger", tools.ledger),
    _Check("maven", tools.maven, ("cache", "confinement"), fetches=True),
    _Check("embedded device", tools.embedded_device, ("cache", "confinement", "adb"), fetches=True),
    _Check("Android SDK", host.android_sdk),
    _Check("emulator", tools.emulator),
)


def examine(*, install: bool, trust: bool | None = None) -> Iterator[Finding]:
    """With `install`, the tools that first use would fetch are fetched now."""
    try:
        settings = load_settings(trust=trust)
    except EspressoGymError as error:
        yield Finding("settings", "failed", str(error))
        return
    yield Finding("settings", "ok", "valid")
    may_fetch = install or has_jdk(DEFAULT_JDK, settings)
    failed: set[str] = set()
    for check in _CHECKS:
        finding = _run(check, settings, failed, may_fetch)
        if finding.status == "failed":
            failed.add(check.name)
        yield finding
    yield from examine_extras()


def _run(check: _Check, settings: Settings, failed: set[str], may_fetch: bool) -> Finding:
    if causes := [name for name in check.needs if name in failed]:
        return Finding(check.name, "skipped", f"Mend {' and '.join(causes)} first.")
    if check.fetches and not may_fetch:
        detail = "First use fetches a JDK, Gradle and Android. To do so now, add --install."
        return Finding(check.name, "absent", detail)
    try:
        return Finding(check.name, "ok", check.run(settings))
    except Absent as error:
        return Finding(check.name, "absent", str(error))
    except (EspressoGymError, OSError) as error:
        return Finding(check.name, "failed", str(error))
