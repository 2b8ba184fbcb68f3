"""Writes Iceberg tables under the folder in argv[1], and prints what pyiceberg knows of them."""

import json
import sys
import time
from datetime import date, datetime, timedelta
from decimal import Decimal
from os.path import getsize
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import manifest, transforms
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.typedef import Record
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType

root, cases = sys.argv[1], json.loads(sys.argv[2])
catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{root}")
catalog.create_namespace("db")
facts = {}


def value_by_value(self, source):
    """pyiceberg transforms whole arrays only with a native library, which conda-forge lacks."""
    result = self.result_type(source)
    kind = pa.int32() if isinstance(self, transforms.TimeTransform) else schema_to_pyarrow(result)
    transform = self.transform(source)
    return lambda array: pa.array([transform(value) for value in array.to_pylist()], kind)


for kind in ["Bucket", "Truncate", "Year", "Month", "Day", "Hour"]:
    getattr(transforms, f"{kind}Transform").pyarrow_transform = value_by_value


def create(name, schema, partition=None, **properties):
    table = catalog.create_table(f"db.{name}", schema, f"file://{root}/{name}", properties=properties)
    if partition:
        with table.update_spec() as update:
            update.add_field(partition[0], transforms.parse_transform(partition[1]), "part")
    return table


def append(table, rows):
    table.append(pa.Table.from_pylist(rows, table.schema().as_arrow()))
    # Snapshots are told apart by their milliseconds.
    time.sleep(0.002)


def describe(table, **more):
    snapshots = [{"id": str(s.snapshot_id), "ms": s.timestamp_ms} for s in table.snapshots()]
    facts[table.name()[-1]] = {"location": table.metadata_location, "snapshots": snapshots, **more}


EVENTS = pa.schema([
    ("id", pa.int64()), ("n", pa.int32()), ("price", pa.decimal128(9, 2)), ("word", pa.string()),
    ("day", pa.date32()), ("moment", pa.timestamp("us")),
])
WORDS = ["iceberg", "icicle", "été", "étui", "i", "shoal"]


def event(i):
    step = i % 6
    return {
        "id": i, "n": i - 30, "price": Decimal(i - 30) / 4, "word": WORDS[step],
        "day": date(2022, 11, 30) + timedelta(days=step * step * 16),
        "moment": datetime(2023, 12, 31, 22, 59, 59, 999999) + timedelta(hours=step**3),
    }


ROWS = [event(i) for i in range(60)] + [{"id": 60}]

# Without metrics, only the partitions can prune.
for case in cases:
    partition = (case["column"], case["transform"])
    table = create(case["name"], EVENTS, partition, **{"write.metadata.metrics.default": "none"})
    append(table, ROWS)
    count = lambda where: len(list(table.scan(row_filter=where).plan_files()))
    describe(table, files=count("true"), kept=[count(where) for where in case["filters"]])

table = create("daily", EVENTS, ("day", "day"), **{"write.avro.compression-codec": "zstd"})
for step in range(6):
    append(table, ROWS[step:60:6])
manifests = table.current_snapshot().manifests(table.io)
describe(table, manifests=[manifest.manifest_path for manifest in manifests])

table = create("measured", EVENTS, **{"format-version": "1"})
for start in range(0, 60, 20):
    append(table, ROWS[start : start + 20])
describe(table)

describe(create("empty", EVENTS))

table = create("large", pa.schema([("id", pa.int64())]), **{"write.parquet.row-group-limit": "1000"})
table.append(pa.table({"id": range(12_000)}))
describe(table)

point = pa.struct([("x", pa.int32()), ("y", pa.string())])
table = create("evolved", pa.schema([
    ("id", pa.int32()), ("v", pa.string()), ("f", pa.float32()), ("d", pa.decimal128(5, 2)),
    ("p", point), ("ps", pa.list_(point)),
]), ("id", "bucket[2]"))
old = {"x": 1, "y": "gone"}
append(table, [{"id": i, "v": "old", "f": i / 2, "d": Decimal(-i), "p": old, "ps": [old, None]} for i in range(4)])
table.delete("id = 1")
with table.update_schema() as update:
    for path in ["v", "p.y", "ps.element.y"]:
        update.delete_column(path)
    update.update_column("id", LongType()).update_column("f", DoubleType())
    update.update_column("d", DecimalType(20, 2)).update_column("p.x", LongType())
with table.update_schema() as update:
    update.add_column("v", StringType()).add_column(("p", "y"), StringType())
    update.rename_column("f", "g").rename_column("ps.element.x", "z").move_first("d")
with table.update_spec() as update:
    update.remove_field("part").add_identity("v")
new = {"g": 0.1, "d": Decimal(10**15), "p": {"x": 2**40, "y": "new"}, "ps": [{"z": 7}]}
append(table, [{"id": 2**40 + i, "v": f"new{i}", **new} for i in range(2)])
describe(table)

plain = pa.table({"a": [1, 2], "b": ["x", "y"]})
table = create("mapped", plain.schema)
pq.write_table(plain, f"{root}/plain.parquet")
table.add_files([f"file://{root}/plain.parquet"])
with table.update_schema() as update:
    update.rename_column("a", "c")
with table.update_schema() as update:
    update.rename_column("b", "d")
describe(table)


def delete_equal(table, key):
    """pyiceberg writes no delete files, so this passes one off as data, in a manifest of deletes."""
    path = f"{root}/delete-{key}.parquet"
    pq.write_table(pa.Table.from_pylist([{"k": key}], schema_to_pyarrow(table.schema())), path)
    file = manifest.DataFile.from_args(
        content=manifest.DataFileContent.EQUALITY_DELETES, equality_ids=[1], file_path=path,
        file_format=manifest.FileFormat.PARQUET, partition=Record(), record_count=1,
        file_size_in_bytes=getsize(path),
    )
    file.spec_id = 0
    with patch.object(manifest.ManifestWriterV2, "content", lambda _: manifest.ManifestContent.DELETES):
        with table.transaction() as change, change.update_snapshot().fast_append() as snapshot:
            snapshot.append_data_file(file)


table = create("upserted", pa.schema([("k", pa.int64())]))
append(table, [{"k": 1}, {"k": 2}, {"k": None}])
delete_equal(table, 1)
append(table, [{"k": 1}])
delete_equal(table, None)
describe(table)

print(json.dumps(facts))
