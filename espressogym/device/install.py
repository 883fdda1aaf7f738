"""Installs an APK unless the device already has that very file."""

import logging

from espressogym.device.adb import Device, translating_errors
from espressogym.device.errors import DeviceError
from espressogym.spec.artifact import Apk
from espressogym.store.blobs import BlobStore

_log = logging.getLogger(__name__)
_TIMEOUT = 300.0


def ensure_installed(device: Device, apk: Apk, store: BlobStore) -> bool:
    """Returns whether it had to install."""
    installed = _installed_sha256(device, apk.package)
    if installed == apk.file.sha256:
        return False
    if not store.has(apk.file):
        raise DeviceError(f"The APK of {apk.package} is not in {store.folder}. Mint it again.")
    _log.debug("Installing %s on %s", apk.package, device.serial)
    store.register_companion(apk)
    answer = _stream_install(device, apk, store)
    if "INSTALL_FAILED_UPDATE_INCOMPATIBLE" in answer:
        # Uninstalling would destroy the data of what may be the owner's own copy of the app.
        raise DeviceError(
            f"{device.serial} has a {apk.package} that is signed with another key. "
            f"If its data can go, run `adb -s {device.serial} uninstall {apk.package}`."
        )
    if not answer.startswith("Success"):
        raise DeviceError(f"{device.serial} did not install {apk.package}: {answer}")
    return True


def _installed_sha256(device: Device, package: str) -> str | None:
    found = device.run(f"p=$(pm path {package}) && sha256sum ${{p#package:}}")
    return None if found.status else found.text[:64]


def _stream_install(device: Device, apk: Apk, store: BlobStore) -> str:
    channel = device.open_service(f"exec:cmd package install -r -t -d -S {apk.file.size}", _TIMEOUT)
    if channel is None:
        return "it refused the connection"
    with channel, translating_errors(device.serial), store.path(apk.file).open("rb") as file:
        channel.sendfile(file)
        with channel.makefile("rb") as answer:
            return answer.read().decode(errors="replace").strip()
