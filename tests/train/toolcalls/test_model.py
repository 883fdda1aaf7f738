import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from espressogym.train import play
from espressogym.train.agents.model import ChatModel
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.tasks import open_tasks


def test_the_model_gets_native_tools_and_a_result_for_each_of_its_calls():
    asked, percents = [], iter([41, 80])

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            function = {"name": "set_volume", "arguments": json.dumps({"percent": next(percents)})}
            calls = [{"id": "x", "type": "function", "function": function}]
            self.send_response(200)
            self.end_headers()
            message = {"role": "assistant", "content": None, "tool_calls": calls}
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    (task,) = open_tasks("tool-calls:two-turn", name="3")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        rollout = play(ToolEpisode(task), ChatModel("m", f"http://127.0.0.1:{server.server_port}"))
        server.shutdown()
    assert rollout.call_scores == (0.6, 1)
    assert [each["type"] for each in asked[0]["tools"]] == ["function"] * len(task.row.tools)
    _, _, answer, result, request = asked[1]["messages"]
    assert answer["tool_calls"][0]["function"]["arguments"] == '{"percent": 41}'
    assert result["tool_call_id"] == answer["tool_calls"][0]["id"]
    assert request == {"role": "user", "content": "Make that twice as much."}
    assert len(rollout.turns[1].prompt.messages) == 5
