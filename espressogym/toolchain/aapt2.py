"""Android's resource compiler, for an AGP whose own release of it is not served."""

import sys
import zipfile
from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.toolchain.maven import resolve
from espressogym.toolchain.provision import provision

AAPT2_MODULE = "com.android.tools.build:aapt2"


def ensure_aapt2(version: str, settings: Settings) -> Path:
    def unpack(folder: Path) -> None:
        system = "osx" if sys.platform == "darwin" else "linux"
        (jar,) = resolve([f"{AAPT2_MODULE}:{version}:{system}"], settings, transitive=False)
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(folder)
        (folder / "aapt2").chmod(0o755)

    return provision(f"aapt2-{version}", settings, unpack) / "aapt2"
