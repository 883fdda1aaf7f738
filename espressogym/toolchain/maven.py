"""Maven artifacts, fetched by Gradle."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.gradle import run_gradle
from espressogym.toolchain.provision import provision


def resolve(
    coordinates: Sequence[str], settings: Settings, *, transitive: bool = True
) -> list[Path]:
    """The files (jar or aar) of `group:name:version[:classifier]`, in class-path order."""
    request = json.dumps({"coordinates": list(coordinates), "transitive": transitive})

    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="espressogym-") as scratch:
            project = Path(scratch) / "downloads"
            shutil.copytree(shipped("pipeline/gradle/resolver"), project)
            (project / "wanted.json").write_text(request)
            run_gradle(project, ["fetch"], settings)
            for index, name in enumerate((project / "files.txt").read_text().splitlines()):
                (folder / f"{index:03}-{Path(name).name}").hardlink_to(name)

    digest = hashlib.sha256(request.encode()).hexdigest()[:16]
    title = coordinates[0] + (f" and {len(coordinates) - 1} more" if coordinates[1:] else "")
    return sorted(provision(f"maven/{digest}", settings, fetch, title=title).iterdir())
