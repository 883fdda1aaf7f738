import json
import threading
from random import Random

import pytest

from espressogym.control.dialects import find_dialect
from espressogym.spec.errors import EspressoGymError
from espressogym.train import EpisodeOptions, Sight
from espressogym.train.agents import AgentFault
from espressogym.train.agents.model import ChatModel
from tests.control.screens import shop
from tests.train.chat_server import chat_server, completion

KEY = "sk-made-up-for-this-test"


def sight(**options):
    return Sight("Buy tea", shop(), (), 5, EpisodeOptions(**options), Random(0))


@pytest.mark.parametrize("vision", [True, False])
def test_the_request_has_the_prompt_and_the_key(vision):
    with chat_server(lambda _: completion("Hello")) as (url, requests):
        reply = ChatModel("small", url, KEY, temperature=0)(sight(vision=vision))
    (request,) = requests
    assert reply.text == "Hello"
    assert (request["path"], request["key"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (request["model"], request["temperature"]) == ("small", 0)
    assert ("data:image/png;base64," in json.dumps(request)) == vision
    assert isinstance(request["messages"][1]["content"], str) != vision


def test_a_passing_failure_is_retried():
    answers = iter([(503, {}), completion("Hello")])
    with chat_server(lambda _: next(answers)) as (url, _):
        assert ChatModel("small", url)(sight()).text == "Hello"


@pytest.mark.parametrize(
    "answer",
    [(401, {"error": f"Wrong key {KEY}"}), (500, {}), (307, {}), (200, []), (200, {"choices": []})],
)
def test_a_failing_server_is_a_fault_that_hides_the_key(answer):
    with chat_server(lambda _: answer) as (url, _), pytest.raises(AgentFault) as fault:
        ChatModel("small", url, KEY, retries=1)(sight())
    assert KEY not in str(fault.value)


def test_a_server_that_knows_no_seed_is_asked_without():
    def answer(body):
        return (400, {"error": "Unknown name 'seed'"}) if "seed" in body else completion("Hello")

    with chat_server(answer) as (url, _):
        assert ChatModel("small", url)(sight()).text == "Hello"


def test_a_silent_server_is_a_fault():
    released = threading.Event()
    with chat_server(lambda _: released.wait() and completion("Late")) as (url, _):
        with pytest.raises(AgentFault, match="did not answer"):
            ChatModel("small", url, timeout=0.05, retries=0)(sight())
        released.set()


def test_an_empty_reply_is_the_models_move():
    with chat_server(lambda _: completion(None)) as (url, _):
        assert ChatModel("small", url)(sight()).text == ""


def test_a_call_that_the_server_lifted_out_is_still_read():
    function = {"name": "mobile_use", "arguments": json.dumps({"action": "wait", "time": 2})}
    with chat_server(lambda _: completion(None, tool_calls=[{"function": function}])) as (url, _):
        reply = ChatModel("small", url)(sight(dialect="qwen3-vl"))
    assert find_dialect("qwen3-vl").parse(reply.text, shop()).seconds == 2


def test_openais_key_goes_to_no_other_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_server(lambda _: completion("")) as (url, requests):
        ChatModel("small", url)(sight())
    assert requests[0]["key"] is None


@pytest.mark.parametrize(
    "url", ["localhost:8000", f"http://me:{KEY}@localhost/v1", "http://[", "ftp://a"]
)
def test_an_unusable_url_is_refused_at_once(url):
    with pytest.raises(EspressoGymError, match="URL") as error:
        ChatModel("small", url)
    assert KEY not in str(error.value)
