"""The server on a real embedded device. It has one, so a device that is lost shows at once."""

import base64
import json
import socket

import adbutils
import jsonschema
import psutil
import pytest
from websockets.sync.client import connect

from tests.train.server.serving import serving, until, validate

pytestmark = pytest.mark.android
FINISH = {"kind": "finish"}


def serials():
    return {each.serial for each in adbutils.AdbClient().list() if each.state == "device"}


@pytest.fixture(scope="module")
def server(sample_case):
    others = serials()
    case = sample_case("marksItemAsBought")
    with serving(case.parents[2], "--name", case.parent.name, "--pool-size", 1) as started:
        (started.serial,) = serials() - others
        yield started


def tap_bread(observation):
    (bread,) = [each for each in observation["elements"] if each["label"] == "Bread"]
    return {"kind": "tap", "element": bread["index"]}


def solve(server, **name):
    tap = tap_bread(server.post("/reset", **name)["observation"])
    assert server.post("/step", action=tap, **name)["done"] is False
    return server.post("/step", action=FINISH, **name)["reward"]


def test_openenvs_validator_passes(server):
    finished = validate("--url", server.url)
    assert "Verdict: PASS" in finished.stdout, finished.stdout + finished.stderr


def test_the_stock_client_solves_a_case_and_finishing_at_once_does_not(server):
    schema = server.get("/schema")
    with server.client() as client:
        first = client.reset(index=0, screenshot=True, width=270).observation
        jsonschema.validate(first, schema["observation"])
        assert base64.b64decode(first["screenshot"]).startswith(b"\x89PNG")
        assert tap_bread(first) in first["valid_actions"]
        assert client.step(tap_bread(first)).reward == 0
        last = client.step(FINISH)
        assert (last.reward, last.done, last.observation["result"]["success"]) == (1, True, True)
        client.reset(seed=3)
        assert client.step(FINISH).reward == 0
    for example in schema["action"]["examples"]:
        jsonschema.validate(example, schema["action"])


def test_a_models_replies_are_read_in_the_dialect_of_its_prompt(server):
    first = server.post("/reset", dialect="json")["observation"]
    assert first["goal"] in first["messages"][-1]["content"]
    assert server.post("/step", action={"reply": "Hm."})["observation"]["error"]
    server.post("/step", action={"reply": f"I tick it. {json.dumps(tap_bread(first))}"})
    result = server.post("/step", action=FINISH)["observation"]["result"]
    assert (result["success"], result["invalid_actions"]) == (True, 1)


def test_a_dialect_that_needs_screenshots_gets_them_in_its_prompt(server):
    first = server.post("/reset", dialect="qwen3-vl", width=270)["observation"]
    assert "data:image/png;base64," + first["screenshot"] in json.dumps(first["messages"])
    assert server.post("/step", action=FINISH)["reward"] == 0


def test_bad_requests_cost_neither_the_device_nor_a_step(server):
    assert "/reset first" in server.refusal("/step", 409, action=FINISH)
    first = server.post("/reset")["observation"]
    assert "'tap'" in server.refusal("/step", 422, action={"kind": "poke"})
    assert "no task" in server.refusal("/reset", 404, task="nope")
    assert server.request("POST", "/step", data="x" * (2 << 20)).status_code == 413
    assert "--pool-size" in server.refusal("/reset", 429, episode_id="second")
    assert server.get("/state")["step_count"] == 0
    missed = server.post("/step", action={"kind": "tap", "element": 999})["observation"]
    assert "no element 999" in missed["error"]
    server.post("/step", action=tap_bread(first))
    assert server.post("/step", action=FINISH)["reward"] == 1


def test_a_client_that_is_dropped_gives_the_device_back(server):
    for waits in (True, False):
        with connect(server.socket_url, proxy=None) as dropped:
            dropped.send('{"type": "reset"}')
            if waits:
                dropped.recv()
            server.until_running(1)
            dropped.socket.shutdown(socket.SHUT_RDWR)
        server.until_running(0)
    head = b"POST /reset?episode_id=gone HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"
    for body in (b"{", b"{}"):
        with socket.create_connection(("127.0.0.1", server.port)) as dropped:
            dropped.sendall(head + body)
    until(lambda: server.request("GET", "/state?episode_id=gone").json().get("done"))
    server.post("/reset")
    assert solve(server) == solve(server, episode_id="next") == 1
    assert server.serial in serials()


def test_a_fault_of_the_device_has_no_reward_and_the_next_episode_works(server):
    tap = tap_bread(server.post("/reset")["observation"])
    server.post("/step", action=tap)
    for process in psutil.Process(server.process.pid).children(recursive=True):
        if process.name() == "java":
            process.kill()
    last = server.post("/step", action=FINISH)
    result = last["observation"]["result"]
    assert (last["reward"], last["done"], result["success"]) == (None, True, None)
    assert result["fault"]
    assert solve(server) == 1


def test_sigterm_stops_the_devices_in_the_middle_of_an_episode(server):
    with connect(server.socket_url, proxy=None) as client:
        client.send('{"type": "reset"}')
        client.recv()
        started = psutil.Process(server.process.pid).children(recursive=True)
        assert "java" in {each.name() for each in started}
        server.process.terminate()
        assert server.process.wait(60) == 0
    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in started))
