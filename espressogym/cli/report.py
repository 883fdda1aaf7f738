"""`espressogym report` and `espressogym explain`."""

from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, print_json

OutArgument = Annotated[Path, typer.Argument(resolve_path=True, help="The --out folder of a mint.")]


def report(
    out: OutArgument,
    page: Annotated[Path | None, typer.Option(help="Also write it as this HTML file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show a mint's funnel, rejections, gates and costs."""
    from espressogym.factory.ledger import Ledger
    from espressogym.factory.report import make_report
    from espressogym.factory.report_views import report_page, report_text
    from espressogym.spec.files import write_atomically
    from espressogym.spec.settings import load_settings

    made = make_report(Ledger.existing(out, load_settings()))
    if page:
        write_atomically(page, report_page(made).encode())
    if as_json:
        print_json(made.model_dump())
    else:
        print(report_text(made))


def explain(
    out: OutArgument,
    test: Annotated[str, typer.Argument(help="Part of a path, a Class#method or a reason code.")],
) -> None:
    """Say why a test was rejected, or how it qualified."""
    from espressogym.factory import explain as account
    from espressogym.factory.ledger import Ledger
    from espressogym.spec.settings import load_settings

    for line in account.explain(Ledger.existing(out, load_settings()), out, test):
        print(line)
