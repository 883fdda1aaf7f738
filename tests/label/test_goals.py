import pytest

from espressogym.label.markers import insert_markers
from espressogym.label.project import label_project
from espressogym.spec.reasons import Reason
from espressogym.spec.shipped import shipped

SHOWS_DONE = 'onView(withText("Done!")).check(matches(isDisplayed()))'
DONE = ' The app should then show "Done!".'


def tap(text):
    return f'onView(withText("{text}")).perform(click())'


@pytest.fixture
def result(app, settings):
    def label(*lines, members=""):
        app.write_test("\n".join(lines), members)
        return app.result(settings)

    return label


@pytest.mark.parametrize(
    ("actions", "goal"),
    [
        (
            [
                "onView(withText(R.string.settings)).perform(scrollTo(), click())",
                "onView(withId(R.id.fab_add)).perform(click())",
                'onView(withId(R.id.note_title_input)).perform(click(), typeText("Milk"))',
                "onView(withId(R.id.btn_save)).perform(click())",
            ],
            'In "Settings", add a note with the title "Milk" and save it.',
        ),
        (
            ['onView(withId(R.id.note_title_input)).perform(clearText(), typeText("Tea"))'],
            'Set the title to "Tea".',
        ),
        (
            [tap("Old note"), tap("Delete"), tap("OK")],
            'Select "Old note" and delete it, then confirm.',
        ),
        (
            ["openActionBarOverflowOrOptionsMenu(context)", tap("About")],
            'Choose "About" from the menu.',
        ),
        (
            ["onView(withId(R.id.notes)).perform(actionOnItemAtPosition<Holder>(2, longClick()))"],
            "Long-press the third item in the notes list.",
        ),
        (
            ['onView(allOf(withId(R.id.btnStar), hasSibling(withText("Tea")))).perform(click())'],
            'Tap the star button next to "Tea".',
        ),
        (
            ["onView(withRecyclerView(R.id.notes).atPositionOnView(1, -1)).perform(click())"],
            "Choose the second item in the notes list.",
        ),
        ([tap("+"), tap("+"), tap("+")], 'Tap "+" 3 times.'),
        (
            [
                tap("Nickname"),
                'onView(withId(android.R.id.edit)).perform(replaceText("Al"))',
                "onView(withId(android.R.id.button1)).perform(click())",
            ],
            'Set "Nickname" to "Al".',
        ),
        (
            [
                'onView(withId(R.id.search_src_text)).perform(typeText("tea"))',
                "onView(withId(R.id.search_src_text)).perform(pressImeActionButton())",
            ],
            'Search for "tea" and submit it.',
        ),
        (
            ['onView(withText(context.getString(R.string.saved, "Tea"))).perform(click())'],
            'Choose "Saved "Tea"".',
        ),
    ],
)
def test_gestures_are_asked_for_in_the_apps_words(result, actions, goal):
    assert result(*actions, SHOWS_DONE).goal == goal + DONE


@pytest.mark.parametrize(
    ("check", "goal"),
    [("isChecked()", 'Turn on "Focus mode".'), ("not(isChecked())", 'Turn off "Focus mode".')],
)
def test_a_switch_is_asked_for_by_the_state_that_is_checked(result, check, goal):
    switch = "onView(withId(R.id.sw_focus))"
    assert result(f"{switch}.perform(click())", f"{switch}.check(matches({check}))").goal == goal


@pytest.mark.parametrize(
    ("check", "outcome"),
    [
        (
            'onView(withText("Tea")).check(doesNotExist())',
            ' The app should then no longer show "Tea".',
        ),
        ('onView(withId(R.id.status)).check(matches(not(withText("Tea"))))', ""),
        ("onView(withId(R.id.btn_save)).check(matches(isEnabled()))", ""),
        ("assertEquals(1, store.size)", ""),
    ],
)
def test_an_outcome_is_stated_only_where_the_check_is_understood(result, check, outcome):
    assert result(tap("Go"), check).goal == 'Choose "Go".' + outcome


def test_a_value_made_at_run_time_becomes_a_placeholder(result):
    label = result(
        "val title = UUID.randomUUID().toString()",
        "onView(withId(R.id.note_title_input)).perform(typeText(title))",
        "onView(withId(R.id.btn_save)).perform(click())",
        "onView(withId(R.id.status)).check(matches(withText(title)))",
    )
    assert label.goal.startswith('Enter "{{title}}" as the title and save it.')


def test_a_value_that_cannot_be_stated_rejects_the_test(result):
    typing = "onView(withId(R.id.note_title_input)).perform(typeText(Random.nextInt().toString()))"
    assert result(typing, SHOWS_DONE).code is Reason.UNSTATED_INPUT


def test_a_view_that_cannot_be_named_rejects_the_test(result):
    assert (
        result("onView(withShade(0.3, shade)).perform(click())", SHOWS_DONE).code is Reason.NO_GOAL
    )


def test_a_helpers_name_stands_in_for_gestures_without_words(result):
    helper = "fun selectTool(tool: Tool) { onView(withId(tool.viewId)).perform(click()) }"
    label = result("selectTool(Tool.BRUSH)", SHOWS_DONE, members=helper)
    assert label.goal == 'Select the tool "brush".' + DONE


def test_a_retried_tap_is_asked_for_once(result):
    helper = "fun tryAction(act: () -> Unit) = try { act() } catch (e: Exception) { act() }"
    label = result(f"tryAction {{ {tap('Start')} }}", SHOWS_DONE, members=helper)
    assert label.goal == 'Choose "Start".' + DONE


def test_what_cannot_be_worded_is_left_to_the_setup(result):
    label = result("onView(withShade(shade)).perform(click())", tap("A"), tap("B"), SHOWS_DONE)
    assert (label.start.line, label.goal) == (15, 'Choose "A" > "B".' + DONE)


def test_going_back_to_no_stated_end_is_no_task(result):
    assert result("pressBack()", "assertTrue(activity.isFinishing)").code is Reason.NOT_A_TASK


def test_poking_a_nameless_widget_is_flagged(result):
    label = result("onView(withId(R.id.chip_group)).perform(click())", "assertTrue(view.isOpen)")
    assert {"single_gesture", "guessed_names", "widget_exercise"} <= set(label.flags)


def test_the_sample_apps_get_goals_that_read_as_requests(settings):
    labelled = label_project(shipped("android_sdk_kotlin/samples/notes"), settings)
    goals = {each.test.method: each.row()["goal"] for each in labelled}
    assert goals["turnsOnFocusMode"] == 'In "Settings", turn on "Focus mode".'
    assert goals["createsNote"] == (
        'In "Notes", add a note with the title "Groceries" and the details "Milk and eggs", then'
        ' save it. The app should then show "Groceries".'
    )


KAPPUCCINO = """import br.com.concretesolutions.kappuccino.actions.ClickActions
import br.com.concretesolutions.kappuccino.actions.TextActions.typeText
import br.com.concretesolutions.kappuccino.assertions.VisibilityAssertions.displayed
import br.com.concretesolutions.kappuccino.assertions.VisibilityAssertions.notDisplayed
import br.com.concretesolutions.kappuccino.custom.recyclerView.RecyclerViewInteractions.recyclerView
import org.junit.Test
"""


@pytest.mark.parametrize(
    ("body", "goal"),
    [
        (
            'typeText("Milk") { id(R.id.note_title_input) }\n'
            "ClickActions.click(scroll = true) { id(R.id.btn_save) }\n"
            'displayed { text("Done!") }',
            'Enter "Milk" as the title and save it.' + DONE,
        ),
        (
            'recyclerView(R.id.notes) { atPosition(1) { click() } }\nnotDisplayed { text("Old") }',
            'Choose the second item in the notes list. The app should then no longer show "Old".',
        ),
    ],
)
def test_kappuccino_reads_as_the_espresso_that_it_runs(app, settings, body, goal):
    app.write(app.test_path, f"{KAPPUCCINO}class T {{\n@Test fun works() {{\n{body}\n}}\n}}\n")
    assert app.result(settings).goal == goal


def test_two_views_with_one_text_are_told_apart(result):
    card = 'onView(allOf(withId(R.id.{}), hasDescendant(withText("Run")))).perform({}())'
    gestures = card.format("viewSportItem", "click"), card.format("runningTimer", "longClick")
    goal = 'Tap the sport "Run" and long-press the running timer "Run".'
    assert result(*gestures, SHOWS_DONE).goal == goal + DONE
    same = result(gestures[0], card.format("viewSportItem", "longClick"), SHOWS_DONE)
    assert same.goal == 'Choose "Run" and long-press "Run".' + DONE


def test_a_picture_tells_apart_views_that_share_a_caption(result):
    view = "onView(allOf(withId(R.id.fab_add), withBackground(R.drawable.ic_add_photo)))"
    label = result(f"{view}.perform(click())", SHOWS_DONE)
    assert label.goal == 'Tap "Add note" with the photo picture.' + DONE


@pytest.mark.parametrize(
    ("action", "is_task"),
    [
        (f"runCatching {{ {tap('Not now')} }}", False),
        ("dismissPromoIfPresent()", False),
        (tap("Not now"), True),
        (f"if (isTablet) {tap('Inbox')}", True),
    ],
)
def test_closing_what_may_not_appear_is_no_task(result, action, is_task):
    helper = f"fun dismissPromoIfPresent() {{ runCatching {{ {tap('Go on')} }} }}"
    outcome = result(action, SHOWS_DONE, members=helper)
    assert getattr(outcome, "code", None) is (None if is_task else Reason.NOT_A_TASK)


def test_of_scrolling_there_and_back_only_the_way_back_is_the_task(result):
    scroll = "onView(withId(R.id.notes)).perform(scrollTo{}())"
    label = result(scroll.format("End"), scroll.format("Start"), SHOWS_DONE)
    assert (label.goal, label.start.line) == ("Scroll to the start of the notes list." + DONE, 15)


def test_a_test_that_is_one_call_gets_a_goal_but_no_markers(app, settings):
    helper = f"fun go() {{\n{tap('Save')}\n{SHOWS_DONE}\n}}"
    app.write_test("BODY", helper)
    app.write(app.test_path, app.read().replace(b"{\nBODY\n    }", b"= go()"))
    ((test, outcome),) = app.label(settings)
    assert outcome.result.goal == "Save." + DONE
    marked = insert_markers(app.read(), [(test, outcome.result)])
    assert b"@TrainerCase(" in marked
    assert b"Trainer.start" not in marked
