"""Writes a TPC benchmark's tables as Parquet files, and its queries, with DuckDB's generators."""

import sys
from pathlib import Path

import duckdb

GENERATORS = {"tpch": "dbgen", "tpcds": "dsdgen"}

benchmark, scale = sys.argv[1], float(sys.argv[2])
tables, queries = Path(sys.argv[3]), Path(sys.argv[4])
# In memory, TPC-H at scale 10 would take 19 GB.
scratch = tables / "tables.duckdb"
database = duckdb.connect(
    str(scratch) if scale > 1 else ":memory:",
    config={
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": "6GB",
    },
)
database.execute("SET enable_progress_bar = false")
database.execute(f"CALL {GENERATORS[benchmark]}(sf = {scale})")
for (name,) in database.execute("SHOW TABLES").fetchall():
    database.table(name).write_parquet(str(tables / f"{name}.parquet"))
texts = database.execute(f"SELECT query_nr, query FROM {benchmark}_queries()").fetchall()
for number, text in texts:
    (queries / f"q{number:02}.sql").write_text(text)
database.close()
scratch.unlink(missing_ok=True)
