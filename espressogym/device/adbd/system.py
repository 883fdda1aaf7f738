"""The state that outlives any JVM: files, packages, settings, properties and the log."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from espressogym.device.adbd.config import DaemonConfig
from espressogym.device.adbd.filesystem import Filesystem
from espressogym.device.adbd.jvm import HUNG_SECONDS, Jvm, JvmUnavailable
from espressogym.device.adbd.logbuffer import LogBuffer
from espressogym.device.adbd.packages import Package
from espressogym.device.adbd.streams import Capture, discard
from espressogym.device.fixed_settings import FIXED_SETTINGS
from espressogym.spec.files import write_atomically

_FORCE_STOP_SECONDS = 10
_RELEASES = {34: "14", 35: "15"}
_OTHER_SETTINGS = {
    "global": {"adb_enabled": "1", "airplane_mode_on": "0", "device_provisioned": "1"},
    "secure": {"user_setup_complete": "1"},
    "system": {"screen_brightness": "102", "screen_brightness_mode": "0"},
}


class System:
    def __init__(self, config: DaemonConfig, serial: str) -> None:
        self.serial = serial
        self.cache = Path(config.cache)
        self.profile = config.profile
        self._confined = config.confined
        self._shared = Path(config.shared)
        self.files = Filesystem(self._shared / "root")
        self.log = LogBuffer()
        self.packages: dict[str, Package] = {}
        self.settings = _default_settings()
        self.properties = _properties(config)
        self.jvm = Jvm(config, self.log, self._prepare_boot)

    @property
    def banner(self) -> str:
        names = ("ro.product.name", "ro.product.model", "ro.product.device")
        product = "".join(f"{name}={self.properties[name]};" for name in names)
        return f"device::{product}features=shell_v2,cmd,fixed_push_mkdir"

    async def publish(self) -> None:
        """Tells the JVM of a change to the packages or settings."""
        self._write_state()
        await self.jvm.reload()

    async def install(self, package: Package) -> None:
        if previous := self.packages.get(package.name):
            await self.force_stop(package.name)
            package.granted |= previous.granted
        self.packages[package.name] = package
        self.files.mounts[package.device_path] = package.apk
        self.files.make_folder(f"/data/data/{package.name}", parents=True)
        with suppress(FileNotFoundError):
            listing = package.class_listing.read_bytes()
            write_atomically(self._shared / f"{package.name}.classes", listing)
        await self.publish()

    async def remember_classes(self, name: str) -> None:
        """After a package's first tests, so that its next device starts sooner."""
        package = self.packages.get(name)
        if package and not package.class_listing.exists():
            listing = Capture()
            with suppress(JvmUnavailable, OSError):
                await self.jvm.run(["espressogym", "classes"], listing.write, discard, HUNG_SECONDS)
                write_atomically(package.class_listing, bytes(listing.data))

    async def uninstall(self, package: Package, *, keep_data: bool) -> None:
        await self.force_stop(package.name)
        if not keep_data:
            self._remove_data(package)
        self.packages.pop(package.name, None)
        self.files.mounts.pop(package.device_path, None)
        await self.publish()

    async def clear(self, package: Package) -> None:
        await self.force_stop(package.name)
        self._remove_data(package)
        self.files.make_folder(f"/data/data/{package.name}", parents=True)
        if package.granted:
            package.granted.clear()
            await self.publish()

    async def restore(self) -> None:
        """Undoes all that `pm clear` does not. Installed apps and their private data stay."""
        self.files.empty_shared_storage()
        if self.settings != _default_settings():
            self.settings = _default_settings()
            await self.publish()

    async def force_stop(self, name: str) -> None:
        """Always succeeds: a JVM that cannot do it in time is killed."""
        if self.jvm.ready:
            with suppress(JvmUnavailable):
                command = ["am", "force-stop", name]
                await self.jvm.run(command, discard, discard, _FORCE_STOP_SECONDS)

    def _remove_data(self, package: Package) -> None:
        for folder in ("/data/data", "/sdcard/Android/data", "/sdcard/Android/media"):
            self.files.remove_if_present(f"{folder}/{package.name}")

    def _prepare_boot(self) -> None:
        """No JVM runs at this point, so nothing can change these paths meanwhile."""
        for leftover in (self._shared / "app.sock", self._shared / "tmp"):
            if leftover.is_dir() and not leftover.is_symlink():
                shutil.rmtree(leftover, ignore_errors=True)
            else:
                leftover.unlink(missing_ok=True)
        (self._shared / "tmp").mkdir(exist_ok=True)
        self._write_state()

    def _write_state(self) -> None:
        packages = [
            {
                "name": package.name,
                "apk": str(package.apk),
                "classpath": [str(jar) for jar in package.classpath],
                "granted": sorted(package.granted),
            }
            for package in self.packages.values()
        ]
        state = {
            "profile": self.profile,
            "confined": self._confined,
            "packages": packages,
            "settings": self.settings,
        }
        write_atomically(self._shared / "system.json", json.dumps(state).encode())


def _default_settings() -> dict[str, dict[str, str]]:
    return {table: values | _OTHER_SETTINGS[table] for table, values in FIXED_SETTINGS.items()}


def _properties(config: DaemonConfig) -> dict[str, str]:
    level = config.profile["api_level"]
    release = _RELEASES[level]
    return {
        "persist.sys.locale": config.profile["locale"],
        "ro.build.fingerprint": f"espressogym/embedded/embedded:{release}/EG/1:userdebug/test-keys",
        "ro.build.type": "userdebug",
        "ro.build.version.codename": "REL",
        "ro.build.version.release": release,
        "ro.build.version.sdk": str(level),
        "ro.debuggable": "1",
        "ro.hardware": "espressogym",
        "ro.product.brand": "espressogym",
        "ro.product.cpu.abi": "x86_64",
        "ro.product.cpu.abilist": "x86_64",
        "ro.product.device": "embedded",
        "ro.product.locale": config.profile["locale"],
        "ro.product.manufacturer": "EspressoGym",
        "ro.product.model": "EspressoGym Embedded",
        "ro.product.name": "embedded",
        "ro.serialno": "ESPRESSOGYM",
        "ro.sf.lcd_density": str(config.profile["density"]),
    }
