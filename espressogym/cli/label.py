"""`espressogym label`."""

from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, print_json

LabelsOption = Annotated[
    Path | None, typer.Option("--labels", help="Take labels from this file, not from the rules.")
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", help="Label with this model: PROVIDER:NAME, or NAME with --model-url."),
]
ModelUrlOption = Annotated[
    str | None, typer.Option("--model-url", help="An OpenAI-compatible server, up to /v1.")
]


def label(
    path: Annotated[Path, typer.Argument(help="An Android project. It is never changed.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the labels and write nothing.")
    ] = False,
    export: Annotated[
        Path | None,
        typer.Option(
            help="Write a labels file, with each test and its helpers, to edit elsewhere."
        ),
    ] = None,
    labels: LabelsOption = None,
    model: ModelOption = None,
    model_url: ModelUrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label a project's tests without building it."""
    from espressogym.label.project import label_project
    from espressogym.spec.settings import load_settings

    if dry_run == (export is not None):
        raise typer.BadParameter("Give either --dry-run or --export FILE. `mint` applies labels.")
    settings = load_settings(model=model, model_url=model_url)
    for labelled in label_project(path, settings, labels=labels, export=export):
        if as_json:
            print_json(labelled.row())
        elif dry_run:
            print(labelled)
