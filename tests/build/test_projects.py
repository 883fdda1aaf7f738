import pytest

from espressogym.build.memory import RecipeMemory
from espressogym.build.projects import build_files, find_gradle_roots
from espressogym.build.recipe import first_recipe
from espressogym.build.runner import ProjectRunner
from espressogym.build.tree import BuildTree
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import load_settings
from tests.build.awkward_project import write_files


def wrapper(version):
    url = f"https\\://gradle.invalid/gradle-{version}-all.zip"
    return {
        "gradle/wrapper/gradle-wrapper.properties": f"\ufeff# saved\r\ndistributionUrl={url}\r\n",
        "gradle/wrapper/gradle-wrapper.jar": "",
    }


def test_roots_are_told_from_modules_and_build_logic(tmp_path):
    scripts = [
        *("one/settings.gradle.kts", "one/app/build.gradle.kts", "one/buildSrc/settings.gradle"),
        *("one/demo/settings.gradle", "one/app/src/main/assets/settings.gradle"),
        *("two/build.gradle", "node_modules/three/build.gradle"),
    ]
    write_files(tmp_path, dict.fromkeys(scripts, ""))

    assert find_gradle_roots(tmp_path) == [tmp_path / name for name in ("one", "one/demo", "two")]


@pytest.mark.parametrize(
    ("version", "mirror", "gradle", "use_wrapper", "jdk"),
    [
        ("8.2", None, "8.2", True, 17),
        ("8.2", "mavenCentral", "8.11.1", False, 17),
        ("8.2", "https://gradle.invalid/maven", "8.2", True, 17),
        ("8.11.1", None, "8.11.1", False, 21),
        ("7.0.2", "mavenCentral", "7.4.2", False, 11),
        ("9.7.0", "mavenCentral", "9.3.1", False, 21),
    ],
)
def test_gradle_and_jdk_follow_the_wrapper(
    tmp_path, monkeypatch, version, mirror, gradle, use_wrapper, jdk
):
    monkeypatch.delenv("ESPRESSOGYM_MAVEN_MIRROR")
    write_files(tmp_path, wrapper(version))

    recipe = first_recipe(tmp_path, load_settings(maven_mirror=mirror))

    assert (recipe.gradle, recipe.use_wrapper, recipe.jdk) == (gradle, use_wrapper, jdk)
    assert bool(recipe.repairs) == (gradle != version)


def test_sdk_parts_are_guessed_from_scripts_and_catalogs(tmp_path, settings):
    files = {
        "gradle/libs.versions.toml": 'agp = "8.9.1"\nandroid-compileSdk = "35"',
        "app/build.gradle": "compileSdkVersion 33\nbuildToolsVersion '33.0.2'\nminSdk 29",
    }
    write_files(tmp_path, files)

    recipe = first_recipe(tmp_path, settings)

    assert (recipe.api_levels, recipe.build_tools) == ([33, 35], ["33.0.2", "35.0.0"])


def test_a_recipe_is_recalled_until_the_build_files_change(tmp_path, settings):
    write_files(tmp_path, {".git/HEAD": "", **wrapper("8.11.1")})
    memory = RecipeMemory(tmp_path, BuildTree(tmp_path), settings)
    repaired = first_recipe(tmp_path, settings).model_copy(update={"jdk": 17})

    memory.keep(repaired.model_copy(update={"dead_hosts": ["down.invalid"]}))

    assert memory.recall() == repaired
    write_files(tmp_path, wrapper("9.3.1"))
    assert memory.recall() is None


def test_no_link_is_followed_out_of_the_working_copy(tmp_path, settings):
    write_files(tmp_path, {"private.gradle": "private", "copy/settings.gradle": ""})
    root, link = tmp_path / "copy", tmp_path / "copy" / "build.gradle"
    link.symlink_to(tmp_path / "private.gradle")
    runner = ProjectRunner(root, BuildTree(root), settings)

    assert list(build_files(root)) == [root / "settings.gradle"]
    with pytest.raises(EspressoGymError, match="A link leads"):
        BuildTree(root).change({link: "changed"}, "Repair")
    with pytest.raises(ValueError, match="outside the working copy"):
        runner.checked(link)
    runner.close()
