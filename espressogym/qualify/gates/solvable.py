"""The gates that show that the task can be done: original, golden, detour and outside."""

import re

from espressogym.control.act import perform
from espressogym.control.actions import KEYS
from espressogym.control.observe import screenshot
from espressogym.control.replay import PATIENCE_SECONDS, await_target
from espressogym.control.targets import tap_on
from espressogym.device.adb import connect
from espressogym.device.errors import DeviceTimeout
from espressogym.device.install import ensure_installed
from espressogym.device.instrument import Report, run_instrumentation
from espressogym.device.lease import lease
from espressogym.qualify.bench import Bench
from espressogym.qualify.episode import Episode, Move
from espressogym.qualify.failures import GateFailed
from espressogym.qualify.survey import run_check_block
from espressogym.runtime.faults import first_line, needs_emulator
from espressogym.runtime.session import reset_command
from espressogym.spec.case import Case
from espressogym.spec.reasons import Reason
from espressogym.spec.trace import BACK, Frame, Step, Trace
from espressogym.store.blobs import BlobStore

_TEST_SECONDS = 300
_MOST_DETOURS_TRIED = 4


def run_test(bench: Bench, case: Case, method: str) -> Report:
    """Runs a test method in the ordinary way, from a clean state."""
    bench.episodes += 1
    device = connect(bench.serial)
    with lease(bench.serial):
        for apk in case.instrumentation.apks:
            ensure_installed(device, apk, BlobStore(bench.settings))
        device.output(reset_command(case))
        arguments = {"class": f"{case.program.class_name}#{method}"}
        try:
            return run_instrumentation(device, case.instrumentation, arguments, _TEST_SECONDS)
        except DeviceTimeout:
            device.output("true")
            detail = f"{method} did not end within {_TEST_SECONDS} s."
            raise GateFailed(detail, Reason.ORIGINAL_FAILED) from None


def original(bench: Bench) -> str:
    program = bench.case.program
    for method in (program.untouched_method, program.labelled_method):
        earlier = _device_complaints(bench)
        report = run_test(bench, bench.case, method)
        if report.passed:
            continue
        # The app may have swallowed the error, and the test have failed further on.
        complaints = "\n".join([report.output, *sorted(_device_complaints(bench) - earlier)])
        if lacking := needs_emulator(complaints):
            raise GateFailed(lacking, Reason.NEEDS_EMULATOR)
        cause = report.summary.removeprefix("Process crashed.\n")
        raise GateFailed(f"{method} did not pass: {first_line(cause)}")
    return "The untouched test and the labelled one passed."


def requested_permissions(bench: Bench) -> tuple[str, ...]:
    """Android's own, of the installed app."""
    package = bench.case.instrumentation.target_package
    dump = connect(bench.serial).output(["dumpsys", "package", package]).decode(errors="replace")
    return tuple(sorted(set(re.findall(r"^ +(android\.permission\.\w+)\b", dump, re.MULTILINE))))


def _device_complaints(bench: Bench) -> set[str]:
    return set(connect(bench.serial).run("logcat -d -s EspressoGym:E").text.splitlines())


def play_original(episode: Episode) -> None:
    """The test's own actions must pass every checkpoint, with polling after each."""
    case = episode.case
    checkpoints = {each.block: each for each in case.checkpoints}
    for number, block in enumerate(case.program.blocks):
        checkpoint = checkpoints.get(number)
        if block.kind == "action":
            episode.must_act(number)
            episode.step()
        elif checkpoint is None:
            run_check_block(episode, number)
        elif checkpoint != case.terminal:
            result = episode.await_checkpoint(checkpoint)
            if not result.passed:
                raise episode.unmet(checkpoint, result)
    episode.must_succeed()


def golden(bench: Bench) -> str:
    # A seed moves the time of day, as it will in training.
    for seed in (None, bench.seed):
        with bench.episode(seed=seed) as episode:
            play_original(episode)
    return "Every checkpoint passed."


def detour(bench: Bench) -> str:
    start = bench.path[0].before
    doors = [each for each in start.elements if each.is_button and "checkable" not in each.flags]
    for door in bench.random().sample(doors, min(len(doors), _MOST_DETOURS_TRIED)):
        there = Move(tap_on(door), start)
        with bench.episode(astray=True) as episode:
            home = episode.facts(episode.settle(bench.survey.screens[0][0]))
            if not episode.take(there) or episode.facts() == home:
                continue
            episode.take(Move(Step(gesture=BACK), start))
            if episode.facts() != home or episode.last.violations:
                continue
            try:
                episode.follow(bench.path)
                episode.must_succeed()
            except GateFailed as failure:
                raise GateFailed(f"After {there} and Back: {failure}", line=failure.line) from None
            return f"The golden path passed after {there} and Back."
    return "No tap on the first screen led somewhere that Back returns from."


def outside(bench: Bench) -> str:
    bench.trace = Trace(steps=tuple(each.step for each in bench.survey.recording.steps))
    if bench.unsolved:
        raise GateFailed(bench.unsolved)
    for step in bench.trace.steps:
        if step.gesture.kind == "key" and step.gesture.key not in KEYS.values():
            raise GateFailed(f"No agent can {step}.")
    store = BlobStore(bench.settings)
    with bench.episode() as episode:
        env = episode.env

        def frame() -> Frame:
            return Frame(
                screenshot=store.add_bytes(screenshot(env.device), "png"),
                tree=store.add_bytes(env.screen().xml.encode(), "xml"),
            )

        steps = []
        for move in bench.path:
            assert move.step
            gesture = await_target(env, move.step, PATIENCE_SECONDS)
            if gesture is None or (gesture.kind == "type" and not env.screen().takes_keys):
                raise GateFailed(f"Could not {move}.")
            steps.append(move.step.model_copy(update={"frame": frame()}))
            perform(env, gesture)
            episode.settle(move.leads_to)
            episode.step()
        trace = Trace(steps=tuple(steps), final=frame(), values=env.values)
        episode.must_succeed()
    bench.trace = trace
    return f"Solved from outside. Gestures: {len(steps)}."
