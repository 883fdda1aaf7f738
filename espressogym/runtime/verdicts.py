"""Turns what a block of assertions did into a checkpoint's state."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from espressogym.runtime.results import CheckpointState
from espressogym.runtime.screen import Screen
from espressogym.spec.case import Anchor, Checkpoint, fill

AWAY = {
    "left": "The app is not in front.",
    "paused": "The app is paused.",
    "unfocused": "Another window has the focus.",
}
# By simple name, which covers both androidx.test and its predecessor.
_UNOBSERVABLE = {
    "AppNotIdleException",
    "ComposeNotIdleException",
    "IdlingResourceTimeoutException",
    "NoActivityResumedException",
    "NoMatchingRootException",
    "RootViewWithoutFocusException",
}
_UNOBSERVABLE_MESSAGES = (
    "No compose hierarchies found",
    "Cannot run onActivity since Activity has been destroyed",
    "Waited for the root of the view hierarchy",
)
_FAILED = {
    "AmbiguousViewMatcherException",
    "AssertionError",
    "ComposeTimeoutException",
    "NoMatchingViewException",
    "PerformException",
}
_BROKEN = {"LinkageError", "VirtualMachineError"}
_BROKEN_MESSAGES = ("Activity never becomes requested state", "NEEDS_EMULATOR")


class Verdict(NamedTuple):
    state: CheckpointState
    message: str = ""
    exception: str | None = None


def judge(checkpoint: Checkpoint, reply: Mapping[str, Any]) -> Verdict:
    chain = reply.get("thrown", ())
    # An absence check passes on any screen, so no outcome counts while the app is away.
    if "away" in reply and not checkpoint.outside_app:
        return Verdict(CheckpointState.NOT_OBSERVABLE, AWAY[reply["away"]])
    if not chain:
        return Verdict(CheckpointState.PASSED)
    exception = chain[0]["types"][0]
    message = chain[0]["message"].partition("\n\nView Hierarchy:")[0].strip()
    names = {name.rpartition(".")[2].rpartition("$")[2] for e in chain for name in e["types"]}
    messages = "\n".join(link["message"] for link in chain)
    if names & _BROKEN or any(text in messages for text in _BROKEN_MESSAGES):
        state = CheckpointState.ERROR
    elif names & _UNOBSERVABLE or any(text in messages for text in _UNOBSERVABLE_MESSAGES):
        state = CheckpointState.NOT_OBSERVABLE
    elif names & _FAILED or root_cause(reply) in checkpoint.fails_with:
        state = CheckpointState.FAILED
    else:
        state = CheckpointState.ERROR
    return Verdict(state, message, root_cause(reply) if state == "ERROR" else exception)


def judge_anchor(anchor: Anchor, screen: Screen, values: Mapping[str, str]) -> Verdict:
    missing = [f for fact in anchor.shows if (f := fill(fact, values)) not in screen.facts]
    extra = [f for fact in anchor.hides if (f := fill(fact, values)) in screen.facts]
    if missing:
        return Verdict(CheckpointState.FAILED, f"The screen lacks `{missing[0]}`.")
    if extra:
        return Verdict(CheckpointState.FAILED, f"The screen still has `{extra[0]}`.")
    return Verdict(CheckpointState.PASSED)


def root_cause(reply: Mapping[str, Any]) -> str:
    return str(reply["thrown"][-1]["types"][0])


def stack_of(reply: Mapping[str, Any]) -> str:
    return "Caused by: ".join(
        f"{link['types'][0]}: {link['message']}\n{link.get('stack', '')}"
        for link in reply.get("thrown", ())
    )
