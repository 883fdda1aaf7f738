import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from espressogym.device.adb import connect
from espressogym.device.embedded import EmbeddedDevice
from espressogym.device.install import ensure_installed
from espressogym.spec.artifact import Companion
from espressogym.store.blobs import BlobStore
from espressogym.store.cases import open_case
from espressogym.toolchain.jdk import ensure_jdk
from espressogym.toolchain.standin import ensure_platform


@pytest.fixture(scope="session")
def store(settings):
    return BlobStore(settings)


@pytest.fixture
def device(serial):
    return connect(serial)


@pytest.fixture
def own(adb_server, settings):
    """A device that the test may break."""
    with EmbeddedDevice(settings) as embedded:
        yield embedded


@pytest.fixture
def adb(adb_server, serial):
    """Runs the stock program against the shared device."""

    def run(*arguments, **options):
        command = [adb_server, "-s", serial, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, timeout=120, **options)

    return run


@pytest.fixture(scope="session")
def shopping(sample_case, store):
    """The instrumentation of the Views sample."""
    return open_case(sample_case("addsItem"), store).instrumentation


@pytest.fixture(scope="session")
def probe(shopping, store, settings, tmp_path_factory):
    """The Views sample, with fixtures/Probe.java added to its tests."""
    folder = tmp_path_factory.mktemp("probe")
    jars = [Companion.read(store.path(apk.companion)).classpath for apk in shopping.apks]
    classpath = [ensure_platform(35, settings) / "android.jar", *map(store.path, jars[0] + jars[1])]
    javac = [ensure_jdk(21, settings) / "bin/javac", "--release", "11", "-proc:none", "-d", folder]
    source = Path(__file__).parent / "fixtures/Probe.java"
    subprocess.run([*javac, "-cp", ":".join(map(str, classpath)), source], check=True)
    with zipfile.ZipFile(folder / "probe.jar", "w") as archive:
        for compiled in sorted(folder.rglob("*.class")):
            name = zipfile.ZipInfo(str(compiled.relative_to(folder)))
            archive.writestr(name, compiled.read_bytes())
    jar = store.add_file(folder / "probe.jar", "jar")
    # A comment gives the APK a hash, and so a companion, of its own.
    apk = shutil.copyfile(store.path(shopping.test.file), folder / "probe.apk")
    with zipfile.ZipFile(apk, "a") as archive:
        archive.comment = jar.sha256.encode()
    companion = store.add_bytes(Companion(classpath=(*jars[1], jar)).to_bytes(), "json")
    changes = {"file": store.add_file(apk, "apk"), "companion": companion}
    return shopping.model_copy(update={"test": shopping.test.model_copy(update=changes)})


@pytest.fixture(scope="session")
def install(store):
    def install(device, instrumentation):
        for apk in instrumentation.apks:
            ensure_installed(device, apk, store)

    return install
