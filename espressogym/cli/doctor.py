"""`espressogym doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, TrustOption, print_json


def doctor(
    install: Annotated[
        bool, typer.Option("--install", help="Fetch the tools now, not on first use.")
    ] = False,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name what this machine lacks, and the remedy. Exits with 1 if a needed piece fails."""
    from espressogym.doctor.examination import examine

    findings = []
    for finding in examine(install=install, trust=trust):
        findings.append(finding)
        if not as_json:
            print(f"{finding.status:8} {finding.name:17} {finding.detail}", flush=True)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)
