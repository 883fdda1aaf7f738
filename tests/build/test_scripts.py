import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.build.repair.scripts import catalog_accessors, remove_statements

SPOTLESS = re.compile("(?i:spotless)")


def words(script):
    return " ".join(script.split())


@pytest.mark.parametrize(
    ("script", "left"),
    [
        ('plugins {\n id("java")\n id("x.spotless") version "1"\n}', 'plugins { id("java") }'),
        ("plugins { id 'x.spotless' }", "plugins { }"),
        ('spotless {\n kotlin { target("**/*.kt", "}") }\n}\nkeep()', "keep()"),
        ("all {\n keep()\n configure<SpotlessExtension> {\n a()\n }\n}", "all { keep() }"),
        ('tasks\n .named("check")\n .dependsOn("spotlessCheck")\nkeep()', "keep()"),
        ("classpath(\n 'x:spotless:1'\n)\nkeep()", "keep()"),
        ("a(); spotless(); b()", "a(); ; b()"),
        ("// spotless\nkeep() /* spotless */", "// spotless keep() /* spotless */"),
        ("import x.spotless.*\r\nkeep()\r\n", "keep()"),
        ("if (spotless) {\n a()\n}\nelse {\n b()\n}\nkeep()", "keep()"),
    ],
)
def test_whole_statements_go(script, left):
    assert words(remove_statements(script, SPOTLESS)) == left


def test_a_catalog_alias_need_not_name_the_plugin():
    catalog = '\ufeff[plugins]\ncode-format = { id = "x.spotless" }\ncode-format-two = "other:1"'
    mention = re.compile("|".join(catalog_accessors(catalog, SPOTLESS)))
    script = "alias(libs.plugins.code.format)\nalias(libs.plugins.code.format.two)"

    assert words(remove_statements(script, mention)) == "alias(libs.plugins.code.format.two)"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"{}()[]\"';\n\\/*$ .", "a", "spotless", '"""'])).map("".join))
def test_any_text_only_loses_characters_and_only_for_a_mention(script):
    cut = remove_statements(script, SPOTLESS)
    remaining = iter(script)
    assert all(character in remaining for character in cut)
    assert cut == script or "spotless" in script
