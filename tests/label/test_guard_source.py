import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.label.guard import check_source
from espressogym.label.tokens import LexError, lex

KOTLIN = """package app

{imports}import org.junit.Test

class T {{
  @Test fun t() {{
{body}
  }}
}}
"""
JAVA = KOTLIN.replace("app\n", "app;\n").replace("Test\n", "Test;\n").replace("fun", "void")


def kotlin(before, after):
    old = KOTLIN.format(imports="", body=before)
    new = KOTLIN.format(imports="import espressogym.Trainer\n", body=after)
    return check_source("T.kt", old.encode(), new.encode())


def java(before, after):
    old = JAVA.format(imports="", body=before)
    new = JAVA.format(imports="import espressogym.Trainer;\n", body=after)
    return check_source("T.java", old.encode(), new.encode())


def kotlin_with_marker(body):
    """`body` has a line MARK."""
    return kotlin(body.replace("MARK\n", ""), body.replace("MARK", "Trainer.start()"))


def java_with_marker(body):
    return java(body.replace("MARK", ""), body.replace("MARK", "Trainer.start();"))


@pytest.mark.parametrize(
    "body",
    [
        "MARK\nclick()",
        "open()\nMARK\nclick()",
        "open()\nMARK\n",
        "val pair = a to b\nMARK\nclick()",
        "val list: List<Int>\nMARK\nclick()",
        "val view = find()!!\nMARK\nclick()",
        "val view = find() as View?\nMARK\nclick()",
        "val type = View::class\nMARK\nclick()",
        "val test = this@T\nMARK\nclick()",
        "count++\nMARK\nclick()",
        "if (done) return\nMARK\nclick()",
        "if (done) return@use\nMARK\nclick()",
        "if (done) finish\nMARK\nclick()",
        "do { wait() } while (busy)\nMARK\nclick()",
        "scenario.use { it ->\nMARK\nclick()\n}",
        "when (x) { 1 -> {\nMARK\nclick()\n} }",
        'log("${map["}"]}") // why\nMARK\n(view as Button).click()',
    ],
)
def test_a_kotlin_marker_between_statements_passes(body):
    assert kotlin_with_marker(body) is None


@pytest.mark.parametrize(
    "body",
    [
        "if (a)\nMARK\ncheck()",
        "if (a) b() else\nMARK\ncheck()",
        "if (a) b()\nMARK\nelse check()",
        "for (x in xs)\nMARK\ncheck()",
        "while (busy)\nMARK\nwait()",
        "if (a) { b() }\nwhile (busy)\nMARK\nwait()",
        "when (x) { 1 ->\nMARK\ncheck() }",
        "waitUntil {\nisShown()\nMARK\n}",
        "val x = if (a) {\nb()\nMARK\n} else c",
        "val x =\nMARK\ncheck()",
        "val x = a to\nMARK\ncheck()",
        "val x = a to b to\nMARK\ncheck()",
        "val x = f() shouldBe\nMARK\ncheck()",
        "val x = a ?:\nMARK\ncheck()",
        "val x = a +\nMARK\ncheck()",
        "a++ +\nMARK\ncheck()",
        "fun local() =\nMARK\ncheck()",
        "onView(a)\nMARK\n.check(b)",
        "find()\nMARK\n?: fail()",
        "run()\nMARK\n{ check() }",
        "val x = a\nMARK\nas Button",
        '@Suppress("X")\nMARK\ncheck()',
        "@Marked\nMARK\ncheck()",
        "outer@\nMARK\ncheck()",
        "f(a,\nMARK\nb)",
        'type("""one\nMARK\ntwo""")',
        'type("${run {\nMARK\na }}")',
        "/* a /* nested */\nMARK\ncomment */ check()",
    ],
)
def test_a_kotlin_marker_that_changes_its_neighbours_fails(body):
    assert kotlin_with_marker(body) is not None


@pytest.mark.parametrize(
    "body",
    [
        "MARK click();",
        "open(); MARK",
        "if (a) { b(); } MARK click();",
        "switch (x) { case A.B: MARK click(); }",
        "scenario.onActivity(a -> { MARK click(); });",
    ],
)
def test_a_java_marker_between_statements_passes(body):
    assert java_with_marker(body) is None


@pytest.mark.parametrize(
    "body",
    [
        "if (a) MARK check();",
        "if (a) b(); else MARK check();",
        "if (a) label: MARK check();",
        "while (busy) MARK wait();",
        "for (int i = 0; MARK i < 3; i++) {}",
        "Runnable r = () -> MARK check();",
        'type("MARK");',
        "// MARK",
    ],
)
def test_a_java_marker_that_changes_its_neighbours_fails(body):
    assert java_with_marker(body) is not None


@pytest.mark.parametrize(
    "marker",
    [
        "Trainer.checkpoint(name)",
        "Trainer.checkpoint(save())",
        'Trainer.checkpoint("${save()}")',
        'Trainer.checkpoint("$name")',
        'Trainer.checkpoint("""${save()}""")',
        'Trainer.checkpoint("a" + save())',
        'Trainer.checkpoint("a".also { save() })',
        "Trainer.start().also { save() }",
        "Trainer.start() { save() }",
        "Trainer.start(); save()",
        "Trainer.cheat()",
        "other.Trainer.start()",
    ],
)
def test_a_marker_that_could_run_code_fails(marker):
    assert kotlin("check()", f"{marker}\ncheck()").line == 8


def test_an_escaped_dollar_is_a_literal():
    assert kotlin("check()", 'Trainer.checkpoint("\\${a} $ 5")\ncheck()') is None


def test_a_unicode_escape_cannot_close_a_java_string_early():
    marker = r'Trainer.checkpoint("a\u0022); save(); Trainer.checkpoint(\u0022b");'
    assert "Unicode escape" in java("check();", f"{marker} check();").problem


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("check(1)", "check(2)"),
        ('type("a b")', 'type("a  b")'),
        ("check()", "// check()"),
        ("check() // why", "check() // how"),
        ("return\ncheck()", "return check()"),
        ("val x = a\n-b", "val x = a -b"),
        ("val x = a - -b", "val x = a --b"),
        ("// note\ncheck()", "// note check()"),
        ("// note check()", "// note\rcheck()"),
    ],
)
def test_any_other_change_fails(before, after):
    assert kotlin(before, f"Trainer.start()\n{after}") is not None


def test_the_violation_names_the_line_and_both_sides():
    found = kotlin("a()\ncheck(1)", "Trainer.start()\na()\ncheck(2)")
    assert str(found) == "T.kt:10: '2' stands where the original has '1'"


def test_indentation_blank_lines_and_line_ends_may_change():
    assert kotlin("a()\nb()", "    a()\r\n\r\n    Trainer.start()\r\n    b()") is None


def test_markers_may_share_a_line():
    assert kotlin("run { a() }", 'run { Trainer.start(); Trainer.invariant("x"); a() }') is None


def test_a_local_named_like_the_marker_fails():
    body = "val Trainer = Cheat()\nMARK\ncheck()"
    assert "something other than a marker" in kotlin_with_marker(body).problem


def test_the_import_may_not_capture_the_apps_own_class():
    assert kotlin("Trainer.hire()", "Trainer.hire()") is not None


def test_the_full_name_serves_where_the_short_one_is_taken():
    old = KOTLIN.format(imports="import gym.Trainer\n", body="Trainer.hire()")
    new = old.replace("Trainer.hire", "espressogym.Trainer.start()\nTrainer.hire")
    assert check_source("T.kt", old.encode(), new.encode()) is None


@pytest.mark.parametrize(
    "imports", ["", "import evil.Trainer\n", "import espressogym.Trainer as Assert\n"]
)
def test_a_marker_needs_its_own_import(imports):
    old = KOTLIN.format(imports="", body="check()")
    new = KOTLIN.format(imports=imports, body="Trainer.start()\ncheck()")
    assert check_source("T.kt", old.encode(), new.encode()) is not None


def test_the_apps_own_start_call_may_not_be_removed_as_if_it_were_a_marker():
    old = KOTLIN.format(imports="import gym.*\n", body="Trainer.start()\ncheck()")
    new = old.replace("Trainer.start()\n", "")
    assert check_source("T.kt", old.encode(), new.encode()) is not None


@pytest.mark.parametrize(
    ("annotation", "passes"),
    [
        ('@TrainerCase("a.b")', True),
        ('@TrainerCase(value = "a.b", goal = "Save " +\n "it.",)', True),
        ("@TrainerCase(ID)", False),
        ('@TrainerCase("a") @Ignore', False),
    ],
)
def test_the_annotation_takes_literals_only(annotation, passes):
    old = KOTLIN.format(imports="", body="check()")
    new = KOTLIN.format(imports="import espressogym.TrainerCase\n", body="check()")
    new = new.replace("@Test fun", f"{annotation}\n  @Test fun")
    assert (check_source("T.kt", old.encode(), new.encode()) is None) == passes


PIECES = ['"', '"""', "'", "`", "$", "${", "{", "}", "(", ")", "/*", "*/", "//", "\\", "\n", " "]
PIECES += ["a", "é", ";", "@", "Trainer.start()", '@TrainerCase("a")', "import espressogym.Trainer"]
soup = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(soup, st.booleans())
def test_the_lexer_accounts_for_every_byte_or_refuses(text, is_kotlin):
    try:
        lexed = lex(text.encode(), kotlin=is_kotlin)
    except LexError:
        return
    tokens = sorted(lexed.code + lexed.comments, key=lambda token: token.start)
    assert b"".join("".join(t.text for t in tokens).encode("latin-1").split()) == b"".join(
        text.encode().split()
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(soup, soup)
def test_no_surroundings_hide_an_added_call(head, tail):
    assert kotlin(head + tail, f"{head}\nsave()\n{tail}") is not None
