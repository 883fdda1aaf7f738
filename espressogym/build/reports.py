"""What pipeline/gradle/android.gradle says about the modules, and each variant that it chose."""

from pathlib import Path
from typing import Literal

from espressogym.spec.record import Record


class VariantOutline(Record):
    name: str
    # None if no instrumentation test can be built for it.
    runner: str | None


class ModuleOutline(Record):
    module: str
    kind: Literal["application", "library", "test"]
    folder: Path
    variants: tuple[VariantOutline, ...]


class ProjectOutline(Record):
    modules: tuple[ModuleOutline, ...]


class Output(Record):
    # Holds the APK and its output-metadata.json.
    folder: Path
    classes: tuple[Path, ...]
    libraries: tuple[Path, ...]


class VariantReport(Record):
    module: str
    variant: str
    files: tuple[Path, ...]
    agp: str
    repairs: tuple[str, ...]
    # Gradle's message for each dependency that it could not resolve.
    unresolved: tuple[str, ...]
    done: bool = False
    app: Output | None = None
    test: Output | None = None
