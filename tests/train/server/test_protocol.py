"""The protocol and its limits, on tool-call tasks, which need no device."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from espressogym.spec.errors import EspressoGymError
from espressogym.train.toolcalls.tasks import open_tasks
from tests.train.server.serving import serving, validate

CAPACITY = 4
TASKS = open_tasks("tool-calls")
ALARM = {"name": "set_alarm", "arguments": {"hour": 6, "minute": 30}}


def answers(key):
    (task,) = [each for each in TASKS if each.key == key]
    return [{"tool_calls": [each.model_dump() for each in calls]} for calls in task.answers]


@pytest.fixture(scope="module")
def shared():
    with serving("tool-calls", "--max-sessions", CAPACITY) as started:
        assert "/reset first" in started.refusal("/step", 409, action=ALARM)
        assert started.get("/state")["episode_id"] is None
        yield started


@pytest.fixture
def server(shared):
    yield shared
    shared.post("/close")


def test_the_manifest_passes_openenvs_validator():
    finished = validate(Path(__file__).parents[3], "--level", "static", "--skip-build")
    assert "Verdict: PASS" in finished.stdout, finished.stdout + finished.stderr


def test_curl_plays_an_episode_with_no_id_and_no_content_type(server):
    first = server.request("POST", "/reset", data='{"task": "two-turn/3"}').json()
    assert (first["reward"], first["done"]) == (None, False)
    steps = [server.post("/step", action=action) for action in answers("two-turn/3")]
    assert [(each["reward"], each["done"]) for each in steps] == [(0, False), (1, True)]
    assert steps[1]["observation"]["result"]["exact_calls"] == 2
    state = server.get("/state")
    assert (state["episode_id"], state["step_count"]) == (first["observation"]["episode_id"], 2)
    assert "is over" in server.refusal("/step", 409, action=ALARM)


def test_a_task_is_chosen_by_name_index_or_seed(server):
    def task(**body):
        return server.post("/reset", **body)["observation"]["task"]

    listed = [each["task"] for each in server.get("/tasks")["tasks"]]
    held_out = server.get("/tasks", split="eval")["tasks"]
    assert task(task=listed[20]) == task(index=20) == task(task=20) == task(seed=20) == listed[20]
    assert task(seed=20 + len(listed)) == task(task=listed[20], seed=5) == listed[20]
    assert task(split="eval", index=1) == held_out[1]["task"]
    assert task() != task()
    assert server.post("/espressogym/task", split="eval", index=1)["task"] == held_out[1]


def test_the_expected_calls_are_never_sent(server):
    sent = [
        server.post("/reset", task="calendar/0"),
        server.get("/state"),
        server.post("/step", action={"name": "add_event", "arguments": {"title": "Dentist"}}),
        server.get("/state"),
        server.get("/tasks"),
        server.post("/espressogym/tasks", split="train"),
    ]
    assert sent[2]["observation"]["result"]["call_scores"] == [0.15]
    assert answers("calendar/0")[0]["tool_calls"][0]["arguments"]["start"] not in json.dumps(sent)


def test_the_schema_describes_what_is_sent_and_its_examples_work(server):
    schema = server.get("/schema")
    for example in schema["action"]["examples"]:
        jsonschema.validate(example, schema["action"])
        first = server.post("/reset", task="alarms/0")
        last = server.post("/step", action=example)
        assert last["reward"] == 1
        for each in (first, last):
            jsonschema.validate(each["observation"], schema["observation"])


def test_clients_at_the_same_time_are_never_mixed_up(server):
    def run(number):
        key = f"two-turn/{number % 12}"
        if number % 3 == 0:
            with server.client() as client:
                client.reset(task=key)
                return [client.step(action).reward for action in answers(key)][-1]
        name = {("episode_id", "session_id")[number % 2]: f"client {number}"}
        server.post("/reset", task=key, **name)
        return [server.post("/step", action=each, **name)["reward"] for each in answers(key)][-1]

    server.post("/reset", task="alarms/0")
    with ThreadPoolExecutor(CAPACITY - 1) as threads:
        assert list(threads.map(run, range(36))) == [1] * 36
    assert server.post("/step", action=ALARM)["reward"] == 1


def test_the_id_in_an_observation_keeps_an_episode_apart(server):
    keys = ["maps/0", "email/0", "media/0"]
    ids = [server.post("/reset", task=key)["observation"]["episode_id"] for key in keys]
    for key, name in zip(keys, ids, strict=True):
        assert server.post("/step", action=answers(key)[0], episode_id=name)["reward"] == 1


def test_resets_without_an_id_never_fill_the_server(server):
    ids = [server.post("/reset")["observation"]["episode_id"] for _ in range(2 * CAPACITY)]
    assert "took the episode's place" in server.refusal(
        "/step", 409, action=ALARM, episode_id=ids[0]
    )
    with server.client() as client:
        assert not client.reset().done
    for name in ids:
        server.post("/close", episode_id=name)


def test_sessions_are_limited_and_the_running_are_not_disturbed(server):
    for name in map(str, range(CAPACITY)):
        server.post("/reset", task="alarms/0", episode_id=name)
    assert "--max-sessions" in server.refusal("/reset", 429)
    for name in map(str, range(CAPACITY)):
        assert server.post("/step", action=ALARM, episode_id=name)["reward"] == 1
    assert server.get("/status") == {"running": 0, "capacity": CAPACITY}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/reset", '{"task": "alarm/0"}', 404, "Try alarms/0"),
        ("/reset", '{"task": "0"}', 404, "maps/0"),
        ("/reset", '{"index": 72}', 404, "0 to 71"),
        ("/reset", '{"index": -1}', 422, "index"),
        ("/reset", '{"index": 1, "task": "maps/0"}', 422, "not both"),
        ("/reset", '{"task_name": "maps/0"}', 422, "The fields are"),
        ("/reset", '{"split": "test"}', 404, "split"),
        ("/reset", '{"seed": 18446744073709551616}', 422, "seed"),
        ("/reset", '{"steps": 0}', 422, "steps"),
        ("/reset", '{"dialect": "latin"}', 422, "no dialect"),
        ("/step", '{"action": {"tool": "set_alarm"}}', 422, '"tool_calls"'),
        ("/step", '{"action": {"tool_calls": 7}}', 422, '"tool_calls"'),
        ("/step", '{"action": {"reply": 7}}', 422, "reply"),
        ("/step", '{"action": "tap"}', 422, "action"),
        ("/step", '{"action": {}, "episode_id": "nobody"}', 404, "nobody"),
        ("/step", "", 422, "action"),
        ("/step", "[]", 422, "object"),
        ("/step", '{"action": {"name": NaN}}', 400, "not JSON"),
        ("/step", '{"action": {"name": "\\ud800"}}', 400, "not JSON"),
        ("/step", b"\xff{", 400, "not JSON"),
        ("/step", "[" * 100_000, 400, "not JSON"),
        ("/espressogym/task", '{"split": "train", "index": NaN}', 422, "index"),
        ("/espressogym/tasks", '{"split": "\\ud800"}', 404, "split"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_explained_and_leaves_the_episode_alone(server, path, body, status, cause):
    server.post("/reset", task="alarms/0")
    refused = server.request("POST", path, data=body, headers={"Content-Type": "application/json"})
    assert (refused.status_code, cause in refused.json()["detail"]) == (status, True), refused.text
    assert server.post("/step", action=ALARM)["reward"] == 1


def test_a_reply_that_cannot_be_read_is_the_agents_fault_and_is_scored(server):
    server.post("/reset", task="alarms/0")
    last = server.post("/step", action={"reply": "Sure, done!"})
    assert (last["reward"], last["observation"]["result"]["invalid_actions"]) == (0, 1)


def test_oversized_requests_are_refused_however_they_come(server):
    server.post("/reset", task="alarms/0")
    huge = json.dumps({"action": {"reply": "x" * (2 << 20)}}).encode()
    for body in (huge, iter([huge[: 1 << 19]] * 4)):
        assert server.request("POST", "/step", data=body).status_code == 413
    with connect(server.socket_url, proxy=None) as socket:
        socket.send('{"type": "reset"}')
        socket.recv()
        # The length alone is refused. Data still on its way could cost the close frame, by a reset.
        header = Frame(Opcode.TEXT, huge).serialize(mask=True)[: -len(huge)]
        socket.socket.sendall(header)
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.recv()
    server.until_running(1)
    assert server.post("/step", action=ALARM)["reward"] == 1


def test_the_stock_client_is_told_its_mistakes_and_can_go_on(server):
    with server.client() as client:
        with pytest.raises(RuntimeError, match="reset first"):
            client.step(ALARM)
        with pytest.raises(RuntimeError, match="no task 'nope'"):
            client.reset(task="nope")
        client.reset(task="alarms/0", episode_id="mine")
        with pytest.raises(RuntimeError, match="Malformed action"):
            client.step({"kind": "tap"})
        assert client.step(ALARM | {"metadata": {}}).reward == 1
        assert client.state()["episode_id"] == "mine"


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://example.com"}, {"Origin": "null"}, {"Host": "example.com"}]
)
def test_a_web_page_cannot_drive_the_server(server, headers):
    assert server.request("POST", "/reset", headers=headers).status_code == 403
    if "Origin" in headers:
        with pytest.raises(InvalidStatus, match="403"):
            connect(server.socket_url, origin=headers["Origin"], proxy=None)


def test_a_token_guards_everything_but_health_and_idle_episodes_end():
    right = {"Authorization": "Bearer s3cret"}
    with serving("tool-calls", "--idle-timeout", 0.5, ESPRESSOGYM_TOKEN="s3cret") as server:
        assert server.get("/health") == {"status": "healthy"}
        for given in ("", "Bearer s3cre", "s3cret", "Bearer é"):
            headers = {"Authorization": given} if given else {}
            assert server.request("GET", "/tasks", headers=headers).status_code == 401
            assert server.request("POST", "/reset", headers=headers).status_code == 401
        with pytest.raises(InvalidStatus, match="401"):
            connect(server.socket_url, proxy=None)
        server.headers = right
        with server.client(headers=right) as client:
            client.reset()
            server.post("/reset")
            server.until_running(0)
            with pytest.raises(RuntimeError, match="without a step"):
                client.step(ALARM)
        assert "without a step" in server.refusal("/step", 409, action=ALARM)
        state = server.get("/state")
        assert (state["done"], state["reward"]) == (True, None)


def test_it_does_not_start_where_it_would_be_open_to_others_or_the_port_is_taken(server):
    from espressogym.train.server.house import House, Rules
    from espressogym.train.server.offers import Chats
    from espressogym.train.server.running import serve

    house = House(Chats(TASKS), Rules())
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(EspressoGymError, match="ESPRESSOGYM_TOKEN"):
            serve(house, host, 0, "", pytest.fail)
    with pytest.raises(EspressoGymError, match="--port"):
        serve(house, "127.0.0.1", server.port, None, pytest.fail)
