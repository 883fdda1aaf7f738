"""Tells what became of a test, gate by gate."""

from collections.abc import Iterator
from pathlib import Path

from espressogym.factory.ledger import Ledger
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.receipt import Qualification


def explain(ledger: Ledger, out: Path, name: str) -> Iterator[str]:
    """For each test whose path, Class#method or reason code contains `name`."""
    cases = [
        case
        for case in ledger.cases()
        if name.lower() in f"{case.path} {case.class_name}#{case.method} {case.code or ''}".lower()
    ]
    if not cases:
        raise EspressoGymError(
            f"The ledger has no test like {name!r}. It holds the strict ones: "
            "`espressogym census --json` shows the others."
        )
    for case in cases:
        yield case.describe(out)
        if known := ledger.recall("qualify", case.qualify_key or "", Qualification):
            verdict, _ = known
            yield from (f"    narrowed: {note}" for note in verdict.narrowings)
            yield from (f"    {line}" for line in describe_receipts(verdict))


def describe_receipts(verdict: Qualification) -> Iterator[str]:
    for receipt in verdict.receipts:
        yield f"{receipt.gate:9} {'passed' if receipt.passed else 'failed'}  {receipt.detail}"
