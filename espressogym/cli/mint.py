"""`espressogym mint`, and its stages one by one."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from espressogym.cli.common import JsonOption, TrustOption, print_json
from espressogym.cli.label import LabelsOption, ModelOption, ModelUrlOption

if TYPE_CHECKING:
    from espressogym.factory.minter import MintResult

SourceArgument = Annotated[str, typer.Argument(help="A folder or a git URL. It is never changed.")]
OutOption = Annotated[
    Path, typer.Option(resolve_path=True, help="Where bundles, the ledger and working copies go.")
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option(help="Only the tests whose class, method, Class#method or path fits this glob."),
]
SerialsOption = Annotated[
    list[str] | None,
    typer.Option("--serial", help="Qualify on this emulator or phone, not on embedded devices."),
]


def mint(
    source: Annotated[str, typer.Argument(help="A folder, a git URL or a catalog file.")],
    out: OutOption,
    only: OnlyOption = None,
    labels: LabelsOption = None,
    model: ModelOption = None,
    model_url: ModelUrlOption = None,
    serials: SerialsOption = None,
    devices: Annotated[
        int, typer.Option(min=1, max=64, help="The most embedded devices to qualify on at once.")
    ] = min(os.cpu_count() or 1, 4),
    ray: Annotated[
        str | None, typer.Option(help="Mint a catalog on the Ray cluster at this address.")
    ] = None,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn UI tests into bundles of environments. A rerun does only what changed."""
    from espressogym.factory import mint as pipeline
    from espressogym.factory.minter import MintOptions
    from espressogym.spec.settings import load_settings

    settings = load_settings(trust=trust, model=model, model_url=model_url)
    options = MintOptions(only or (), labels, serials or (), devices)
    result = pipeline.mint(source, out, settings, options, ray)
    if as_json:
        cases = [outcome.row(out) for outcome in result.outcomes]
        print_json({"bundles": result.bundles, "cases": cases})
    else:
        _print_result(result, out)
    for problem in result.problems:
        print(f"{'warning' if result.bundles else 'error'}: {problem}", file=sys.stderr)
    if result.problems and not result.bundles:
        raise typer.Exit(1)


def _print_result(result: "MintResult", out: Path) -> None:
    # A failed build is one problem, however many tests it takes along.
    for outcome in (each for each in result.outcomes if each.code != "BUILD_FAILED"):
        print(outcome.describe(out))
    qualified = sum(outcome.status == "qualified" for outcome in result.outcomes)
    print(f"{qualified} of {len(result.outcomes)} tests qualified.")
    for bundle in result.bundles:
        print(f"Bundle: {bundle}")


def generate(
    source: SourceArgument, out: OutOption, only: OnlyOption = None, labels: LabelsOption = None
) -> None:
    """Write the marked tests and their episodes, without building."""
    from espressogym.factory import stages
    from espressogym.factory.minter import MintOptions
    from espressogym.spec.settings import load_settings

    for path in stages.generate(source, out, load_settings(), MintOptions(only or (), labels)):
        print(path)


def build(
    source: SourceArgument,
    out: OutOption,
    only: OnlyOption = None,
    labels: LabelsOption = None,
    trust: TrustOption = None,
) -> None:
    """Build the episodes and write their case configs, without qualifying them."""
    from espressogym.factory import stages
    from espressogym.factory.minter import MintOptions
    from espressogym.spec.settings import load_settings

    settings = load_settings(trust=trust)
    for path in stages.build(source, out, settings, MintOptions(only or (), labels)):
        print(path)


def qualify(
    path: Annotated[Path, typer.Argument(help="A case config, or a bundle to judge again.")],
    serials: SerialsOption = None,
    trust: TrustOption = None,
) -> None:
    """Run the gates. Exits with 1 if they reject a case."""
    from espressogym.factory import stages
    from espressogym.factory.explain import describe_receipts
    from espressogym.spec.settings import load_settings

    settings = load_settings(trust=trust)
    if path.is_dir():
        bundle, verdicts = stages.qualify_bundle(path, settings, serials or ())
        print(
            f"Bundle: {bundle.folder}" if bundle else "No case passed, so there is no new bundle."
        )
    else:
        verdict = stages.qualify_config(path, settings, serials or ())
        verdicts = {verdict.case.id: verdict.rejection}
        print(*describe_receipts(verdict), sep="\n")
    for case_id, why in verdicts.items():
        print(f"{case_id}: {f'{why.code}: {why.detail}' if why else 'qualified'}")
    if any(verdicts.values()):
        raise typer.Exit(1)
