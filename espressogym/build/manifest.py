"""The built manifest, which is the only sure source of package and runner."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from pyaxmlparser.axmlprinter import AXMLPrinter

_NAME = "{http://schemas.android.com/apk/res/android}name"


@dataclass(frozen=True)
class Manifest:
    package: str
    runner: str | None


def read_manifest(apk: Path) -> Manifest:
    with zipfile.ZipFile(apk) as archive:
        root = AXMLPrinter(archive.read("AndroidManifest.xml")).get_xml_obj()
    instrumentation = root.find("instrumentation")
    runner = None if instrumentation is None else instrumentation.get(_NAME)
    return Manifest(root.get("package"), runner)
