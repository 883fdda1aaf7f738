import pytest

from espressogym.generate.eligibility import ineligibility
from espressogym.generate.episodes import bases_without_retries, generate_file
from espressogym.generate.plan import plan_episode
from espressogym.label.markers import insert_markers
from espressogym.spec.case import Policy
from espressogym.spec.label import Label, LabelledCheckpoint, Position
from espressogym.spec.reasons import Reason
from tests.sources import generate, java, kotlin, label_by_rules, only_test, write_project

BODY = "TAP(a)\nSEE(b)"
SCROLLING = "fun find() { onView(x).perform(scrollTo()).check(matches(isDisplayed())) }"


@pytest.mark.parametrize(
    ("check", "latch", "policy"),
    [
        ("SEE(b)", False, Policy.EVERY_STEP),
        ("intended(hasAction(SEND))", True, Policy.EVERY_STEP),
        ("intended(hasAction(SEND), times(0))", False, Policy.EVERY_STEP),
        ("verify(listener).onSave()", True, Policy.EVERY_STEP),
        ("verify(listener, never()).onSave()", False, Policy.EVERY_STEP),
        ("verify(exactly = 0) { listener.onSave() }", False, Policy.EVERY_STEP),
        ("intended(hasAction(SEND))\nSEE(b)", False, Policy.EVERY_STEP),
        ("onView(x).inRoot(ToastMatcher()).check(matches(isDisplayed()))", True, Policy.EVERY_STEP),
        ("onView(withId(R.id.snackbar_text)).check(doesNotExist())", False, Policy.EVERY_STEP),
        (
            "val row = device.wait(Until.findObject(x), 900)\nassertNotNull(row)",
            False,
            Policy.AT_END,
        ),
        ("onData(anything()).atPosition(9).check(matches(isChecked()))", False, Policy.AT_END),
        ("assertTrue(device.findObject(x).waitForExists(9000))", False, Policy.AT_END),
    ],
)
def test_the_terminal_latches_only_for_events(tmp_path, check, latch, policy):
    _, case = generate(tmp_path, kotlin(f"TAP(a)\n{check}"))
    (terminal,) = case.checkpoints
    assert (terminal.latch, terminal.policy) == (latch, policy)


def test_a_helper_that_scrolls_to_check_runs_only_at_the_end(tmp_path):
    _, case = generate(tmp_path, kotlin("TAP(a)\nfind()", SCROLLING))
    assert case.checkpoints[-1].policy is Policy.AT_END
    assert "checked_at_end" in case.flags


def test_progress_latches_and_a_round_trip_depends_on_it(tmp_path):
    body = "node.performClick().assertIsOn()\nnode.performClick().assertIsOff()"
    _, case = generate(tmp_path, kotlin(body))
    on, off = case.checkpoints
    assert (on.latch, on.after, off.latch, off.after) == (True, None, False, on.id)
    assert [case.program.blocks[each.block].kind for each in (on, off)] == ["check", "check"]


def test_blocks_list_typed_and_compared_text_as_the_goal_spells_it(tmp_path):
    body = """
    val code = Random.nextInt().toString()
    rule.onNodeWithTag("field").performTextInput(code)
    onView(x).perform(typeText("Milk"))
    rule.onNodeWithTag("row").assertTextEquals("Milk #$code")
    assertEquals("why it failed", getString(R.string.saved), store.status)
    """
    strings = '<resources><string name="saved">Saved</string></resources>'
    files = kotlin(body) | {"app/src/main/res/values/strings.xml": strings}
    generated, case = generate(tmp_path, files, goal='Enter "{{code}}" and "Milk".')
    assert [block.values for block in case.program.blocks] == [
        ("{{code}}",),
        ("Milk",),
        ("Milk #{{code}}", "Saved"),
    ]
    assert b'gymEpisode.value("code", code)' in generated.source


@pytest.mark.parametrize("name", ["seen", "nowhere"])
def test_a_goal_cannot_name_what_has_no_value_at_start(tmp_path, name):
    test = only_test(tmp_path, kotlin("TAP(a)\nval seen = store.last\nassertEquals(1, seen)"))
    label = label_by_rules(test, goal=f"Enter {{{{{name}}}}}.")
    assert plan_episode(test, label).code is Reason.UNSTATED_INPUT


@pytest.mark.parametrize(
    ("start", "checkpoints", "code"),
    [
        (0, [99], Reason.INVALID_LABEL),
        (1, [1], Reason.INVALID_LABEL),
        (0, [0], Reason.INVALID_LABEL),
        (0, [5, 1], Reason.INVALID_LABEL),
        (0, [5], Reason.NON_UI_ACTION),
        (4, [6], Reason.INTERLEAVED_LOOP),
    ],
)
def test_a_label_from_elsewhere_is_judged_too(tmp_path, start, checkpoints, code):
    body = "TAP(a)\nSEE(b)\nTAP(c)\nstore.wipe()\nTAP(d)\nSEE(e)\nwhile (x) { TAP(f); SEE(g) }"
    test = only_test(tmp_path, kotlin(body))
    first = test.steps[0].line
    marked = [LabelledCheckpoint(id=f"c{n}", at=Position(line=first + n)) for n in checkpoints]
    label = Label(id="x", goal="Go.", start=Position(line=first + start), checkpoints=marked)
    assert plan_episode(test, label).code is code


def test_timeouts_and_retries_are_lifted(tmp_path):
    rules = "@Rule public Timeout t = Timeout.seconds(5);\n@Rule public Retry r = new RetryRule(3);"
    files = java("TAP(a);\nSEE(b);", rules, annotation="@Repeat(3) @Test(timeout = 500)")
    source = " ".join(generate(tmp_path, files)[0].source.decode().split())
    assert "@Repeat(3) @Test(timeout = 500) public void works_untouched()" in source
    assert "} @Test public void works_episode()" in source
    assert "Timeout.seconds(5); public Retry r" in source
    assert source.endswith("{ espressogym.Episode.liftTimeouts(this); } }")


def test_the_retry_rule_of_a_base_class_is_lifted(tmp_path):
    rules = "@get:Rule val retry = RetryRule(3)\n@get:Rule val main = ActivityRule()"
    files = kotlin(BODY, header="class ATest : Base()") | {
        "Base.kt": f"open class Base {{\n{rules}\n}}",
        "Unused.kt": f"open class Unused {{\n{rules}\n}}",
    }
    ((path, source),) = bases_without_retries([only_test(tmp_path, files)]).items()
    assert path.endswith("/Base.kt")
    assert b"{ val retry = RetryRule(3) @get:Rule val main" in b" ".join(source.split())


@pytest.mark.parametrize(
    ("value", "needs_backend"),
    [
        ("BuildConfig.TEST_LOGIN_USERNAME", True),
        ('InstrumentationRegistry.getArguments().getString("server_url")', True),
        ('System.getenv("TEST_EMAIL")', True),
        ("BuildConfig.VERSION_NAME", False),
        ('"username"', False),
    ],
)
def test_typing_an_account_from_outside_needs_a_backend(tmp_path, value, needs_backend):
    sign_in = f"@Before fun signIn() {{ onView(field).perform(typeText({value})) }}"
    rejection = ineligibility(only_test(tmp_path, kotlin(BODY, sign_in)))
    assert (rejection and rejection.code) is (Reason.NEEDS_BACKEND if needs_backend else None)


def test_a_parameterized_test_is_pinned_to_its_first_row(tmp_path):
    rows = '@Parameters(name = "{0}") public static Object[] rows() { return null; }'
    header = "@RunWith(Parameterized.class) public class ATest"
    generated, case = generate(tmp_path, java("TAP(a);\nSEE(b);", rows, header=header))
    assert case.program.episode_method == "works_episode[0]"
    assert b"{0}" not in generated.source


def test_a_test_of_an_abstract_class_runs_in_a_subclass(tmp_path):
    files = kotlin(BODY, header="abstract class ATest") | {"Phone.kt": "class Phone : ATest()"}
    assert generate(tmp_path, files)[1].program.class_name == "app.Phone"


def test_the_clock_of_a_compose_test_without_a_rule_is_driven(tmp_path):
    generated, _ = generate(tmp_path, kotlin(f"= runComposeUiTest {{\n{BODY}\n}}"))
    assert b"gymEpisode.driveClock(this@runComposeUiTest)" in generated.source


def test_a_checked_exception_can_still_be_caught_around_the_episode(tmp_path):
    files = java("try {\nTAP(a);\nSEE(b);\n} catch (IOException | SQLException e) { fail(); }")
    source = generate(tmp_path, files)[0].source
    assert b"throw (IOException) null;" in source
    assert b"throw (SQLException) null;" in source


def two_cases(root, newline):
    second = "@Test fun `größe ändern`() {\nTAP(c)\nSEE(d)\n}"
    plain = write_project(root, kotlin(BODY, second))
    ((path, source),) = plain.corpus.sources.items()
    project = write_project(root, {path: b"\xef\xbb\xbf" + source.replace(b"\n", newline)})
    labelled = [(t, label_by_rules(t, case_id=f"case{n}")) for n, t in enumerate(project.tests())]
    marked = insert_markers(project.corpus.sources[path], labelled)
    return project.corpus.sources[path], marked, generate_file(project, path, labelled, marked)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_generation_only_adds_to_the_marked_file_and_is_repeatable(tmp_path, newline):
    _, marked, generated = two_cases(tmp_path / "first", newline)
    assert generated.source.startswith(marked.removesuffix(b"}" + newline))
    assert generated.source.count(b"\n") == generated.source.count(newline)
    assert generated == two_cases(tmp_path / "second", newline)[2]
    assert generated.cases["case1"].program.episode_method.isascii()


def test_every_copy_of_a_statement_leads_back_to_its_case_and_line(tmp_path):
    original, _, generated = two_cases(tmp_path, b"\n")
    originals, lines = original.split(b"\n"), generated.source.split(b"\n")
    copies = [(n, text.strip()) for n, text in enumerate(lines, 1) if b"withText" in text]
    assert len(copies) == 12
    for number, text in copies:
        origin = generated.origin(number)
        assert originals[origin.line - 1] == text
        assert origin.case_id == ("case0" if b'"a"' in text or b'"b"' in text else "case1")
    assert generated.origin(1).case_id is None
    assert len(generated.origins) == len(lines)


def test_markers_in_different_scenario_scopes_are_refused(tmp_path):
    test = only_test(tmp_path, kotlin("one.use {\nTAP(a)\nSEE(b)\n}\ntwo.use {\nTAP(c)\nSEE(d)\n}"))
    label = label_by_rules(test).model_copy(update={"start": test.steps[0].position})
    assert plan_episode(test, label).code is Reason.LIFECYCLE_COUPLED
