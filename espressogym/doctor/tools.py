"""Checks that run the programs that EspressoGym fetches or talks to."""

import json
import tempfile
from pathlib import Path

from espressogym.device.adb import Server, connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.emulator import sdk_tools
from espressogym.device.errors import DeviceError
from espressogym.doctor.findings import Absent
from espressogym.factory.ledger import Ledger
from espressogym.spec.device import EmulatorProfile
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.settings import Settings
from espressogym.toolchain.confine import confined, confinement_obstacle
from espressogym.toolchain.gradle import run_gradle
from espressogym.toolchain.maven import write_resolver

_ANDROID_PLUGIN = "com.android.tools.build:gradle"


def confinement(settings: Settings) -> str:
    if confined(["true"], settings=settings).is_confined:
        return "bubblewrap"
    raise Absent(
        f"{confinement_obstacle(settings)}. With `trust`, builds and apps can read all that you "
        "can. Allow user namespaces to confine them."
    )


def adb(settings: Settings) -> str:
    server = Server()
    states = server.states()
    if unusable := [
        f"{serial} is {state}" for serial, state in states.items() if state != "device"
    ]:
        raise Absent(f"{', '.join(unusable)}. Reconnect it, and accept its debugging prompt.")
    return f"server on port {server.port}, devices: {len(states)}"


def maven(settings: Settings) -> str:
    with tempfile.TemporaryDirectory(prefix="espressogym-") as scratch:
        project = write_resolver(Path(scratch), {"modules": [_ANDROID_PLUGIN]})
        run_gradle(project, ["versions", "--refresh-dependencies"], settings)
        versions = json.loads((project / "answer.json").read_bytes())[_ANDROID_PLUGIN]
    if not versions:
        raise EspressoGymError(
            "Gradle finds no Android plugin, so no app can be built. Check the network, "
            "HTTPS_PROXY, SSL_CERT_FILE and ESPRESSOGYM_MAVEN_MIRROR."
        )
    return f"Gradle runs, and finds {len(versions)} versions of the Android plugin"


def embedded_device(settings: Settings) -> str:
    with EmbeddedDevice(settings) as device:
        connect(device.serial).output("screencap -p")
    return f"API {settings.device.api_level} boots and draws"


def emulator(settings: Settings) -> str:
    try:
        program, _ = sdk_tools(EmulatorProfile())
    except DeviceError as error:
        raise Absent(str(error)) from None
    return str(program)


def ledger(settings: Settings) -> str:
    with tempfile.TemporaryDirectory(prefix="espressogym-") as scratch:
        opened = Ledger(Path(scratch), settings)
    return f"{opened} opens" if settings.ledger_url else "SQLite"
