"""Serves the page on loopback, under a path that other pages and users cannot guess."""

import hashlib
import json
import logging
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from pydantic import TypeAdapter, ValidationError

from espressogym.control.play.game import Game, State
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.record import describe_invalid
from espressogym.spec.trace import Gesture

_log = logging.getLogger(__name__)
_MAX_BODY_BYTES = 16 * 1024
_MOVE: TypeAdapter[Gesture | None] = TypeAdapter(Gesture | None)
_ASSETS = {
    "": ("index.html", "text/html; charset=utf-8"),
    "play.css": ("play.css", "text/css; charset=utf-8"),
    "play.js": ("play.js", "text/javascript; charset=utf-8"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src blob: data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class PlayServer(ThreadingHTTPServer):
    game: Game

    def __init__(self, port: int = 0) -> None:
        """Takes the port at once. Set `game` before serving."""
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise EspressoGymError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from None
        self.prefix = f"/{secrets.token_urlsafe(18)}/"

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}{self.prefix}"


class _Handler(BaseHTTPRequestHandler):
    server: PlayServer
    timeout = 30

    def do_GET(self) -> None:
        route = self._route()
        if route in _ASSETS:
            name, kind = _ASSETS[route]
            self._send(files(__package__).joinpath("page", name).read_bytes(), kind)
        elif route == "state":
            self._send_state(self.server.game.state())
        elif route == "screen":
            self._send_frame(self.server.game.frame())
        elif route is not None:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if (route := self._route()) is None:
            return
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _MAX_BODY_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too much text for one step.")
            return
        body, game = self.rfile.read(int(length)), self.server.game
        try:
            if route == "act":
                self._send_state(game.act(_MOVE.validate_json(body)))
            elif route in ("finish", "restart"):
                self._send_state(game.finish() if route == "finish" else game.restart())
            else:
                self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        except ValidationError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"Invalid gesture: {describe_invalid(error)}")
        except EspressoGymError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            _log.debug("The browser hung up")

    def log_message(self, format: str, *args: object) -> None:
        _log.debug(format, *args)

    def _route(self) -> str | None:
        """What is asked for, or None once a stranger has been refused."""
        host, prefix = self.headers.get("Host", ""), self.server.prefix
        # Any port is fine, for ssh tunnels. Any other name is DNS rebinding.
        if (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(self.path[: len(prefix)].encode(), prefix.encode())
        ):
            return self.path.removeprefix(prefix)
        self._refuse(HTTPStatus.FORBIDDEN, "Open the address that `espressogym play` printed.")
        return None

    def _send_frame(self, png: bytes) -> None:
        tag = f'"{hashlib.sha256(png).hexdigest()}"'
        if not png or self.headers.get("If-None-Match") == tag:
            self._send(b"", "image/png", HTTPStatus.NOT_MODIFIED, ETag=tag)
        else:
            self._send(png, "image/png", ETag=tag)

    def _send_state(self, state: State) -> None:
        self._send(json.dumps(state).encode(), "application/json")

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(reason.encode(), "text/plain; charset=utf-8", status)

    def _send(
        self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK, **extra: str
    ) -> None:
        self.send_response(status)
        own = {"Content-Type": kind, "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own | extra).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
