"""Reasons why no label of a test can be converted."""

import re

from espressogym.source.analysis import AnalysedTest
from espressogym.source.effects import Kind
from espressogym.spec.reasons import Reason, Rejection

_EXPECTS_FAILURE = re.compile(r"\b(catchThrowable|assertThrows|assertFails|shouldThrow)")
_MANUAL_CLOCKS = ("setAutoAdvance", "pauseDispatcher", "pauseMainLooper")
_ACCOUNT = re.compile(r"(?i)user_?name|e_?mail|login|account|server|api_?key|token")
_OUTSIDE_SETTINGS = ("getArguments", "getenv", "getProperty")


def ineligibility(test: AnalysedTest) -> Rejection | None:
    function = test.function
    line = test.file.line(function.name_start) if function else None
    if found := _find_reason(test):
        return Rejection(code=found[0], detail=found[1], line=line)
    return None


def _find_reason(test: AnalysedTest) -> tuple[Reason, str] | None:
    function = test.function
    if not function or not function.owner or test.misparsed:
        return Reason.MISPARSE, "The parser could not read this test."
    if broken := next((helper for helper in test.helpers if helper.misparsed), None):
        return Reason.MISPARSE, f"The parser could not read `{broken.name}` in {broken.file.path}."
    annotations = function.owner.annotations | function.annotations
    if "Ignore" in annotations or "Disabled" in annotations:
        return Reason.IGNORED, "The project has switched this test off."
    if test.is_benchmark:
        return Reason.BENCHMARK, "It measures the app rather than checks it."
    if re.search(r"\bexpected\s*=", annotations.get("Test", "")):
        return Reason.NEGATIVE_TEST, "It passes only by throwing."
    if any(
        step.of_kind(Kind.ACTION) and _EXPECTS_FAILURE.search(step.source) for step in test.steps
    ):
        return Reason.NEGATIVE_TEST, "It expects an action to throw."
    if not test.runnable_class:
        return Reason.UNSUPPORTED_SHAPE, "Its class is abstract, and no subclass runs on a device."
    if function.signature.parameters:
        return Reason.UNSUPPORTED_SHAPE, "The test method takes parameters."
    if not test.run.complete:
        return Reason.UNSUPPORTED_SHAPE, "Its helpers call each other too often to follow."
    if setting := _account_setting(test):
        return Reason.NEEDS_BACKEND, f"It signs in to a live server with `{setting}`."
    changes = [e.call for e in (*test.run.fixture, *test.run.effects) if e.kind is Kind.CHANGE]
    if sum(call.name == "enqueue" and "Response" in str(call) for call in changes) > 1:
        return Reason.ORDERED_MOCK, "A queue of server responses does not survive a detour."
    if any(call.name in _MANUAL_CLOCKS and str(call.args) != "(true,)" for call in changes):
        return Reason.MANUAL_SCHEDULER, "The test stops the clock, and advances it by hand."
    return None


def _account_setting(test: AnalysedTest) -> str | None:
    """What it types from the build's settings or the runner's, as one does to hide an account."""
    typed = (effect.typed for effect in (*test.run.fixture, *test.run.effects) if effect.typed)
    for part in (part for value in typed for part in value.walk()):
        is_lookup = part.args and any(link.name in _OUTSIDE_SETTINGS for link in part.chain())
        key = part.args[0].text if is_lookup else part.name.partition("BuildConfig.")[2]
        if key and _ACCOUNT.search(key):
            return key
    return None
