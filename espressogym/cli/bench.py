"""`espressogym bench`."""

from dataclasses import asdict
from typing import Annotated

import typer

from espressogym.bench.measures import QUICK, Measure
from espressogym.cli.choosing import Values, repeatable
from espressogym.cli.common import JsonOption, TrustOption, print_json


def bench(
    source: Annotated[
        str | None, typer.Argument(help="A bundle, release or selection. Default: the samples.")
    ] = None,
    serial: Annotated[str | None, typer.Option(help="This device, not an embedded one.")] = None,
    name: Annotated[Values, repeatable("A glob for the case's key or id.")] = None,
    only: Annotated[
        list[Measure] | None, typer.Option(help="Take only this measure. Repeat it for several.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also the long measures: gates, memory and growth.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=600, help="How long to sample each figure for.")
    ] = 2,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure steps, resets and memory, beside stock adb and a fresh JVM."""
    from espressogym.bench.figures import table
    from espressogym.bench.run import run_bench
    from espressogym.spec.settings import load_settings

    figures = run_bench(
        source,
        load_settings(trust=trust),
        measures=only or (list(Measure) if everything else QUICK),
        seconds=seconds,
        serial=serial,
        names=name or (),
    )
    if as_json:
        print_json({name: asdict(each) for name, each in figures.items()})
    else:
        print(table(figures))
    if all(each.value is None for each in figures.values()):
        raise typer.Exit(1)
