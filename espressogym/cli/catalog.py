"""`espressogym catalog`."""

import os
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, TrustOption, print_json
from espressogym.spec.errors import EspressoGymError

app = typer.Typer(help="Keep a list of pinned repositories to mint.", no_args_is_help=True)
CatalogArgument = Annotated[Path, typer.Argument(help="The catalog file. It is made if absent.")]


@app.command()
def add(
    catalog: CatalogArgument,
    sources: Annotated[list[str], typer.Argument(help="Git URLs, folders or GitHub owner/names.")],
) -> None:
    """Pin repositories to their present commit, and detect their licences."""
    from espressogym.catalog.pinning import add_repositories, name_repository

    _fail_on(add_repositories(catalog, [name_repository(source) for source in sources]))


@app.command("import")
def import_list(
    catalog: CatalogArgument,
    listing: Annotated[Path, typer.Argument(help="A text, CSV or TSV list of repositories.")],
) -> None:
    """Add every repository of a list."""
    from espressogym.catalog.pinning import add_repositories
    from espressogym.catalog.repositories import read_catalog

    _fail_on(add_repositories(catalog, read_catalog(listing)))


@app.command("list")
def list_repositories(
    catalog: Annotated[Path | None, typer.Argument(help="The shipped one if left out.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a catalog as `mint` reads it."""
    from espressogym.catalog.repositories import read_catalog
    from espressogym.spec.shipped import shipped

    for each in read_catalog(catalog or shipped("catalog/repositories.tsv")):
        if as_json:
            print_json(vars(each))
        else:
            print(each.name, each.commit or "", each.licence, sep="\t")


@app.command()
def show(
    source: Annotated[str, typer.Argument(help="A folder or a git URL. It is never changed.")],
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print every Gradle root, module, variant and test runner, as Gradle evaluates them."""
    from espressogym.factory.outline import outline
    from espressogym.spec.settings import load_settings

    problems = []
    for row in outline(source, load_settings(trust=trust)):
        if isinstance(row, str):
            problems.append(row)
        elif as_json:
            print_json(row._asdict())
        else:
            print(*(cell or "" for cell in row), sep="\t")
    _fail_on(problems)


@app.command()
def discover(
    query: Annotated[list[str] | None, typer.Option(help="A GitHub code search.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="Stop after this many repositories.")] = 100,
) -> None:
    """Print repositories that have UI tests, as a list to import. Needs GITHUB_TOKEN."""
    from espressogym.catalog.discovery import GITHUB_API, QUERIES, GitHub

    if not (token := os.environ.get("GITHUB_TOKEN")):
        raise EspressoGymError("GitHub's code search needs a token. Set GITHUB_TOKEN.")
    github = GitHub(token, os.environ.get("GITHUB_API_URL", GITHUB_API))
    for name in islice(github.discover(query or QUERIES), limit):
        print(name, flush=True)


def _fail_on(problems: list[str]) -> None:
    if problems:
        raise EspressoGymError("\n".join(problems))
