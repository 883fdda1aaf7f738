"""`espressogym device`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from espressogym.cli.common import JsonOption, TrustOption, print_json

app = typer.Typer(help="Start, list, stop and check devices.", no_args_is_help=True)


@app.command()
def start(
    count: Annotated[int, typer.Option(min=1, max=256, help="How many devices.")] = 1,
    case: Annotated[Path | None, typer.Option(help="Install this case's APKs.")] = None,
    trust: TrustOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start embedded devices and print their serials. They run until `device stop`."""
    from espressogym.device.detached import start_detached
    from espressogym.spec.settings import load_settings

    serials = start_detached(count, case, load_settings(trust=trust))
    if as_json:
        print_json({"serials": serials})
    else:
        print(*serials, sep="\n")


@app.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List embedded devices, emulators and phones."""
    from espressogym.device.inventory import list_devices

    devices = list_devices()
    if as_json:
        print_json([asdict(device) for device in devices])
        return
    for device in devices:
        print(f"{device.serial:<22} {device.kind:<9} {device.state}")


@app.command()
def stop(
    serials: Annotated[list[str] | None, typer.Argument(metavar="[SERIAL]...")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Stop all that `device start` started.")
    ] = False,
) -> None:
    """Stop embedded devices."""
    from espressogym.device.inventory import detached_serials, stop_embedded

    if not serials and not every:
        raise typer.BadParameter("Name a serial, or pass --all.")
    for serial in serials or detached_serials():
        stop_embedded(serial)


@app.command()
def check(
    serial: str,
    case: Annotated[
        Path | None, typer.Option(help="Also install, test and launch this case's app.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check that a device does what episodes rely on. Exits with 1 if it does not."""
    from espressogym.device.conformance import check_device
    from espressogym.spec.settings import load_settings

    findings = []
    for finding in check_device(serial, case, load_settings()):
        findings.append(finding)
        if not as_json:
            verdict = f"FAILED  {finding.fault}" if finding.fault else "ok"
            print(f"{finding.name:<11} {finding.seconds:6.2f} s  {verdict}")
    if as_json:
        print_json([asdict(finding) for finding in findings])
    raise typer.Exit(int(any(finding.fault for finding in findings)))
