"""Lists what a source could build: its Gradle roots, modules, variants and test runners."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from espressogym.build.result import BuildFailure
from espressogym.catalog.checkout import Source
from espressogym.factory.workspace import open_workspace
from espressogym.spec.settings import Settings


class Variant(NamedTuple):
    root: str
    module: str
    kind: str
    variant: str
    runner: str | None


def outline(location: str, settings: Settings) -> Iterator[Variant | str]:
    """A text says why Gradle cannot evaluate a root."""
    with (
        tempfile.TemporaryDirectory(prefix="espressogym-") as scratch,
        open_workspace(Source(location), Path(scratch).resolve(), settings, ()) as workspace,
    ):
        for root in map(Path.as_posix, workspace.roots):
            with workspace.builder(root) as builder:
                modules = builder.outline()
            if isinstance(modules, BuildFailure):
                yield f"{Path(workspace.source.name, root)} cannot be read. {modules.message}"
                continue
            for module in modules:
                for variant in module.variants:
                    yield Variant(root, module.module, module.kind, variant.name, variant.runner)
