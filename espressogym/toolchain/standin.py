"""The few SDK files that AGP reads, assembled from Maven artifacts and a JDK.

AGP takes aapt2, D8 and the signer from Maven. AIDL, RenderScript and the NDK have no stand-in.
"""

import hashlib
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.toolchain.jdk import DEFAULT_JDK, ensure_jdk
from espressogym.toolchain.maven import resolve
from espressogym.toolchain.provision import provision, tools_folder

# Robolectric's builds of the framework, by API level.
FRAMEWORKS = {
    28: "9-robolectric-4913185-2",
    29: "10-robolectric-5803371",
    30: "11-robolectric-6757853",
    31: "12-robolectric-7732740",
    32: "12.1-robolectric-8229987",
    33: "13-robolectric-9030017",
    34: "14-robolectric-10818077",
    35: "15-robolectric-14663667-2",
    36: "16-robolectric-13921718-2",
    37: "17-robolectric-16653203",
}
_ANDROID_TEST = "com.google.android:android-test:4.1.1.4"
# Raise the number when the content changes.
_SDK = "android-sdk-1"
_OPTIONAL = ("android.test.base", "android.test.mock", "android.test.runner")
_BUILD_TOOLS = (
    *("aapt", "aapt2", "aidl", "apksigner", "bcc_compat", "d8", "dexdump", "dx", "lld"),
    *("llvm-rs-cc", "split-select", "zipalign", "lib/dx.jar", "lib/d8.jar", "lld-bin/lld"),
    *("aarch64-linux-android-ld", "arm-linux-androideabi-ld", "i686-linux-android-ld"),
    *("mipsel-linux-android-ld", "x86_64-linux-android-ld"),
    *("renderscript/include/.keep", "renderscript/clang-include/.keep"),
)
_FRAMEWORK_FILES = re.compile(
    r"AndroidManifest\.xml$|resources\.arsc$|res/"
    r"|(android|dalvik|libcore|com/android/(internal|modules)|javax/microedition"
    r"|org/(json|xmlpull|apache/http))/.*\.class$"
)
# Half of the framework's classes cannot be named by an app, yet every build would read them.
_UNNAMEABLE = re.compile(
    r"\$\d|\$\$|\$Stub\$Proxy|/I[A-Z]\w*\$Default\.|/V\d_\d/|/nano/|/protobuf/"
)
# In the JDK's table of past class libraries, a top folder lists releases: B is 11, H is 17.
_JAVA_CLASS = re.compile(
    r"(\w+)/java\.\w+/((?:java/(?!awt/(?!font)|applet|rmi|net/http|lang/(?:management|instr))"
    r"|javax/(?:crypto|net|security|sql|xml|annotation/processing/Generated)"
    r"|org/(?:w3c|xml)).*)\.sig"
)
_JAVA_8 = (52).to_bytes(2, "big")
_JAVA_11 = (55).to_bytes(2, "big")

Entry = tuple[str, bytes]


def standin_home(settings: Settings, without: Collection[str] = ()) -> Path:
    return tools_folder(settings) / _sdk_name(without)


def ensure_platform(api_level: int, settings: Settings, without: Collection[str] = ()) -> Path:
    """platforms/android-N, for a level in FRAMEWORKS. Its android.jar also serves kotlinc.

    It is `without` the methods named, as in "View.resetPaddingToInitialValues".
    """

    def fill(folder: Path) -> None:
        wanted = [f"org.robolectric:android-all:{FRAMEWORKS[api_level]}", _ANDROID_TEST]
        framework, android_test = resolve(wanted, settings, transitive=False)
        java = list(_java_classes("H" if api_level >= 34 else "B", settings))
        android = (_conceal(entry, without) for entry in _entries(framework, _FRAMEWORK_FILES))
        _write_jar(folder / "android.jar", [*android, *java])
        # A module may not hold a class in a package of another, as Generated's is.
        core = [entry for entry in java if not entry[0].startswith("javax/annotation/")]
        _write_jar(folder / "core-for-system-modules.jar", core)
        _write_optional(folder / "optional", android_test)
        (folder / "data").mkdir()
        (folder / "data" / "api-versions.xml").write_text('<api version="2"></api>\n')
        (folder / "framework.aidl").touch()
        (folder / "build.prop").write_text(
            f"ro.build.version.sdk={api_level}\nro.build.version.codename=REL\n"
            f"ro.build.version.release={FRAMEWORKS[api_level].partition('-')[0]}\n"
        )
        (folder / "source.properties").write_text(
            f"Pkg.Revision=1\nAndroidVersion.ApiLevel={api_level}\n"
        )

    name = f"{_sdk_name(without)}/platforms/android-{api_level}"
    return provision(name, settings, fill, title=f"the stand-in SDK for API {api_level}")


def ensure_build_tools(version: str, settings: Settings, without: Collection[str] = ()) -> Path:
    """build-tools/VERSION. AGP insists that its programs exist, but runs none of them."""

    def fill(folder: Path) -> None:
        for name in _BUILD_TOOLS:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        (folder / "source.properties").write_text(f"Pkg.Revision={version}\n")
        lambdas = _java_classes("B", settings, "java/lang/invoke/Lambda")
        _write_jar(folder / "core-lambda-stubs.jar", lambdas)

    return provision(f"{_sdk_name(without)}/build-tools/{version}", settings, fill)


def _sdk_name(without: Collection[str]) -> str:
    digest = hashlib.sha256(" ".join(sorted(without)).encode()).hexdigest()
    return f"{_SDK}-without-{digest[:12]}" if without else _SDK


def _conceal(entry: Entry, methods: Collection[str]) -> Entry:
    """Gives the methods another name of the same length, which leaves the class file whole."""
    path, data = entry
    for owner, _, name in (method.partition(".") for method in methods):
        if path.endswith(f"/{owner}.class"):
            utf8_constant = b"\x01" + len(name).to_bytes(2, "big")
            data = data.replace(
                utf8_constant + name.encode(), utf8_constant + f"${name[1:]}".encode()
            )
    return path, data


def _write_optional(folder: Path, android_test: Path) -> None:
    folder.mkdir()
    _write_jar(folder / "test.jar", _entries(android_test, re.compile(r"(android|junit)/.*class$")))
    # android.jar already holds the Apache classes.
    _write_jar(folder / "empty.jar", [("META-INF/MANIFEST.MF", b"Manifest-Version: 1.0\n")])
    jars = {**dict.fromkeys(_OPTIONAL, "test.jar"), "org.apache.http.legacy": "empty.jar"}
    libraries = [{"name": name, "jar": jar, "manifest": False} for name, jar in jars.items()]
    (folder / "optional.json").write_text(json.dumps(libraries))


def _entries(jar: Path, wanted: re.Pattern[str]) -> Iterator[Entry]:
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            if name.endswith("/") or not wanted.match(name):
                continue
            if not name.endswith(".class"):
                yield name, archive.read(name)
            elif not _UNNAMEABLE.search(name):
                yield name, _no_newer_than(_JAVA_11, archive.read(name))


def _java_classes(release: str, settings: Settings, prefix: str = "") -> Iterator[Entry]:
    with zipfile.ZipFile(ensure_jdk(DEFAULT_JDK, settings) / "lib" / "ct.sym") as archive:
        for name in archive.namelist():
            match = _JAVA_CLASS.fullmatch(name)
            if match and release in match[1] and match[2].startswith(prefix):
                yield f"{match[2]}.class", _no_newer_than(_JAVA_8, archive.read(name))


def _no_newer_than(version: bytes, class_file: bytes) -> bytes:
    """Compilers read only signatures from these, but refuse a version newer than their own."""
    return class_file[:6] + min(version, class_file[6:8]) + class_file[8:]


def _write_jar(path: Path, entries: Iterable[Entry]) -> None:
    # Stored, and with no dates: quick to read, and the same on every machine.
    with zipfile.ZipFile(path, "w") as jar:
        for name, data in entries:
            jar.writestr(zipfile.ZipInfo(name), data)
