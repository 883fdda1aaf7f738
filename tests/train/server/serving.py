"""Runs `espressogym serve` as a user does, on loopback."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1")


class Server:
    def __init__(self, process):
        self.process, self.headers = process, {}
        self.url = process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:")
        self.port = int(self.url.rpartition(":")[2])
        self.socket_url = f"ws://127.0.0.1:{self.port}/ws"

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            session.headers.update(self.headers)
            return session.request(method, self.url + path, timeout=300, **options)

    def get(self, path, **params):
        response = self.request("GET", path, params=params)
        assert response.ok, response.text
        return response.json()

    def post(self, path, status=200, **body):
        response = self.request("POST", path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def refusal(self, path, status, **body):
        return self.post(path, status, **body)["detail"]

    def client(self, **options):
        from openenv.core import GenericEnvClient

        return GenericEnvClient(base_url=self.url, message_timeout_s=300, **options).sync()

    def until_running(self, count):
        until(lambda: self.get("/status")["running"] == count)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def serving(*arguments, **variables):
    command = [sys.executable, "-m", "espressogym", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | variables
    ) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def validate(*arguments):
    command = [sys.executable, "-m", "openenv.cli", "validate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)
