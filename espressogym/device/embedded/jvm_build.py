"""Builds the embedded device's JVM from source on first use, and gives its command line."""

import hashlib
import os
import shutil
import subprocess
import time
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from espressogym.spec.settings import Settings
from espressogym.spec.shipped import digest_of_code, shipped
from espressogym.toolchain.jdk import ensure_jdk
from espressogym.toolchain.maven import resolve
from espressogym.toolchain.provision import ToolchainError, provision
from espressogym.toolchain.standin import FRAMEWORKS

_KOTLIN = "2.0.21"
_COMPILE_API_LEVEL = 35
_KEPT_SECONDS = 7 * 24 * 3600
# Linked into the system image.
_ROBOLECTRIC = [
    *(
        f"org.robolectric:{name}:4.18.1"
        for name in (
            "annotations",
            "nativeruntime",
            "pluginapi",
            "resources",
            "sandbox",
            "shadowapi",
            "shadows-framework",
            "utils",
            "utils-reflector",
        )
    ),
    "org.robolectric:nativeruntime-dist-compat:1.0.20",
]
_LIBRARIES = [
    f"org.jetbrains.kotlin:kotlin-stdlib:{_KOTLIN}",
    "com.google.guava:guava:33.7.2-jre",
    "com.google.guava:failureaccess:1.0.3",
    *(f"org.ow2.asm:{name}:9.11.1" for name in ("asm", "asm-commons", "asm-tree")),
]
_COMPILER_OPTIONS = [
    *("-jvm-target", "21", "-no-stdlib", "-no-reflect", "-nowarn"),
    # Plain classes load faster than invokedynamic links.
    *("-Xlambdas=class", "-Xsam-conversions=class", "-Xstring-concat=inline"),
    *("-Xno-param-assertions", "-Xno-call-assertions", "-Xno-receiver-assertions"),
]
# On few cores, the optimizing compiler and the parallel collectors cost more than they give.
_LEAN = [
    *("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"),
    # Without that compiler the default is 48 MB, which the Kotlin compiler overflows.
    "-XX:ReservedCodeCacheSize=256m",
]
# Every process brings new threads, and glibc would spread their memory over ever more arenas.
ALLOCATOR = {"MALLOC_ARENA_MAX": "1"}
_MAX_HEAP = "-Xmx1g"
_DEVICE_OPTIONS = [
    *_LEAN,
    # A whole app process fits a survivor space, so it dies young and frees its native memory soon.
    *("-Xms52m", "-Xmn20m", _MAX_HEAP, "-XX:SurvivorRatio=3", "-XX:TargetSurvivorRatio=95"),
    *("-XX:MinHeapFreeRatio=20", "-XX:MaxHeapFreeRatio=30", "-XX:TrimNativeHeapInterval=5000"),
    # Each episode runs most of its code a few times only, so it is compiled early and cheaply.
    *("-XX:CompileThresholdScaling=0.25", "-XX:C1MaxInlineSize=20", "-XX:C1MaxInlineLevel=4"),
    *("-XX:-ShrinkHeapInSteps", "-XX:SoftRefLRUPolicyMSPerMB=50"),
    # App code is confined by the operating system, and ART accepts code that this check refuses.
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
    # Moving the class archive would give each device its own copy.
    "-XX:ArchiveRelocationMode=0",
    # Standard output is the log that the daemon reads.
    *("-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-XX:-PrintWarnings"),
    *("-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US", "-Djava.awt.headless=true"),
    # Reflection through method handles spins classes, which a short process never earns back.
    *("-Djdk.reflect.useDirectMethodHandle=false", f"-Dsun.reflect.inflationThreshold={2**31 - 1}"),
    # So does each handle of a static initializer, once it has been called in enough processes.
    "-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1",
    # Lets an older Mockito make mocks on this JDK.
    "-Dnet.bytebuddy.experimental=true",
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in (
            "java.io",
            "java.lang",
            "java.lang.reflect",
            "java.net",
            "java.nio",
            "java.text",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "jdk.internal.access",
        )
    ),
]


@dataclass(frozen=True)
class JvmLaunch:
    # The device's folder is to be appended.
    argv: tuple[str, ...]
    read_only: tuple[Path, ...]


def jvm_launch(settings: Settings) -> JvmLaunch:
    """The command that runs a device of `settings.device`'s API level."""
    jdk = ensure_jdk(21, settings)
    java = str(jdk / "bin" / "java")
    jars = resolve([*_ROBOLECTRIC, *_LIBRARIES], settings, transitive=False)
    robolectric, libraries = jars[: len(_ROBOLECTRIC)], jars[len(_ROBOLECTRIC) :]
    sources = shipped("android_sdk_kotlin/device")
    inputs = [digest_of_code(sources), _ROBOLECTRIC, _LIBRARIES, _COMPILER_OPTIONS, FRAMEWORKS]
    version = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    api_level = settings.device.api_level

    def compile_device(folder: Path) -> None:
        compiler = resolve([f"org.jetbrains.kotlin:kotlin-compiler-embeddable:{_KOTLIN}"], settings)
        _run(
            [java, *_LEAN, "-cp", _joined(compiler), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"],
            [*_COMPILER_OPTIONS, "-cp", _joined([_android(_COMPILE_API_LEVEL, settings), *jars])],
            ["-d", folder / "device.jar", sources / "src"],
        )

    title = "the embedded device"
    device = provision(f"device/{version}", settings, compile_device, title=title) / "device.jar"
    with suppress(OSError):  # The cache may be read-only.
        os.utime(device.parent)
        prune_builds(device.parents[1])

    def link_image(folder: Path) -> None:
        _run(
            [java, *_LEAN, "-cp", _joined([device, *libraries])],
            ["espressogym.device.link.SystemImageKt", folder, str(api_level), device],
            [_android(api_level, settings), *robolectric],
        )

    title = f"the system image for API {api_level}"
    image = provision(f"device/{version}-{api_level}", settings, link_image, title=title)
    classpath = _joined([device, *libraries, image / "framework.jar"])

    def archive_classes(folder: Path) -> None:
        """Parses once the classes that every boot needs. Devices then map and share them."""
        with zipfile.ZipFile(device) as jar:
            own = [
                name.removesuffix(".class") for name in jar.namelist() if name.endswith(".class")
            ]
        listing = folder / "classes.txt"
        listing.write_text("\n".join([*own, (sources / "preloaded-classes.txt").read_text()]))
        _run(
            [java, *_LEAN, _MAX_HEAP, "-Xshare:dump", f"-XX:SharedClassListFile={listing}"],
            [f"-XX:SharedArchiveFile={folder / 'classes.jsa'}", "-cp", classpath],
        )

    archive = provision(f"device/{version}-{api_level}-classes", settings, archive_classes)
    argv = (
        *(java, *_DEVICE_OPTIONS, f"-XX:SharedArchiveFile={archive / 'classes.jsa'}"),
        *("-cp", classpath, "espressogym.device.DeviceKt", str(image)),
    )
    return JvmLaunch(argv, read_only=(jdk,))


def prune_builds(folder: Path) -> None:
    """Removes the builds of other versions that no device has started from for a while."""
    oldest = time.time() - _KEPT_SECONDS
    for build in folder.iterdir():
        is_old = "-" not in build.name and build.stat().st_mtime < oldest
        if is_old and not _is_running(build):
            # The images go first, and by a rename: a folder that exists is taken to be whole.
            for part in sorted(folder.glob(f"{build.name}*"), reverse=True):
                shutil.rmtree(part.rename(part.with_name(f"{build.name}-removed")))


def _is_running(build: Path) -> bool:
    commands = (each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"]))
    return any(str(build) in word for command in commands for word in command)


def _android(api_level: int, settings: Settings) -> Path:
    coordinate = f"org.robolectric:android-all:{FRAMEWORKS[api_level]}"
    return resolve([coordinate], settings, transitive=False)[0]


def _joined(jars: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, jars))


def _run(*parts: Sequence[str | Path]) -> None:
    argv = [word for part in parts for word in part]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ToolchainError(
            f"Cannot build the embedded device:\n{done.stderr[-4000:]}\n"
            "Check that the machine has 2 GB of memory and of disk to spare, and try again."
        )
