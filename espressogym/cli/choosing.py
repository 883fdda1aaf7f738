"""The source and the filters, for every command that takes cases."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from espressogym.store.case_sets import CaseSet


def repeatable(text: str) -> Any:
    return typer.Option(help=f"{text} Repeat it for several.", metavar="<str>")


Values = list[str] | None


def _options(
    source: Annotated[
        str, typer.Argument(help="A release's folder or address, a selection file, or a bundle.")
    ],
    search: Annotated[str | None, typer.Option(help="Words of the goal, key or app.")] = None,
    name: Annotated[Values, repeatable("A glob for the case's key or id.")] = None,
    app: Annotated[Values, repeatable("A package name.")] = None,
    project: Annotated[Values, repeatable("A project.")] = None,
    framework: Annotated[Values, repeatable("espresso, compose and so on.")] = None,
    difficulty: Annotated[Values, repeatable("easy, medium or hard.")] = None,
    licence: Annotated[Values, repeatable("An SPDX id.")] = None,
    device: Annotated[Values, repeatable("Qualified on: embedded, emulator or phone.")] = None,
    split: Annotated[Values, repeatable("train or eval.")] = None,
    without_flag: Annotated[Values, repeatable("Leave out cases with this flag.")] = None,
    one_per_cluster: Annotated[
        bool, typer.Option("--one-per-cluster", help="Leave out duplicates.")
    ] = False,
    unproven: Annotated[
        bool, typer.Option("--unproven", help="Also take cases that are not proven solvable.")
    ] = False,
    mirror: Annotated[
        str | None, typer.Option(help="Where the release lies, if not where a selection says.")
    ] = None,
) -> None:
    """Only its signature is used."""


class Choice:
    def __init__(self, source: str, unproven: bool, mirror: str | None, **filters: Any) -> None:
        self.source, self.mirror = source, mirror
        self.unproven = unproven
        self.filters: Any = filters

    def open(self, out: Path | None = None) -> "CaseSet":
        from espressogym.release.sources import open_cases

        cases = open_cases(self.source, unproven=self.unproven, mirror=self.mirror, out=out)
        return cases.filter(**self.filters)


def choosing(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options above in the place of a command's first parameter, a Choice."""
    shared = inspect.signature(_options).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(Choice(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*shared.values(), *own])  # type: ignore[attr-defined]
    run.__annotations__ = _options.__annotations__ | command.__annotations__
    return run
