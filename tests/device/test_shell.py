import shlex
import subprocess
import uuid
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from espressogym.device.adb import connect
from espressogym.device.adbd.commands import COMMANDS
from espressogym.device.adbd.shell.syntax import ShellSyntaxError, parse
from espressogym.device.errors import DeviceError, DeviceTimeout

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
SYNTAX = [
    *" \n;|&()<>'\"\\$`{}*?[]#!=-/.1",
    *(
        "&&",
        "||",
        "$(",
        "${",
        "$((",
        "2>&1",
        "x",
        "$x",
        "if ",
        "then ",
        "fi",
        "for ",
        " in ",
        "do ",
    ),
]
FRUIT = "printf 'pear 3\\napple 10\\nfig 2\\napple 10\\n'"

# A POSIX shell with GNU's tools prints the same for each of these as Android does.
PORTABLE = [
    "echo a; echo b && echo c || echo d",
    "false && echo a || echo $?",
    "! true; echo $?; (exit 3); echo $?",
    """echo 'a  b' "c  $((1 + 2 * 3))" d\\ e "" '$x' "\\$y" a#b # comment""",
    'x="a  b"; echo $x "$x" ${x}c ${y:-none}',
    "p=package:/a/b.apk; echo ${p#package:} ${p##*/} ${p%.apk} ${p%%/*}",
    'echo "$(echo a; echo "$(echo b)")" `echo c`',
    "x=$(false); echo $?",
    "x=1; (x=2); echo $x; { x=3; }; echo $x",
    "for i in 1 2 3 4; do [ $i = 2 ] && continue; [ $i -gt 3 ] && break; echo $i; done",
    "i=0; while [ $i -lt 3 ]; do i=$((i+1)); done; until true; do :; done; echo $i",
    "if false; then echo a; elif [ -z '' ]; then echo b; else echo c; fi",
    "echo a > f; echo b >> f; cat < f; cat f f | wc -l",
    "cat missing 2>/dev/null; echo $?; { echo a >&2; } 2>&1 | grep -c a",
    "mkdir -p d/e; touch d/a.txt d/b.txt d/.c; echo d/*.txt d/* 'd/*' d/z*; ls d",
    "echo a > f; cp f g; mv g h; rm f; ls; [ -f h ] && [ ! -e f ] && [ -s h ] && echo yes",
    "mkdir d; echo a > d/f; cp -r d e; rm -rf d; find . -type f -name 'f*'",
    "seq 1 100000 | head -n 2; seq 5 | tail -2; seq 5 | tail -n +4; echo abc | head -c 2",
    f"{FRUIT} | grep -n apple",
    f"{FRUIT} | grep -vE 'pear|fig'; {FRUIT} | grep -i 'FIG\\|PEAR'; {FRUIT} | grep -c kiwi",
    f"{FRUIT} | grep -o '[[:digit:]]\\+'; {FRUIT} | grep -m1 -A1 -B1 apple",
    f"{FRUIT} | sort | uniq | cut -d' ' -f2 | sort -rn",
    f"{FRUIT} | sed 's/\\(.*\\) \\(.*\\)/\\2:&/' | tr a-c A-C | tr -d '\\n'",
    f"{FRUIT} | while read name count; do echo $count $name; done",
    "echo 'a[0,1](b)' | grep -F '[0,1]' | grep 'a\\[0,1\\](b)' | sed -E 's|\\(b\\)|/|g'",
    "echo abc | sha256sum; echo abc | base64 | base64 -d",
    "sh -c 'echo a; exit 4'; echo $?; echo 'echo b' > s; sh s",
    "echo a & wait; timeout 0.01 sleep 60; echo $?",
    "echo a; exit 9; echo b",
]


@pytest.fixture(scope="module")
def shell(serial):
    """Runs a line in an empty folder."""
    device = connect(serial)

    def run(line, **options):
        folder = f"/data/local/tmp/{uuid.uuid4().hex}"
        return device.run(f"mkdir {folder}; cd {folder}\n{line}", **options)

    return run


@pytest.mark.android
@pytest.mark.parametrize("line", PORTABLE)
def test_a_line_does_what_it_does_in_a_real_shell(shell, line, tmp_path):
    real = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True)
    ours = shell(line)
    assert (ours.stdout, ours.stderr, ours.status) == (real.stdout, real.stderr, real.returncode)


@pytest.mark.android
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("curl x", 127, "/system/bin/sh: curl: inaccessible or not found"),
        ("echo 'a", 1, "/system/bin/sh: no closing quote"),
        ("echo a; ;", 1, "/system/bin/sh: syntax error: unexpected ';'"),
        ("echo a > /x", 1, "/system/bin/sh: can't create /x: Read-only file system"),
        ("cat /nothing", 1, "cat: /nothing: No such file or directory"),
        ("rm /sdcard/Download", 1, "rm: /sdcard/Download: Is a directory"),
        ("cmd nothing", 20, "cmd: Can't find service: nothing"),
        ("pm nothing", 255, "Unknown command: nothing"),
        ("pm clear no.such.app", 1, "Failed"),
        ("settings get nothing x", 255, "Invalid namespace 'nothing'"),
    ],
)
def test_a_mistake_fails_as_on_a_phone(shell, line, status, message):
    result = shell(line)
    assert (result.status, result.text) == (status, message)


@pytest.mark.android
def test_an_endless_loop_times_out_and_holds_up_nobody(shell, device):
    with device.open_command("while true; do :; done"):
        assert shell("echo alive").text == "alive"
    with pytest.raises(DeviceTimeout):
        shell("while true; do echo more; done", timeout=0.2)


@pytest.mark.android
def test_a_script_that_runs_itself_is_stopped(shell):
    assert "can't fork" in shell("echo 'sh s' > s; sh s").text


@pytest.mark.android
def test_a_command_too_long_for_adb_is_refused(shell):
    with pytest.raises(DeviceError, match="64 KiB"):
        shell("echo " + "x" * 70_000)


@pytest.mark.android
@seeded
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_quoted_arguments_arrive_unchanged(shell, words):
    printed = shell(shlex.join(["printf", "<%s>", *words])).stdout.decode()
    assert printed == "".join(f"<{word}>" for word in words)


@seeded
@given(st.lists(st.sampled_from(SYNTAX), max_size=30).map("".join))
def test_any_text_parses_or_is_a_syntax_error(text):
    with suppress(ShellSyntaxError):
        assert parse(text) is not None


@pytest.mark.android
@settings(seeded, max_examples=1500)
@given(
    st.sampled_from(
        sorted(COMMANDS.keys() - {"am", "cmd", "dumpsys", "input", "monkey", "screencap", "sleep"})
    ),
    st.lists(
        st.sampled_from(
            [
                *("", "-", "-1", "-c", "-d", "-e", "-f", "-n", "-r", "-t", "-v", "--x", "0", "2"),
                *("f", "/", ".", "[", "\\", "%", "é", "s/a/\\9/", "9" * 30, "list", "get", "z-a"),
            ]
        ),
        max_size=4,
    ),
)
def test_no_arguments_break_a_command(shell, name, arguments):
    argv = ["timeout", "0.05", name, *arguments]
    assert shell(f"echo a > f; ({shlex.join(argv)}) < f >/dev/null; echo end").stdout == b"end\n"
