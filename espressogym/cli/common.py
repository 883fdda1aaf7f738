"""Options and output that commands share."""

import json
from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
TrustOption = Annotated[
    bool | None,
    typer.Option("--trust", help="Run foreign code unconfined where confinement is unavailable."),
]


def print_json(value: object) -> None:
    """One value on one line of stdout."""
    print(json.dumps(value, ensure_ascii=False, default=str))
