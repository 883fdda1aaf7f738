import json
import os
from pathlib import Path

import pytest
from PIL import Image

from espressogym.control.actions import Action
from espressogym.control.dialects import DIALECTS
from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.train import Rollout, Turn
from espressogym.train.export import Wanted, Wording, open_episodes, write_export
from espressogym.train.toolcalls.tasks import open_tasks
from tests.control.screens import shop
from tests.train.chat_server import chat_server, completion

KEY = "sk-made-up-for-this-test"
TAP = 'I want tea. {"kind": "tap", "element": 4}'


def rows_of(summary):
    return [json.loads(line) for line in Path(summary["path"]).read_text().splitlines()]


@pytest.fixture
def saved(tmp_path):
    turns = (
        Turn(
            observation=shop(), reply="Hm", well_formed=False, valid=False, explanation="No JSON."
        ),
        Turn(observation=shop(), reply=TAP, action=Action(kind="tap", element=4)),
        Turn(observation=shop(), action=Action(kind="finish")),
    )
    for case, split, success, ending in (
        ("solved", "train", True, "finished"),
        ("failed", "train", False, "finished"),
        ("broken", "train", None, "fault"),
        ("held-out", "eval", True, "finished"),
        ("by-path", None, True, "finished"),
    ):
        outcome = {"split": split, "success": success, "ending": ending}
        rollout = Rollout(case=case, goal="Tea", budget=5, dialect="json", turns=turns, **outcome)
        rollout.write(tmp_path / "saved" / f"{case}.json")
    return tmp_path / "saved"


@pytest.mark.parametrize(
    ("wanted", "filters", "cases"),
    [
        (Wanted(), {}, {"solved"}),
        (Wanted(success=False), {}, {"solved", "failed"}),
        (Wanted(min_reward=0), {}, {"solved", "failed"}),
        (Wanted(min_reward=0.5), {}, {"solved"}),
        (Wanted(success=False), {"name": "f*"}, {"failed"}),
        (Wanted(), {"split": ["eval", "unknown"]}, {"held-out", "by-path"}),
    ],
)
def test_faults_and_held_out_cases_stay_out(saved, tmp_path, wanted, filters, cases):
    summary = write_export(open_episodes(saved, wanted, **filters), tmp_path / "out")
    assert {row["case"] for row in rows_of(summary)} == cases
    assert summary["episodes"] + sum(summary["left_out"].values()) == 5


def test_an_invalid_step_is_history_and_no_answer(saved, tmp_path):
    rows = rows_of(write_export(open_episodes(saved), tmp_path / "a.jsonl", Wording(vision=False)))
    assert [row["step"] for row in rows] == [1, 2]
    _, user, assistant = rows[0]["messages"]
    assert "No JSON." in user["content"]
    assert assistant["content"] == TAP
    assert "images" not in rows[0]


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
def test_a_rollout_is_put_into_any_dialect(saved, tmp_path, dialect):
    wording = Wording(dialect.name, width=270)
    row = rows_of(write_export(open_episodes(saved), tmp_path, wording, relative=True))[0]
    assert json.dumps(row["messages"]).count('"image"') == len(row["images"]) > 0
    assert Image.open(tmp_path / row["images"][-1]).width in (270, 280)
    reply = row["messages"][-1]["content"][0]["text"]
    assert dialect.parse(reply, shop((270, 600))).kind == "tap"


def test_an_empty_export_says_why_and_keeps_the_earlier_file(saved, tmp_path):
    (out := tmp_path / "a.jsonl").write_text("earlier")
    with pytest.raises(EspressoGymError, match="1 for the eval split"):
        write_export(open_episodes(saved / "held-out.json"), out)
    assert out.read_text() == "earlier"


@pytest.mark.android
def test_golden_traces_of_the_train_split_become_tool_call_tasks(minted, cli, tmp_path):
    bundle, out = minted["bundles"][0], tmp_path / "tasks.jsonl"
    assert cli("export", bundle, "--format", "tool-calls", "--out", out).returncode == 0
    train = open_cases(bundle).filter(split="train")
    assert {task.key for task in open_tasks(str(out))} == {f"tasks/{row.key}" for row in train.rows}


@pytest.mark.android
@pytest.mark.parametrize("dialect", ["json", "ui-tars-1.5"])
def test_a_model_that_has_learnt_the_export_is_asked_just_that_and_succeeds(
    sample_case, serial, cli, tmp_path, dialect
):
    case, both = sample_case("addsItem"), ["train", "eval"]
    rows = rows_of(write_export(open_episodes(case, split=both), tmp_path / "a", Wording(dialect)))
    replies = (row["messages"][-1]["content"][0]["text"] for row in rows)
    with chat_server(lambda _: completion(next(replies))) as (url, requests):
        options = ["--agent", "model", "--model", "m", "--model-url", url, "--vision", "--json"]
        options += ["--dialect", dialect, "--serial", serial, "--out", tmp_path / "run"]
        done = cli("eval", case, *options, env=os.environ | {"ESPRESSOGYM_MODEL_API_KEY": KEY})
    assert json.loads(done.stdout)["success_rate"] == 1
    assert requests[0]["key"] == f"Bearer {KEY}"
    assert all("data:image/png;base64," in json.dumps(each) for each in requests)
    files = [each for each in (tmp_path / "run").rglob("*") if each.is_file()]
    assert not any(KEY.encode() in each.read_bytes() for each in files)
    played = rows_of(write_export(open_episodes(tmp_path / "run", split=both), tmp_path / "b"))
    assert [row["messages"] for row in played] == [row["messages"] for row in rows]
    assert Image.open(played[0]["images"][0]).size == Image.open(rows[0]["images"][0]).size
