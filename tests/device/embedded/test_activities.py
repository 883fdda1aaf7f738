import pytest

pytestmark = pytest.mark.android


def test_back_returns_through_the_stack_and_then_leaves_the_app(app):
    app.tap("Plain")
    assert app.journal() == ["Plain created", "Plain resumed", "Main stopped"]
    app.press("BACK")
    assert app.journal() == ["result 0", "Main resumed", "Plain stopped", "Plain destroyed"]
    app.press("BACK")
    assert app.journal() == ["Main stopped", "Main destroyed"]
    assert "launcher" in app.front()


def test_a_result_arrives_before_the_caller_resumes(app):
    app.tap("Plain", "Answer")
    assert app.journal()[3:5] == ["result -1 42", "Main resumed"]


def test_a_single_top_activity_is_reused_only_on_top(app):
    app.tap("Top", "Top", "Plain", "Top")
    starts = [event for event in app.journal() if event in ("Top created", "Top reused")]
    assert starts == ["Top created", "Top reused", "Top created"]


def test_a_single_task_activity_clears_what_is_above_it(app):
    app.tap("Task", "Top")
    app.journal()
    app.tap("Task")
    assert app.journal() == ["Task reused", "Task resumed", "Top stopped", "Top destroyed"]


def test_a_floating_activity_leaves_the_one_beneath_started(app):
    app.tap("Floating")
    assert app.journal() == ["Floating created", "Floating resumed"]


def test_home_stops_the_app_and_the_launcher_brings_its_task_back(app):
    app.tap("Plain")
    app.journal()
    app.press("HOME")
    assert (app.journal(), app.texts()) == (["Plain stopped"], [])
    app.shell(f"monkey -p {app.package} 1")
    assert app.journal() == ["Plain resumed"]
    assert app.front().endswith("Plain")


def test_rotating_recreates_the_activity_with_its_state(app):
    app.shell("settings put system user_rotation 1; input keyevent WAKEUP")
    assert app.journal() == ["Main stopped", "Main destroyed", "Main recreated", "Main resumed"]
    assert app.screenshot().size == (2400, 1080)
    assert app.nodes()[0].get("bounds") == "[0,0][2400,1080]"


def test_an_activity_can_hold_the_screen_sideways(app):
    app.tap("Wide")
    assert app.nodes()[0].get("bounds") == "[0,0][2400,1080]"
    app.press("BACK")
    assert app.nodes()[0].get("bounds") == "[0,0][1080,2400]"


def test_an_intent_for_another_app_is_logged_and_comes_back_cancelled(app):
    app.tap("Browse")
    assert "START u0 {act=android.intent.action.VIEW dat=https://example.com" in app.shell(
        "logcat -d"
    )
    assert app.journal() == ["result 0", "Main resumed"]


def test_the_user_refuses_and_then_grants_a_permission(app):
    app.tap("Permit", "Don\u2019t allow", "Permit", "Allow")
    answers = [event for event in app.journal() if event.startswith("permission")]
    assert answers == ["permission -1 -1", "permission 0 0"]


def test_an_activity_that_does_not_exist_is_refused(app):
    refused = app.device.run(f"am start -n {app.package}/.Nothing")
    assert (refused.status, "does not exist" in refused.text) == (1, True)


def test_services_providers_jobs_and_alarms_run(app):
    app.tap("Service", "Provider", "Schedule")
    service = ["service started", "service bound", "service destroyed"]
    assert app.journal() == [*service, "text/provided", "job ran", "heard alarm"]


def test_a_broadcast_starts_the_app_and_brings_its_result(app):
    receiver = f"'{app.package}/.Components$Listener'"
    answer = app.shell(f"am force-stop {app.package}; am broadcast -n {receiver} --es word hi")
    assert "Broadcast completed: result=7" in answer
    assert app.journal() == ["heard hi"]
