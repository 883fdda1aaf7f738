import json
import os

import jsonschema
import pytest

from espressogym.control.actions import Action
from espressogym.control.observation import Observation
from espressogym.spec.errors import EspressoGymError
from espressogym.train import play
from espressogym.train.toolcalls import tasks
from espressogym.train.toolcalls.agents import golden
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.golden import task_row
from espressogym.train.toolcalls.tasks import open_tasks
from tests.train.toolcalls.rows import MAIL, call, row, tool, write

SETS = ["alarms", "calendar", "email", "maps", "media", "two-turn"]


def test_a_file_from_windows_reads_the_same(tmp_path):
    path = write(tmp_path, row([MAIL]), row([MAIL], split="eval"))
    plain = open_tasks(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert open_tasks(path) == plain
    assert [(each.key, each.split) for each in plain] == [("tasks/0", "train"), ("tasks/1", "eval")]


def test_nulls_from_arrow_and_arguments_as_text_read_the_same(tmp_path):
    padded = json.loads(json.dumps(row([MAIL])))
    padded["tools"][1]["function"]["parameters"]["properties"]["to"] = None
    padded["messages"][1]["tool_calls"] = padded["messages"][2]["content"] = None
    function = padded["messages"][2]["tool_calls"][0]["function"]
    function["arguments"] = json.dumps(function["arguments"] | {"level": None})
    first, second = open_tasks(write(tmp_path, row([MAIL]), padded))
    assert first.row == second.row


def test_models_get_json_schemas_own_type_names(tmp_path):
    (task,) = open_tasks(write(tmp_path, row([MAIL])))
    assert ToolEpisode(task).sight().tools[3]["function"]["parameters"] == {
        "type": "object",
        "properties": {"level": {"type": "integer"}, "quiet": {"type": "boolean"}},
        "required": ["level"],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"metadata": ', "not JSON"),
        ("[" * 5000, "not JSON"),
        ("[]", "dictionary"),
        (row([MAIL], split="test"), "'train' or 'eval'"),
        (row([]), "nothing can be scored"),
        (row([call("teleport")]), "'teleport' is called"),
        (row([{"function": {"name": "mail", "args": {}}}]), "tool_calls.0.args"),
        (row([{"function": {"name": "mail", "arguments": "{"}}]), "tool_calls.0.arguments"),
        (row([MAIL]) | {"tools": [tool("mail", to="TEXT")]}, "to.type: .*STRING"),
        (row([MAIL] * 65), "at most 64"),
        (row([MAIL]) | {"id": 0}, "an earlier task is tasks/0"),
        ("x" * (tasks.MAX_LINE_CHARACTERS + 1), "characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, line, cause):
    path = write(tmp_path, row([MAIL]))
    path.write_text(f"{path.read_text()}\n{line if isinstance(line, str) else json.dumps(line)}\n")
    with pytest.raises(EspressoGymError, match=f"line 3: .*{cause}"):
        open_tasks(path)


def test_an_expected_call_of_the_wrong_type_is_pointed_out(tmp_path, cli):
    path = write(tmp_path, row([MAIL]), row([call("volume", level="3")]))
    finished = cli("eval", path, "--out", tmp_path / "run")
    assert (finished.returncode, "line 2: an expected argument" in finished.stderr) == (0, True)


def test_files_that_cannot_be_used_say_why(tmp_path):
    path = tmp_path / "tasks.jsonl"
    for data, cause in [(b"\n", "no task"), ("{}".encode("utf-16"), "UTF-8")]:
        path.write_bytes(data)
        with pytest.raises(EspressoGymError, match=cause):
            open_tasks(path)
    with path.open("wb") as file:
        file.truncate(tasks.MAX_FILE_BYTES + 1)
    with pytest.raises(EspressoGymError, match="larger"):
        open_tasks(path)
    with pytest.raises(EspressoGymError, match="Try tool-calls:maps"):
        open_tasks("tool-calls:map")


def test_filters_choose_tasks_and_those_for_apps_are_refused():
    chosen = open_tasks("tool-calls", split=["eval"], name=["media/*"], search="PLAYLIST")
    assert [each.key for each in chosen] == ["media/9"]
    with pytest.raises(EspressoGymError, match="no difficulty"):
        open_tasks("tool-calls", difficulty=["easy"])


@pytest.mark.parametrize("name", SETS)
def test_a_shipped_set_has_both_splits_and_calls_that_fit_their_tools(name):
    shipped = open_tasks(f"tool-calls:{name}")
    assert {each.split for each in shipped} == {"train", "eval"}
    assert len({each.goal for each in shipped}) == len(shipped)
    for task in shipped:
        assert len(task.answers) == (2 if name == "two-turn" else 1)
        schemas = {tool.name: tool.for_chat()["function"]["parameters"] for tool in task.row.tools}
        for expected in (each for calls in task.answers for each in calls):
            closed = schemas[expected.name] | {"additionalProperties": False}
            jsonschema.validate(expected.arguments, closed)


def test_eval_scores_the_shipped_sets_without_a_device(cli, tmp_path):
    def run(agent):
        nothing_installed = {"PATH": "", "ESPRESSOGYM_CACHE_DIR": str(tmp_path / "cache")}
        arguments = ("--agent", agent, "--out", tmp_path / agent, "--json")
        finished = cli("eval", "tool-calls", *arguments, env=os.environ | nothing_installed)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    best, worst, random, heuristic = map(run, ["golden", "noop", "random", "heuristic"])
    assert (best["episodes"], best["success_rate"], best["mean_reward"]) == (72, 1, 1)
    assert (worst["success_rate"], worst["mean_reward"]) == (0, 0)
    assert 0 < random["mean_reward"] < heuristic["mean_reward"] < 1
    assert not [each for each in tmp_path.glob("cache/**/*") if each.is_file()]


def test_a_demonstration_becomes_a_task_with_a_turn_for_each_screen(tmp_path):
    seen = Observation("<hierarchy/>", (1080, 2400), "com.example")
    actions = [
        Action(kind="tap", element=2),
        Action(kind="long_press", x=5, y=6, seconds=2),
        Action(kind="type", text="Milk", replace=True),
        Action(kind="swipe", x=900, y=100, to_x=50, to_y=110),
        Action(kind="finish", status="complete"),
    ]
    line = task_row("app/buy", "Buy milk.", "eval", [(seen, each) for each in actions])
    (task,) = open_tasks(write(tmp_path, line))
    assert (task.key, task.split) == ("tasks/app/buy", "eval")
    assert task.goal == f"Goal: Buy milk.\n{seen.text}"
    assert [(each.name, each.arguments) for (each,) in task.answers] == [
        ("tap", {"element": 2}),
        ("long_press_at", {"x": 5, "y": 6}),
        ("type", {"text": "Milk", "replace": True}),
        ("swipe", {"direction": "left"}),
        ("finish", {}),
    ]
    episode = ToolEpisode(task)
    assert play(episode, golden(episode)).success
