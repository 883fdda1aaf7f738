"""The samples under bundles/ are frozen. If one stops opening, mend the code."""

import gzip
import json
import shutil

import jsonschema
import pytest

from espressogym.spec.release import Head, Inventory, Selection
from espressogym.spec.shipped import shipped
from espressogym.store.blobs import BlobStore
from espressogym.store.bundles import Bundle
from espressogym.store.cases import open_case
from espressogym.store.releases import open_selection
from espressogym.store.remote import pin_of
from espressogym.store.schemas import FOLDER, RECORDS, schema_of

V1 = shipped("bundles/v1")


def read(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("name", RECORDS)
def test_the_schema_is_current(name):
    remedy = "Run: python -m espressogym.store.schemas"
    assert read(FOLDER / f"{name}.schema.json") == schema_of(name), remedy


@pytest.mark.parametrize("name", sorted(RECORDS.keys() - {"companion"}))
def test_the_samples_fit_their_schemas(name):
    (path,) = V1.rglob(f"{name}.json")
    schema = read(FOLDER / f"{name}.schema.json")
    jsonschema.validate(read(path), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(read(path) | {"typo": 1}, schema)


def test_the_first_bundle_format_opens(store, cli):
    assert cli("verify", V1 / "bundle").returncode == 0
    case = open_case(V1 / "bundle/cases/notes.create/case.json", store)
    assert (case.terminal.id, case.terminal.after) == ("saved", "typed")
    assert Bundle(V1 / "bundle").bundled(case.id).trace.values == {"title": "Café"}


def test_the_first_release_format_can_be_pulled(tmp_path, host):
    """The sample is kept as text, so its files are zipped and pinned here."""

    def add(value):
        data = gzip.compress(json.dumps(value).encode())
        (tmp_path / pin_of(data, "gz").path).write_bytes(data)
        return pin_of(data, "gz")

    sample = V1 / "release"
    shutil.copytree(V1 / "bundle/blobs", tmp_path / "blobs")
    shard = add(read(sample / "shard.json"))
    catalog = add(read(sample / "catalog.json") | {"shards": [shard.model_dump()]})
    selection = Selection.read(sample / "selection.json")
    assert selection.catalog == Head.read(sample / "release.json").catalog
    assert selection.catalog in Inventory.read(sample / "inventory.json").files
    path = tmp_path / "selection.json"
    selection.model_copy(update={"catalog": catalog, "release": "."}).write(path)
    (ready,) = open_selection(path, BlobStore(host), mirror=None, out=None)
    assert len(Bundle(ready.bundle).verify()) == 1
