"""The case table as Parquet."""

from collections.abc import Sequence
from pathlib import Path

from espressogym.spec.errors import needing_extra
from espressogym.spec.files import replacing
from espressogym.spec.release import CaseRow


def write_parquet(rows: Sequence[CaseRow], path: Path) -> None:
    with needing_extra("parquet", "--parquet"):
        import pyarrow as pa
        from pyarrow import parquet
    # Stated, so that a column with no values has the same type in every export.
    types = {
        **dict.fromkeys(["steps", "size", "shard"], pa.int64()),
        **dict.fromkeys(["pass_rate", "seconds"], pa.float64()),
        **dict.fromkeys(["devices", "flags"], pa.list_(pa.string())),
        "proven": pa.bool_(),
    }
    names = [name for name in CaseRow.model_fields if name not in CaseRow.POSITIONS]
    schema = pa.schema([(name, types.get(name, pa.string())) for name in names])
    with replacing(path) as partial:
        parquet.write_table(pa.Table.from_pylist([row.plain() for row in rows], schema), partial)
