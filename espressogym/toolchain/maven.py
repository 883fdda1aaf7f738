"""Maven artifacts, fetched by Gradle."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped
from espressogym.toolchain.gradle import run_gradle
from espressogym.toolchain.provision import provision


def resolve(
    coordinates: Sequence[str], settings: Settings, *, transitive: bool = True
) -> list[Path]:
    """The files (jar or aar) of `group:name:version[:classifier]`, in class-path order."""
    wanted = {"coordinates": list(coordinates), "transitive": transitive}

    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="espressogym-") as scratch:
            project = write_resolver(Path(scratch), wanted)
            run_gradle(project, ["fetch"], settings)
            for index, name in enumerate(json.loads((project / "answer.json").read_bytes())):
                (folder / f"{index:03}-{Path(name).name}").hardlink_to(name)

    digest = hashlib.sha256(json.dumps(wanted).encode()).hexdigest()[:16]
    title = coordinates[0] + (f" and {len(coordinates) - 1} more" if coordinates[1:] else "")
    return sorted(provision(f"maven/{digest}", settings, fetch, title=title).iterdir())


def write_resolver(parent: Path, wanted: Mapping[str, object]) -> Path:
    """A Gradle project, made in `parent`, that asks the repositories about `wanted`."""
    project = Path(tempfile.mkdtemp(dir=parent)) / "downloads"
    shutil.copytree(shipped("pipeline/gradle/resolver"), project, copy_function=shutil.copyfile)
    project.chmod(0o755)
    (project / "wanted.json").write_text(json.dumps(wanted))
    return project
