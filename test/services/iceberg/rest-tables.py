"""What the tests of the REST catalog do through pyiceberg. It runs in the catalog's process."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.partitioning import _to_partition_representation as stored_form
from pyiceberg.schema import Schema
from pyiceberg.table.sorting import NullOrder, SortDirection, SortField, SortOrder
from pyiceberg.transforms import parse_transform
from pyiceberg.types import *

catalog.create_namespace('default')

TYPES = {
    'b': BooleanType(), 'i': IntegerType(), 'l': LongType(), 'f': FloatType(), 'd': DoubleType(),
    'small': DecimalType(7, 2), 'large': DecimalType(38, 10), 's': StringType(), 'bin': BinaryType(),
    'fix': FixedType(3), 'u': UUIDType(), 'day': DateType(), 't': TimeType(), 'ts': TimestampType(),
    'tz': TimestamptzType(), 'far': TimestampType(),
    'nest': StructType(NestedField(100, 'n', IntegerType())),
}


def create_typed(name, transforms, version):
    """A column of each type, partitioned by a transform for some of them."""
    schema = Schema(*[NestedField(at + 1, column, kind) for at, (column, kind) in enumerate(TYPES.items())])
    fields = [
        PartitionField(schema.find_field(column).field_id, 1000 + at, parse_transform(transform), f'{at} by {column}')
        for at, (column, transform) in enumerate(transforms.items())
    ]
    catalog.create_table(name, schema, partition_spec=PartitionSpec(*fields), properties={'format-version': version})


def create_numbers(name, **options):
    return catalog.create_table(name, Schema(NestedField(1, 'n', LongType())), **options)


def append_numbers(name, *numbers):
    catalog.load_table(name).append(pa.table({'n': pa.array(numbers, pa.int64())}))


def numbers(name):
    return sorted(catalog.load_table(name).scan().to_arrow()['n'].to_pylist())


def data_files(name):
    return [task.file for task in catalog.load_table(name).scan().plan_files()]


def rows_in(file):
    return pq.read_table(file.file_path.removeprefix('file://'))


def misplaced(name):
    """The values that pyiceberg's transforms put in another partition than their file's."""
    table = catalog.load_table(name)
    wrong = []
    for file in data_files(name):
        rows = rows_in(file).flatten()
        for at, field in enumerate(table.spec().fields):
            kind = table.schema().find_type(field.source_id)
            column = table.schema().find_column_name(field.source_id)
            for value in rows[column].to_pylist():
                held = stored_form(kind, value)
                expected = field.transform.transform(kind)(held)
                found = file.partition[at]
                if getattr(found, 'bytes', found) != getattr(expected, 'bytes', expected):
                    wrong.append(f'{column}: {value} is in {found}, not {expected}')
    return wrong


def strays(name):
    """The files in a table's folder that no snapshot names."""
    table = catalog.load_table(name)
    named = {file.file_path for file in data_files(name)}
    for snapshot in table.snapshots():
        named |= {snapshot.manifest_list, *[it.manifest_path for it in snapshot.manifests(table.io)]}
    found = Path(table.location().removeprefix('file://')).glob('*/*')
    return sorted(it.suffix for it in found if it.suffix != '.json' and f'file://{it}' not in named)


def after(interference):
    def fault(apply):
        interference()
        return apply()
    return fault


def answered(status, applies):
    def fault(apply):
        if applies:
            apply()
        raise Answer(status, 'a fault')
    return fault


def expires_unseen(name):
    """It succeeds, but another writer buries and expires it before it is looked up."""
    def fault(apply):
        snapshot = apply()['metadata']['current-snapshot-id']
        append_numbers(name, 2)
        catalog.load_table(name).maintenance.expire_snapshots().by_id(snapshot).commit()
        raise Answer(504, 'a fault')
    return fault


def arrives_late(apply):
    """It is given up, and then gets in just before the next attempt."""
    commit_faults.append(after(apply))
    raise Answer(504, 'a fault')
