import socket
import subprocess

import psutil
import pytest

from espressogym.spec.settings import load_settings
from espressogym.toolchain import confine
from espressogym.toolchain.confine import ConfinementError, confined, confinement_obstacle
from espressogym.toolchain.provision import tools_folder
from espressogym.toolchain.shell import Shell


@pytest.fixture
def sandboxed(settings):
    if obstacle := confinement_obstacle(settings):
        pytest.skip(obstacle)

    def run(line, **options):
        command = confined(["bash", "-c", line], settings=settings, **options)
        return subprocess.run(command.argv, env=command.env, capture_output=True, text=True)

    return run


@pytest.fixture
def shell(settings):
    opened = Shell(confined(["sh"], settings=settings))
    yield opened
    opened.close()


def run_in(shell, line, seconds=60, memory_mb=1024):
    return shell.run(["sh", "-c", line], seconds=seconds, memory_mb=memory_mb, watch=len)


def test_only_the_given_folders_can_be_read(sandboxed, tmp_path):
    for name in ("work", "private"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)

    finished = sandboxed(f"cat {tmp_path}/*/file", read_only=[tmp_path / "work"])

    assert finished.stdout == "work"


def test_the_callers_environment_stays_outside(sandboxed, monkeypatch):
    monkeypatch.setenv("MADE_UP_API_KEY", "made-up")
    printed = sandboxed("env", env={"GIVEN": "yes"}).stdout
    assert "GIVEN=yes" in printed
    assert "made-up" not in printed


def test_a_read_only_folder_stays_so_inside_a_writable_one(sandboxed, tmp_path):
    (tmp_path / ".git").mkdir()

    sandboxed(
        "touch built .git/hook", writable=[tmp_path], read_only=[tmp_path / ".git"], cwd=tmp_path
    )

    assert sorted(path.name for path in tmp_path.rglob("*")) == [".git", "built"]


def test_the_tools_can_be_read_and_not_written(sandboxed, settings):
    tools = tools_folder(settings)
    assert sandboxed(f"test -d {tools}/bubblewrap && test ! -w {tools}").returncode == 0


def test_the_hosts_loopback_is_reached_only_with_network(sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f": > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert sandboxed(connect).returncode != 0
        assert sandboxed(connect, network=True).returncode == 0


def test_without_confinement_only_trusted_code_runs(monkeypatch):
    monkeypatch.setattr(confine.sys, "platform", "darwin")
    monkeypatch.setenv("MADE_UP_API_KEY", "made-up")
    with pytest.raises(ConfinementError, match="--trust"):
        confined(["true"], settings=load_settings(trust=False))

    command = confined(["true"], settings=load_settings(trust=True))

    assert (command.argv, command.is_confined) == (["true"], False)
    assert "MADE_UP_API_KEY" not in command.env


def test_each_command_has_its_own_status_and_output(shell):
    failed, passed = run_in(shell, "echo one >&2; exit 3"), run_in(shell, "echo two")
    assert (failed.ok, failed.output, passed.ok, passed.output) == (False, "one\n", True, "two\n")


@pytest.mark.usefixtures("sandboxed")
def test_a_daemon_ends_with_its_shell(shell):
    run_in(shell, "setsid tail -f /dev/null >/dev/null 2>&1 &")
    started = psutil.Process(shell._process.pid).children(recursive=True)
    assert len(started) >= 3

    shell.close()

    assert all(process.status() == "zombie" for process in psutil.wait_procs(started, 10)[1])


@pytest.mark.parametrize(
    ("line", "limits", "exceeded"),
    [
        ("tail -f /dev/null", {"seconds": 0.1}, "time"),
        ("(head -c 80000000 /dev/zero; tail -f /dev/null) | sort", {"memory_mb": 40}, "memory"),
        ("head -c 70000000 /dev/zero; tail -f /dev/null", {}, "output"),
    ],
)
def test_a_command_past_a_limit_is_ended(shell, line, limits, exceeded):
    outcome = run_in(shell, line, **limits)
    assert (outcome.ok, outcome.exceeded, shell.is_open) == (False, exceeded, False)
