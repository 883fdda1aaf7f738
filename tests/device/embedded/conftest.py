import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image

from espressogym.build.apks import ProjectBuilder
from espressogym.device.adb import connect
from espressogym.device.baseline import RESTORE_BASELINE
from espressogym.device.embedded import EmbeddedDevice
from espressogym.spec.artifact import Instrumentation
from espressogym.spec.device import DeviceProfile
from espressogym.spec.shipped import digest_of_code, shipped

PACKAGE = "com.example.workbench"


class Phone:
    """The workbench app on a device, used through adb alone."""

    package = PACKAGE

    def __init__(self, device):
        self.device = device

    def shell(self, command):
        return self.device.output(command).decode()

    def open(self, activity="Main"):
        self.shell(f"pm clear {PACKAGE}; {RESTORE_BASELINE}")
        self.shell(f"am start -n {PACKAGE}/.{activity}; logcat -c")
        return self

    def nodes(self):
        dump = self.shell("uiautomator dump /dev/tty")
        return list(ElementTree.fromstring(dump[: dump.rindex(">") + 1]).iter("node"))

    def texts(self):
        return [node.get("text") for node in self.nodes() if node.get("text")]

    def centre(self, label):
        (node,) = [n for n in self.nodes() if label in (n.get("text"), n.get("content-desc"))]
        left, top, right, bottom = map(int, re.findall(r"\d+", node.get("bounds")))
        return (left + right) // 2, (top + bottom) // 2

    def tap(self, *labels):
        for label in labels:
            self.shell("input tap {} {}".format(*self.centre(label)))

    def press(self, key):
        self.shell(f"input keyevent {key}")

    def journal(self):
        """What the app has noted since the last look."""
        return re.findall(r"Workbench: (.*)", self.shell("logcat -d; logcat -c"))

    def front(self):
        return re.search(r"mFocusedApp=\S+ u0 (\S+)", self.shell("dumpsys window"))[1]

    def screenshot(self):
        return Image.open(io.BytesIO(self.device.output("screencap -p"))).convert("RGB")


@pytest.fixture(scope="session")
def workbench(settings, tmp_path_factory):
    samples = shipped("android_sdk_kotlin/samples")
    built = settings.cache_dir / f"test-workbench-{digest_of_code(samples / 'workbench')}.json"
    if not built.exists():
        root = shutil.copytree(samples, tmp_path_factory.mktemp("workbench") / "samples")
        subprocess.run(["git", "init", "-q", root], check=True)
        tests = list(root.glob("workbench/src/androidTest/**/*.java"))
        with ProjectBuilder(root, settings) as builder:
            (module,) = builder.build(tests).modules
        assert module.instrumentation, module.failure
        module.instrumentation.write(built)
    return Instrumentation.read(built)


@pytest.fixture(scope="session")
def boot(adb_server, settings, workbench, install):
    """Starts a device of some profile, which the caller stops."""

    def boot(**profile):
        embedded = EmbeddedDevice(settings.model_copy(update={"device": DeviceProfile(**profile)}))
        device = connect(embedded.start().serial)
        install(device, workbench)
        return embedded, Phone(device)

    return boot


@pytest.fixture(scope="session", params=[35, 34], ids="api{}".format)
def phone(request, boot):
    embedded, phone = boot(api_level=request.param)
    with embedded:
        yield phone


@pytest.fixture
def app(phone):
    return phone.open()
