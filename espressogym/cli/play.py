"""`espressogym play`."""

from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import TrustOption


def play(
    case: Annotated[Path, typer.Argument(help="A `config_path` that `mint --json` printed.")],
    serial: Annotated[str | None, typer.Option(help="Use this device, not a new one.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = False,
    trust: TrustOption = None,
) -> None:
    """Play a case by mouse and keyboard on a local page, and watch its checkpoints."""
    from contextlib import suppress

    from espressogym.control.play.game import Game
    from espressogym.control.play.server import PlayServer
    from espressogym.runtime.environment import RLEnvironment
    from espressogym.spec.settings import load_settings

    settings = load_settings(trust=trust)
    with PlayServer(port) as server, RLEnvironment(case, serial, settings=settings) as env:
        server.game = Game(env)
        with suppress(KeyboardInterrupt):
            print(server.url, flush=True)
            typer.echo("Open that address to play. Ctrl-C stops.", err=True)
            if browser:
                typer.launch(server.url)
            server.serve_forever()
