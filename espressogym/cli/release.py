"""`espressogym release`, `browse`, `publish` and `pull`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from espressogym.cli.choosing import Choice, choosing, repeatable
from espressogym.cli.common import JsonOption, print_json


def release(
    bundles: Annotated[
        list[Path], typer.Argument(help="Bundles, folders of bundles, or --out folders of mints.")
    ],
    out: Annotated[Path, typer.Option(resolve_path=True, help="The release's folder.")],
    name: Annotated[str | None, typer.Option(help="The catalog's title.")] = None,
    shards: Annotated[
        int | None, typer.Option(min=1, max=1024, help="By default, as run time and size suggest.")
    ] = None,
    split_by: Annotated[
        Literal["cluster", "app"] | None,
        typer.Option(help="What train and eval never share. [default: cluster]"),
    ] = None,
    eval_share: Annotated[
        float | None, typer.Option(min=0, max=1, help="Of clusters or apps. [default: 0.2]")
    ] = None,
    hold_out: Annotated[
        list[str] | None, repeatable("A glob for keys, ids or apps of eval.")
    ] = None,
    results: Annotated[
        list[Path] | None, repeatable("Rollouts, for difficulty by pass rate.")
    ] = None,
    after: Annotated[
        str | None, typer.Option(help="Keep this release's clusters and splits. [default: --out]")
    ] = None,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Cluster by meaning too. It needs the extra.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Pack bundles into shards and a catalog page."""
    from espressogym.release.making import ReleaseOptions, make_release
    from espressogym.release.statistics import describe_statistics
    from espressogym.spec.release import SplitBy
    from espressogym.spec.settings import load_settings
    from espressogym.store.blobs import BlobStore

    by = SplitBy(split_by) if split_by else None
    options = ReleaseOptions(
        name, shards, embeddings, by, eval_share, hold_out or (), results or (), after
    )
    numbers = make_release(bundles, out, BlobStore(load_settings()), options).statistics
    if as_json:
        print_json(numbers.model_dump())
    else:
        print(f"{describe_statistics(numbers)}\n{'Catalog':12} {out / 'index.html'}")


@choosing
def browse(
    choice: Choice,
    export: Annotated[Path | None, typer.Option(help="Write these cases as a selection.")] = None,
    parquet: Annotated[Path | None, typer.Option(help="Write their table as Parquet.")] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the catalog page instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List a release's cases, and export those that pass the filters."""
    from espressogym.release.listing import describe_row, describe_totals, open_page
    from espressogym.release.parquet import write_parquet

    if show:
        print(open_page(choice.source, choice.mirror))
        return
    cases = choice.open()
    if export:
        cases.selection().write(export)
    if parquet:
        write_parquet(cases.rows, parquet)
    if as_json:
        print_json({"totals": asdict(cases.totals()), "cases": [row.plain() for row in cases.rows]})
    else:
        listed = () if export or parquet else cases.rows
        print(*map(describe_row, listed), describe_totals(cases.totals()), sep="\n")


def publish(
    folder: Annotated[Path, typer.Argument(help="A release's folder.")],
    destination: Annotated[str, typer.Argument(help="A folder, http(s)://... or s3://...")],
    repair: Annotated[bool, typer.Option("--repair", help="Send every file again.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Copy a release, without projects whose licence forbids it. A rerun resumes."""
    from espressogym.release import publishing
    from espressogym.spec.settings import load_settings

    done = publishing.publish(folder, destination, load_settings(), repair=repair)
    if as_json:
        print_json(vars(done) | {"statistics": done.statistics.model_dump()})
    else:
        print(f"Published {done.statistics.cases:,} cases at {done.location}.", end=" ")
        print(f"Sent {done.files_sent:,} files; {done.files_kept:,} were there.")


@choosing
def pull(
    choice: Choice,
    out: Annotated[
        Path | None, typer.Option(resolve_path=True, help="Put the bundles here, not in the cache.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Download and verify cases, and print their config paths. A rerun resumes."""
    cases = choice.open(out)
    pulled = cases.pull()
    if as_json:
        rows = [ready.row.plain() | {"config_path": ready.config_path} for ready in pulled]
        print_json({"totals": asdict(cases.totals()), "cases": rows})
    else:
        print(*(ready.config_path for ready in pulled), sep="\n")
