"""`espressogym markers`."""

from pathlib import Path
from typing import Annotated

import typer


def markers(path: Annotated[Path, typer.Argument(help="An Android project.")]) -> None:
    """Add the no-op marker sources to every module with device tests."""
    from espressogym.label.project import add_markers_to_project

    added = add_markers_to_project(path)
    print("\n".join(map(str, added)) or "The marker sources are already there.")
