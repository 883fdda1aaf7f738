"""The daemon's life: boot, stay attached to the adb server, and end with the owner."""

import asyncio
import json
import os
import signal
import socket
import sys
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from espressogym.device import registry
from espressogym.device.adbd.auth import KeyRing
from espressogym.device.adbd.config import DaemonConfig
from espressogym.device.adbd.jvm import JvmUnavailable
from espressogym.device.adbd.system import System
from espressogym.device.adbd.transport import Endpoint, Transport

_OWNER_POLL_SECONDS = 1.0
_REATTACH_SECONDS = 0.25
_SERVER_TIMEOUT = 15.0


async def serve(listener: socket.socket, folder: Path, owner: int) -> None:
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stopping.set)
    orders = asyncio.StreamReader(limit=1 << 24)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(orders), sys.stdin)
    async with AsyncExitStack() as cleanup:
        cleanup.callback(registry.remove, folder)
        life = loop.create_task(_live(listener, folder, owner, orders, cleanup))
        life.add_done_callback(lambda _: stopping.set())
        await stopping.wait()
        life.cancel()
        try:
            await life
        except (asyncio.CancelledError, asyncio.IncompleteReadError):
            pass
        except Exception as error:
            _report("failed", f"The embedded device's daemon failed: {error!r}")
            raise


async def _live(
    listener: socket.socket,
    folder: Path,
    owner: int,
    orders: asyncio.StreamReader,
    cleanup: AsyncExitStack,
) -> None:
    config = DaemonConfig(**json.loads(await orders.readuntil()))
    system = System(config, registry.serial_of(folder))
    cleanup.push_async_callback(system.jvm.stop)
    system.jvm.start()
    # Imported while the JVM boots.
    from espressogym.device.adbd.services import open_service, serve_jvm_request

    await asyncio.start_unix_server(
        partial(serve_jvm_request, system), Path(config.shared, "system.sock")
    )

    keys = KeyRing(json.loads(await orders.readuntil()))
    endpoint = Endpoint(system.banner, keys, partial(open_service, system))
    server = await asyncio.get_running_loop().create_server(
        lambda: Transport(endpoint), sock=listener
    )
    cleanup.push_async_callback(_detach, config, system.serial)
    cleanup.callback(server.close)
    registry.announce(folder, detached=config.detach)
    # The server may still be retrying a dead device that had this port.
    await _detach(config, system.serial)
    answer = await _attach(config, system.serial)
    if "connected to" not in answer:
        _report("failed", _explain_refusal(config, answer))
        return
    _report("attached")
    async with asyncio.TaskGroup() as group:
        duties = [
            group.create_task(_report_boot(system)),
            group.create_task(_stay_attached(config, system.serial, endpoint)),
        ]
        await (asyncio.Future() if config.detach else _outlive(owner, orders))
        for duty in duties:
            duty.cancel()


async def _outlive(owner: int, orders: asyncio.StreamReader) -> None:
    """The pipe closes when the owner dies, unless a forked child holds it open."""
    while os.getppid() == owner and not orders.at_eof():
        with suppress(TimeoutError):
            async with asyncio.timeout(_OWNER_POLL_SECONDS):
                await orders.read()


async def _report_boot(system: System) -> None:
    try:
        await system.jvm.booted()
    except JvmUnavailable as error:
        _report("failed", str(error))
    else:
        _report("booted")


async def _stay_attached(config: DaemonConfig, serial: str, endpoint: Endpoint) -> None:
    """Comes back when the adb server does, but never starts one that the user has killed."""
    while True:
        await endpoint.deserted.wait()
        await asyncio.sleep(_REATTACH_SECONDS)
        if endpoint.deserted.is_set():
            await _attach(config, serial)


async def _attach(config: DaemonConfig, serial: str) -> str:
    return await _ask_server(config, f"host:connect:{serial}")


async def _detach(config: DaemonConfig, serial: str) -> None:
    await _ask_server(config, f"host:disconnect:{serial}")


async def _ask_server(config: DaemonConfig, request: str) -> str:
    try:
        async with asyncio.timeout(_SERVER_TIMEOUT):
            reader, writer = await asyncio.open_connection(config.server_host, config.server_port)
            try:
                writer.write(f"{len(request):04x}{request}".encode())
                return (await reader.read())[8:].decode(errors="replace")
            finally:
                writer.close()
    except OSError as error:
        return str(error) or "no answer"


def _explain_refusal(config: DaemonConfig, answer: str) -> str:
    return (
        f"The adb server on port {config.server_port} could not attach the embedded device "
        f"({answer}). The device admits only your own adb key, on this machine: "
        "set ANDROID_ADB_SERVER_PORT to a free port to get a server of your own."
    )


def _report(event: str, detail: str = "") -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), json.dumps([event, detail]).encode() + b"\n")
