"""Writes TPC-H's tables as Parquet files, and its queries, with DuckDB's built-in generator."""

import sys
from pathlib import Path

import duckdb

scale, tables, queries = float(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
database = duckdb.connect(
    config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
)
database.execute("SET enable_progress_bar = false")
database.execute(f"CALL dbgen(sf = {scale})")
for (name,) in database.execute("SHOW TABLES").fetchall():
    database.table(name).write_parquet(str(tables / f"{name}.parquet"))
for number, text in database.execute("SELECT query_nr, query FROM tpch_queries()").fetchall():
    (queries / f"q{number:02}.sql").write_text(text)
