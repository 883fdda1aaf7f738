import json
import shutil

import pytest

from espressogym.label.project import label_project
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.reasons import Reason


def test_a_dry_run_prints_a_line_per_strict_test_and_changes_nothing(app, cli, tmp_path):
    ignored = app.read().replace(b"Notes", b"Old").replace(b"@Test", b"@Ignore @Test")
    app.write(app.test_path.replace("Notes", "Old"), ignored)
    shutil.copytree(app.root, tmp_path / "before")
    finished = cli("label", app.root, "--dry-run", "--json")
    labelled, rejected = map(json.loads, finished.stdout.splitlines())
    assert [labelled[key] for key in ("path", "class", "method", "status", "code")] == [
        app.test_path,
        "NotesTest",
        "savesNote",
        "labelled",
        None,
    ]
    assert '"Milk"' in labelled["goal"]
    assert (rejected["status"], rejected["code"], rejected["goal"]) == ("rejected", "IGNORED", None)
    assert app.read() == (tmp_path / "before" / app.test_path).read_bytes()


def test_markers_passes_the_guard_and_a_weakened_check_does_not(app, cli, tmp_path):
    shutil.copytree(app.root, tmp_path / "before")
    assert "src/androidTest/java/espressogym/Trainer.java" in cli("markers", app.root).stdout
    assert cli("guard", tmp_path / "before", app.root).returncode == 0
    app.write(app.test_path, app.read().replace(b'withText("Milk")', b"isDisplayed()"))
    finished = cli("guard", tmp_path / "before", app.root)
    assert finished.returncode == 1
    assert finished.stdout.startswith(f"{app.test_path}:16: ")


@pytest.fixture
def exported(app, settings, tmp_path):
    path = tmp_path / "labels.json"
    list(label_project(app.root, settings, export=path))
    return path


def edit(path, change):
    content = json.loads(path.read_text())
    change(content["labels"])
    path.write_text(json.dumps(content, indent=1), encoding="utf-8-sig", newline="\r\n")


def test_an_export_holds_the_test_and_its_helpers(app, settings, tmp_path):
    app.write_test(
        'save()\nonView(withText("Saved")).check(matches(isDisplayed()))',
        "fun save() = onView(withText(R.string.save)).perform(click())",
    )
    list(label_project(app.root, settings, export=tmp_path / "labels.json"))
    context = json.loads((tmp_path / "labels.json").read_text())["labels"][0]["context"]
    assert "14: save()" in context["source"]
    assert context["helpers"][0]["source"][0].startswith("fun save()")
    assert context["words"] == {"R.string.save": "Save"}


def test_an_unedited_export_gives_the_same_labels(app, settings, exported):
    assert app.result(settings, exported) == app.result(settings)


def test_an_edited_goal_is_used(app, settings, exported):
    edit(exported, lambda entries: entries[0]["label"].update(goal='Note down "Milk", café.'))
    assert app.result(settings, exported).goal == 'Note down "Milk", café.'


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda entries: entries.clear(), Reason.NO_LABEL),
        (lambda entries: entries[0].update(label=None), Reason.NO_LABEL),
        (lambda entries: entries[0].update(not_a_task="A demo."), Reason.NOT_A_TASK),
        (lambda entries: entries[0]["label"].update(goal="Save."), Reason.UNSTATED_INPUT),
        (lambda entries: entries[0]["label"].update(start={"line": 2}), Reason.INVALID_LABEL),
    ],
)
def test_an_entry_is_vetted_like_any_label(app, settings, exported, change, code):
    edit(exported, change)
    assert app.result(settings, exported).code is code


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda entries: entries.append(entries[0]), "twice"),
        (lambda entries: entries[0]["test"].update(method="saveNote"), "Did you mean .*savesNote"),
        (lambda entries: entries[0]["label"].update(gaol="x"), "labels.0.label.gaol"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(app, settings, exported, change, message):
    edit(exported, change)
    with pytest.raises(EspressoGymError, match=message):
        app.result(settings, exported)


def test_a_label_is_not_applied_to_a_test_that_has_moved(app, settings, exported):
    app.write(app.test_path, b"\n" + app.read())
    assert "changed or moved" in app.result(settings, exported).detail


def test_an_export_never_overwrites_a_file(app, settings, exported):
    with pytest.raises(EspressoGymError, match="may hold edits"):
        list(label_project(app.root, settings, export=exported))
