"""Writes the tables of the needle join into a folder: generate.py ROWS FOLDER."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

rows, folder = int(sys.argv[1]), sys.argv[2]
random = np.random.default_rng(1)


def pick(prefix, count):
    names = pa.array([f"{prefix} {number}" for number in range(count)])
    return names.take(random.integers(0, count, rows))


def numbered(prefix, limit):
    numbers = pa.array(random.integers(0, limit, rows)).cast(pa.string())
    return pc.binary_join_element_wise(prefix, numbers, " ")


def write(name, columns, repetitive):
    table = pa.table(columns)
    options = {"write_page_index": True, "max_rows_per_page": 2048, "use_dictionary": repetitive}
    pq.write_table(table, f"{folder}/{name}.parquet", **options)
    pq.write_table(table.take(random.permutation(rows)), f"{folder}/{name}-unsorted.parquet", **options)


ids = np.arange(rows)
people = {
    "id": ids,
    "name": numbered("person", 10**9),
    "born": random.integers(1930, 2020, rows, np.int32),
    "address_id": random.permutation(rows),
}
write("people", people, ["born"])
del people
write("addresses", {"id": ids, "street": numbered("street", 10**6), "city": pick("city", 1000)}, ["city"])
for count in (20, 1000):
    keys = pa.table({"id": random.choice(rows, count, replace=False)})
    pq.write_table(keys, f"{folder}/keys-{count}.parquet")
