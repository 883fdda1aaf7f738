"""The model's repairs, through the real client against a scripted OpenAI-compatible server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from espressogym.build.recipe import Recipe
from espressogym.build.repair.model import RepairModel
from espressogym.build.repair.site import Site
from espressogym.build.tree import BuildTree
from espressogym.spec.settings import load_settings
from tests.build.awkward_project import write_files

SCRIPT = "upload {\n  token = System.getenv('TOKEN').trim()\n}\nandroid {\n}\n"


class ToolCaller(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard += self.rfile.read(int(self.headers["Content-Length"])).decode()
        name, arguments = self.server.calls.pop(0)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"c{len(self.server.calls)}", "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
        choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
        body = {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted"}
        body["usage"] = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({**body, "choices": [choice]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), ToolCaller) as server:
        server.calls, server.heard = [], ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(tmp_path):
    files = {"build.gradle": SCRIPT, "keys.properties": "made-up-key", "src/main/App.java": "app()"}
    write_files(tmp_path, files)
    recipe = Recipe(gradle="8.8", use_wrapper=True, jdk=21, api_levels=[], build_tools=[])
    return Site(tmp_path, BuildTree(tmp_path), recipe, runner=None)


@pytest.fixture
def model(server, site):
    url = f"http://127.0.0.1:{server.server_port}/v1"
    return RepairModel("scripted", site, load_settings(model_url=url, model_repairs=1))


def removal(path, line):
    return "final_result", {"removals": [{"path": path, "line": line}]}


def test_a_proposal_is_applied_named_and_counted(model, server, site):
    server.calls += [("read_script", {"path": "build.gradle"}), removal("build.gradle", 1)]

    assert model.repair("Cannot invoke method trim() on null object")

    assert "2   token = " in server.heard
    assert (site.root / "build.gradle").read_text() == "\nandroid {\n}\n"
    assert list(map(str, site.recipe.repairs)) == [
        "model: statement at build.gradle:1 removed (scripted)"
    ]
    assert not model.repair("Another failure")


def test_sources_keys_and_the_android_block_are_out_of_reach(model, server, site):
    server.calls += [("read_script", {"path": "keys.properties"})]
    server.calls += [removal("src/main/App.java", 1), removal("build.gradle", 4)] * 2

    assert not model.repair("A failure")

    assert "made-up-key" not in server.heard
    assert (site.root / "src/main/App.java").read_text() == "app()"
    assert (site.root / "build.gradle").read_text() == SCRIPT


def test_a_model_that_only_reads_is_stopped(model, server):
    server.calls += [("read_script", {"path": "build.gradle"})] * 20
    assert not model.repair("A failure")
    assert len(server.calls) == 12
