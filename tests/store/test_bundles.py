import hashlib
import json
import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from espressogym.spec.errors import EspressoGymError
from espressogym.spec.manifest import BundlePath
from espressogym.spec.receipt import Gate
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle, write_bundle
from espressogym.store.cases import open_case
from espressogym.store.layout import seal_of
from tests.store import synthetic


@pytest.fixture
def bundle(tmp_path, store):
    return synthetic.bundle(tmp_path / "bundles", store, "notes")


def apk_of(bundle):
    return bundle.folder / "blobs" / bundle.case("case0").instrumentation.app.file.name


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def reseal(folder, change):
    """Edits the manifest as someone would who knows the format."""
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    data = json.dumps(manifest).encode()
    (folder / "manifest.json").write_bytes(data)
    (folder / "manifest.sha256").write_bytes(seal_of(hashlib.sha256(data).hexdigest()))


def test_the_name_follows_the_content(bundle, tmp_path, store):
    assert synthetic.bundle(tmp_path / "again", store, "notes").folder.name == bundle.folder.name
    assert synthetic.bundle(tmp_path / "again", store, "notes", 2).folder.name != bundle.folder.name


def test_a_copy_under_any_name_opens_with_an_empty_cache(bundle, tmp_path, host):
    copy = shutil.copytree(bundle.folder, tmp_path / "my copy")
    (copy / ".DS_Store").touch()
    assert len(Bundle(copy).verify()) == 3
    case = open_case(copy / "cases/case1/case.json", BlobStore(host))
    assert BlobStore(host).holds(case.instrumentation)
    assert (host.cache_dir / f"companions/{case.instrumentation.app.file.sha256}.json").is_file()


def test_the_notice_gives_the_licence_and_the_corresponding_source(tmp_path, store):
    patch = store.add_bytes(b"diff --git a/T.kt b/T.kt\n", "patch")
    case = synthetic.qualified(store, synthetic.case(synthetic.build(store, "a.b"), "one"))
    made = write_bundle(tmp_path, synthetic.provenance("notes", patch=patch), [case], store)
    notice = (made.folder / "NOTICE.txt").read_text()
    for fact in ("MIT", "Do as you like.", "example.org/owner/notes.git", "c" * 40, patch.name):
        assert fact in notice
    assert patch in made.blobs()
    assert made.bundled("one") == case


def test_damage_to_any_file_is_found(bundle):
    for path in [path for path in bundle.folder.rglob("*") if path.is_file()]:
        sound = path.read_bytes()
        for damage in (flip_a_byte, lambda file: file.write_bytes(b"{"), os.remove):
            damage(path)
            with pytest.raises(EspressoGymError, match=r"manifest|" + path.name):
                Bundle(bundle.folder).verify()
            path.write_bytes(sound)
    Bundle(bundle.folder).verify()


def test_damage_is_found_before_use_though_the_cache_is_warm(bundle, store):
    open_case(bundle.config_path("case0"), store)
    flip_a_byte(apk_of(bundle))
    with pytest.raises(EspressoGymError, match="does not match its hash"):
        open_case(bundle.config_path("case0"), store)


def test_an_edited_config_is_refused_in_its_bundle(bundle, store):
    path = bundle.config_path("case0")
    path.write_text(path.read_text().replace("Choose", "Select"))
    with pytest.raises(EspressoGymError, match=r"case\.json does not match"):
        open_case(path, store)


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../outside", 1, "no plain path inside"),
        ("/etc/hostname", 1, "no plain path inside"),
        ("blobs/../../outside", 1, "no plain path inside"),
        ("blobs\\..\\outside", 1, "no plain path inside"),
        ("blobs/huge.apk", 1 << 40, "larger than the limit of 2 GiB"),
    ],
)
def test_an_entry_that_leaves_or_is_oversized_is_refused_unread(bundle, name, size, cause):
    reseal(bundle.folder, lambda m: m["files"].update({name: {"sha256": "0" * 64, "size": size}}))
    with pytest.raises(EspressoGymError, match=cause):
        Bundle(bundle.folder)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab./\\\n\0-", max_size=8))
def test_no_accepted_path_leaves_its_folder(name):
    try:
        TypeAdapter(BundlePath).validate_python(name)
    except ValidationError:
        return
    assert os.path.normpath(f"/bundle/{name}") == f"/bundle/{name}"


def test_a_file_that_grew_is_refused_by_its_size(bundle):
    os.truncate(apk_of(bundle), 1 << 36)
    with pytest.raises(EspressoGymError, match="it has 68,719,476,736 bytes"):
        bundle.verify()


@pytest.mark.parametrize("name", ["blobs", "cases/case0/case.json", "manifest.json"])
def test_a_link_is_refused_even_to_the_right_content(bundle, tmp_path, name):
    (bundle.folder / name).rename(tmp_path / "outside")
    (bundle.folder / name).symlink_to(tmp_path / "outside")
    with pytest.raises(EspressoGymError, match="behind a link"):
        Bundle(bundle.folder).verify()


def test_a_pipe_is_refused_without_waiting_on_it(bundle):
    (bundle.folder / "NOTICE.txt").unlink()
    os.mkfifo(bundle.folder / "NOTICE.txt")
    with pytest.raises(EspressoGymError, match="not a plain file"):
        bundle.verify()


def test_an_added_file_is_refused(bundle):
    (bundle.folder / "blobs/extra.jar").touch()
    with pytest.raises(EspressoGymError, match=r"extra\.jar is not in the manifest"):
        bundle.verify()


def test_a_newer_format_asks_for_an_upgrade(bundle, cli):
    path = bundle.folder / "manifest.json"
    path.write_text(json.dumps({"format": 2, "something": "new"}))
    finished = cli("verify", bundle.folder)
    assert finished.returncode == 1
    assert "newer format. Upgrade" in finished.stderr


@pytest.mark.parametrize(
    "spoil",
    [
        lambda receipt: None,
        lambda receipt: receipt.model_copy(update={"passed": False}),
        lambda receipt: receipt.model_copy(update={"case_sha256": "1" * 64}),
        lambda receipt: receipt.model_copy(update={"device": synthetic.EMULATOR}),
    ],
)
def test_a_case_needs_every_gate_for_itself_on_one_device(tmp_path, store, spoil):
    sound = synthetic.qualified(store, synthetic.case(synthetic.build(store, "a.b"), "one"))
    receipts = [spoil(each) if each.gate is Gate.NO_OP else each for each in sound.receipts]
    case = replace(sound, receipts=tuple(filter(None, receipts)))
    with pytest.raises(EspressoGymError, match="no passing receipt for no-op"):
        write_bundle(tmp_path / "out", synthetic.provenance("notes"), [case], store)
    assert not list((tmp_path / "out").iterdir())


def test_writing_again_mends_a_damaged_bundle(bundle, tmp_path, store):
    flip_a_byte(apk_of(bundle))
    synthetic.bundle(tmp_path / "bundles", store, "notes")
    assert len(bundle.verify()) == 3
