"""What a build gives back."""

from pathlib import Path
from typing import Literal

from espressogym.spec.artifact import Instrumentation
from espressogym.spec.record import Record

FailureKind = Literal["host", "network", "dependency", "project"]


class CompileError(Record):
    path: Path
    line: int
    message: str


class BuildFailure(Record):
    kind: FailureKind
    # The cause, then the next step.
    message: str
    compile_errors: tuple[CompileError, ...] = ()


class Repair(Record):
    rule: str
    detail: str

    def __str__(self) -> str:
        return f"{self.rule}: {self.detail}"


class Toolchain(Record):
    jdk: int
    gradle: str
    # None if the build failed before AGP was loaded.
    agp: str | None
    sdk: Literal["installed", "stand-in"]


class ModuleBuild(Record):
    """One variant of one module. Both names are empty when the whole project failed."""

    module: str
    variant: str
    test_files: tuple[Path, ...]
    # Both are None after a compile-only build that passed.
    instrumentation: Instrumentation | None = None
    failure: BuildFailure | None = None


class BuildResult(Record):
    modules: tuple[ModuleBuild, ...]
    # Test files in no module's instrumentation source set.
    not_in_build: tuple[Path, ...]
    repairs: tuple[Repair, ...]
    toolchain: Toolchain
    # Without the wait for a build slot.
    seconds: float
