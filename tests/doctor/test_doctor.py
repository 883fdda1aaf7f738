import json
import os
import socket

import pytest

from espressogym.doctor.extras import examine_extras


@pytest.fixture
def doctor(cli, adb_server):
    def run(**variables):
        finished = cli("doctor", "--json", env={**os.environ, **variables})
        return finished.returncode, {each["name"]: each for each in json.loads(finished.stdout)}

    return run


@pytest.mark.android
def test_a_working_machine_passes(doctor, serial):
    status, found = doctor()
    assert status == 0, found
    assert found["embedded device"]["status"] == found["maven"]["status"] == "ok"


def test_every_fault_is_named_with_its_remedy_in_one_run(doctor, tmp_path):
    (tmp_path / "file").touch()
    status, found = doctor(
        PATH=str(tmp_path),
        ESPRESSOGYM_CACHE_DIR=str(tmp_path / "file" / "cache"),
        ESPRESSOGYM_LEDGER_URL="mysql://ledger",
        ESPRESSOGYM_BUILD_MEMORY_MB="100000000",
    )
    assert status == 1
    remedies = {name: each["detail"] for name, each in found.items() if each["status"] == "failed"}
    assert set(remedies) == {"git", "cache", "ledger", "memory"}
    assert "Install git" in remedies["git"]
    assert "ESPRESSOGYM_CACHE_DIR" in remedies["cache"]
    assert found["embedded device"]["status"] == "skipped"


@pytest.mark.android
def test_an_unreachable_maven_mirror_fails(doctor, serial):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{closed.getsockname()[1]}/maven"
        status, found = doctor(ESPRESSOGYM_MAVEN_MIRROR=mirror)
    assert status == 1
    assert "ESPRESSOGYM_MAVEN_MIRROR" in found["maven"]["detail"]


def test_an_empty_cache_is_no_fault_and_fetches_no_jdk(doctor, tmp_path):
    status, found = doctor(ESPRESSOGYM_CACHE_DIR=str(tmp_path))
    assert status == 0, found
    assert "--install" in found["embedded device"]["detail"]
    assert not list(tmp_path.glob("tools/jdk*"))


def test_a_bad_setting_is_named(doctor):
    status, found = doctor(ESPRESSOGYM_BUILD_SLOTS="many")
    assert status == 1
    assert "build_slots" in found["settings"]["detail"]


def test_an_extra_is_absent_while_a_package_is_missing_or_too_old(tmp_path, monkeypatch):
    (tmp_path / "toy-1.dist-info").mkdir()
    (tmp_path / "toy-1.dist-info" / "METADATA").write_text(
        "Name: toy\nVersion: 1\n"
        "Provides-Extra: here\nRequires-Dist: pytest>=1; extra == 'here'\n"
        "Provides-Extra: old\nRequires-Dist: pytest>=999; extra == 'old'\n"
        "Provides-Extra: gone\nRequires-Dist: toy-friend; extra == 'gone'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    here, old, gone = examine_extras("toy")
    assert (here.status, old.status, gone.status) == ("ok", "absent", "absent")
    assert "pytest>=999" in old.detail
    assert 'pip install ".[gone]"' in gone.detail
