import pytest

from espressogym.source.project import SourceProject
from espressogym.spec.errors import EspressoGymError
from tests.sources import KOTLIN_IMPORTS, kotlin, only_test, write_project

SOURCE = KOTLIN_IMPORTS + kotlin("TAP(a)\nSEE(b)")["ATest.kt"]


@pytest.mark.parametrize(
    ("source_set", "script", "on_device"),
    [
        ("androidTest", "", True),
        ("androidTestFree", "", True),
        ("androidDeviceTest", "", True),
        ("sharedTest", "androidTest.java.srcDir 'src/sharedTest/java'", True),
        ("uiTest", "androidTest.java.srcDir 'src/uiTest/java'", True),
        ("main", "plugins { id 'com.android.test' }", True),
        ("commonTest", 'withDeviceTestBuilder { sourceSetTreeName = "test" }', True),
        ("commonTest", "", False),
        ("test", "androidTestImplementation 'x'", False),
        ("androidHostTest", "", False),
        ("desktopTest", "", False),
    ],
)
def test_the_source_set_decides_where_a_test_runs(tmp_path, source_set, script, on_device):
    files = {"app/build.gradle": script, f"app/src/{source_set}/java/app/ATest.kt": SOURCE}
    test = only_test(tmp_path, files)
    assert (test.ui, test.device, test.strict) == (True, on_device, on_device)


def test_a_robolectric_runner_keeps_a_test_off_the_device(tmp_path):
    header = "@RunWith(RobolectricTestRunner::class)\nclass ATest"
    test = only_test(tmp_path, kotlin("TAP(a)\nSEE(b)", header=header))
    assert (test.ui, test.device) == (True, False)


def test_build_output_and_links_are_not_read(tmp_path):
    repository, outside = tmp_path / "repository", tmp_path / "Outside.kt"
    outside.write_text(SOURCE)
    write_project(repository, {"app/build/src/androidTest/ATest.kt": SOURCE, "B.kt": ""})
    (repository / "app/src/androidTest/Link.kt").symlink_to(outside)
    assert list(SourceProject(repository).tests()) == []


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(EspressoGymError, match="nowhere is not a folder"):
        SourceProject(tmp_path / "nowhere")
