"""With no mirror set, a project whose wrapper and first repository are both gone."""

import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from espressogym.build.apks import ProjectBuilder
from espressogym.toolchain.gradle import DEFAULT_GRADLE, ensure_gradle
from tests.build.awkward_project import MANIFEST, write_files

POM = "<project><groupId>kept</groupId><artifactId>here</artifactId><version>1</version></project>"


class Unavailable(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(503)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def dead_host():
    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def real_wrapper_jar(settings):
    distribution = ensure_gradle(DEFAULT_GRADLE, settings).resolve().parents[1]
    (library,) = distribution.glob("lib/**/gradle-wrapper-main-*.jar")
    with zipfile.ZipFile(library) as archive:
        return archive.read("gradle-wrapper.jar")


@pytest.mark.android
def test_the_build_goes_on_without_them(tmp_path, settings, dead_host):
    wrapper = tmp_path / "gradle" / "wrapper"
    files = {
        wrapper / "gradle-wrapper.properties": (
            f"distributionUrl=http://{dead_host}/gradle-8.10-bin.zip"
        ),
        "settings.gradle": "rootProject.name = 'stranded'",
        "build.gradle": f"""
            plugins {{ id 'com.android.library' version '8.7.3' }}
            android {{ namespace 'stranded'; compileSdk 35 }}
            repositories {{
                maven {{ url 'http://{dead_host}/'; allowInsecureProtocol true }}
                maven {{ url 'vendored' }}
            }}
            dependencies {{ implementation 'kept:here:1' }}
        """,
        "vendored/kept/here/1/here-1.pom": POM,
        "src/main/AndroidManifest.xml": MANIFEST,
        "src/androidTest/java/StrandedTest.java": "class StrandedTest {}",
    }
    write_files(tmp_path, files)
    (wrapper / "gradle-wrapper.jar").write_bytes(real_wrapper_jar(settings))
    with zipfile.ZipFile(tmp_path / "vendored/kept/here/1/here-1.jar", "w") as jar:
        jar.writestr("kept.txt", "")

    with ProjectBuilder(tmp_path, settings.model_copy(update={"maven_mirror": None})) as builder:
        result = builder.build([tmp_path / "src/androidTest/java/StrandedTest.java"])

    assert [module.failure for module in result.modules] == [None]
    assert list(map(str, result.repairs)) == [
        "gradle: Gradle 8.11.1 in place of 8.10",
        f"repository: {dead_host} does not answer",
    ]
