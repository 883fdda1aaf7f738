"""`espressogym verify`."""

from pathlib import Path
from typing import Annotated

import typer


def verify(bundle: Annotated[Path, typer.Argument(help="A bundle's folder.")]) -> None:
    """Check a bundle's hashes, schemas and receipts."""
    from espressogym.store.bundles import Bundle

    opened = Bundle(bundle)
    opened.verify()
    print(f"{bundle} is sound: {len(opened.manifest.cases)} cases.")
