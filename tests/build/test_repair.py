"""Each rule against the words that Gradle uses for its fault."""

import pytest

from espressogym.build.recipe import Recipe
from espressogym.build.repair.engine import repair
from espressogym.build.repair.site import Site
from espressogym.build.tree import BuildTree
from tests.build.awkward_project import write_files


class Repository:
    def __init__(self):
        self.versions = {}

    def published_versions(self, recipe, modules):
        return {module: self.versions.get(module, []) for module in modules}


@pytest.fixture
def site(tmp_path):
    recipe = Recipe(gradle="8.8", use_wrapper=True, jdk=21, api_levels=[], build_tools=[])
    return Site(tmp_path, BuildTree(tmp_path), recipe, Repository())


def script_error(path, line, cause):
    return f"Build file '{path}' line: {line}\n\n* What went wrong:\nA problem occurred.\n> {cause}"


@pytest.mark.parametrize(
    ("output", "field", "value"),
    [
        ("\tat org.gradle.wrapper.Install.createDist(Install.java:48)", "gradle", "8.11.1"),
        ("> Could not GET 'https://gone.invalid/a/b.pom'.", "dead_hosts", ["gone.invalid"]),
        ("Failed to find target with hash string 'android-34' in: /sdk", "api_levels", [34]),
        ("Failed to find Build Tools revision 33.0.2", "build_tools", ["33.0.2"]),
        ("requirements: {languageVersion=17, vendor=any}", "other_jdks", [17]),
        ("error: invalid source release: 23", "jdk", 23),
        ("Unknown Kotlin JVM target: 21", "jdk", 17),
        ("File google-services.json is missing.", "switches", ["services"]),
        ("e: warnings found and -Werror specified", "switches", ["warnings"]),
    ],
)
def test_a_rule_changes_the_recipe_once(site, output, field, value):
    assert repair(output, site)
    assert getattr(site.recipe, field) == value
    assert not repair(output, site)


def test_an_ordinary_failure_changes_nothing(site):
    write_files(site.root, {"build.gradle": "typo()"})
    output = script_error(site.root / "build.gradle", 1, "Could not find method typo()")

    assert not repair(output, site)
    assert (site.root / "build.gradle").read_text() == "typo()"


def test_two_jdk_rules_do_not_take_turns(site):
    faults = ["Unknown Kotlin JVM target: 21", "invalid source release: 21"] * 2
    assert [repair(fault, site) for fault in faults][:3] == [True, True, False]


def test_a_listed_version_that_is_missing_too_is_passed_over(site):
    site.runner.versions["a:b"] = ["1.1", "1.2"]

    assert repair("Could not find a:b:1.0.\n", site)
    assert repair("Could not find a:b:1.1.\n", site)

    assert site.recipe.substitutions == {"a:b:1.0": "a:b:1.2", "a:b:1.1": "a:b:1.2"}
    assert not repair("Could not find a:b:1.2.\n", site)


def test_a_lost_plugin_goes_and_then_what_spoke_to_it(site):
    script = site.root / "build.gradle"
    script.write_bytes(
        b"\xef\xbb\xbfbuildscript { dependencies { classpath 'x.y:farm:1' } }\r\n"
        b"farm {\r\n  size 2\r\n}\r\nandroid { caf\xe9() }\r\n"
    )
    lost = "Could not resolve all files for configuration ':classpath'.\n"
    lost += " > Could not find x.y:farm:1.\n"

    assert repair(lost, site)
    assert repair(script_error(script, 2, "Could not find method farm()"), site)
    assert not repair(script_error(script, 3, "Could not find method android()"), site)

    assert script.read_bytes() == (
        b"\xef\xbb\xbfbuildscript { dependencies {  } }\r\n\r\nandroid { caf\xe9() }\r\n"
    )
    assert [made.rule for made in site.recipe.repairs] == ["plugin", "leftover"]


def test_a_plugin_that_makes_code_is_never_removed(site):
    write_files(site.root, {"build.gradle": "plugins { id 'com.google.devtools.ksp' version '1' }"})
    assert not repair("Plugin [id: 'com.google.devtools.ksp', version: '1'] was not found", site)


def test_no_properties_file_is_made_outside_the_working_copy(site, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    assert not repair(f"> {elsewhere}/keys.properties (No such file or directory)", site)
    assert not list(elsewhere.iterdir())
