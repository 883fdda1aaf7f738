"""JSON Schemas of the stored formats. Run this module to write them anew under bundles/."""

import json

from espressogym.spec.artifact import Companion
from espressogym.spec.case import Case
from espressogym.spec.files import write_atomically
from espressogym.spec.manifest import EpisodeMapping, Manifest, Receipts
from espressogym.spec.record import Record
from espressogym.spec.release import Catalog, Head, Inventory, Selection, Shard
from espressogym.spec.shipped import shipped
from espressogym.spec.trace import Trace

FOLDER = shipped("bundles/v1/schemas")
RECORDS: dict[str, type[Record]] = {
    "manifest": Manifest,
    "case": Case,
    "receipts": Receipts,
    "trace": Trace,
    "mapping": EpisodeMapping,
    "companion": Companion,
    "release": Head,
    "catalog": Catalog,
    "shard": Shard,
    "inventory": Inventory,
    "selection": Selection,
}


def schema_of(name: str) -> dict[str, object]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **RECORDS[name].model_json_schema()}


if __name__ == "__main__":
    for each in RECORDS:
        text = json.dumps(schema_of(each), indent=2) + "\n"
        write_atomically(FOLDER / f"{each}.schema.json", text.encode())
