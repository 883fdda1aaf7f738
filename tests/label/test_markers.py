import codecs

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from espressogym.label.guard import check_source
from espressogym.label.markers import insert_markers
from espressogym.spec.reasons import Reason

JAVA_PATH = "app/src/androidTest/java/app/NotesTest.java"
JAVA = """package app;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.*;
import static androidx.test.espresso.assertion.ViewAssertions.matches;
import static androidx.test.espresso.matcher.ViewMatchers.*;

import org.junit.Test;

public class NotesTest {
\t/** Größe 大きさ */
\t@Test public void spëichert() {
\t\tonView(withId(R.id.note_title_input)).perform(typeText("Café"));
\t\tonView(withId(R.id.btn_save)).perform(click());
\t\tonView(withId(R.id.status)).check(matches(withText("Café")));
\t}
}"""


@pytest.fixture
def mark(app, settings):
    def run(path=app.test_path, goal=None):
        labelled = [
            (test, outcome.result.model_copy(update={"goal": goal or outcome.result.goal}))
            for test, outcome in app.label(settings)
            if test.ref.path == path
        ]
        marked = insert_markers(app.read(path), labelled)
        assert check_source(path, app.read(path), marked) is None
        return marked

    return run


def test_each_marker_gets_a_line_of_its_own(app, mark):
    original = app.read().decode().splitlines()
    added = [line for line in mark(goal="Save.").decode().splitlines() if line not in original]
    assert added[:2] == ["import espressogym.Trainer", "import espressogym.TrainerCase"]
    assert added[2].startswith('    @TrainerCase("notes.saves-note.')
    assert added[3] == "        Trainer.start()"
    assert added[4].startswith('        Trainer.checkpoint("')


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("language", ["kotlin", "java"])
def test_the_original_survives_byte_for_byte(app, mark, language, bom, line_end):
    path = JAVA_PATH if language == "java" else app.test_path
    source = (
        JAVA.encode() if language == "java" else app.read().replace(b"saves", "spëich".encode())
    )
    source = bom + source.replace(b"\n", line_end)
    app.write(path, source)
    lines = mark(path).splitlines(keepends=True)
    assert b"".join(line for line in lines if b"Trainer" not in line) == source
    added = [line for line in lines if b"Trainer" in line]
    assert [line[len(line.rstrip()) :] for line in added] == [line_end] * 5


def test_statements_that_share_a_line_get_their_markers_inline(app, mark):
    app.write_test(
        'run { onView(withText("A")).perform(click()); onView(withText("B"))'
        ".check(matches(isDisplayed())) }"
    )
    assert b'click()); Trainer.checkpoint("' in mark()


def test_the_full_name_is_written_where_the_app_has_a_trainer(app, mark):
    app.write(app.test_path, app.read().replace(b"import org", b"import gym.Trainer\nimport org"))
    assert b"        espressogym.Trainer.start()\n" in mark()


@pytest.mark.parametrize("path", ["app/src/androidTest/java/app/NotesTest.kt", JAVA_PATH])
def test_a_marked_test_is_taken_as_it_is(app, mark, settings, path):
    app.write(JAVA_PATH, JAVA)
    goal = 'Pay $5 for "Café" \\ "Milk".'
    app.write(path, mark(path, goal))
    assert goal in [outcome.result.goal for _, outcome in app.label(settings)]
    assert mark(path) == app.read(path)


def test_a_marked_id_that_cannot_name_a_case_is_rejected(app, mark, settings):
    app.write(app.test_path, mark().replace(b'TrainerCase("notes', b'TrainerCase("../my notes'))
    assert app.result(settings).code is Reason.INVALID_LABEL


def test_two_marked_tests_may_not_share_an_id(app, mark, settings):
    app.write(app.test_path, mark())
    app.write(app.test_path.replace("Notes", "Other"), app.read().replace(b"Notes", b"Other"))
    (_, first), (_, second) = app.label(settings)
    assert second.result.code is Reason.INVALID_LABEL
    assert first.result.id in second.result.detail


def test_tests_of_one_name_in_two_modules_get_ids_that_do_not_depend_on_each_other(app, settings):
    alone = app.result(settings).id
    app.write("a/build.gradle", "plugins { id 'com.android.library' }\n")
    app.write(app.test_path.replace("app/src", "a/src"), app.read())
    ids = {outcome.result.id for _, outcome in app.label(settings)}
    assert len(ids) == 2
    assert alone in ids


@hypothesis_settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(goal=st.text('a"\\$u0{}\n\r\f/*é😀', min_size=1))
def test_any_goal_is_written_as_a_plain_literal(app, settings, goal):
    app.write(JAVA_PATH, JAVA)
    for test, outcome in app.label(settings):
        label = outcome.result.model_copy(update={"goal": goal})
        marked = insert_markers(test.file.source, [(test, label)])
        assert check_source(test.ref.path, test.file.source, marked) is None
