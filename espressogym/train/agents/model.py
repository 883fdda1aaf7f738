"""The agent that asks a model behind any OpenAI-compatible server."""

import json
import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from espressogym.control.dialects.chat import Message
from espressogym.spec.errors import EspressoGymError
from espressogym.train.agents import AgentFault
from espressogym.train.playing import Reply, Sight

_OPENAI = "https://api.openai.com/v1"
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)
_CONNECT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 60
# A shorter one is a placeholder, such as "EMPTY", and may be a word that the model means.
_SHORTEST_KEY = 8


class ChatModel:
    """A server that fails raises AgentFault. A reply that makes no sense is the model's move."""

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        temperature: float | None = None,
        max_tokens: int | None = None,
        timeout: float = 300,
        retries: int = 3,
    ) -> None:
        self._url = _endpoint(base_url or _OPENAI)
        # OpenAI's key goes to OpenAI alone.
        is_openai = self._url.startswith(f"{_OPENAI}/")
        self._key = (api_key or (os.environ.get("OPENAI_API_KEY", "") if is_openai else "")).strip()
        if is_openai and not self._key:
            raise EspressoGymError("Set OPENAI_API_KEY, or give --model-url for your own server.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise EspressoGymError("The API key holds characters that no key has. Copy it again.")
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        options = {"model": model, "temperature": temperature, limit: max_tokens}
        self._options = {name: value for name, value in options.items() if value is not None}
        self._timeout = timeout
        self._retry = _BoundedRetry(
            total=retries,
            allowed_methods=["POST"],
            status_forcelist=_PASSING_STATUSES,
            backoff_factor=0.5,
            raise_on_status=False,
        )

    def __call__(self, sight: Sight) -> Reply:
        # Rollouts of one case differ by their seed, and a repeated run asks the same again.
        message = self.ask(sight.prompt.openai(), sight.tools, sight.random.getrandbits(31))
        text, calls = _text_of(message.get("content")), message.get("tool_calls")
        if calls and sight.tools:
            text = json.dumps({"tool_calls": calls})
        elif isinstance(calls, list):
            # The server has lifted the call out of the model's text.
            functions = (each.get("function") for each in calls if isinstance(each, dict))
            text += "".join(f"\n<tool_call>\n{json.dumps(f)}\n</tool_call>" for f in functions)
        return Reply(self._without_key(text))

    def ask(
        self, messages: Sequence[Message], tools: Sequence[Message] = (), seed: int | None = None
    ) -> Message:
        """The assistant's message."""
        body: dict[str, Any] = {**self._options, "messages": messages}
        body |= ({"tools": tools} if tools else {}) | ({} if seed is None else {"seed": seed})
        try:
            with requests.Session() as session:
                session.mount(self._url, HTTPAdapter(max_retries=self._retry))
                response = session.post(
                    self._url,
                    json=body,
                    headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                    timeout=(_CONNECT_SECONDS, self._timeout),
                    allow_redirects=False,
                )
        except requests.RequestException as error:
            raise self._fault("did not answer", str(error)) from None
        if seed is not None and response.status_code in (400, 422) and "seed" in response.text:
            # Some servers refuse a field that they do not know.
            return self.ask(messages, tools)
        if response.status_code != 200:
            raise self._fault(f"answered {response.status_code}", response.text)
        try:
            choice = json.loads(response.content)["choices"][0]
            if choice.get("finish_reason") not in ("error", "abort"):
                return {**choice["message"]}
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            pass
        raise self._fault("sent no chat completion", response.text)

    def _fault(self, what: str, detail: str) -> AgentFault:
        detail = " ".join(self._without_key(detail)[:500].split())
        return AgentFault(
            f"The model's server at {self._url} {what}: {detail} "
            "Check that it runs, and its URL, model name and key."
        )

    def _without_key(self, text: str) -> str:
        """Replies and faults are saved, and a server may quote the request."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


class _BoundedRetry(Retry):
    def get_retry_after(self, response: Any) -> float | None:
        asked = super().get_retry_after(response)
        return asked and min(asked, _LONGEST_PAUSE_SECONDS)


def _endpoint(base_url: str) -> str:
    try:
        parts = urlsplit(base_url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise EspressoGymError("Give the model's URL in full, as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query:
        raise EspressoGymError(
            "The model's URL is saved with the run, so it can hold no password or query. "
            "Put the key in ESPRESSOGYM_MODEL_API_KEY."
        )
    path = (
        parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    )
    return f"{parts.scheme}://{parts.netloc}{path}/chat/completions"


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text_of(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
