import json

import psutil
import pytest

from espressogym.toolchain import confine
from espressogym.toolchain.conda import ensure_package
from espressogym.toolchain.gradle import run_gradle
from espressogym.toolchain.maven import resolve, write_resolver
from espressogym.toolchain.provision import ToolchainError, tools_folder

pytestmark = pytest.mark.android


def test_an_artifact_comes_with_its_dependencies_in_order(settings):
    files = resolve(["junit:junit:4.13.2"], settings)
    assert [file.name for file in files] == ["000-junit-4.13.2.jar", "001-hamcrest-core-1.3.jar"]


def test_a_missing_artifact_is_named(settings):
    with pytest.raises(ToolchainError, match=r"Could not find junit:junit:0\.0\.404"):
        resolve(["junit:junit:0.0.404"], settings)


def test_a_missing_conda_package_is_named_and_leaves_no_folder(settings):
    with pytest.raises(ToolchainError, match="Cannot get Gradle 0 from conda-forge"):
        ensure_package("gradle-0", "gradle ==0", settings, title="Gradle 0", dependencies=False)
    assert not (tools_folder(settings) / "gradle-0").exists()


def test_a_trusted_run_works_unconfined_and_leaves_no_daemon(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(confine, "confinement_obstacle", lambda _: "user namespaces are off")
    project = write_resolver(tmp_path, {"modules": ["junit:junit"]})
    (project / "gradle.properties").write_text("org.gradle.daemon=true")
    with (project / "build.gradle").open("a") as script:
        script.write("file('pid').text = ProcessHandle.current().pid()")

    run_gradle(project, ["versions"], settings.model_copy(update={"trust": True}))

    assert {"4.12", "4.13.2"} <= set(
        json.loads((project / "answer.json").read_text())["junit:junit"]
    )
    pid = int((project / "pid").read_text())
    left = [process for process in psutil.process_iter() if process.pid == pid]
    assert all(process.status() == "zombie" for process in psutil.wait_procs(left, 60)[1])
