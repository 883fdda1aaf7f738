"""Listens on a port until it is told to stop."""

import logging
import socket
from collections.abc import Callable

import uvicorn

from espressogym.spec.errors import EspressoGymError
from espressogym.train.server.access import is_loopback
from espressogym.train.server.app import create_app
from espressogym.train.server.house import House
from espressogym.train.server.wire import MAX_REQUEST_BYTES, Reset

_log = logging.getLogger(__name__)


def serve(
    house: House, host: str, port: int, token: str | None, ready: Callable[[str], object]
) -> None:
    """Calls `ready` with the address. SIGINT and SIGTERM are raised again once it has stopped."""
    if not (token or is_loopback(host)):
        raise EspressoGymError(
            f"Anyone who reaches {host!r} could use the server. Set ESPRESSOGYM_TOKEN to a secret, "
            "or leave --host out."
        )
    config = uvicorn.Config(
        create_app(house, token),
        log_level="warning",
        # The other parser takes headers of any size.
        http="h11",
        ws_max_size=MAX_REQUEST_BYTES,
        # Screenshots are compressed already.
        ws_per_message_deflate=False,
        # An agent may think for long between two steps.
        timeout_keep_alive=round(house.rules.idle_seconds) + 5,
        timeout_graceful_shutdown=2,
    )
    with _bind(host, port) as listener, house.freeing_the_abandoned():
        if house.offer.devices:
            # A first start can take longer than clients wait, and shows what is missing here.
            _log.info("Starting the first device")
            task, options = house.choose(Reset(index=0))
            with house.offer.episode(task, None, options):
                pass
        listener.listen(config.backlog)
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _bind(host: str, port: int) -> socket.socket:
    # asyncio switches Nagle's delay off only where the protocol is named.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise EspressoGymError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from None
    return listener
