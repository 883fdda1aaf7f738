import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.label.rules import Placement, place_markers
from espressogym.source.languages import read_source
from espressogym.source.languages.kotlin_mask import mask
from espressogym.source.rebuild import quoted
from espressogym.spec.reasons import Reason, Rejection
from tests.sources import (
    FOLDER,
    JAVA_IMPORTS,
    KOTLIN_IMPORTS,
    java,
    kotlin,
    only_test,
    write_project,
)

BODY = "TAP(a)\nSEE(b)"
MISREAD_WITHOUT_THE_MASK = {
    "delegated interface": kotlin(BODY, header="class ATest : Base(), Robot by RealRobot()"),
    "type argument before a lambda": kotlin("onScreen<Home> {\nTAP(a)\n}\nSEE(b)"),
    "named argument after a type argument": kotlin("launch<Main>(intent = x)\n" + BODY),
    "soft keywords": kotlin("open()\nSEE(b)", "fun open() { val dynamic = 1; TAP(a) }"),
    "one-line class body": kotlin(BODY, "interface Listener { fun call() }"),
    "bracketed annotations": kotlin(BODY, "@field:[Inject Fake]\nlateinit var api: Api"),
    "generic bound": kotlin(BODY, top="abstract class Page<T : Page<T>> {\n}\n"),
    "multi-dollar string": kotlin('val price = $$"$5"\n' + BODY),
}
PROPERTY = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@pytest.mark.parametrize("shape", MISREAD_WITHOUT_THE_MASK)
def test_what_the_kotlin_grammar_misreads_is_read(tmp_path, shape):
    test = only_test(tmp_path, MISREAD_WITHOUT_THE_MASK[shape])
    assert (test.ref.class_name, test.strict, test.misparsed) == ("ATest", True, False)


def test_an_unreadable_function_spoils_only_itself(tmp_path):
    broken = "@Test\nfun broken() {\nTAP(a)\nval = ) 3 when\nSEE(b)\n}"
    good, bad = write_project(tmp_path, kotlin(BODY, broken)).tests()
    assert isinstance(place_markers(good), Placement)
    assert place_markers(bad).code is Reason.MISPARSE


def test_an_unreadable_helper_is_named(tmp_path):
    test = only_test(tmp_path, kotlin("go()\nSEE(b)", "fun go() {\nTAP(a)\nval = ) 3 when\n}"))
    assert "`go`" in place_markers(test).detail


@pytest.mark.parametrize("link", [' + "x"', ".next()"])
def test_an_endless_expression_is_a_misparse_rather_than_a_crash(tmp_path, link):
    test = only_test(tmp_path, kotlin(f"TAP(a)\nSEE(b)\nval text = first{link * 3000}"))
    assert test.ui
    assert place_markers(test).code is Reason.MISPARSE


def test_a_call_read_as_comparisons_is_noticed(tmp_path):
    test = only_test(tmp_path, kotlin(f"{BODY}\nonScreen< Home > {{ TAP(c) }}"))
    assert place_markers(test).code is Reason.MISPARSE


def test_a_test_that_the_tree_lacks_is_still_listed(tmp_path):
    source = '// @Test fun comment() {}\nval text = "@Test"\n@Test fun stray() {}\n'
    test = only_test(tmp_path, {"ATest.kt": source})
    assert (test.ref.method, test.misparsed) == ("stray", True)


@pytest.mark.parametrize("files", [kotlin(BODY), java("TAP(a);\nSEE(b);")])
def test_a_bom_and_crlf_change_nothing(tmp_path, files):
    plain = only_test(tmp_path / "plain", files)
    saved = b"\xef\xbb\xbf" + plain.file.source.replace(b"\n", b"\r\n")
    windows = only_test(tmp_path / "windows", {plain.ref.path: saved})
    assert windows.file.package == "app"
    assert [(s.position, s.role) for s in windows.steps] == [
        (s.position, s.role) for s in plain.steps
    ]


@PROPERTY
@given(st.text(), st.sampled_from(["kotlin", "java"]))
def test_quoted_text_reads_back_as_itself(text, language):
    written = quoted(text, language)
    if language == "kotlin":
        scope = read_source("A.kt", f"val a = {written}\n".encode())
    else:
        scope = read_source("A.java", f"class A {{ String a = {written}; }}".encode()).classes["A"]
    assert scope.properties["a"].initializer.value == text


@PROPERTY
@given(st.text('@A(<>){}"$!: \nclass open by,').map(str.encode))
def test_the_mask_keeps_every_offset(source):
    assert len(mask(source)) == len(source)


@PROPERTY
@given(data=st.data(), is_kotlin=st.booleans())
def test_damaged_source_is_labelled_or_rejected_but_never_crashes(
    tmp_path_factory, data, is_kotlin
):
    if is_kotlin:
        body = 'val n = "a$b"\nwith(x) { TAP(a) }\ntry { go(n) } finally { }\nif (n) SEE(b)'
        name, source = (
            "ATest.kt",
            KOTLIN_IMPORTS + kotlin(body, "fun go(a: Int) { SEE(c) }")["ATest.kt"],
        )
    else:
        body = "int n = 1;\nrun(() -> { TAP(a); });\nfor (X x : y) { go(n); }\nSEE(b);"
        name, source = (
            "ATest.java",
            JAVA_IMPORTS + java(body, "void go(int a) { SEE(c); }")["ATest.java"],
        )
    start = data.draw(st.integers(source.index("class"), len(source)))
    noise = data.draw(st.text('(){}<>.,;="@ \n', max_size=3))
    damaged = source[:start] + noise + source[start + data.draw(st.integers(0, 12)) :]
    project = write_project(tmp_path_factory.mktemp("damaged"), {f"{FOLDER}/{name}": damaged})
    for test in project.tests():
        assert test.ui or not test.strict
        assert isinstance(place_markers(test), Placement | Rejection)
