"""`espressogym serve`."""

from typing import Annotated

import typer

from espressogym.cli.choosing import Choice, Values, choosing, repeatable
from espressogym.cli.common import TrustOption
from espressogym.cli.evaluate import WeightOption, open_pool, read_weights
from espressogym.spec.errors import needing_extra


@choosing
def serve(
    choice: Choice,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="ESPRESSOGYM_TOKEN",
            help="What clients must send as a bearer token. The variable is hidden from `ps`.",
        ),
    ] = None,
    pool_size: Annotated[
        int,
        typer.Option(
            "--pool-size", "--pool", min=1, max=4096, help="Devices. Each starts when needed."
        ),
    ] = 4,
    serial: Annotated[Values, repeatable("This device, not an embedded one.")] = None,
    ray: Annotated[
        str | None, typer.Option(help="Put the devices on the Ray cluster at this address.")
    ] = None,
    max_sessions: Annotated[
        int, typer.Option(min=1, max=4096, help="The most episodes, and WebSockets, at a time.")
    ] = 64,
    idle_timeout: Annotated[
        float,
        typer.Option(min=0.1, max=86400, help="Seconds without a step that end an episode."),
    ] = 300,
    reward: Annotated[str, typer.Option(help="sparse, checkpoints, shaped or dense.")] = "sparse",
    weight: WeightOption = None,
    steps: Annotated[
        int | None, typer.Option("--steps", "--max-steps", help="The step budget.")
    ] = None,
    dialect: Annotated[
        str | None, typer.Option(help="Send each screen's prompt, and read replies, in this one.")
    ] = None,
    screenshots: Annotated[bool, typer.Option(help="Send a PNG of each screen.")] = False,
    width: Annotated[int | None, typer.Option(help="Of a screenshot's shorter side.")] = None,
    trust: TrustOption = None,
) -> None:
    """Serve episodes over HTTP and WebSocket, in OpenEnv's protocol, and print the address.

    SOURCE may also be a file of tool-call tasks, or `tool-calls` for those that are shipped.
    """
    from contextlib import ExitStack, suppress

    from espressogym.spec.settings import load_settings
    from espressogym.train.toolcalls.tasks import is_task_file, open_tasks

    with needing_extra("openenv", "The server"):
        from espressogym.train.server import running
    from espressogym.train.server.house import House, Rules
    from espressogym.train.server.offers import Chats, Offer, Screens

    options = {"steps": steps, "dialect": dialect, "screenshot": screenshots, "width": width}
    rules = Rules(options, reward, read_weights(weight), max_sessions, idle_timeout)
    with suppress(KeyboardInterrupt), ExitStack() as held:
        offer: Offer
        if is_task_file(choice.source):
            offer = Chats(open_tasks(choice.source, **choice.filters))
        else:
            cases, settings = choice.open(), load_settings(trust=trust)
            pool = held.enter_context(open_pool(serial or [], ray, pool_size, settings))
            offer = Screens(cases, pool)
        running.serve(House(offer, rules), host, port, token, lambda url: print(url, flush=True))
