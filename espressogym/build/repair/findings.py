"""Complaints that Gradle cannot make, worded for the repair rules."""

import re
from collections.abc import Sequence
from pathlib import Path

from espressogym.build.diagnosis import compile_errors
from espressogym.build.projects import module_folder, read_build_file
from espressogym.build.repair.site import Site
from espressogym.build.runner import Attempt

_TEST = re.compile(r"@Test\b")


def unlisted_modules(site: Site, attempt: Attempt, wanted: Sequence[Path]) -> str:
    """Only if no wanted test is in the build, since a module may be left out for being broken."""
    if attempt.reports:
        return ""
    listed = {site.root, *(module.folder for module in attempt.modules)}
    folders = {module_folder(site.root, file) for file in wanted} - listed
    return "".join(f"Not in the settings: {f.relative_to(site.root)}\n" for f in sorted(folders))


def broken_tests(site: Site, attempt: Attempt, wanted: Sequence[Path]) -> str:
    """Test classes that nobody asked for, and that keep the others from compiling."""
    broken = {error.path for error in compile_errors(attempt.outcome.output)}
    if not broken.isdisjoint(wanted):
        return ""
    return "".join(
        f"Broken test: {path.relative_to(site.root)}\n"
        for path in sorted(broken)
        if path.is_relative_to(site.root) and site.tree.holds(path) and path.is_file()
        if _TEST.search(read_build_file(path))
    )
