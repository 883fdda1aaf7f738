"""Who may use the server."""

import ipaddress
import secrets
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Doorkeeper:
    """Asks for the token. Without one, it turns away what a web page could send."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if self._token:
            # Container runtimes probe it, and it tells nothing.
            if scope["path"] == "/health":
                return None
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = secrets.compare_digest(given.strip().encode("latin-1"), self._token.encode())
            if right and scheme.lower() == "bearer":
                return None
            detail = {"detail": "Send the server's token, as `Authorization: Bearer TOKEN`."}
            return JSONResponse(detail, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        host = headers.get("host", "")
        # Any port is fine, for ssh tunnels. Any other name is DNS rebinding.
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if is_loopback(name) and headers.get("origin", f"http://{host}") == f"http://{host}":
            return None
        detail = {"detail": "Web pages and other host names are refused. Serve with a token."}
        return JSONResponse(detail, HTTPStatus.FORBIDDEN)
