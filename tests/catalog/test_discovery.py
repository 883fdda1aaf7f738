"""Against a stand-in for GET /search/code, written from GitHub's REST documentation."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from espressogym.catalog.discovery import GitHub
from espressogym.spec.errors import EspressoGymError

# One file in each repository, whose size is its number. Every tenth is a fork.
SIZES = range(2500)


class Search(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.headers["Authorization"] != "Bearer good":
            return self.answer(401, {}, {"message": "Bad credentials"})
        if self.server.refusals:
            return self.answer(*self.server.refusals.pop(0), {"message": "API rate limit exceeded"})
        query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        low, high = map(int, re.search(r"size:(\d+)\.\.(\d+)", query["q"]).groups())
        found = [size for size in SIZES if low <= size <= high]
        end = int(query["page"]) * int(query["per_page"])
        if end > 1000:
            return self.answer(422, {}, {"message": "Only the first 1000 results are available"})
        items = [
            {"repository": {"full_name": f"me/app{n}", "fork": n % 10 == 0, "private": False}}
            for n in found[end - int(query["per_page"]) : end]
        ]
        more = {"Link": '<next>; rel="next"'} if end < min(len(found), 1000) else {}
        self.answer(200, more, {"total_count": len(found), "items": items})

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Search) as server:
        server.requests, server.refusals = 0, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_reaches_results_past_the_first_thousand(server):
    names = list(GitHub("good", server.url).discover(["onView"]))
    assert sorted(names) == sorted(f"me/app{n}" for n in SIZES if n % 10)


def test_it_waits_as_long_as_each_refusal_asks(server):
    reset = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1000)}
    server.refusals = [(403, {}), (429, {"retry-after": "7"}), (403, reset)]
    waits = []
    assert next(GitHub("good", server.url, waits.append).discover()) == "me/app1"
    assert waits == [60, 7, pytest.approx(1000, abs=100)]


def test_a_bad_token_is_not_retried(server):
    with pytest.raises(EspressoGymError, match="Bad credentials"):
        next(GitHub("bad", server.url).discover())
    assert server.requests == 1


def test_the_command_asks_for_no_more_than_its_limit_needs(server, cli, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "good")
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    assert cli("catalog", "discover", "--limit", 2).stdout.split() == ["me/app1", "me/app2"]
    assert server.requests == 1
