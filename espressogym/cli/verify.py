"""`espressogym verify`."""

from pathlib import Path
from typing import Annotated

import typer


def verify(bundle: Annotated[Path, typer.Argument(help="A bundle's folder.")]) -> None:
    """Check a bundle's hashes, schemas and receipts."""
    from espressogym.store.bundles import Bundle

    print(f"{bundle} is sound. Cases: {len(Bundle(bundle).verify())}.")
