"""Runs the manual's examples, and holds the manual to the product.

A page's `sh` and `python` blocks run in order, each as a script of its own, in one empty folder
that is given `my-app` (the samples' source), `minted` (their mint) and `examples`. A block below
`<!-- not run: why -->` is only parsed.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

from espressogym.cli.main import app
from espressogym.spec.settings import Settings
from espressogym.spec.shipped import shipped

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = typer.main.get_command(app)
BLOCK = re.compile(r"(<!-- not run: .+ -->\n+)?^```(sh|python)\n((?s:.*?))^```$", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Block(NamedTuple):
    excuse: str
    language: str
    code: str


def blocks_of(page):
    return [Block(*found) for found in BLOCK.findall(page.read_text())]


def unknown_words(line):
    """The command or the options of an `espressogym` line that the program does not have."""
    command, unknown = PROGRAM, []
    for word in shlex.split(line, comments=True):
        options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        if word.startswith("--"):
            unknown += {word.partition("=")[0]} - options - {"--help"}
        elif word in getattr(command, "commands", ()):
            command = command.commands[word]
        elif hasattr(command, "commands"):
            unknown.append(word)
    return unknown


def test_an_unknown_command_or_option_is_noticed():
    assert unknown_words("device start --case x # --note") == []
    assert unknown_words("mint app --output x") == ["--output"]
    assert unknown_words("device begin") == ["begin"]


@each_page
def test_every_example_parses(page):
    for block in blocks_of(page):
        if block.language == "python":
            compile(block.code, page.name, "exec")
            continue
        for line in re.findall(r"\bespressogym ([^|&>;)\n]+)", block.code.replace("\\\n", " ")):
            assert not unknown_words(line), line


@pytest.mark.android
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(not block.excuse for block in blocks_of(page))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, minted, adb_server, tmp_path):
    (tmp_path / "my-app").symlink_to(shipped("android_sdk_kotlin/samples"))
    (tmp_path / "minted").symlink_to(Path(minted["bundles"][0]).parents[1])
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = [Path(sys.executable).parent, Path(adb_server).parent, os.environ["PATH"]]
    runners = {"sh": ["bash", "-euo", "pipefail"], "python": [sys.executable]}
    for block in (block for block in blocks_of(page) if not block.excuse):
        (tmp_path / "example").write_text(block.code)
        finished = subprocess.run(
            [*runners[block.language], "example"],
            cwd=tmp_path,
            env={**os.environ, "PATH": os.pathsep.join(map(str, path))},
            capture_output=True,
            text=True,
        )
        assert finished.returncode == 0, f"{block.code}\n{finished.stderr}"


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_manual_names_every_page_command_and_setting():
    readme, manual = PAGES[0].read_text(), "".join(page.read_text() for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []
    assert [name for name in PROGRAM.commands if not re.search(rf"(`|gym ){name}\b", manual)] == []
    settings = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}" not in settings] == []
