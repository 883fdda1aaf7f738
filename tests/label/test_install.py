import pytest

from espressogym.label.install import add_marker_sources
from espressogym.label.marker_sources import marker_sources
from espressogym.spec.errors import EspressoGymError


def homes(app, *test_paths):
    for path in test_paths:
        app.write(path, "package a.b\n")
    added = add_marker_sources(app.root, test_paths)
    assert add_marker_sources(app.root, test_paths) == []
    return [str(p.parents[1].relative_to(app.root)) for p in added if p.name == "Trainer.java"]


@pytest.mark.parametrize(
    ("source_roots", "expected"),
    [
        (["app/src/androidTest/kotlin"], ["app/src/androidTest/java"]),
        (
            ["app/src/androidTest/java", "app/src/androidTestFree/java"],
            ["app/src/androidTest/java"],
        ),
        (["app/src/sharedTest/java"], ["app/src/androidTest/java", "app/src/test/java"]),
        (["app/src/sharedTest/kotlin"], ["app/src/androidTest/java", "app/src/test/java"]),
        (["app/src/main/java"], ["app/src/main/java"]),
        (["app/javatests"], ["app/javatests"]),
        (
            ["app/src/androidTest/java", "lib/src/androidTest/java"],
            ["app/src/androidTest/java", "lib/src/androidTest/java"],
        ),
    ],
)
def test_each_compilation_sees_the_markers_once(app, source_roots, expected):
    assert homes(app, *(f"{root}/a/b/T.kt" for root in source_roots)) == expected


def test_markers_that_a_maintainer_moved_are_not_doubled(app):
    for name, content in marker_sources().items():
        app.write(f"app/src/sharedTest/java/espressogym/{name}", content)
    assert add_marker_sources(app.root, [app.test_path]) == []


def test_an_edited_marker_source_is_not_overwritten(app):
    path = "app/src/androidTest/java/espressogym/Trainer.java"
    app.write(path, "mine")
    with pytest.raises(EspressoGymError, match="not the shipped marker source"):
        add_marker_sources(app.root, [app.test_path])
    assert app.read(path) == b"mine"


def test_nothing_is_written_through_a_link_out_of_the_project(app, tmp_path):
    (tmp_path / "outside").mkdir()
    (app.root / "app/src/androidTest/java/espressogym").symlink_to(tmp_path / "outside")
    with pytest.raises(EspressoGymError, match="link"):
        add_marker_sources(app.root, [app.test_path])
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_test_is_still_marked_once_the_marker_sources_lie_beside_it(app, settings):
    app.write_test("""\
        espressogym.Trainer.start()
        onView(withId(R.id.btn_save)).perform(click())
        espressogym.Trainer.checkpoint("saved")
        onView(withId(R.id.status)).check(matches(withText("Milk")))""")
    add_marker_sources(app.root, [app.test_path])
    assert [each.id for each in app.result(settings).checkpoints] == ["saved"]
