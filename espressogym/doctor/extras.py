"""Which of the package's extras are installed."""

from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, metadata, requires, version

from packaging.requirements import Requirement

from espressogym.doctor.findings import Finding
from espressogym.spec.errors import how_to_install


def examine_extras(package: str = "espressogym") -> Iterator[Finding]:
    needs = [Requirement(line) for line in requires(package) or ()]
    for extra in metadata(package).get_all("Provides-Extra") or ():
        if extra == "dev":
            continue
        own = [need for need in needs if need.marker and need.marker.evaluate({"extra": extra})]
        if unmet := [f"{need.name}{need.specifier}" for need in own if not _is_met(need)]:
            remedy = how_to_install(extra)
            yield Finding(f"extra {extra}", "absent", f"It needs {', '.join(unmet)}. {remedy}")
        else:
            found = ", ".join(f"{need.name} {version(need.name)}" for need in own)
            yield Finding(f"extra {extra}", "ok", found)


def _is_met(need: Requirement) -> bool:
    try:
        return need.specifier.contains(version(need.name), prereleases=True)
    except PackageNotFoundError:
        return False
