import pytest

from espressogym.source.effects import Kind, Role, Verb
from tests.sources import expand, java, kotlin, only_test, write_project

KAKAO_SCREEN = {
    "Home.kt": """
    import io.github.kakaocup.kakao.screen.Screen
    object Home : Screen<Home>() {
        val save = KButton { withId(R.id.save); isDisplayed() }
    }
    """
}
CUSTOM_ACTION = """
fun custom() = object : ViewAction {
    override fun perform(uiController: UiController, view: View) {
        %s
    }
}
"""
STRICT = {
    "Espresso": java("TAP(a);\nSEE(b);"),
    "Compose": kotlin('rule.onNodeWithText("a").performClick().assertIsOn()'),
    "UI Automator": kotlin(
        'device.findObject(By.text("a")).text = "b"\nassertTrue(device.hasObject(By.text("b")))',
        top="import androidx.test.uiautomator.By",
    ),
    "Kakao": kotlin("Home { save { click() } }\nHome.save.isDisabled()") | KAKAO_SCREEN,
    "Barista": java(
        'clickOn("a");\nassertDisplayed("b");',
        top="import static com.adevinta.android.barista.interaction"
        ".BaristaClickInteractions.clickOn;",
    ),
    "Robotium": java(
        'solo.clickOnText("a");\nassertTrue(solo.searchText("b"));',
        members="Solo solo;",
        top="import com.robotium.solo.Solo;",
    ),
    "base class": java("open();\nverify();", header="public class ATest extends Base")
    | {"Base.java": expand("class Base { void open() { TAP(a); } void verify() { SEE(b); } }")},
    "extension": kotlin("R.id.a.press()\nSEE(b)")
    | {"Ids.kt": "fun Int.press() { onView(withId(this)).perform(click()) }"},
    "Kotlin helper from Java": java("HelpersKt.go();\nSEE(b);")
    | {"Helpers.kt": expand("fun go() { TAP(a) }")},
    "helper in another module": kotlin("Shared.go()\nSEE(b)", top="import kit.Shared")
    | {
        "kit/src/main/java/kit/Shared.kt": expand(
            "package kit\nimport androidx.test.espresso.Espresso.onView\n"
            "object Shared {\nfun go() { TAP(a) }\n}\n"
        )
    },
    "one scope helper within itself": kotlin(
        "scope { scope { TAP(a) } }\nSEE(b)", "fun scope(body: () -> Unit) = body()"
    ),
    "extension of a library's scope": kotlin(
        "= runComposeUiTest {\ngo()\nSEE(b)\n}",
        'fun ComposeUiTest.go() = onNodeWithText("a").performClick()',
    ),
    "throwing wait": kotlin("TAP(a)\nrule.waitUntil(500) { done }"),
    "Kotest": kotlin("TAP(a)\nstore.size shouldBe 1"),
    "mock": kotlin("TAP(a)\nverify(listener).onSave()"),
    "custom gesture": kotlin(
        "onView(any).perform(custom())\nSEE(b)",
        CUSTOM_ACTION % "click().perform(uiController, view)",
    ),
    "loop without braces": kotlin("for (i in items)\n    TAP(a)\nSEE(b)"),
}
NOT_STRICT = {
    "check before action": (True, kotlin("SEE(a)\nTAP(a)")),
    "only checks": (False, kotlin("SEE(a)")),
    "helper named like a check": (True, kotlin("TAP(a)\nassertIt()", "fun assertIt() {}")),
    "helper named like a gesture": (False, kotlin("clickIt()\nSEE(a)", "fun clickIt() {}")),
    "swallowed check": (True, java("TAP(a);\ntry { SEE(b); } catch (Throwable t) { }")),
    "subject without a predicate": (True, kotlin("TAP(a)\nassertThat(count)")),
    "discarded wait": (True, kotlin("TAP(a)\ndevice.wait(Until.hasObject(x), 100)")),
    "setter action": (
        False,
        kotlin("onView(any).perform(custom())\nSEE(b)", CUSTOM_ACTION % "view.setEnabled(true)"),
    ),
    "app methods named like checks": (
        True,
        kotlin("TAP(a)\ngroup.check(R.id.b)\nopen().fail()\nkey().verify(x)\nPrefs.shouldSync()"),
    ),
    "View.performClick": (False, java("view.performClick();\nSEE(b);")),
    "action in the fixture": (False, kotlin("SEE(a)", "@Before fun open() { TAP(a) }")),
    "branch not taken": (
        False,
        kotlin("go(false)\nSEE(a)", "fun go(tap: Boolean) { if (tap) TAP(a) }"),
    ),
    "rethrown action failure": (
        True,
        java("while (true) { try { TAP(a); break; } catch (Exception e) { throw e; } }"),
    ),
}


@pytest.mark.parametrize("shape", STRICT)
def test_an_action_and_a_later_check_are_found(tmp_path, shape):
    test = only_test(tmp_path, STRICT[shape])
    assert (test.ui, test.device, test.strict) == (True, True, True)


@pytest.mark.parametrize("shape", NOT_STRICT)
def test_lookalikes_are_not_strict(tmp_path, shape):
    acts, files = NOT_STRICT[shape]
    test = only_test(tmp_path, files)
    assert (test.ui, test.strict) == (acts, False)


@pytest.mark.parametrize(
    ("shape", "framework"),
    [
        ("Kakao", "espresso"),
        ("Compose", "compose"),
        ("UI Automator", "uiautomator"),
        ("Robotium", "robotium"),
    ],
)
def test_the_framework_is_named(tmp_path, shape, framework):
    assert only_test(tmp_path, STRICT[shape]).framework == framework


def test_arguments_defaults_and_constants_reach_the_primitive_call(tmp_path):
    files = kotlin(
        'enter(id = R.id.name, text = "$PREFIX ${Limits.MAX + 1}")\nSEE(a)',
        """
        fun enter(text: String, id: Int, suffix: String = "!") =
            onView(withId(id)).perform(typeText(text + suffix))
        """,
        top='const val PREFIX = "Item"',
    )
    limits = "package app;\nclass Limits { static final int MAX = 07; }"
    test = only_test(tmp_path, files | {"app/src/main/java/app/Limits.java": limits})
    (action,) = test.steps[0].effects
    assert (action.verb, action.typed.text, action.via) == (Verb.TYPE, "Item 8!", ("enter",))
    assert str(action.target) == "onView(withId(R.id.name))"


def test_an_overload_is_chosen_by_its_argument(tmp_path):
    members = "void go(String text) { TAP(a); }\nvoid go(int id) { SEE(a); }"
    test = only_test(tmp_path, java('go("x");\ngo(R.id.x);', members))
    assert [step.role for step in test.steps] == [Role.ACTION, Role.CHECK]


def test_the_nearest_module_decides_between_helpers_of_one_name(tmp_path):
    other = "package app\nimport androidx.test.espresso.Espresso.onView\nfun go() { SEE(a) }\n"
    files = kotlin("go()") | {
        "Go.kt": expand("fun go() { TAP(a) }"),
        "aaa/src/androidTest/java/app/Go.kt": expand(other),
    }
    assert only_test(tmp_path, files).steps[0].role is Role.ACTION


def test_a_variable_that_a_listener_assigns_is_not_a_constant(tmp_path):
    body = "var saved = false\nrule.setContent { Form { saved = true } }\nTAP(a)\nassertTrue(saved)"
    (check,) = only_test(tmp_path, kotlin(body)).steps[-1].of_kind(Kind.CHECK)
    assert check.call.args[0].variable == "saved"


def test_helpers_that_multiply_end_in_a_refusal_rather_than_a_hang(tmp_path):
    helpers = "\n".join(f"fun f{n}() {{ f{n + 1}(); f{n + 1}(); f{n + 1}() }}" for n in range(20))
    test = only_test(tmp_path, kotlin("f0()\nSEE(a)", helpers + "\nfun f20() { TAP(a) }"))
    assert not test.run.complete
    assert test.steps == ()


def test_junit3_tests_go_by_name(tmp_path):
    source = """
    import android.test.ActivityInstrumentationTestCase2;
    class Base extends ActivityInstrumentationTestCase2<Main> {}
    class Fake extends Store { public void testConnection() {} }
    public class OldTest extends Base {
        @SmallTest public void testAdds() {}
        public void helper() {}
        private void testPrivately() {}
    }
    """
    project = write_project(tmp_path, {"app/src/androidTest/java/OldTest.java": source})
    assert [test.ref.method for test in project.tests()] == ["testAdds"]
