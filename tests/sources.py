"""Builds small repositories of test sources, and labels and generates from them."""

import re
import textwrap

from espressogym.generate.episodes import generate_file
from espressogym.label.rules import Placement, place_markers
from espressogym.source.project import SourceProject
from espressogym.spec.label import Label

FOLDER = "app/src/androidTest/java/app"
KOTLIN_IMPORTS = """package app

import androidx.compose.ui.test.*
import androidx.test.espresso.Espresso.onView
import androidx.test.espresso.action.ViewActions.click
import org.junit.Test
"""
JAVA_IMPORTS = """package app;

import static androidx.test.espresso.Espresso.onView;
import static androidx.test.espresso.action.ViewActions.click;
import org.junit.Test;
"""


def write_project(root, files):
    """A bare file name lands in the app's device tests, after the usual imports."""
    for name, content in {"app/build.gradle": "", **files}.items():
        if "/" not in name:
            imports = KOTLIN_IMPORTS if name.endswith(".kt") else JAVA_IMPORTS
            name, content = f"{FOLDER}/{name}", imports + textwrap.dedent(content)
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return SourceProject(root)


def expand(body):
    """`TAP(a)` taps the view with the text "a", and `SEE(a)` checks that it is displayed."""
    body = re.sub(r"TAP\((\w+)\)", r'onView(withText("\1")).perform(click())', body)
    return re.sub(r"SEE\((\w+)\)", r'onView(withText("\1")).check(matches(isDisplayed()))', body)


def kotlin(body, members="", top="", header="class ATest", annotation="@Test"):
    """A file with the one test `works`. A body that begins with `=` is an expression."""
    body = textwrap.dedent(body).strip("\n")
    function = body if body.startswith("=") else f"{{\n{body}\n}}"
    text = f"{top}\n{header} {{\n{annotation}\nfun works() {function}\n{members}\n}}\n"
    return {"ATest.kt": expand(text)}


def java(body, members="", top="", header="public class ATest", annotation="@Test"):
    body = textwrap.dedent(body).strip("\n")
    text = f"{top}\n{header} {{\n{annotation}\npublic void works() {{\n{body}\n}}\n{members}\n}}\n"
    return {"ATest.java": expand(text)}


def only_test(root, files):
    (test,) = write_project(root, files).tests()
    return test


def label_by_rules(test, goal="Do it.", case_id="case"):
    placement = place_markers(test)
    assert isinstance(placement, Placement), placement
    return Label(id=case_id, goal=goal, start=placement.start, checkpoints=placement.checkpoints)


def generate(root, files, goal="Do it."):
    """The generated file and its one case."""
    project = write_project(root, files)
    (test,) = project.tests()
    labelled = [(test, label_by_rules(test, goal))]
    generated = generate_file(project, test.ref.path, labelled, test.file.source)
    return generated, generated.cases["case"]


def brief(source):
    """On one line, with the shorthands of `expand`."""
    text = re.sub(r'onView\(withText\("(\w+)"\)\)\.perform\(click\(\)\)', r"TAP(\1)", source)
    check = r'onView\(withText\("(\w+)"\)\)\.check\(matches\(isDisplayed\(\)\)\)'
    return " ".join(re.sub(check, r"SEE(\1)", text).split())
