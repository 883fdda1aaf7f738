import json

from espressogym.train import play
from espressogym.train.agents.model import ChatModel
from espressogym.train.toolcalls.episode import ToolEpisode
from espressogym.train.toolcalls.tasks import open_tasks
from tests.train.chat_server import chat_server, completion


def test_the_model_gets_native_tools_and_a_result_for_each_of_its_calls():
    percents = iter([41, 80])

    def model(_):
        function = {"name": "set_volume", "arguments": json.dumps({"percent": next(percents)})}
        return completion(None, tool_calls=[{"id": "x", "type": "function", "function": function}])

    (task,) = open_tasks("tool-calls:two-turn", name="3")
    with chat_server(model) as (url, asked):
        rollout = play(ToolEpisode(task), ChatModel("m", url))
    assert rollout.call_scores == (0.6, 1)
    assert [each["type"] for each in asked[0]["tools"]] == ["function"] * len(task.row.tools)
    _, _, answer, result, request = asked[1]["messages"]
    assert answer["tool_calls"][0]["function"]["arguments"] == '{"percent": 41}'
    assert result["tool_call_id"] == answer["tool_calls"][0]["id"]
    assert request == {"role": "user", "content": "Make that twice as much."}
    assert len(rollout.turns[1].prompt.messages) == 5
