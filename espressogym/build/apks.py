"""Builds the APKs of the modules that own some test files, repairing the build as needed."""

import time
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from espressogym.build.companions import store_instrumentation
from espressogym.build.diagnosis import diagnose, limit_failure, output_of_module
from espressogym.build.memory import RecipeMemory
from espressogym.build.recipe import first_recipe
from espressogym.build.repair.engine import repair
from espressogym.build.repair.findings import broken_tests, unlisted_modules
from espressogym.build.repair.site import Site
from espressogym.build.reports import ModuleOutline, VariantReport
from espressogym.build.result import BuildFailure, BuildResult, ModuleBuild, Repair, Toolchain
from espressogym.build.rules import load_rules
from espressogym.build.runner import Attempt, ProjectRunner
from espressogym.build.tree import BuildTree
from espressogym.spec.errors import needing_extra
from espressogym.spec.settings import Settings
from espressogym.store.blobs import BlobStore
from espressogym.toolchain.slots import build_slot

if TYPE_CHECKING:
    from espressogym.build.repair.model import RepairModel

MAX_ATTEMPTS = 40


class ProjectBuilder:
    """Builds in place, so `root` must lie in a working copy. Use it from one thread.

    A failed build is a result. Only a fault of this machine's toolchain raises.
    `own_home` takes the place of the Gradle home that projects share.
    """

    def __init__(self, root: Path, settings: Settings, own_home: Path | None = None) -> None:
        self._root = root.resolve()
        self._settings = settings
        self._tree = BuildTree(self._root)
        self._runner = ProjectRunner(self._root, self._tree, settings, own_home)
        self._memory = RecipeMemory(self._root, self._tree, settings)
        self._recipe = self._memory.recall() or first_recipe(self._root, settings)
        self._site = Site(self._root, self._tree, self._recipe, self._runner)
        self._model = _repair_model(self._site, settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def build(self, test_files: Iterable[Path], *, compile_only: bool = False) -> BuildResult:
        """With `compile_only`, stops once the tests compile, and gives no APKs."""
        files = sorted({(self._root / file).resolve() for file in test_files})
        with build_slot(self._settings):
            started = time.monotonic()
            attempt = self._build_with_repairs(files, compile_only)
        reports = attempt.reports or ()
        modules = [self._module_build(report, attempt) for report in reports]
        if attempt.reports is None:
            failure = self._failure(attempt, attempt.outcome.output)
            modules = [ModuleBuild(module="", variant="", test_files=tuple(files), failure=failure)]
        owned = {file for module in modules for file in module.test_files}
        assert self._runner.sdk
        return BuildResult(
            modules=tuple(modules),
            not_in_build=tuple(file for file in files if file not in owned),
            repairs=(*self._recipe.repairs, *_adjustments(reports)),
            toolchain=Toolchain(
                jdk=self._recipe.jdk,
                gradle=self._recipe.gradle,
                agp=reports[0].agp if reports else None,
                sdk=self._runner.sdk.kind,
            ),
            seconds=time.monotonic() - started,
        )

    def outline(self) -> tuple[ModuleOutline, ...] | BuildFailure:
        """The Android modules as Gradle evaluates them. Nothing of theirs is compiled."""
        with build_slot(self._settings):
            attempt = self._build_with_repairs([], compile_only=True)
        return attempt.modules if attempt.ok else self._failure(attempt, attempt.outcome.output)

    def _build_with_repairs(self, files: list[Path], compile_only: bool) -> Attempt:
        seconds = self._settings.build_timeout_seconds
        all_or_none = True
        for _ in range(MAX_ATTEMPTS):
            attempt = self._runner.attempt(
                self._recipe,
                files,
                compile_only=compile_only,
                all_or_none=all_or_none,
                seconds=seconds,
            )
            seconds -= attempt.outcome.seconds
            if attempt.outcome.exceeded or seconds <= 0:
                break
            if attempt.ok:
                if not repair(unlisted_modules(self._site, attempt, files), self._site):
                    break
            elif self._repair(attempt, files):
                self._memory.keep(self._recipe)
            elif all_or_none and attempt.has_unresolved_and_sound_modules:
                all_or_none = False
            else:
                break
        return attempt

    def _repair(self, attempt: Attempt, files: list[Path]) -> bool:
        if repair(attempt.complaints + broken_tests(self._site, attempt, files), self._site):
            return True
        if not self._model:
            return False
        failure = diagnose(attempt.complaints)
        # No build file mends the machine, the network or a source file.
        if failure.kind in ("host", "network") or failure.compile_errors:
            return False
        return self._model.repair(failure.message)

    def _module_build(self, report: VariantReport, attempt: Attempt) -> ModuleBuild:
        instrumentation = failure = None
        if not report.done:
            own_output = output_of_module(attempt.outcome.output, report.module)
            failure = self._failure(attempt, "\n".join(report.unresolved) or own_output)
        elif report.test:
            try:
                instrumentation = store_instrumentation(
                    report.app, report.test, BlobStore(self._settings), self._runner.checked
                )
            except (ValueError, LookupError, zipfile.BadZipFile) as error:
                message = f"The build's output cannot be used: {error}. Check its packaging."
                failure = BuildFailure(kind="project", message=message)
        return ModuleBuild(
            module=report.module,
            variant=report.variant,
            test_files=report.files,
            instrumentation=instrumentation,
            failure=failure,
        )

    def _failure(self, attempt: Attempt, output: str) -> BuildFailure:
        if attempt.outcome.exceeded:
            return limit_failure(attempt.outcome.exceeded)
        return diagnose(output, dead_hosts=self._recipe.dead_hosts)


def _repair_model(site: Site, settings: Settings) -> "RepairModel | None":
    if not (settings.model and settings.model_repairs):
        return None
    with needing_extra("label", "Repairing with a model"):
        from espressogym.build.repair.model import RepairModel
    return RepairModel(settings.model, site, settings)


def _adjustments(reports: Iterable[VariantReport]) -> list[Repair]:
    """The repairs that the init script makes unasked."""
    details = load_rules().adjustments
    made = {(name, report.module) for report in reports for name in report.repairs}
    return [
        Repair(rule=name, detail=f"{details[name]} for {module}")
        for name, module in sorted(made)
        if name in details
    ]
