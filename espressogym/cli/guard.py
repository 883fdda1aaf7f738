"""`espressogym guard`."""

from pathlib import Path
from typing import Annotated

import typer


def guard(
    before: Annotated[Path, typer.Argument(help="The original project.")],
    after: Annotated[Path, typer.Argument(help="The labelled project.")],
) -> None:
    """Check that two trees differ by markers and build files only."""
    from espressogym.label.guard import check_trees

    violations = check_trees(before, after)
    print("\n".join(map(str, violations)) or "Only markers and build files differ.")
    raise typer.Exit(1 if violations else 0)
