from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.runtime.screen import Screen
from espressogym.runtime.verdicts import judge, judge_anchor
from espressogym.spec.case import Anchor, Checkpoint

CHECKPOINT = Checkpoint(id="saved", block=0)
ESPRESSO = "androidx.test.espresso."


def thrown(*chain):
    return {"thrown": [{"types": types.split(), "message": message} for types, message in chain]}


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ({}, "PASSED"),
        ({"away": "left"}, "NOT_OBSERVABLE"),
        (thrown(("org.junit.ComparisonFailure java.lang.AssertionError", "")), "FAILED"),
        (thrown((ESPRESSO + "NoMatchingViewException", "")), "FAILED"),
        (thrown(("java.lang.RuntimeException", ""), ("java.lang.AssertionError", "")), "FAILED"),
        (
            thrown((ESPRESSO + "PerformException", ""), (ESPRESSO + "AppNotIdleException", "")),
            "NOT_OBSERVABLE",
        ),
        (thrown(("java.lang.NullPointerException", "")), "ERROR"),
        (thrown(("java.lang.NoSuchMethodError java.lang.LinkageError", "")), "ERROR"),
        (thrown(("java.lang.AssertionError", "Activity never becomes requested state")), "ERROR"),
        (thrown(("java.lang.AssertionError", "NEEDS_EMULATOR WebView")), "ERROR"),
    ],
)
def test_only_an_assertion_that_ran_in_view_of_the_app_is_a_verdict(reply, state):
    assert judge(CHECKPOINT, reply).state == state


def test_a_learned_exception_is_a_failure():
    checkpoint = Checkpoint(id="saved", block=0, fails_with=["java.lang.NullPointerException"])

    assert judge(checkpoint, thrown(("java.lang.NullPointerException", ""))).state == "FAILED"


def screen_with(attributes):
    return Screen(f'<hierarchy><node bounds="[0,0][9,9]" {attributes}/></hierarchy>')


@pytest.mark.parametrize(
    ("attributes", "state"),
    [
        ('text="Milk"', "PASSED"),
        ('text="Milk" class="android.widget.EditText"', "FAILED"),
        ('text="Milk" transient="true"', "FAILED"),
        ('text="Milk&#10;Unsaved"', "FAILED"),
    ],
)
def test_an_anchor_tells_shown_text_from_typed_text(attributes, state):
    anchor = Anchor(shows=["text: {{title}}"], hides=["text: Unsaved"])

    assert judge_anchor(anchor, screen_with(attributes), {"title": "Milk"}).state == state


@settings(derandomize=True, max_examples=50)
@given(st.sampled_from(["true", "[1,2]"]) | st.text(st.characters(categories=["L", "P", "S"])))
def test_an_apps_text_stays_text(text):
    (element,) = screen_with(f"text={quoteattr(text)}").elements

    assert (element.text, element.flags) == (text, frozenset())
