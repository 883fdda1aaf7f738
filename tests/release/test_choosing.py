import json
import shutil
import subprocess
import sys
import threading

import pytest
from pyarrow import parquet

from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle
from espressogym.store.cases import open_case
from tests.store import synthetic

pytestmark = pytest.mark.usefixtures("host")


@pytest.fixture
def folder(bundle, release, tmp_path):
    bundle("notes", 4, via="compose", steps=7)
    bundle("shop", 4, devices=(synthetic.EMBEDDED, synthetic.EMULATOR))
    bundle("maps", 4, proven=False)
    release(shards=3)
    shutil.rmtree(tmp_path / "bundles")
    return tmp_path / "release"


def keys(cases):
    return [row.key for row in cases.rows]


def test_unproven_cases_come_only_when_asked_for(folder):
    assert len(open_cases(folder)) == 8
    assert len(open_cases(folder, unproven=True)) == 12


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"framework": "compose"}, 4),
        ({"framework": ["compose", "espresso"], "difficulty": "easy"}, 4),
        ({"device": "emulator"}, 4),
        ({"device": "embedded", "licence": "MIT"}, 8),
        ({"search": "CASE1 choose"}, 2),
        ({"name": ["case[01]", "owner/shop/*"]}, 6),
        ({"app": "org.example.shop", "project": "owner/notes"}, 0),
    ],
)
def test_filters_combine(folder, filters, count):
    assert len(open_cases(folder).filter(**filters)) == count


def test_a_typo_is_answered_with_what_exists(folder):
    with pytest.raises(EspressoGymError, match=r"no framework 'compos'. Try compose"):
        open_cases(folder).filter(framework="compos")
    with pytest.raises(EspressoGymError, match=r"no filter 'dificulty'. Try difficulty"):
        open_cases(folder).filter(dificulty="easy")


@pytest.mark.parametrize("count", [1, 2, 3, 20])
def test_workers_get_every_case_once_and_like_shares(folder, count):
    cases = open_cases(folder)
    shares = [cases.for_worker(index, count) for index in range(count)]
    assert [key for share in shares for key in keys(share)] == keys(cases)
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


def test_a_selection_brings_only_its_own_files_and_then_works_offline(folder, tmp_path, cli, host):
    selection = tmp_path / "selection.json"
    cli("browse", folder, "--app", "org.example.shop", "--name", "case1", "--export", selection)
    pulled = json.loads(cli("pull", selection, "--json").stdout)
    assert [case["key"] for case in pulled["cases"]] == ["owner/shop/case1"]
    assert len(list(host.cache_dir.glob("blobs/*.apk"))) == 2
    shutil.rmtree(folder)
    (ready,) = open_cases(selection)
    assert open_case(ready.config_path, BlobStore(host)).goal == pulled["cases"][0]["goal"]


def test_a_selection_outlives_its_release_and_takes_a_mirror(folder, tmp_path, bundle, release):
    selection = tmp_path / "selection.json"
    before = open_cases(folder)
    selection.write_bytes(b"\xef\xbb\xbf" + before.selection().to_bytes().replace(b"\n", b"\r\n"))
    bundle("shop", 1, steps=9)
    release()
    moved = folder.rename(tmp_path / "moved")
    after = open_cases(selection, mirror=str(moved))
    assert [ready.row for ready in after] == list(before.rows)
    assert len(open_cases(moved)) == 1


def test_a_selection_may_not_name_what_its_catalog_lacks(folder, tmp_path):
    path = tmp_path / "selection.json"
    edits = {"cases": ("owner/shop/nope",), "release": "release"}
    open_cases(folder).selection().model_copy(update=edits).write(path)
    with pytest.raises(EspressoGymError, match="'owner/shop/nope', which is not in the catalog"):
        open_cases(path)


def test_a_whole_pull_gives_sound_bundles_and_mends_them(folder, tmp_path, host):
    for out in (tmp_path / "out", None):
        ready = open_cases(folder, out=out).pull()[0]
        pulled = ready.bundle
        for path in (ready.config_path, *pulled.glob("blobs/*.apk")):
            path.write_bytes(b"damage")
        open_cases(folder, out=out).pull()
        assert len(Bundle(pulled).verify()) == 4


@pytest.mark.parametrize("kind", ["apk", "gz"])
def test_a_damaged_release_is_refused_and_nothing_of_it_is_kept(folder, host, kind):
    for path in folder.glob(f"blobs/*.{kind}"):
        path.write_bytes(path.read_bytes()[::-1])
    with pytest.raises(EspressoGymError, match="does not match its hash"):
        open_cases(folder).pull()
    assert not list(host.cache_dir.rglob(f"blobs/*.{kind}"))


def test_the_next_shard_is_made_ready_while_this_one_is_in_use(folder):
    cases, prepared, ready = open_cases(folder, unproven=True), [], threading.Semaphore(0)

    def prepare(coming, in_use):
        prepared.append((in_use[0].row.shard, [each.config_path.is_file() for each in coming]))
        ready.release()

    walk = cases.iterate(prepare)
    assert next(walk).row == cases.rows[0]
    assert ready.acquire(timeout=60)
    assert prepared == [(0, [True] * 4)]
    assert [each.row for each in walk] == list(cases.rows[1:])


def test_bundles_open_in_place_with_the_rows_of_their_release(bundle, release, tmp_path):
    made = bundle("notes")
    cases = open_cases(made.folder)
    assert cases.rows == release().table.cases
    assert cases.get("owner/notes/case2").config_path == made.config_path("case2")


def test_the_table_exports_as_parquet(folder, tmp_path, cli):
    path = tmp_path / "cases.parquet"
    listed = cli("browse", folder, "--device", "emulator", "--parquet", path, "--json")
    assert parquet.read_table(path).to_pylist() == json.loads(listed.stdout)["cases"]
    assert parquet.read_table(path)["devices"].to_pylist() == [["embedded", "emulator"]] * 4


def test_neither_releasing_nor_reading_needs_an_extra_a_parser_or_the_ledger(bundle, tmp_path):
    absent = ["fastembed", "numpy", "pyarrow", "sqlmodel", "tree_sitter"]
    start = f"import sys; sys.modules.update(dict.fromkeys({absent})); import espressogym.__main__"

    def run(*arguments):
        command = [sys.executable, "-c", start, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    folder = bundle("notes").folder
    assert run("release", folder, "--out", "release").returncode == 0
    assert run("pull", "release").stdout.count("case.json") == 3
    assert ".[parquet]" in run("browse", "release", "--parquet", "x").stderr
    assert ".[embeddings]" in run("release", folder, "--out", "x", "--embeddings").stderr
