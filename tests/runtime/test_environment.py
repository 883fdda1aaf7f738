import json
import subprocess

import pytest

from espressogym import EspressoGymError, RLEnvironment
from espressogym.control.act import launch, perform
from espressogym.control.observe import hierarchy
from espressogym.control.targets import tap_on
from espressogym.runtime.results import StepResult
from espressogym.spec.case import Case
from espressogym.spec.trace import BACK, HOME, Gesture
from tests.runtime.cases import case_with

android = pytest.mark.android


@pytest.fixture
def environment(sample_case, serial):
    made = []

    def make(method, change=lambda case: case, **options):
        path = sample_case(method)
        case = RLEnvironment(path, serial).case
        made.append(RLEnvironment(change(case), serial, **options))
        return made[-1]

    yield make
    for env in made:
        env.close()


def tap(env, name):
    element = next(
        each
        for each in env.screen().elements
        if each.touchable and name in (each.name, each.short_id)
    )
    perform(env, tap_on(element).gesture)
    return env.step_ended()


def write(env, text):
    tap(env, "message")
    perform(env, Gesture(kind="type", text=text, replace=True))


def test_a_missing_case_file_gets_one_clear_message(tmp_path):
    with pytest.raises(EspressoGymError, match=r"no case file at .*espressogym mint"):
        RLEnvironment(config_path=tmp_path / "case.json")


def test_an_unknown_serial_gets_one_clear_message(adb_server):
    with pytest.raises(EspressoGymError, match="no device 'emulator-9999'"):
        RLEnvironment(case_with(saved={}), serial="emulator-9999")


@pytest.mark.parametrize("call", ["step_ended", "end", "screen"])
def test_calls_before_start_say_so(call):
    with pytest.raises(EspressoGymError, match=rf"Call start\(\) before {call}"):
        getattr(RLEnvironment(case_with(saved={})), call)()


@android
def test_stock_adb_solves_a_case_and_the_next_episode_is_fresh(sample_case, serial, adb_server):
    def adb_input(*arguments):
        command = [adb_server, "-s", serial, "shell", "input", *map(str, arguments)]
        subprocess.run(command, check=True)

    def save(env, text):
        places = {e.short_id: e.centre for e in hierarchy(env.device).elements}
        adb_input("tap", *places["message"])
        adb_input("text", text)
        assert env.step_ended().terminal.state == "FAILED"
        adb_input("tap", *places["save"])
        return env.step_ended().terminal

    with RLEnvironment(config_path=sample_case("soundTruncate"), serial=serial) as env:
        assert env.start().terminal.state == "FAILED"
        assert save(env, "Hello").state == "PASSED"
        assert env.end().success is True

        assert env.start().terminal.state == "FAILED"
        assert "H[u]llo" in save(env, "Hullo").message
        result = env.end(reason="gave_up")

    assert (result.success, result.reason, result.cleanup_error) == (False, "gave_up", None)
    assert StepResult.model_validate_json(result.to_json()) == result
    assert json.loads(result.to_json())["health"]["ok"] is True


@android
def test_doing_and_then_undoing_earns_nothing(environment):
    env = environment("soundTruncate")
    env.start()
    write(env, "Hello")
    assert tap(env, "save").terminal.passed

    write(env, "Goodbye")
    tap(env, "save")

    assert env.end().success is False


@android
def test_breaking_an_invariant_forfeits_success(environment):
    env = environment("soundGolden")
    env.start()
    write(env, "Hello")
    tap(env, "save")
    tap(env, "send")

    result = env.end()

    assert (result.terminal.state, result.violations) == ("PASSED", ("no_draft",))
    assert result.success is False


@android
@pytest.mark.parametrize("key", [HOME, BACK])
def test_an_absence_check_does_not_pass_outside_the_app(environment, key):
    env = environment("weakRoundTrip")
    assert env.start().checkpoints["open"].state == "NOT_OBSERVABLE"
    assert tap(env, "help").checkpoints["open"].passed
    assert tap(env, "Close").terminal.passed

    perform(env, key)

    assert env.step_ended().terminal.state == "NOT_OBSERVABLE"
    assert env.end().success is False


@android
@pytest.mark.parametrize(("key", "kept"), [(HOME, "Hello"), (BACK, "")])
def test_an_app_that_was_left_can_be_opened_and_solved(environment, key, kept):
    env = environment("soundTruncate")
    env.start()
    write(env, "Hello")
    perform(env, key)
    assert env.step_ended().terminal.state == "NOT_OBSERVABLE"

    assert launch(env, env.case.instrumentation.target_package)

    assert next(each.text for each in env.screen().elements if each.editable) == kept
    write(env, "Hello")
    tap(env, "save")
    assert env.end().success is True


@android
@pytest.mark.parametrize(("key", "kind"), [("F2", "app_crashed"), ("F3", "app_exited")])
def test_an_app_that_dies_after_the_task_is_done_is_unsolved(environment, key, kind):
    env = environment("soundOriginal")
    env.start()
    assert tap(env, "send").terminal.passed

    env.device.run(f"input keyevent {key}")

    result = env.end()
    assert (result.health.kind, result.health.blame, result.success) == (kind, "app", False)


@android
def test_a_terminal_that_holds_at_start_is_a_fault_and_no_reward(environment):
    def without_prerequisite(case):
        terminal = case.terminal.model_copy(update={"after": None})
        return case.model_copy(update={"checkpoints": (terminal,)})

    env = environment("weakRoundTrip", without_prerequisite, policies={"closed": "at_end"})

    assert env.start().health.kind == "solved_at_start"
    result = env.end()
    assert (result.terminal.state, result.success) == ("ERROR", None)


@android
def test_an_assertion_that_breaks_is_a_fault_and_no_failure(environment):
    def unlearned(case):
        terminal = case.terminal.model_copy(update={"fails_with": ()})
        return case.model_copy(update={"checkpoints": (terminal,)})

    health = environment("weakOnEmptyList", unlearned).start().health

    assert (health.kind, health.blame) == ("assertion_error", "infrastructure")
    assert "WeakTest" in health.log


@android
def test_run_time_values_reach_the_goal(environment):
    env = environment("soundGoal")
    env.start()
    write(env, env.goal.split('"')[1])

    assert tap(env, "send").terminal.passed


@android
def test_a_policy_override_needs_no_rebuild(environment):
    env = environment("soundOriginal", policies={"sent": "on_demand"})
    env.start()

    assert tap(env, "send").terminal.step == 0
    assert env.check("sent").passed


@android
@pytest.mark.parametrize("text", ["naïve 日本語 🌍", "100%s 'of' \"it\"; $HOME &"])
@pytest.mark.parametrize("method", ["soundOriginal", "createsNote"])
def test_any_text_can_be_typed_in_views_and_compose(environment, method, text):
    env = environment(method)
    env.start()
    for name in {"createsNote": ["Notes", "Add note"]}.get(method, []):
        tap(env, name)
    perform(env, tap_on(next(e for e in env.screen().elements if e.editable)).gesture)

    perform(env, Gesture(kind="type", text="old"))
    perform(env, Gesture(kind="type", text=text, replace=True))

    assert env.screen().focused_field.text == text


@android
def test_one_device_serves_one_episode_at_a_time(environment):
    first, second = environment("soundOriginal"), environment("soundNoOp")
    first.start()

    with pytest.raises(EspressoGymError, match="already running"):
        first.start()
    with pytest.raises(EspressoGymError, match="in use"):
        second.start()
    first.end()
    assert second.start().health.ok


@android
def test_the_test_hands_the_automation_slot_to_the_agent(environment):
    env = environment("soundReset")
    env.start()

    assert "text: Ready" in hierarchy(env.device).facts


@android
def test_a_failing_setup_is_a_fault_of_the_infrastructure(environment):
    def misnamed(case: Case):
        program = case.program.model_copy(update={"class_name": "com.example.unsound.Gone"})
        return case.model_copy(update={"program": program})

    health = environment("soundOriginal", misnamed).start().health

    assert (health.kind, health.blame) == ("setup_failed", "infrastructure")
    assert "Gone" in health.log
