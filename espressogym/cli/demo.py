"""`espressogym demo`."""

from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import TrustOption


def demo(
    filmstrip: Annotated[Path, typer.Option(help="Where to save the episode's picture.")] = Path(
        "espressogym-demo.png"
    ),
    trust: TrustOption = None,
) -> None:
    """Mint a few cases of the sample app, and play one."""
    from espressogym.factory.demo import run_demo
    from espressogym.spec.settings import load_settings

    for line in run_demo(filmstrip, load_settings(trust=trust)):
        print(line, flush=True)
