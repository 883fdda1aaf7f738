"""Turns the hash of an APK into what the device needs to run it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from espressogym.spec.files import write_atomically

_ANDROID = "{http://schemas.android.com/apk/res/android}"


class InstallFailure(Exception):
    """Its text goes between the brackets of `Failure [...]`."""


@dataclass
class Package:
    name: str
    version_code: str
    version_name: str
    permissions: list[str]
    # Each is a runner class and its target package.
    instrumentations: list[list[str]]
    apk: Path
    classpath: list[Path]
    # Once it has run tests: the classes that those loaded, for the JVM to load ahead.
    class_listing: Path
    granted: set[str] = field(default_factory=set)

    @property
    def device_path(self) -> str:
        return f"/data/app/{self.name}/base.apk"


def load_package(cache: Path, sha256: str) -> Package:
    # BlobStore's layout is read directly, because importing it would double the daemon's memory.
    apk = cache / "blobs" / f"{sha256}.apk"
    companion = cache / "companions" / f"{sha256}.json"
    if not (companion.is_file() and apk.is_file()):
        raise InstallFailure(
            "INSTALL_FAILED_INVALID_APK: The embedded device cannot run dex, and has no JVM "
            "companion for this APK. Build it with `espressogym mint`, or use an emulator"
        )
    blobs = json.loads(companion.read_bytes())["classpath"]
    classpath = [apk.with_name(Path(f"{blob['sha256']}.{blob['kind']}").name) for blob in blobs]
    if missing := next((jar for jar in classpath if not jar.is_file()), None):
        raise InstallFailure(
            f"INSTALL_FAILED_INVALID_APK: {missing.name} of this APK's JVM companion is not in "
            "the cache. Open its bundle again, or mint it again"
        )
    # Kept, because the manifest parser is slow to import.
    facts = cache / "manifests" / f"{sha256}.json"
    if not facts.is_file():
        write_atomically(facts, json.dumps(_read_manifest(apk)).encode())
    listing = facts.with_suffix(".classes")
    return Package(
        **json.loads(facts.read_bytes()), apk=apk, classpath=classpath, class_listing=listing
    )


def _read_manifest(apk: Path) -> dict[str, Any]:
    import zipfile

    from pyaxmlparser.axmlprinter import AXMLPrinter

    try:
        with zipfile.ZipFile(apk) as archive:
            manifest = AXMLPrinter(archive.read("AndroidManifest.xml")).get_xml_obj()
        name = manifest.attrib["package"]
    except Exception as error:
        raise InstallFailure(f"INSTALL_PARSE_FAILED_NOT_APK: {error}") from None
    if not all(part.isidentifier() for part in name.split(".")):
        raise InstallFailure(f"INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME: {name}")
    requests = manifest.iter("uses-permission", "uses-permission-sdk-23")
    return {
        "name": name,
        "version_code": manifest.get(f"{_ANDROID}versionCode", "0"),
        "version_name": manifest.get(f"{_ANDROID}versionName", "null"),
        "permissions": sorted({element.get(f"{_ANDROID}name", "") for element in requests}),
        "instrumentations": [
            [element.get(f"{_ANDROID}name", ""), element.get(f"{_ANDROID}targetPackage", "")]
            for element in manifest.iter("instrumentation")
        ],
    }
