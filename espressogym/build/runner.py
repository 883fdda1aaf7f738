"""Runs Gradle in one project the way that a recipe says."""

import json
import re
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from espressogym.build.recipe import WRAPPER_JAR, Recipe
from espressogym.build.reports import ModuleOutline, ProjectOutline, VariantReport
from espressogym.build.rules import load_rules
from espressogym.build.tree import BuildTree
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.aapt2 import ensure_aapt2
from espressogym.toolchain.gradle import GradleSession, GradleSetup, ensure_gradle
from espressogym.toolchain.jdk import ensure_jdk
from espressogym.toolchain.maven import write_resolver
from espressogym.toolchain.sdk import AndroidSdk, ensure_sdk
from espressogym.toolchain.shell import Outcome

_TRAINER = shipped("android_sdk_kotlin/trainer")
# Compiler plugins that run inside the daemon (kapt, Error Prone) reach into javac.
_JAVAC_PACKAGES = (
    *("api", "code", "comp", "file", "jvm", "main"),
    *("model", "parser", "processing", "tree", "util"),
)


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    # None if the project failed before its modules were known.
    reports: tuple[VariantReport, ...] | None
    modules: tuple[ModuleOutline, ...] = ()

    @property
    def ok(self) -> bool:
        return self.reports is not None and all(report.done for report in self.reports)

    @property
    def has_unresolved_and_sound_modules(self) -> bool:
        return {bool(report.unresolved) for report in self.reports or ()} == {True, False}

    @property
    def complaints(self) -> str:
        """What went wrong, less the warnings, which could set off a repair that is not needed."""
        unresolved = [text for report in self.reports or () for text in report.unresolved]
        output = "" if self.outcome.ok else self.outcome.output
        progress, failed, account = output.partition("\nFAILURE: ")
        errors = re.findall(r"^e: .*|^.*\berror: .*", progress, re.M) if failed else [progress]
        return "\n".join([*unresolved, *errors, account, ""])


class ProjectRunner:
    """Keeps its daemon for as long as the recipe's tools stay the same."""

    def __init__(
        self, root: Path, tree: BuildTree, settings: Settings, own_home: Path | None = None
    ) -> None:
        self.sdk: AndroidSdk | None = None
        self._root = root
        self._tree = tree
        self._settings = settings
        self._scratch = tempfile.TemporaryDirectory(prefix="espressogym-build-")
        self._exchange = Path(self._scratch.name).resolve()
        self._home = own_home or settings.cache_dir / "gradle" / "projects"
        self._session: GradleSession | None = None
        self._sdk_parts: object = None

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._scratch.cleanup()

    def checked(self, path: Path) -> Path:
        """A build could name any file of the user's as its output, or link to one."""
        real = path.resolve()
        inside = self._tree.holds(real) or any(
            map(real.is_relative_to, [self._home, self._exchange])
        )
        if not inside or not (real.is_file() or real.is_dir()):
            raise ValueError(f"{path} is missing, or lies outside the working copy")
        return real

    def attempt(
        self,
        recipe: Recipe,
        test_files: Sequence[Path],
        *,
        compile_only: bool,
        all_or_none: bool,
        seconds: float,
    ) -> Attempt:
        """With `all_or_none`, nothing is built while any module lacks a dependency."""
        reports = Path(tempfile.mkdtemp(dir=self._exchange))
        outcome = self._session_for(recipe).run(
            ["espressogymBuild", "--continue", "--no-configure-on-demand", *self._options(recipe)],
            scripts=["versions.gradle", "testable.gradle", "android.gradle"],
            request={
                "deadHosts": recipe.dead_hosts,
                "substitutions": recipe.substitutions,
                "switches": recipe.switches,
                "unlistedModules": recipe.unlisted_modules,
                "brokenTests": [self._root / name for name in recipe.broken_tests],
                "testFiles": test_files,
                "compileOnly": compile_only,
                "allOrNone": all_or_none,
                "reports": reports,
                "markerSources": _TRAINER / "markers",
                "episodeSources": _TRAINER / "episode",
                "placeholders": shipped("pipeline/gradle/placeholders"),
                "debugKeystore": self._home / ".android" / "debug.keystore",
                "preferredFlavors": load_rules().preferred_flavors,
            },
            seconds=seconds,
        )
        if not (reports / "planned").exists():
            return Attempt(outcome, None)
        files = map(self.checked, sorted(reports.glob("*.json")))
        outline = ProjectOutline.read(self.checked(reports / "planned"))
        return Attempt(outcome, tuple(map(VariantReport.read, files)), outline.modules)

    def published_versions(self, recipe: Recipe, modules: Collection[str]) -> dict[str, list[str]]:
        """The versions of each group:name that the usual repositories list."""
        project = write_resolver(self._exchange, {"modules": sorted(modules), "plugins": True})
        outcome = self._session_for(recipe).run(
            ["--project-dir", str(project), "versions"], request={"deadHosts": recipe.dead_hosts}
        )
        if not outcome.ok:
            return {}
        return dict(json.loads(self.checked(project / "answer.json").read_bytes()))

    def _options(self, recipe: Recipe) -> list[str]:
        jdks = [str(ensure_jdk(major, self._settings)) for major in recipe.other_jdks]
        properties = {
            "android.builder.sdkDownload": "false",
            # A substitute for Gradle or AGP may lie just outside the pairs that AGP allows.
            "android.overrideVersionCheck": "true",
            # As an IDE does. A library's dex then no longer depends on what it is used with, so
            # projects share it; the price is that the APK needs Android 8.
            "android.injected.build.api": "26",
            "android.injected.testOnly": "false",
            "org.gradle.java.installations.paths": ",".join(jdks),
            "org.gradle.java.installations.auto-detect": "false",
            # Kotlin targets the JDK that runs it by default, and that JDK is our choice.
            "kotlin.jvm.target.validation.mode": "ignore",
            **recipe.properties,
        }
        if recipe.aapt2:
            aapt2 = ensure_aapt2(recipe.aapt2, self._settings)
            properties["android.aapt2FromMavenOverride"] = str(aapt2)
        options = [f"-P{name}={value}" for name, value in properties.items()]
        if "unverified" in recipe.switches:
            options.append("--dependency-verification=off")
        return [*options, "--warning-mode=none"]

    def _session_for(self, recipe: Recipe) -> GradleSession:
        settings = self._settings
        self.sdk = ensure_sdk(
            recipe.api_levels, recipe.build_tools, settings, recipe.hidden_methods
        )
        opens = [f"jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED" for name in _JAVAC_PACKAGES]
        setup = GradleSetup(
            self._root,
            self._root / WRAPPER_JAR
            if recipe.use_wrapper
            else ensure_gradle(recipe.gradle, settings),
            ensure_jdk(recipe.jdk, settings),
            self._home,
            foreign=True,
            android_home=self.sdk.home,
            read_only=(_TRAINER, self._tree.git) if self._tree.git else (_TRAINER,),
            writable=(self._tree.top, self._exchange),
            jvm_options=("-Xss4m", *(f"--add-opens={target}" for target in opens)),
        )
        # AGP lists an SDK's content once in a daemon's life.
        sdk_parts = (tuple(recipe.api_levels), tuple(recipe.build_tools))
        if not (self._session and self._session.setup == setup and self._sdk_parts == sdk_parts):
            if self._session:
                self._session.close()
            self._session, self._sdk_parts = GradleSession(setup, settings), sdk_parts
        return self._session
