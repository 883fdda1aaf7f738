"""Turns the output of a failed build into one classed message."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from espressogym.build.result import BuildFailure, CompileError
from espressogym.build.rules import load_rules
from espressogym.toolchain.gradle import what_went_wrong
from espressogym.toolchain.shell import Limit

_COMPILE_ERRORS = (
    re.compile(r"^e: file://(/.+?\.(?:kt|java)):(\d+):\d+ (.*)", re.M),
    re.compile(r"^e: (/.+?\.(?:kt|java)): \((\d+), \d+\): (.*)", re.M),
    re.compile(r"^e: \[ksp\] (/.+?\.(?:kt|java)):(\d+): (.*)", re.M),
    re.compile(r"^(/.+?\.java):(\d+): error: (.*)", re.M),
)
_LIMITS: dict[Limit, str] = {
    "time": "The build passed its time limit. Raise ESPRESSOGYM_BUILD_TIMEOUT_SECONDS.",
    "memory": "The build passed its memory limit. Raise ESPRESSOGYM_BUILD_MEMORY_MB.",
    "output": "The build printed without end. Run it by hand to see why.",
}


def limit_failure(limit: Limit) -> BuildFailure:
    return BuildFailure(kind="project" if limit == "output" else "host", message=_LIMITS[limit])


def diagnose(output: str, *, dead_hosts: Sequence[str] = ()) -> BuildFailure:
    cause = what_went_wrong(output)
    # A compiler quotes the project's own names, which may look like any fault.
    said = re.sub(r"(?m)^(?:e: |.*: error: ).*", "", cause)
    rule = next(rule for rule in load_rules().failure if rule.when.search(said))
    if rule.kind == "dependency" and dead_hosts:
        hosts = ", ".join(dead_hosts)
        return BuildFailure(
            kind="network",
            message=f"{cause}\nIt may be on {hosts}, which could not be reached. "
            "Check the network and HTTPS_PROXY, or set ESPRESSOGYM_MAVEN_MIRROR.",
        )
    return BuildFailure(
        kind=rule.kind, message=f"{cause}\n{rule.advice}", compile_errors=compile_errors(output)
    )


def compile_errors(output: str) -> tuple[CompileError, ...]:
    errors = (
        CompileError(
            path=Path(unquote(match[1]) if "file://" in match[0] else match[1]),
            line=int(match[2]),
            message=match[3].strip(),
        )
        for pattern in _COMPILE_ERRORS
        for match in pattern.finditer(output)
    )
    return tuple(dict.fromkeys(errors))


def output_of_module(output: str, module: str) -> str:
    """Only what the module's own tasks said, if one of them failed; otherwise everything."""
    own_task = re.escape(module.rstrip(":")) + r":[^:\s']+"
    starts = r"^(?=> Task :|FAILURE: |\* What went wrong:)"
    own = re.compile(rf"> Task {own_task}\s|\* What went wrong:\n[^\n]*task '{own_task}'")
    parts = [part for part in re.split(starts, output, flags=re.M) if own.match(part)]
    return "".join(parts) if any(part.startswith("*") for part in parts) else output
