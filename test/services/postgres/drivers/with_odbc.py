"""What PostgreSQL's ODBC driver makes of a server, a line at a time."""

import glob
import os

import pyodbc

# This driver manager is conda's, and does not look in Debian's folder.
[driver] = glob.glob("/usr/lib/*/odbc/psqlodbcw.so")
connection = pyodbc.connect(
    f"Driver={driver};Server=127.0.0.1;Database=dev;Uid=admin;BoolsAsChar=0;"
    f"Port={os.environ['PGPORT']}"
)
cursor = connection.cursor()
print("tables", [(row.table_name,) for row in cursor.tables(schema="public")])
print("columns", [(row.column_name, row.type_name) for row in cursor.columns("every_type")])
picked = "SELECT id FROM every_type WHERE big > ? AND words <> ? ORDER BY id"
print("picked", [tuple(row) for row in cursor.execute(picked, 2**53, "")])

rows = cursor.execute("SELECT * FROM every_type ORDER BY id").fetchall()
print("every type", *rows, sep="\n")
names = "id, flag, big, twice, wide, words, bytes, day, moment"
for row in cursor.execute(f"SELECT {names} FROM every_type").fetchall():
    cursor.execute(f"INSERT INTO twin ({names}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
print("sent back", *cursor.execute(f"SELECT {names} FROM twin ORDER BY id"), sep="\n")

try:
    cursor.execute("SELECT 1 / (id - ?) FROM every_type", 1).fetchall()
except pyodbc.DataError as error:
    print("error", error.args[0])
# The driver has rolled back to a savepoint of its own.
print("kept", cursor.execute("SELECT count(*) FROM twin").fetchval())
connection.rollback()
print("went on")
