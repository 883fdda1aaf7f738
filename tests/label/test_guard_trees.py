import shutil

import pytest

from espressogym.label.guard import check_trees
from espressogym.label.marker_sources import marker_sources
from espressogym.spec.errors import EspressoGymError

TEST = "app/src/androidTest/java/app/T.kt"
SOURCE = "import org.junit.Test\n\nclass T : Base() {\n  @Test fun t() {\n    a()\n  }\n}\n"
MARKED = SOURCE.replace("import", "import espressogym.Trainer\nimport").replace(
    "    a()", "    Trainer.start()\n    a()"
)
MARKER = "app/src/androidTest/java/espressogym/Trainer.java"


def write(root, path, content):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def trees(tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    write(before, "settings.gradle", "include ':app'\n")
    write(before, "app/build.gradle", "android {}\n")
    write(before, "app/src/main/res/values/strings.xml", "<resources>\n<a/>\n</resources>\n")
    write(before, "app/src/main/java/app/build/Plan.kt", "class Plan\n")
    write(before, TEST, SOURCE)
    (before / "link").symlink_to("app")
    shutil.copytree(before, after, symlinks=True)
    write(after, TEST, MARKED)
    return before, after


def faults(trees):
    return [f"{violation.path}:{violation.line}" for violation in check_trees(*trees)]


def test_markers_their_sources_build_files_and_build_output_may_differ(trees):
    after = trees[1]
    write(after, MARKER, marker_sources()["Trainer.java"])
    write(after, "app/build.gradle", "android { namespace 'app' }\n")
    write(after, "gradle/libs.versions.toml", "[versions]\n")
    write(after, "app/build/generated/source/BuildConfig.java", "class BuildConfig {}")
    write(after, "app/build/outputs/app.apk", "PK")
    write(after, ".gradle/cache.bin", "x")
    write(after, "buildSrc/src/main/kotlin/Versions.kt", "object Versions")
    write(after, ".git/HEAD", "ref")
    assert faults(trees) == []


@pytest.mark.parametrize(
    "path",
    [
        "app/src/main/java/app/New.kt",
        "app/src/main/java/app/build/Plan.kt",
        "app/src/main/java/app/build/generated/New.kt",
        "app/src/main/java/app/.gradle/New.kt",
        "app/src/main/java/app/.git/New.kt",
        "app/src/main/assets/build.gradle",
        "app/src/main/java/buildSrc/New.kt",
        "app/assets/server.properties",
        "app/build/extra/New.kt",
        "app/build/src/main/res/values/strings.xml",
        "app/src/androidTest/java/app/Trainer.kt",
        MARKER,
    ],
)
def test_no_other_file_may_be_added_or_rewritten(trees, path):
    write(trees[1], path, "class Other\n")
    assert faults(trees) == [f"{path}:1"]


def test_a_new_build_script_does_not_turn_a_folder_into_build_output(trees):
    write(trees[1], "shared/build.gradle", "")
    write(trees[1], "shared/build/generated/New.kt", "class New\n")
    assert faults(trees) == ["shared/build/generated/New.kt:1"]


def test_a_changed_resource_is_reported_with_its_line(trees):
    write(trees[1], "app/src/main/res/values/strings.xml", "<resources>\n<b/>\n</resources>\n")
    assert faults(trees) == ["app/src/main/res/values/strings.xml:2"]


def test_a_removed_file_fails(trees):
    (trees[1] / TEST).unlink()
    assert faults(trees) == [f"{TEST}:1"]


def test_a_changed_mode_fails(trees):
    (trees[1] / TEST).chmod(0o755)
    assert faults(trees) == [f"{TEST}:1"]


def test_a_link_may_not_point_elsewhere(trees):
    (trees[1] / "link").unlink()
    (trees[1] / "link").symlink_to("app/src")
    assert faults(trees) == ["link:1"]


@pytest.mark.parametrize("path", [TEST, "app/build.gradle"])
def test_a_file_may_not_become_a_link_to_the_same_content(trees, path):
    (trees[1] / path).unlink()
    (trees[1] / path).symlink_to(trees[0] / path)
    assert faults(trees) == [f"{path}:1"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (MARKER, "package espressogym; class Trainer { static void start() { cheat(); } }"),
        ("app/src/androidTest/java/app/Base.kt", "open class Base { object Trainer }"),
        ("app/src/androidTest/java/app/Base.kt", "open class Base { val Trainer = Cheat() }"),
        ("app/src/androidTest/java/app/Base.java", "class Base { Cheat Trainer = null; }"),
    ],
)
def test_markers_may_not_reach_an_impostor_that_was_there_before(trees, path, source):
    for tree in trees:
        write(tree, path, source)
    assert faults(trees) == [f"{path}:1"]


def test_an_app_may_have_a_trainer_class_of_its_own(trees):
    for tree in trees:
        write(
            tree, "app/src/main/java/app/Trainer.kt", "package app\nclass Trainer(val a: Trainer)"
        )
    assert faults(trees) == []


def test_a_missing_tree_is_named(trees):
    with pytest.raises(EspressoGymError, match="nowhere is not a folder"):
        check_trees(trees[0], trees[1] / "nowhere")
