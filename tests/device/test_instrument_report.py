from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.device.instrument import Status, parse_report

COMPLETED = "INSTRUMENTATION_RESULT: stream=\n\nOK (1 test)\n\n\nINSTRUMENTATION_CODE: -1\n"


def status(code, test="saves", **extra):
    fields = {"class": "a.NotesTest", "test": test, **extra}
    lines = "".join(f"INSTRUMENTATION_STATUS: {key}={value}\n" for key, value in fields.items())
    return f"{lines}INSTRUMENTATION_STATUS_CODE: {code}\n"


def test_a_passing_run_passes_with_either_line_ending():
    output = status(1) + status(0) + COMPLETED
    for text in (output, output.replace("\n", "\r\n")):
        report = parse_report(text)
        assert report.passed
        assert [(test.method, test.status) for test in report.tests] == [("saves", Status.PASSED)]


def test_a_failed_test_completes_the_run_but_does_not_pass():
    stack = "java.lang.AssertionError: x=1\n\tat a.NotesTest.saves\n"
    report = parse_report(status(1) + status(-2, stack=stack) + COMPLETED)
    assert report.completed
    assert not report.passed
    assert report.tests[0].stack == stack


def test_a_run_without_a_test_that_really_ran_does_not_pass():
    for tests in ("", status(1) + status(-3), status(1) + status(-4)):
        assert not parse_report(tests + COMPLETED).passed


def test_a_crash_leaves_its_test_started():
    closing = "INSTRUMENTATION_RESULT: shortMsg=Process crashed.\nINSTRUMENTATION_CODE: 0\n"
    report = parse_report(status(1) + closing)
    assert report.crashed
    assert report.tests[0].status is Status.STARTED
    assert report.summary == "Process crashed."


def test_a_missing_runner_is_an_error():
    report = parse_report(
        "INSTRUMENTATION_STATUS: Error=Unable to find instrumentation info for: a/b\n"
        "INSTRUMENTATION_STATUS: id=ActivityManagerService\n"
        "INSTRUMENTATION_STATUS_CODE: -1\n"
    )
    assert report.error == "Unable to find instrumentation info for: a/b"
    assert report.tests == []


@settings(derandomize=True, database=None)
@given(st.data())
def test_output_that_is_cut_short_never_passes(data):
    output = status(1) + status(0) + status(1, "loads") + status(0, "loads") + COMPLETED
    assert not parse_report(output[: data.draw(st.integers(0, len(output) - 2))]).passed
