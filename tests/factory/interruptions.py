"""Kills a mint, or fills its disk, at random moments, and checks what the rerun gives.

    python interruptions.py kill 20 SOURCE [MINT OPTIONS]
    unshare --user --map-root-user --mount python interruptions.py disk 5 SOURCE [MINT OPTIONS]

A moment is a stage and a share of the time that the stage took in an undisturbed run, so short
stages are hit as often as long ones.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from espressogym.store.bundles import Bundle

# The log line that opens each: reading, labelling, building, the gates, and the bundle.
STAGES = ("^", "^Found ", "^Building ", "^Qualifying ", r"^\[(\d+)/\1\]")


def start(arguments, out):
    command = [sys.executable, "-m", "espressogym", "mint", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, "--out", str(out), "--json"], **pipes)


def reaches(run, stage):
    return stage == STAGES[0] or any(re.search(stage, line) for line in run.stderr)


def kill(run, _out):
    children = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    run.communicate()
    _, left = psutil.wait_procs(children, timeout=30)
    assert not [child for child in left if child.status() != psutil.STATUS_ZOMBIE], left


def fill_disk(run, out):
    ballast = out.parent / "ballast"
    with ballast.open("wb", buffering=0) as file:
        while run.poll() is None:
            # Again and again, since a run also frees space.
            with suppress(OSError):
                while True:
                    file.write(bytes(1 << 16))
            with suppress(subprocess.TimeoutExpired):
                run.communicate(timeout=0.05)
    ballast.unlink()
    _, log = run.communicate()
    assert "Traceback" not in log, log
    assert run.returncode == 0 or re.search("No space left|disk is full", log), log


def interrupt(fault, arguments, out, stage, seconds):
    """Whether the run was still going when its moment came."""
    with start(arguments, out) as run:
        if reaches(run, stage):
            try:
                run.wait(seconds)
            except subprocess.TimeoutExpired:
                fault(run, out)
                return True
    return False


def cases_of(run, out):
    """Lets a run finish, and checks that `out` holds its cases once each and nothing else."""
    printed, log = run.communicate()
    assert run.returncode == 0, log
    result = json.loads(printed)
    assert sorted(map(str, out.glob("bundles/*"))) == sorted(result["bundles"])
    for folder in result["bundles"]:
        Bundle(Path(folder)).verify()
    listed = [str(out / line) for line in (out / "qualified.txt").read_text().splitlines()]
    assert sorted(listed) == sorted(filter(None, (c["config_path"] for c in result["cases"])))
    assert not list(out.rglob(".partial-*"))
    return sorted((c["method"], c["status"], c["code"], c["goal"]) for c in result["cases"])


@contextmanager
def scratch_disk(*, small):
    with tempfile.TemporaryDirectory() as folder:
        if small:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512m", "tmpfs", folder], check=True)
        try:
            yield Path(folder, "out")
        finally:
            if small:
                subprocess.run(["umount", folder], check=True)


def undisturbed(arguments):
    """The cases, and the seconds of each stage that the run goes through."""
    with scratch_disk(small=False) as out, start(arguments, out) as run:
        marks = [time.monotonic() for stage in STAGES if reaches(run, stage)]
        run.wait()
        ends = [*marks[1:], time.monotonic()]
        return cases_of(run, out), [end - mark for mark, end in zip(marks, ends, strict=True)]


def main(kind, count, *arguments):
    fault, chance = {"kill": kill, "disk": fill_disk}[kind], random.Random(os.getenv("SEED", "1"))
    expected, lengths = undisturbed(arguments)
    done = 0
    while done < int(count):
        with scratch_disk(small=kind == "disk") as out:
            for stage, length in zip(STAGES, lengths, strict=False):
                seconds = chance.uniform(0, length)
                if done < int(count) and interrupt(fault, arguments, out, stage, seconds):
                    done += 1
                    print(f"{done}: {kind} {seconds:.2f} s after {stage}", flush=True)
            assert cases_of(start(arguments, out), out) == expected
            print(f"The rerun gave the same {len(expected)} cases", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
