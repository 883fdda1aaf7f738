from pathlib import Path

import pytest

from espressogym.build.diagnosis import compile_errors, diagnose, output_of_module
from espressogym.build.repair.engine import ACTIONS
from espressogym.build.rules import load_rules


def failed(cause):
    return f"FAILURE: Build failed.\n\n* What went wrong:\n{cause}\n\n* Try:\n> Run with --scan.\n"


@pytest.mark.parametrize(
    ("cause", "kind", "next_step"),
    [
        ("java.io.IOException: No space left on device", "host", "disk space"),
        ("> Java heap space", "host", "ESPRESSOGYM_BUILD_MEMORY_MB"),
        ("> NDK not configured.", "host", "sdkmanager"),
        (
            "> Could not resolve a:b:1.\n > Could not GET 'https://x.invalid/b.pom'.",
            "network",
            "PROXY",
        ),
        ("> Could not find a:b:1.0.", "dependency", "ESPRESSOGYM_MAVEN_MIRROR"),
        ("> Could not find method sign() for arguments []", "project", "fresh clone"),
        ("> EspressoGym needs AGP 7 or newer.", "project", "Upgrade"),
    ],
)
def test_a_failure_has_a_kind_its_cause_and_a_next_step(cause, kind, next_step):
    failure = diagnose("> Task :app:compileDebugAidl NO-SOURCE\n" + failed(cause))

    assert failure.kind == kind
    assert failure.message.startswith(cause)
    assert next_step in failure.message.splitlines()[-1]
    assert "--scan" not in failure.message


def test_a_compile_error_is_the_projects_whatever_it_names():
    output = "e: file:///A.kt:1:1 Unresolved reference 'OutOfMemoryErrors'.\n" + failed("> Failed.")
    assert diagnose(output).kind == "project"


def test_an_artifact_is_not_called_missing_while_its_host_is_down():
    failure = diagnose(failed("> Could not find a:b:1.0."), dead_hosts=["x.invalid"])
    assert failure.kind == "network"
    assert "x.invalid" in failure.message


def test_compile_errors_are_read_from_each_compiler():
    output = (
        "e: file:///a%20b/New.kt:3:9 Unresolved reference 'x'.\n"
        "e: /a b/Old.kt: (4, 1): Unresolved reference: x\n"
        "w: file:///a/Warned.kt:1:1 Deprecated.\n"
        "/a b/Plain.java:5: error: cannot find symbol\n"
    )
    places = [(error.path, error.line) for error in compile_errors(output)]
    assert places == [
        (Path("/a b/New.kt"), 3),
        (Path("/a b/Old.kt"), 4),
        (Path("/a b/Plain.java"), 5),
    ]


def test_each_module_is_told_of_its_own_errors():
    output = "".join(
        [
            "> Task :app:compileKotlin FAILED\ne: file:///app/A.kt:1:1 Wrong.\n",
            "> Task :app:core:compileKotlin FAILED\ne: file:///core/B.kt:2:1 Wrong.\n",
            failed("Execution failed for task ':app:compileKotlin'."),
            failed("Execution failed for task ':app:core:compileKotlin'."),
        ]
    )

    def files(module):
        errors = diagnose(output_of_module(output, module)).compile_errors
        return [error.path.name for error in errors]

    assert (files(":app"), files(":app:core")) == (["A.kt"], ["B.kt"])
    assert files(":depends-on-both") == ["A.kt", "B.kt"]


def test_the_rules_use_every_action_and_no_other():
    assert {rule.action for rule in load_rules().repair} == set(ACTIONS)
