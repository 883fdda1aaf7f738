"""`espressogym eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.choosing import Choice, choosing
from espressogym.cli.common import JsonOption, TrustOption, print_json


@choosing
def evaluate(
    choice: Choice,
    agent: Annotated[str, typer.Option(help="golden, noop or random.")] = "golden",
    rollouts: Annotated[int, typer.Option(min=1, help="Episodes of each case.")] = 1,
    seed: Annotated[int, typer.Option(help="Of each case's first episode.")] = 0,
    steps: Annotated[int, typer.Option(min=1, help="The most steps of an episode.")] = 50,
    serial: Annotated[str | None, typer.Option(help="This device, not an embedded one.")] = None,
    results: Annotated[
        Path | None, typer.Option(help="Append a line for each episode to this file.")
    ] = None,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run an agent on each case, and print its success rate."""
    from espressogym.device.pool import DevicePool
    from espressogym.spec.settings import load_settings
    from espressogym.train import evaluation
    from espressogym.train.agents import find_agent

    settings, actor, done = load_settings(trust=trust), find_agent(agent), []
    cases, seeds = choice.open(), range(seed, seed + rollouts)
    with DevicePool.attached_or_embedded([serial] if serial else [], 1, settings) as pool:
        for each in evaluation.evaluate(cases, actor, pool, settings, seeds=seeds, steps=steps):
            done.append(each)
            if results:
                with results.open("a", encoding="utf-8") as file:
                    print(json.dumps(vars(each)), file=file)
    summary = evaluation.summarise(done)
    if as_json:
        print_json(summary)
    else:
        print(*(f"{name}: {value}" for name, value in summary.items()), sep="\n")
