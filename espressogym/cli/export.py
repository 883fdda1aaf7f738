"""`espressogym export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.choosing import Choice, choosing
from espressogym.cli.common import JsonOption, print_json
from espressogym.cli.evaluate import WeightOption, read_weights


class Format(StrEnum):
    MESSAGES = "messages"
    TOOL_CALLS = "tool-calls"


@choosing
def export(
    choice: Choice,
    out: Annotated[
        Path, typer.Option(help="A .jsonl file, or a folder for data.jsonl. Images go beside it.")
    ] = Path("export"),
    dialect: Annotated[
        str | None, typer.Option(help="By default a rollout's own, or else json.")
    ] = None,
    vision: Annotated[
        bool | None, typer.Option(help="Show screenshots. By default, unless the model saw none.")
    ] = None,
    width: Annotated[
        int | None,
        typer.Option(help="Of a screenshot's shorter side. By default 540.", min=32, max=4096),
    ] = None,
    form: Annotated[
        Format, typer.Option("--format", help="A row for each step, or a task for each episode.")
    ] = Format.MESSAGES,
    min_reward: Annotated[
        float | None, typer.Option(help="Take rollouts with this reward or more, solved or not.")
    ] = None,
    success: Annotated[
        bool | None,
        typer.Option("--success/--any-outcome", help="Take only solved rollouts, as by default."),
    ] = None,
    reward: Annotated[str, typer.Option(help="The preset for --min-reward.")] = "sparse",
    weight: WeightOption = None,
    relative: Annotated[
        bool, typer.Option("--relative", help="Name images from the file's folder, to move it.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Write golden traces or saved rollouts as data for fine-tuning.

    SOURCE may also be an eval's folder, or one rollout's file. Only the train split is taken,
    unless --split says otherwise.
    """
    from espressogym.train.export import Wanted, Wording, open_episodes, write_export

    wanted = Wanted(success, min_reward, reward, read_weights(weight))
    wording = Wording(dialect, vision, width, tool_calls=form is Format.TOOL_CALLS)
    episodes = open_episodes(
        choice.source, wanted, unproven=choice.unproven, mirror=choice.mirror, **choice.filters
    )
    summary = write_export(episodes, out, wording, relative=relative)
    if as_json:
        print_json(summary)
    else:
        print("{rows} rows of {episodes} episodes, with {images} images: {path}".format(**summary))
