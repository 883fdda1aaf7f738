import pytest

from espressogym.source.resources import Resources, View


def words_of(app):
    return Resources(app.root).seen_from(app.test_path)


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (r"Don\'t  \"go\"", 'Don\'t "go"'),
        ('"  kept  "', "  kept  "),
        ("\n   one\n   two\n", "one two"),
        (r"a\nb \u2026 \ud83d\ude00", "a\nb … 😀"),
        ("<b>Bold</b> &amp; <![CDATA[plain]]>", "Bold & plain"),
        ("@string/save", "Save"),
        ("@android:string/ok", "OK"),
        ("@string/probe", None),
    ],
)
def test_a_string_reads_as_the_app_shows_it(app, xml, text):
    content = f'<resources><string name="probe">{xml}</string></resources>'
    app.write("app/src/main/res/values/more.xml", content.encode("utf-8-sig"))
    assert words_of(app).string("probe") == text


def test_the_tests_own_module_wins_and_other_projects_are_not_asked(app):
    strings = '<resources><string name="save">Keep</string><string name="{}">x</string></resources>'
    app.write("a/src/main/res/values/strings.xml", strings.format("library"))
    app.write("other/settings.gradle", "")
    app.write("other/app/src/main/res/values/strings.xml", strings.format("foreign"))
    assert (words_of(app).string("save"), words_of(app).string("library")) == ("Save", "x")
    assert Resources(app.root).seen_from("other/app/src/androidTest/T.kt").string("title") is None


def test_a_field_takes_the_hint_of_its_frame(app):
    assert words_of(app).view("note_title_input") == View("TextInputEditText", "Title", file="main")


def test_an_id_with_two_captions_has_none(app):
    layout = app.read("app/src/main/res/layout/main.xml").replace(b"@string/save", b"Send")
    app.write("app/src/main/res/layout/other.xml", layout)
    assert words_of(app).view("btn_save") == View("Button", "")


def test_a_broken_file_is_named_and_the_rest_still_read(app, caplog):
    app.write("app/src/main/res/values/broken.xml", "<resources>")
    assert words_of(app).string("save") == "Save"
    assert "broken.xml" in caplog.text


def test_resources_may_lie_among_the_code_outside_a_source_set(app):
    menu = """<menu xmlns:android="http://schemas.android.com/apk/res/android">
        <item android:id="@+id/destination_people" android:title="People" />
    </menu>"""
    app.write("testing/java/com/example/res/menu/drawer.xml", menu)
    assert words_of(app).view("destination_people").caption == "People"
