"""What each shape of test becomes. `!` begins an action block, and `?` a check block."""

import re

import pytest

from tests.sources import brief, expand, generate, java, kotlin

PAGES = {
    "Pages.java": expand("""
    class Home {
        Form add() { TAP(add); return new Form("New"); }
        Home shows() { SEE(item); return this; }
    }
    class Form {
        Form(String title) {}
        Form valid() { SEE(valid); return this; }
        Home save() { TAP(save); return new Home(); }
    }
    """)
}
ROBOTS = {
    "Robots.kt": expand("""
    fun home(block: HomeRobot.() -> Unit) = HomeRobot().apply(block)
    class HomeRobot {
        fun refresh() { TAP(refresh) }
        fun openMenu(block: MenuRobot.() -> Unit) { TAP(menu); MenuRobot().block() }
    }
    class MenuRobot {
        fun isOpen() { SEE(settings) }
    }
    """)
}
KAKAO = {
    "Home.kt": """
    import io.github.kakaocup.kakao.screen.Screen
    object Home : Screen<Home>() {
        val save = KButton { withId(R.id.save) }
    }
    """
}
RETRY = """
fun eventually(check: () -> Unit) {
    repeat(5) { try { check(); return } catch (e: Throwable) { Thread.sleep(900) } }
    check()
}
"""
SHAPES = {
    "action and check in one chain": (
        java('onView(withText("a")).perform(click()).check(matches(isDisplayed()));'),
        ["! TAP(a);", "? SEE(a);"],
    ),
    "check then action is a precondition": (
        kotlin(
            'TAP(a)\nonView(withText("b")).check(matches(isDisplayed())).perform(click())\nSEE(c)'
        ),
        ["! TAP(a)", "! SEE(b).perform(click())", "? SEE(c)"],
    ),
    "fluent page objects": (
        java("new Home().add().valid().save().shows();") | PAGES,
        [
            "! new Home().add();",
            '? new app.Form("New").valid();',
            '! new app.Form("New").save();',
            "? new app.Home().shows();",
        ],
    ),
    "generic page returned through a wait": (
        java("new Asker().confirm().ok().shows();")
        | PAGES
        | {
            "Asker.java": expand("""
            class Asker {
                Dialog<Home> confirm() {
                    TAP(a);
                    return Waits.until(() -> new Dialog<>(new Home()));
                }
            }
            class Dialog<D> {
                D next;
                Dialog(D next) { this.next = next; }
                D ok() { SEE(ok); return next; }
            }
            """),
            "Waits.kt": """
            object Waits {
                fun <T> until(timeout: Long = 5, value: Callable<T>): T = value.call()
            }
            """,
        },
        ["! new Asker().confirm();", "? new app.Dialog<>(new app.Home()).ok().shows();"],
    ),
    "page object in a local": (
        java("TAP(a);\nHome home = new Home().add().save();\nhome.shows();") | PAGES,
        [
            "! TAP(a);",
            "! Home home = new Home().add().save();",
            "? Home home = new app.Home(); home.shows();",
        ],
    ),
    "robot transition": (
        kotlin("home { refresh() }.openMenu { isOpen() }") | ROBOTS,
        [
            "! home { refresh() }",
            "! app.HomeRobot().openMenu {}",
            "? with(app.MenuRobot()) { isOpen() }",
        ],
    ),
    "Kaspresso steps and Kakao screens": (
        kotlin("""= run {
            step("Save") { Home { save { click() } } }
            step("Look") { Home { save { isDisabled(); click() } } }
        }""")
        | KAKAO,
        [
            '! step("Save") { Home { save { click() } } }',
            "? kotlin.run { Home { save { isDisabled() } } }",
        ],
    ),
    "constant local": (
        kotlin('TAP(a)\nval name = "x"\nTAP(b)\nassertEquals(name, store.name)'),
        ['! TAP(a) val name = "x"', "! TAP(b)", '? val name = "x" assertEquals(name, store.name)'],
    ),
    "state is read again on every poll": (
        java("TAP(a);\nint n = store.size();\nassertEquals(1, n);"),
        ["! TAP(a); int n = store.size();", "? int n = store.size(); assertEquals(1, n);"],
    ),
    "state read through a callback": (
        kotlin("var n = 0\nTAP(a)\nscenario.onActivity { n = it.count }\nassertEquals(1, n)"),
        [
            "! TAP(a) scenario.onActivity { n = it.count }",
            "? scenario.onActivity { n = it.count } assertEquals(1, n)",
        ],
    ),
    "loops": (
        kotlin("repeat(3) { TAP(a) }\nfor (x in items) { SEE(b) }"),
        ["! repeat(3) { TAP(a) }", "? for (x in items) { SEE(b) }"],
    ),
    "mixed loop before a usable check": (
        kotlin("for (x in items) { TAP(a); SEE(b) }\nSEE(c)"),
        ["! for (x in items) { TAP(a); SEE(b) }", "? SEE(c)"],
    ),
    "sleeps stay out of polls": (
        java("TAP(a);\nThread.sleep(900);\nSEE(b);\nThread.sleep(900);\nSEE(c);"),
        ["! TAP(a); Thread.sleep(900);", "? SEE(b); SEE(c);"],
    ),
    "Compose waits are polled once": (
        kotlin('TAP(a)\nrule.waitUntil(5_000) { ok }\nrule.waitUntilDoesNotExist(hasText("x"))'),
        [
            "! TAP(a)",
            "? rule.waitUntil(1) { ok } "
            'rule.waitUntilDoesNotExist(hasText("x"), timeoutMillis = 1)',
        ],
    ),
    "retry helpers are polled once": (
        kotlin("TAP(a)\neventually { SEE(b) }", RETRY),
        ["! TAP(a)", "? kotlin.run { SEE(b) }"],
    ),
    "a test scheduler is drained before each poll": (
        kotlin("TAP(a)\ndispatchers.runCurrent()\nSEE(b)"),
        ["! TAP(a) dispatchers.runCurrent()", "? dispatchers.runCurrent() SEE(b)"],
    ),
    "helper of the class that acts and checks": (
        java("TAP(a);\nsave(2);", "void save(int n) { TAP(b); assertEquals(n, store.size()); }"),
        [
            "! TAP(a);",
            "! { int n = 2; TAP(b); }",
            "? { int n = 2; assertEquals(n, store.size()); }",
        ],
    ),
    "start follows the last direct call": (
        kotlin("TAP(a)\nserver.goOffline(true)\nTAP(b)\nSEE(c)"),
        ["! TAP(b)", "? SEE(c)"],
    ),
    "end precedes recreation": (
        kotlin("TAP(a)\nSEE(b)\nscenario.recreate()\nSEE(b)"),
        ["! TAP(a)", "? SEE(b)"],
    ),
    "an optional dialog is setup": (
        kotlin("if (isShown) TAP(allow)\nTAP(a)\nSEE(b)"),
        ["! TAP(a)", "? SEE(b)"],
    ),
    "web view": (
        java("onWebView().withElement(a).perform(webClick()).withElement(b).check(c);"),
        [
            "! onWebView().withElement(a).perform(webClick());",
            "? onWebView().withElement(b).check(c);",
        ],
    ),
}
LOOP = r"(final espressogym.Episode|val) gymEpisode = .*?threw\(gymFailure\);? \} \}"
SURROUNDINGS = {
    "scenario.use": (
        kotlin("launch<Main>().use {\nprepare(it)\nTAP(a)\nSEE(b)\n}\nrelease()"),
        "{ launch<Main>().use { prepare(it) LOOP } release() }",
    ),
    "try and finally": (
        java("try {\nTAP(a);\nSEE(b);\n} finally {\nclose();\n}"),
        "{ try { LOOP } finally { close(); } }",
    ),
    "runTest": (
        kotlin("= runTest(timeout = 5.seconds) {\nTAP(a)\nSEE(b)\n}"),
        "= runTest(timeout = kotlin.time.Duration.INFINITE) { LOOP }",
    ),
    "cleanup runs and trailing taps do not": (
        kotlin("= runBlocking {\nTAP(a)\nSEE(b)\nTAP(c)\nstore.wipe()\n}"),
        "= runBlocking { LOOP store.wipe() Unit }",
    ),
    "an expression body still returns Unit": (
        kotlin("= runBlocking {\nrule.apply {\nTAP(a)\nSEE(b)\n}\nTAP(c)\n}"),
        "= runBlocking { rule.apply { LOOP } Unit }",
    ),
    "runTest of coroutines 1.7": (
        kotlin("= runTest(dispatcher) {\nTAP(a)\nSEE(b)\n}")
        | {"gradle/libs.versions.toml": 'coroutines = "1.7.3"'},
        "= runTest(dispatcher, timeout = kotlin.time.Duration.INFINITE) { LOOP }",
    ),
    "a body that is one call": (
        kotlin("= go(1)", "fun go(n: Int) {\nprepare(n)\nTAP(a)\nSEE(b)\n}"),
        "= kotlin.run { val n: Int = 1; prepare(n) LOOP }",
    ),
    "runComposeUiTest of Compose 1.9": (
        kotlin("= runComposeUiTest {\nTAP(a)\nSEE(b)\n}")
        | {"gradle/libs.versions.toml": 'composeBom = "2025.08.00"'},
        "= runComposeUiTest(testTimeout = kotlin.time.Duration.INFINITE) { LOOP }",
    ),
    "runAndroidComposeUiTest with a context": (
        kotlin("= runAndroidComposeUiTest<Main>(effectContext = c) {\nTAP(a)\nSEE(b)\n}")
        | {"gradle/libs.versions.toml": 'compose-multiplatform = "1.10.0"'},
        "= runAndroidComposeUiTest<Main>(effectContext = c, "
        "testTimeout = kotlin.time.Duration.INFINITE) { LOOP }",
    ),
    "runComposeUiTest of earlier releases": (
        kotlin("= runComposeUiTest {\nTAP(a)\nSEE(b)\n}")
        | {"gradle/libs.versions.toml": 'composeBom = "2025.07.00"\nactivityCompose = "1.10.1"'},
        "= runComposeUiTest { LOOP }",
    ),
    "runTest of other releases": (
        kotlin("= runTest {\nTAP(a)\nSEE(b)\n}")
        | {"gradle/libs.versions.toml": 'coroutines = "1.6.4"'},
        "= runTest { LOOP }",
    ),
    "branch": (
        kotlin("if (isTablet) {\nTAP(a)\nSEE(b)\n}"),
        "{ if (isTablet) { LOOP } }",
    ),
    "scope inside a helper": (
        kotlin("go(1)", "fun go(n: Int) {\nlaunch<Main>(n).use {\nTAP(a)\nSEE(b)\n}\n}"),
        "{ kotlin.run { val n: Int = 1; launch<Main>(n).use { LOOP } } }",
    ),
    "snapshot before the first action": (
        kotlin("val before = store.size\nTAP(a)\nassertEquals(before + 1, store.size)"),
        "{ val before = store.size LOOP }",
    ),
    "random value after the first action": (
        kotlin("TAP(a)\nval id = UUID.randomUUID()\nTAP(b)\nassertEquals(id, store.id)"),
        "{ val id = UUID.randomUUID() LOOP }",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_blocks(tmp_path, shape):
    files, expected = SHAPES[shape]
    _, case = generate(tmp_path, files)
    signs = {"action": "!", "check": "?"}
    assert [f"{signs[b.kind]} {brief(b.source)}" for b in case.program.blocks] == expected


@pytest.mark.parametrize("shape", SURROUNDINGS)
def test_the_episode_stays_in_the_scope_of_the_test(tmp_path, shape):
    files, expected = SURROUNDINGS[shape]
    generated, _ = generate(tmp_path, files)
    method = brief(generated.source.decode()).partition("works_episode() ")[2].removesuffix(" }")
    assert re.sub(LOOP, "LOOP", method) == expected
