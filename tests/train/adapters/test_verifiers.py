"""Runs verifiers' own commands. They need an environment of their own, which .ci/run makes."""

import base64
import io
import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image

from tests.train.adapters.phones import BREAD, FINISH, SORT, is_free, kill_app, serials, tap

pytest.importorskip("verifiers")
pytestmark = pytest.mark.android


class Model(BaseHTTPRequestHandler):
    """Answers by the server's `script(screen_text, turn)`: a move, a tool call or an error."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        self.server.requests.append(messages)
        content = messages[-1]["content"]
        text = content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        answer = self.server.script(text, sum(each["role"] == "assistant" for each in messages))
        if isinstance(answer, tuple):
            status, body = answer[0], {"error": {"message": answer[1]}}
        else:
            message = {"role": "assistant", "content": json.dumps(answer)}
            if "arguments" in answer:
                function = {**answer, "arguments": json.dumps(answer["arguments"])}
                call = {"id": "1", "type": "function", "function": function}
                message |= {"content": None, "tool_calls": [call]}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            status = 200
            body = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
            body["choices"] = [choice]
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(tmp_path, source):
    def start(program, prefix, *arguments, **choices):
        options = [f"--{prefix}.{name}={value}" for name, value in choices.items()]
        command = [Path(sys.executable).with_name(program), "espressogym-verifiers", "--no-rich"]
        command += ["-o", tmp_path, f"--{prefix}.source", source, *options, *arguments]
        environment = {**os.environ, "PRIME_RUNS_MODE": "disabled"}
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)

    return start


@pytest.fixture
def start_eval(start, model):
    def start_eval(script, *arguments, **choices):
        model.script = script
        client = ["--client.base-url", f"http://127.0.0.1:{model.server_port}/v1"]
        client += ["--client.api-key-var", "NO_KEY", "-m", "scripted", "--no-push"]
        return start("vf-eval", "env.taskset", *client, *arguments, **choices)

    return start_eval


@pytest.fixture
def evaluate(start_eval, tmp_path):
    """Gives the episodes, because vf-eval exits with 0 even when they fail."""

    def evaluate(*arguments, **choices):
        assert start_eval(*arguments, **choices).wait() == 0
        return read_lines(tmp_path, "traces.jsonl")

    return evaluate


def read_lines(folder, name):
    (path,) = folder.rglob(name)
    return [json.loads(line) for line in path.read_text().splitlines()]


def rewards(episode):
    return [reward["score"] for trace in episode["traces"] for reward in trace["rewards"].values()]


def test_only_verdicts_are_rewarded_and_one_device_serves_all(evaluate, model, serial):
    plans = iter(["solve", "fail", "device", "server", "overflow", "busy"])
    plan = None

    def script(screen, turn):
        nonlocal plan
        if turn == 0:
            plan = next(plans)
            return tap("Tea" if plan == "fail" else "Bread", screen)
        if plan == "device":
            kill_app(serial, screen)
        if plan == "busy":
            plan = "solve"
            return 429, "slow down"
        errors = {"server": (401, "no such key"), "overflow": (400, "maximum context length")}
        return errors.get(plan, FINISH)

    episodes = evaluate(script, "-r", "6", names=BREAD, serials=serial, width=270)
    assert [each["ok"] for each in episodes] == [True, True, False, False, True, True]
    assert [rewards(each) for each in episodes] == [[1], [0], [], [], [1], [1]]
    errors = [each["traces"][0]["errors"][0]["type"] for each in episodes[2:4]]
    assert errors == ["SandboxError", "ProviderError"]
    assert is_free(serial)

    system, first, reply, second = model.requests[1]
    assert (system["role"], reply["role"]) == ("system", "assistant")
    assert 'Tick \\"Bread\\"' in json.dumps(first)
    pictures = [
        base64.b64decode(part["image_url"]["url"].partition(",")[2])
        for part in first["content"] + second["content"]
        if part["type"] == "image_url"
    ]
    assert [Image.open(io.BytesIO(each)).size for each in pictures] == [(270, 600)] * 2
    assert pictures[0] != pictures[1]


def test_the_arguments_reach_the_episodes_and_the_pool_stops(evaluate, model, adb_server):
    before, running = serials(), set()

    def script(screen, turn):
        running.update(serials() - before)
        return tap("Tea", screen) if turn else {}

    episodes = evaluate(
        script,
        *("-r", "2", "--env.taskset.names", BREAD, SORT),
        *("--env.taskset.weights", '{"valid": 0.3, "progress": 0, "efficiency": 0}'),
        **{"pool-size": 2, "screenshot": False},
        difficulty="easy",
        seed=7,
        steps=2,
        reward="dense",
    )
    assert [rewards(each) for each in episodes] == [[pytest.approx(0.15)]] * 4
    for (trace,) in (each["traces"] for each in episodes):
        assert trace["metrics"] == {"success": 0, "steps": 2, "invalid_actions": 1, "violations": 0}
        assert trace["info"]["espressogym"]["seed"] == 7
    assert "image_url" not in json.dumps(model.requests)
    assert len(running) == 2
    assert serials() == before


def test_a_call_that_the_server_lifts_out_of_the_text_is_played(evaluate, serial):
    call = {"name": "mobile_use", "arguments": {"action": "terminate"}}
    (episode,) = evaluate(lambda *_: call, names=BREAD, serials=serial, dialect="qwen3-vl")
    assert episode["traces"][0]["info"]["espressogym"]["ending"] == "finished"


def test_an_interrupted_run_leaves_no_device(start_eval, adb_server):
    before, asked, ended = serials(), threading.Event(), threading.Event()
    process = start_eval(lambda *_: asked.set() or ended.wait(120), "-r", "3", names=BREAD)
    assert asked.wait(120)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    ended.set()
    assert serials() == before


def test_validation_plays_the_golden_trace_and_no_action(start, serial, tmp_path):
    local = ("--runtime.type", "subprocess")
    assert start("vf-validate", "taskset", *local, names=BREAD, serials=serial).wait() == 0
    (row,) = read_lines(tmp_path, "results.jsonl")
    assert (row["gold"]["valid"], row["noop"]["valid"], row["noop"]["reward"]) == (True, True, 0)
