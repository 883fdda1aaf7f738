"""Runs Gradle confined, within time and memory limits."""

import json
import logging
import os
import re
import shlex
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from espressogym.spec.files import write_atomically
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.conda import ensure_package
from espressogym.toolchain.confine import confined
from espressogym.toolchain.jdk import DEFAULT_JDK, ensure_jdk
from espressogym.toolchain.network import network_properties
from espressogym.toolchain.provision import ToolchainError
from espressogym.toolchain.shell import Outcome, Shell

DEFAULT_GRADLE = "8.11.1"
_SCRIPTS = shipped("pipeline/gradle")
_PROGRESS_SECONDS = 20
_SEARCH_NOTES = re.compile(r"\s*(?:Searched in the|- (?:https?|file):|If the artifact you)")
_log = logging.getLogger(__name__)


def ensure_gradle(version: str, settings: Settings) -> Path:
    """The launcher of that Gradle version."""
    prefix = ensure_package(
        f"gradle-{version}",
        f"gradle =={version}",
        settings,
        title=f"Gradle {version}",
        dependencies=False,
    )
    return prefix / "bin" / "gradle"


@dataclass(frozen=True)
class GradleSetup:
    """What a daemon is started with."""

    project: Path
    # bin/gradle, or a project's gradle-wrapper.jar.
    launcher: Path
    java_home: Path
    # Gradle's user home, with its caches.
    home: Path
    foreign: bool
    android_home: Path | None = None
    read_only: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()
    jvm_options: tuple[str, ...] = ()


class GradleSession:
    """Runs of one project that share a daemon. Use it from one thread; nothing outlives it."""

    def __init__(self, setup: GradleSetup, settings: Settings) -> None:
        self.setup = setup
        self._settings = settings
        self._home = setup.home
        self._folder = tempfile.TemporaryDirectory(prefix="espressogym-gradle-")
        self._request = Path(self._folder.name) / "request.json"
        self._shell: Shell | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._shell:
            self._shell.close()
        self._folder.cleanup()

    def run(
        self,
        args: Sequence[str],
        *,
        scripts: Sequence[str] = (),
        request: Mapping[str, object] | None = None,
        seconds: float | None = None,
    ) -> Outcome:
        """Runs Gradle with the named init scripts of pipeline/gradle, which read `request`."""
        content = {
            "mirror": self._settings.maven_mirror,
            "scripts": [str(_SCRIPTS / name) for name in ("repositories.gradle", *scripts)],
            **(request or {}),
        }
        self._request.write_text(json.dumps(content, default=str))
        if not (self._shell and self._shell.is_open):
            self._shell = self._start_shell()
        return self._shell.run(
            [*self._launch(), *self._options(self._shell.is_confined), *args],
            seconds=seconds or self._settings.build_timeout_seconds,
            # Compiled code, class metadata and native tools come on top of the heap.
            memory_mb=2 * self._settings.build_memory_mb,
            watch=_Progress(),
        )

    def _start_shell(self) -> Shell:
        setup = self.setup
        # Unlike --init-script, init.d also reaches buildSrc before Gradle 8.
        loader = self._home / "init.d" / "espressogym.gradle"
        write_atomically(loader, (_SCRIPTS / "loader.gradle").read_bytes())
        env = {
            "JAVA_HOME": str(setup.java_home),
            "HOME": str(self._home),
            "ANDROID_USER_HOME": str(self._home / ".android"),
            "GRADLE_USER_HOME": str(self._home),
            "GRADLE_OPTS": shlex.join(self._client_options()),
            "ESPRESSOGYM_REQUEST": str(self._request),
        }
        read_only = [_SCRIPTS, self._request.parent, loader.parent, *setup.read_only]
        if setup.android_home:
            env["ANDROID_HOME"] = str(setup.android_home)
            read_only.append(setup.android_home)
        command = confined(
            ["sh"],
            settings=self._settings,
            read_only=read_only,
            writable=[self._home, setup.project, *setup.writable],
            network=True,
            cwd=setup.project,
            env=env,
        )
        return Shell(command)

    def _launch(self) -> list[str]:
        launcher = str(self.setup.launcher)
        if not launcher.endswith(".jar"):
            return [launcher]
        # Not gradlew: a checkout may have given it CRLF, or lost its mode.
        java = str(self.setup.java_home / "bin" / "java")
        main = "org.gradle.wrapper.GradleWrapperMain"
        return [java, *self._client_options(), "-cp", launcher, main]

    def _client_options(self) -> list[str]:
        return ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", *self._properties()]

    def _properties(self) -> list[str]:
        trusted = self._settings.trust or not self.setup.foreign
        properties = network_properties(self._settings, credentials=trusted)
        properties |= {"user.home": str(self._home), "file.encoding": "UTF-8"}
        return [f"-D{name}={value}" for name, value in properties.items()]

    def _options(self, is_confined: bool) -> list[str]:
        jvm = [
            f"-Xmx{self._settings.build_memory_mb}m",
            f"-Xms{self._settings.build_memory_mb // 4}m",
            "-XX:+UseParallelGC",
            "-XX:MetaspaceSize=512m",
            "-XX:ReservedCodeCacheSize=384m",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            *self.setup.jvm_options,
            *self._properties(),
        ]
        if (os.cpu_count() or 1) <= 4:
            # With no core to spare, the optimising compiler costs more than it wins back.
            jvm.append("-XX:TieredStopAtLevel=1")
        # Only a sandbox is sure to take its daemon along. Its /tmp keeps the daemon private.
        daemon = ["--daemon", "-Dorg.gradle.daemon.registry.base=/tmp/gradle-daemons"]
        return [
            *(daemon if is_confined else ["--no-daemon"]),
            "--console=plain",
            "--build-cache",
            f"-Dorg.gradle.jvmargs={shlex.join(jvm)}",
            f"-Dorg.gradle.java.home={self.setup.java_home}",
            "-Dorg.gradle.vfs.watch=false",
            "-Dorg.gradle.configuration-cache=false",
            "-Dorg.gradle.unsafe.configuration-cache=false",
            "-Dorg.gradle.unsafe.isolated-projects=false",
            "-Porg.gradle.java.installations.auto-download=false",
            "-Pkotlin.compiler.execution.strategy=in-process",
            "-Dkotlin.compiler.execution.strategy=in-process",
            # Its snapshots of the class path take longer than the compilation they would spare.
            "-Pkotlin.incremental=false",
            "-Pkotlin.incremental.useClasspathSnapshot=false",
        ]


def run_gradle(
    project: Path, args: Sequence[str], settings: Settings, *, writable: Sequence[Path] = ()
) -> Outcome:
    """Runs one of EspressoGym's own builds in place, and raises if it fails.

    It takes no build slot: these runs only download, and a slot's holder may be waiting for them.
    """
    setup = GradleSetup(
        project,
        ensure_gradle(DEFAULT_GRADLE, settings),
        ensure_jdk(DEFAULT_JDK, settings),
        # Other people's builds never see the caches that the device and the SDK are made from.
        settings.cache_dir / "gradle" / "own",
        foreign=False,
        writable=tuple(writable),
    )
    with GradleSession(setup, settings) as session:
        outcome = session.run(args)
    if not outcome.ok:
        cause = f"it passed its {outcome.exceeded} limit" if outcome.exceeded else None
        raise ToolchainError(
            f"Gradle failed: {cause or what_went_wrong(outcome.output)}\n"
            "If a download failed, check the network, HTTPS_PROXY, SSL_CERT_FILE and "
            "ESPRESSOGYM_MAVEN_MIRROR, then run the command again."
        )
    return outcome


def what_went_wrong(output: str) -> str:
    """Compiler errors and Gradle's own account of a failure, without its advice."""
    errors = re.findall(r"^(?:e: .*|\S.*\.java:\d+: error: .*)$", output, re.MULTILINE)
    causes = re.findall(r"^\* What went wrong:\n(.*?)\n+\* Try:", output, re.MULTILINE | re.DOTALL)
    lines = "\n".join([*errors[:20], *causes]).splitlines()
    said = dict.fromkeys(lines or output.strip().splitlines())
    kept = [line for line in said if not _SEARCH_NOTES.match(line)]
    return "\n".join(kept[:40] if lines else kept[-20:])


class _Progress:
    """Says now and then which task a long build has reached."""

    def __init__(self) -> None:
        self._task = "configuring"
        self._started = self._reported = time.monotonic()

    def __call__(self, news: str) -> None:
        if news:
            _log.debug("%s", news.rstrip())
        if tasks := re.findall(r"^> Task (\S+)", news, re.MULTILINE):
            self._task = tasks[-1]
        now = time.monotonic()
        if now - self._reported >= _PROGRESS_SECONDS:
            self._reported = now
            _log.info("Gradle, %.0f s: %s", now - self._started, self._task)
