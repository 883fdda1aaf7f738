import pytest

STRINGS = """<resources>
    <string name="title">Title</string>
    <string name="save">Save</string>
    <string name="add_note">Add note</string>
    <string name="settings">Settings</string>
    <string name="saved">Saved \\"%1$s\\"</string>
</resources>
"""
LAYOUT = """<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
    <TextInputLayout android:hint="@string/title">
        <TextInputEditText android:id="@+id/note_title_input" />
    </TextInputLayout>
    <Button android:id="@+id/btn_save" android:text="@string/save" />
    <ImageButton android:id="@+id/fab_add" android:contentDescription="@string/add_note" />
    <Switch android:id="@+id/sw_focus" android:text="Focus mode" />
    <RecyclerView android:id="@+id/notes" />
    <TextView android:id="@+id/status" />
</LinearLayout>
"""
KOTLIN = """package app

import androidx.compose.ui.test.*
import androidx.test.espresso.Espresso.*
import androidx.test.espresso.action.ViewActions.*
import androidx.test.espresso.assertion.ViewAssertions.*
import androidx.test.espresso.contrib.RecyclerViewActions.*
import androidx.test.espresso.matcher.ViewMatchers.*
import org.junit.Test

class NotesTest {{
    @Test
    fun savesNote() {{
{body}
    }}
{members}
}}
"""
SAVES_A_NOTE = """\
        onView(withId(R.id.note_title_input)).perform(typeText("Milk"))
        onView(withId(R.id.btn_save)).perform(click())
        onView(withId(R.id.status)).check(matches(withText("Milk")))"""


class App:
    """A small project on disk. The body of its one test begins on line 14."""

    test_path = "app/src/androidTest/java/app/NotesTest.kt"

    def __init__(self, root):
        self.root = root
        self.write("settings.gradle", "include ':app'\n")
        self.write("app/build.gradle", "plugins { id 'com.android.application' }\n")
        self.write("app/src/main/res/values/strings.xml", STRINGS)
        self.write("app/src/main/res/layout/main.xml", LAYOUT)
        self.write_test(SAVES_A_NOTE)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path=test_path):
        return (self.root / path).read_bytes()

    def write_test(self, body, members=""):
        self.write(self.test_path, KOTLIN.format(body=body, members=members))

    def label(self, settings, labels=None):
        """Each test with its outcome."""
        from espressogym.label.labeller import make_labeller
        from espressogym.source.project import SourceProject

        project = SourceProject(self.root)
        labeller = make_labeller(project, settings, labels)
        return [(test, labeller.label(test)) for test in project.tests()]

    def result(self, settings, labels=None):
        ((_, outcome),) = self.label(settings, labels)
        return outcome.result


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "project")
