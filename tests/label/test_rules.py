import pytest

from espressogym.label.rules import MAX_GESTURES, place_markers, placements
from espressogym.spec.reasons import Reason
from tests.sources import brief, expand, java, kotlin, only_test

BODY = "TAP(a)\nSEE(b)"
MIXED_HELPER = {"Helpers.kt": expand("fun assertSaved() { TAP(menu); SEE(saved) }")}
STATEFUL_PAGE = {
    "Page.kt": expand("""
    class Page(val id: Long) {
        fun open() = Page(server.lastId).also { TAP(a) }
        fun shows() = apply { SEE(b) }
    }
    """)
}
REJECTED = {
    Reason.IGNORED: kotlin(BODY, annotation='@Ignore("slow") @Test'),
    Reason.NEGATIVE_TEST: kotlin(BODY, annotation="@Test(expected = Error::class)"),
    Reason.BENCHMARK: kotlin(BODY) | {"app/build.gradle": "id 'com.android.test'\nbenchmark"},
    Reason.MIXED_TERMINAL_HELPER: kotlin("TAP(a)\nassertSaved()") | MIXED_HELPER,
    Reason.UNSPLITTABLE_CHAIN: kotlin("Page(1).open().shows()") | STATEFUL_PAGE,
    Reason.BODY_IN_HELPER: kotlin(
        "= go()", "fun go() = onView(x).perform(click()).check(matches(y))"
    ),
    Reason.INTERLEAVED_LOOP: java("for (X x : all) { TAP(a); SEE(b); }"),
    Reason.MID_TRAJECTORY_CAPTURE: kotlin("val n = node.performClick().size\nassertEquals(n, 1)"),
    Reason.NON_UI_ACTION: kotlin("TAP(a)\nval id = dao.insert(row)\nassertTrue(dao.has(id))"),
    Reason.VACUOUS_ASSERTION: kotlin("TAP(a)\nassertTrue(true)"),
    Reason.TRIVIAL_TERMINAL: kotlin("SEE(a)\nTAP(b)\nSEE(a)"),
    Reason.TRANSIENT_ASSERTION: kotlin(
        "TAP(a)\ntoast()",
        "fun toast() { Thread.sleep(2000); onView(x).inRoot(isToast()).check(matches(y)) }",
    ),
    Reason.NOT_A_TASK: kotlin("find()", "fun find() { onView(x).perform(scrollTo()).check(y) }"),
    Reason.ORDERED_MOCK: kotlin("server.enqueue(MockResponse())\n" * 2 + BODY),
    Reason.MANUAL_SCHEDULER: kotlin("rule.mainClock.autoAdvance = false\n" + BODY),
    Reason.UNSUPPORTED_SHAPE: kotlin("TAP(a)\nif (isTablet) return\nSEE(b)"),
}


def sources(steps):
    return [brief(step.source) for step in steps]


@pytest.mark.parametrize("code", REJECTED)
def test_what_cannot_be_converted_is_rejected_with_a_code_and_a_line(tmp_path, code):
    test = only_test(tmp_path, REJECTED[code])
    assert test.strict
    rejection = place_markers(test)
    assert (rejection.code, bool(rejection.line)) == (code, True)
    assert list(placements(test)) == []


@pytest.mark.parametrize(
    "read",
    [
        "list.size",
        'rule.onNodeWithTag("x").captureToImage()',
        'preferences.getString("key", "")',
        "currentScore()",
    ],
)
def test_a_snapshot_between_actions_moves_the_start_after_it(tmp_path, read):
    body = f"TAP(a)\nval before = {read}\nTAP(b)\nassertNotEquals(before, {read})"
    assert sources(place_markers(only_test(tmp_path, kotlin(body))).plan.task)[0] == "TAP(b)"


@pytest.mark.parametrize(
    "write",
    [
        "seen += store.size",
        "scenario.onActivity { if (it.isDone) seen = 2 }",
        "all.add(store.size)",
    ],
)
def test_polls_may_not_add_up_to_a_pass(tmp_path, write):
    declarations = "var seen = 0\nval all = mutableListOf<Int>()"
    body = f"{declarations}\nTAP(a)\n{write}\nassertEquals(2, seen + all.size)"
    assert place_markers(only_test(tmp_path, kotlin(body))).code is Reason.MID_TRAJECTORY_CAPTURE


@pytest.mark.parametrize(
    "change",
    [
        "viewModel.onSaved()",
        "session.logOut()",
        "ShoppingList(context).replaceAll()",
        "state.value = 1",
        "isOnline = false",
        "rule.runOnIdle { shown = true }\nassertTrue(shown)",
    ],
)
def test_a_direct_change_is_never_dropped_silently(tmp_path, change):
    fields = """
    val state = mutableStateOf(0)
    var isOnline = true
    var shown by mutableStateOf(false)
    """
    test = only_test(tmp_path, kotlin(f"TAP(a)\n{change}\nSEE(b)", fields))
    assert place_markers(test).code is Reason.NON_UI_ACTION


def test_a_helper_that_acts_is_never_a_checkpoint(tmp_path):
    test = only_test(tmp_path, kotlin("TAP(a)\nSEE(b)\nassertSaved()") | MIXED_HELPER)
    assert sources(place_markers(test).plan.terminal.steps) == ["SEE(b)"]


def test_a_long_test_starts_where_it_had_paused_to_check(tmp_path):
    body = "TAP(a)\n" * MAX_GESTURES + "SEE(b)\nTAP(c)\nTAP(d)\nSEE(e)"
    plan = place_markers(only_test(tmp_path, kotlin(body))).plan
    assert sources(plan.task) == ["TAP(c)", "TAP(d)", "SEE(e)"]


def test_what_holds_from_the_start_earns_no_progress(tmp_path):
    body = "SEE(a)\nTAP(b)\nSEE(a)\nTAP(c)\nSEE(d)\nTAP(e)\nSEE(f)"
    plan = place_markers(only_test(tmp_path, kotlin(body))).plan
    assert [sources(each.steps) for each in plan.checkpoints] == [["SEE(d)"], ["SEE(f)"]]


def test_going_there_and_back_needs_the_checkpoint_in_between(tmp_path):
    test = only_test(tmp_path, kotlin("TAP(a)\nSEE(b)\nEspresso.pressBack()\nSEE(c)"))
    assert place_markers(test).plan.terminal.after == "step_1"


def test_what_a_scope_does_on_exit_is_part_of_the_task(tmp_path):
    menu = """
    class Menu : AutoCloseable {
        override fun close() { TAP(dismiss) }
    }
    """
    body = "TAP(a)\nMenu().use {\nTAP(b)\nSEE(c)\n}\nSEE(d)"
    actions = place_markers(only_test(tmp_path, kotlin(body, top=menu))).plan.actions
    assert [action.via for action in actions] == [(), (), ("close",)]


def test_a_change_in_a_finally_block_is_seen(tmp_path):
    body = "try {\nTAP(a)\nSEE(b)\n} finally {\nstore.wipe()\n}\nSEE(c)"
    assert sources(place_markers(only_test(tmp_path, kotlin(body))).plan.terminal.steps) == [
        "SEE(b)"
    ]


def test_a_retried_action_counts_once(tmp_path):
    retry = """
    fun retry(action: () -> Unit) {
        repeat(5) { try { action(); return } catch (e: Throwable) {} }
        action()
    }
    """
    test = only_test(tmp_path, kotlin("retry { TAP(a) }\nretry { TAP(a) }\nSEE(b)", retry))
    assert len(place_markers(test).plan.actions) == 2


def test_weak_tasks_are_flagged(tmp_path):
    body = "rule.setContent { Feed() }\nfeed.performScrollToIndex(9)\nfirst.assertDoesNotExist()"
    flags = place_markers(only_test(tmp_path, kotlin(body))).flags
    assert flags == ("scroll_only", "isolated_ui", "absence_only")


def test_a_marked_test_is_taken_as_it_is(tmp_path):
    body = """
    TAP(setup)
    Trainer.start()
    TAP(a)
    SEE(unmarked)
    TAP(b)
    Trainer.checkpoint("saved")
    SEE(c)
    Trainer.invariant("signed_in")
    SEE(account)
    TAP(d)
    SEE(e)
    """
    annotation = '@TrainerCase("notes.save", goal = "Save \\"it\\" " + "(now).") @Test'
    files = kotlin(body, top="import espressogym.Trainer", annotation=annotation)
    placement = place_markers(only_test(tmp_path, files))
    assert (placement.id, placement.goal) == ("notes.save", 'Save "it" (now).')
    assert sources(placement.plan.task)[0] == "TAP(a)"
    assert [(c.id, c.invariant, sources(c.steps)) for c in placement.plan.checkpoints] == [
        ("signed_in", True, ["SEE(account)"]),
        ("saved", False, ["SEE(c)"]),
    ]


@pytest.mark.parametrize(
    "body",
    [
        'TAP(a)\nTrainer.checkpoint("x")\nSEE(b)',
        "Trainer.start()\nTAP(a)\nSEE(b)",
        'Trainer.start()\nTAP(a)\nTrainer.checkpoint("not an id")\nSEE(b)',
        'Trainer.start()\nTAP(a)\nTrainer.checkpoint("x")\nTAP(b)\nSEE(c)',
    ],
)
def test_misplaced_markers_are_explained(tmp_path, body):
    test = only_test(tmp_path, kotlin(body, top="import espressogym.Trainer"))
    assert place_markers(test).code is Reason.INVALID_LABEL
