"""What pipeline/gradle/android.gradle says about each variant that it chose."""

from pathlib import Path

from espressogym.spec.record import Record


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
