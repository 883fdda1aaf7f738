"""The `espressogym` program."""

import logging
import signal
import sys

import typer

from espressogym.cli import (
    bench,
    catalog,
    census,
    demo,
    device,
    doctor,
    evaluate,
    export,
    guard,
    label,
    markers,
    mint,
    play,
    release,
    report,
    serve,
    verify,
)
from espressogym.spec.errors import EspressoGymError

app = typer.Typer(
    help="Mint Android UI tests into reinforcement-learning environments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    mint.mint,
    census.census,
    label.label,
    markers.markers,
    guard.guard,
    mint.generate,
    mint.build,
    mint.qualify,
    report.report,
    report.explain,
    verify.verify,
    release.release,
    release.browse,
    release.publish,
    release.pull,
    play.play,
    serve.serve,
    evaluate.rescore,
    export.export,
    bench.bench,
    doctor.doctor,
):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.add_typer(catalog.app, name="catalog")
app.add_typer(device.app, name="device")


@app.callback()
def configure_logging(
    verbose: bool = typer.Option(False, "--verbose", "-v", help="Log details too."),
) -> None:
    logger = logging.getLogger("espressogym")
    logger.handlers = [logging.StreamHandler()]
    logger.propagate = False
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)


def main() -> None:
    # Unwind on SIGTERM as on Ctrl-C, so that builds and devices are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="espressogym")
    except (EspressoGymError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
