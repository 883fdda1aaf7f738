"""The model labeller, through the real client against a scripted OpenAI-compatible server."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from espressogym.label.by_rules import case_id
from espressogym.label.guard import check_source
from espressogym.label.labeller import make_labeller
from espressogym.label.markers import insert_markers
from espressogym.source.project import SourceProject
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.reasons import Reason, Rejection
from espressogym.spec.settings import load_settings

GOAL = 'Save a note titled "Milk".'
HANG = object()


def answer(goal=GOAL, start=14, checkpoint=16):
    checkpoints = [{"id": "saved", "at": {"line": checkpoint, "column": 3}}]
    label = {"id": "any", "goal": goal, "start": {"line": start}, "checkpoints": checkpoints}
    return json.dumps({"is_task": True, "why": "People take notes.", "label": label})


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        reply = self.server.script.pop(0)
        if reply is HANG:
            self.server.closing.wait()
            return
        choice = {
            "index": 0,
            "finish_reason": "stop",
            "message": {"role": "assistant", "content": reply},
        }
        body = {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [choice],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }
        failed = isinstance(reply, int)
        data = json.dumps({"error": {"message": "scripted"}} if failed else body).encode()
        self.send_response(reply if failed else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.script, server.requests, server.closing = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def settings_for(server, tmp_path):
    def make(*script, **options):
        server.script[:] = script
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return load_settings(**{"model": "local", "model_url": url, **options}, cache_dir=tmp_path)

    return make


def last_said(server):
    return server.requests[-1]["messages"][-1]["content"]


def test_a_valid_answer_becomes_the_label_with_its_usage(app, server, settings_for):
    ((test, outcome),) = app.label(settings_for(answer()))
    assert (outcome.result.goal, outcome.result.id) == (GOAL, case_id(test.ref))
    usage = outcome.usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, 1000, 100)
    assert usage.cost_usd is None
    assert json.loads(last_said(server))["words"]["R.id.btn_save"] == "Button Save"


def test_a_second_run_is_answered_from_the_cache(app, server, settings_for):
    first = app.result(settings_for(answer()))
    ((_, again),) = app.label(settings_for())
    assert (again.result, again.usage.cached, len(server.requests)) == (first, True, 1)


@pytest.mark.parametrize(
    ("invalid", "told"),
    [
        ("Sure! Here is your label.", "JSON"),
        ('{"is_task": true, "why": "", "label": null}', "needs a label"),
        ('{"label": {"code": "assertTrue(true)"}}', "goal"),
        (answer(start=99), "99"),
        (answer(goal="Save a note."), "Milk"),
        (answer(goal='Type "Milk" into note_title_input.'), "view id"),
    ],
)
def test_an_invalid_answer_is_sent_back_with_its_error(app, server, settings_for, invalid, told):
    ((_, outcome),) = app.label(settings_for(invalid, answer()))
    assert (outcome.result.goal, outcome.usage.retries) == (GOAL, 1)
    assert told in last_said(server)


def test_retries_are_bounded_and_still_counted(app, server, settings_for):
    ((_, outcome),) = app.label(settings_for(*[answer(goal="Save.")] * 9, model_retries=2))
    assert outcome.result.code is Reason.INVALID_LABEL
    assert "Milk" in outcome.result.detail
    assert (len(server.requests), outcome.usage.input_tokens) == (3, 3000)


def test_a_gates_rejection_is_fed_back_and_the_same_label_refused(app, server, settings_for):
    better = 'Save one note, titled "Milk".'
    project = SourceProject(app.root)
    (test,) = project.tests()
    labeller = make_labeller(project, settings_for(answer(), answer(), answer(goal=better)))
    first = labeller.label(test).result
    why = Rejection(code=Reason.PASSES_TRUNCATED, detail="It passes before saving.")
    assert labeller.label(test, [(first, why)]).result.goal == better
    assert "It passes before saving." in server.requests[1]["messages"][-1]["content"]


def test_the_model_may_find_that_a_test_is_no_task(app, settings_for):
    result = app.result(settings_for('{"is_task": false, "why": "A widget demo.", "label": null}'))
    assert (result.code, result.detail) == (Reason.NOT_A_TASK, "A widget demo.")


def test_code_in_an_answer_stays_text(app, settings_for):
    goal = '"Milk" ${System.exit(0)} \\u0022") fun evil() {} /*\n'
    ((test, outcome),) = app.label(settings_for(answer(goal=goal)))
    marked = insert_markers(app.read(), [(test, outcome.result)])
    assert check_source(app.test_path, app.read(), marked) is None
    assert rb"\${System.exit(0)}" in marked


def test_a_rate_limit_is_waited_out(app, settings_for):
    assert app.result(settings_for(429, 429, answer())).goal == GOAL


@pytest.mark.parametrize("status", [429, 500, 400])
def test_a_lasting_error_rejects_the_test_and_is_not_cached(app, settings_for, status):
    assert app.result(settings_for(*[status] * 3)).code is Reason.MODEL_FAILED
    assert app.result(settings_for(answer())).goal == GOAL


def test_a_silent_server_times_out(app, settings_for):
    result = app.result(settings_for(HANG, model_timeout_seconds=0.2, model_retries=0))
    assert (result.code, result.detail) == (Reason.MODEL_FAILED, "No answer within 0.2 s.")


@pytest.mark.parametrize("status", [401, 404])
def test_a_wrong_key_or_name_stops_the_run(app, settings_for, status):
    with pytest.raises(EspressoGymError, match="Cannot use the model local"):
        app.result(settings_for(status))


def test_a_server_that_is_not_running_stops_the_run(app, settings_for):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1"
        with pytest.raises(EspressoGymError, match="model_url"):
            app.result(settings_for(model_url=url, model_retries=0))


def test_the_openai_key_is_not_sent_to_another_server(app, server, settings_for, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    app.result(settings_for(answer()))
    assert server.requests[0]["key"] == "Bearer none"


def test_no_request_is_sent_once_the_cost_limit_is_spent(app, server, settings_for):
    app.write(app.test_path.replace("Notes", "Other"), app.read().replace(b"Notes", b"Other"))
    settings = settings_for(answer(), answer(), model="gpt-4o", model_cost_limit_usd=0.001)
    (_, paid), (_, refused) = app.label(settings)
    assert (paid.result.goal, paid.usage.cost_usd > 0.001) == (GOAL, True)
    assert (refused.result.code, len(server.requests)) == (Reason.COST_LIMIT, 1)


def test_the_cost_limit_also_ends_retries(app, server, settings_for):
    settings = settings_for("{}", answer(), model="gpt-4o", model_cost_limit_usd=0.001)
    assert (app.result(settings).code, len(server.requests)) == (Reason.COST_LIMIT, 1)
