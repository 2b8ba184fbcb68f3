"""Prints, as JSON, what ODBC, psycopg and SQLAlchemy find in the catalog."""

import glob
import json
import os

import psycopg
import psycopg.types
import pyodbc
import sqlalchemy

port = os.environ["PGPORT"]


def odbc():
    [driver] = glob.glob("/usr/lib/*/odbc/psqlodbcw.so")
    source = f"Driver={driver};Server=127.0.0.1;Port={port};Database=dev;Uid=admin"
    cursor = pyodbc.connect(source, autocommit=True).cursor()

    def rows(result, width=None):
        return [list(row)[:width] for row in result.fetchall()]

    # After the standard's 18 columns, the driver adds some with OIDs.
    return {
        "tables": rows(cursor.tables(schema="shop")),
        "columns": rows(cursor.columns(schema="shop", table="customers"), 18),
        "kinds": rows(cursor.columns(table="kinds"), 18),
        "primary keys": rows(cursor.primaryKeys("orders", schema="shop")),
        "foreign keys": rows(cursor.foreignKeys(foreignTable="orders", foreignSchema="shop")),
        "statistics": rows(cursor.statistics("customers", schema="shop")),
    }


def type_lookups():
    with psycopg.connect(host="127.0.0.1", port=port, user="admin", dbname="dev") as connection:
        names = ["integer", "text", "timestamptz", "numeric", "uuid", "hstore_"]
        found = [psycopg.types.TypeInfo.fetch(connection, name) for name in names]
        return [info and [info.name, info.oid, info.array_oid, info.regtype] for info in found]


def reflection(driver):
    engine = sqlalchemy.create_engine(f"postgresql+{driver}://admin@127.0.0.1:{port}/dev")
    inspector = sqlalchemy.inspect(engine)
    found = {"schemas": inspector.get_schema_names(), "enums": inspector.get_enums()}
    for schema in [None, "shop"]:
        found[schema or "default"] = {
            "tables": sorted(inspector.get_table_names(schema)),
            "views": inspector.get_view_names(schema),
            "sequences": inspector.get_sequence_names(schema),
            "has orders": inspector.has_table("orders", schema),
        }
    for schema, table in [("shop", "customers"), ("shop", "orders"), (None, "Order Lines"), (None, "kinds")]:
        found[table] = {
            "columns": inspector.get_columns(table, schema),
            "primary key": inspector.get_pk_constraint(table, schema),
            "foreign keys": inspector.get_foreign_keys(table, schema),
            "indexes": inspector.get_indexes(table, schema),
            "unique": inspector.get_unique_constraints(table, schema),
            "checks": inspector.get_check_constraints(table, schema),
            "comment": inspector.get_table_comment(table, schema),
        }
    everything = sqlalchemy.MetaData()
    everything.reflect(engine, schema="shop", views=True)
    found["reflected"] = {name: table.columns.keys() for name, table in everything.tables.items()}
    return found


answers = {"odbc": odbc(), "psycopg": type_lookups(), "sqlalchemy": reflection("psycopg")}
print(json.dumps(answers, default=repr))
