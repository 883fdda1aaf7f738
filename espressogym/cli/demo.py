"""`espressogym demo`."""

from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import TrustOption


def demo(
    filmstrip: Annotated[Path, typer.Option(help="Where to save the episode's picture.")] = Path(
        "espressogym-demo.png"
    ),
    tasks: Annotated[
        Path | None,
        typer.Option(
            help="Instead, mint the task set of 25 train and 15 eval cases into this folder.",
            file_okay=False,
            resolve_path=True,
        ),
    ] = None,
    trust: TrustOption = None,
) -> None:
    """Mint a few cases of the sample app, and play one."""
    from espressogym.factory.demo import mint_task_set, run_demo
    from espressogym.spec.settings import load_settings

    settings = load_settings(trust=trust)
    for line in mint_task_set(tasks, settings) if tasks else run_demo(filmstrip, settings):
        print(line, flush=True)
