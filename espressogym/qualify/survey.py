"""Runs the test's own actions, as written, to learn what they do."""

import time

from espressogym.control.replay import PATIENCE_SECONDS
from espressogym.qualify.bench import Bench, Survey, changed, flagged
from espressogym.qualify.episode import Episode, Facts, Move
from espressogym.qualify.failures import Narrowed
from espressogym.qualify.recording import Recording
from espressogym.runtime.screen import Screen
from espressogym.runtime.session import Reply
from espressogym.spec.case import Checkpoint

# Longer than a snackbar stays.
_MESSAGE_SECONDS = 5.0


def take_survey(bench: Bench) -> None:
    first, second = _run(bench, record=True), _run(bench, record=False)
    bench.survey = Survey(
        recording=first.recording,
        screens=first.screens + second.screens,
        blocks=second.blocks,
        seconds=second.seconds,
        finals=first.finals + second.finals,
        timeouts=second.timeouts,
    )


def run_check_block(episode: Episode, block: int, *, anywhere: bool = False) -> Reply:
    """Runs a block as the wait that it may be, whether or not it is a checkpoint."""
    deadlines = episode.env.deadlines
    arguments = {"block": block, "idle_ms": int(deadlines.idle * 1000), "anywhere": anywhere}
    return episode.poll(
        lambda: episode.env.ask("check", deadlines.check, **arguments),
        lambda reply: "ran" in reply and "thrown" not in reply,
        PATIENCE_SECONDS,
    )


def _run(bench: Bench, *, record: bool) -> Survey:
    checkpoints = {each.block: each for each in bench.case.checkpoints}
    with bench.episode(bench.raw_case()) as episode:
        recording = Recording(episode.env.values)
        timeouts = episode.env.ask("timeouts")
        screens: list[Facts] = []
        moves: list[Move] = []
        seconds = 0.0
        for number, block in enumerate(bench.case.program.blocks):
            if block.kind == "action":
                screen = episode.env.screen() if moves else episode.settle()
                recording.see(screen)
                screens.append(episode.facts(screen))
                began = time.monotonic()
                reply = episode.must_act(number, record=record)
                seconds += time.monotonic() - began
                if reply["used_automation"]:
                    bench.flag("uses_ui_automation")
                recording.add(number, reply.get("events", ()))
                moves.append(Move(number, screen, episode.facts()))
            elif number in checkpoints:
                checkpoint = checkpoints[number]
                _check(bench, episode, checkpoint)
                unexplained = moves and moves[-1].action not in {e.block for e in recording.steps}
                if unexplained and not checkpoint.invariant and checkpoint != bench.case.terminal:
                    recording.mark(checkpoint.id)
            else:
                run_check_block(episode, number)
        final = episode.settle()
        recording.see(final)
        screens.append(episode.facts(final))
        if not record:
            _outwait_messages(bench, episode, final)
    return Survey(recording, [screens], moves, seconds, [screens[-1]], timeouts)


def _check(bench: Bench, episode: Episode, checkpoint: Checkpoint) -> None:
    if not checkpoint.outside_app and episode.env.ask("ping").get("away") == "left":
        reply = run_check_block(episode, checkpoint.block, anywhere=True)
        if "away" in reply and "thrown" not in reply:
            case = changed(bench.case, checkpoint, outside_app=True)
            raise Narrowed(case, f"{checkpoint.id!r} is checked after the app has left")
    result = episode.await_checkpoint(checkpoint)
    if not result.passed:
        raise episode.unmet(checkpoint, result)


def _outwait_messages(bench: Bench, episode: Episode, final: Screen) -> None:
    """A terminal that sees a snackbar checks an event, which a slow agent must not lose."""

    def has_message(screen: Screen) -> bool:
        return any("transient" in element.flags for element in screen.elements)

    terminal = bench.case.terminal
    if terminal.latch or not terminal.polled or not has_message(final):
        return
    episode.poll(episode.env.screen, lambda screen: not has_message(screen), _MESSAGE_SECONDS)
    if episode.env.check(terminal.id).state == "FAILED":
        case = flagged(changed(bench.case, terminal, latch=True), "transient")
        raise Narrowed(case, "the terminal checks a passing message, so it latches")
