"""What psycopg 3 and 2 make of a server, a line at a time."""

import io

import psycopg
import psycopg2
from psycopg.types.json import Json

EVERY_TYPE = "SELECT * FROM every_type ORDER BY id"


def plain(value):
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return bytes(value) if isinstance(value, memoryview) else value


with psycopg.connect() as connection:
    tables = "SELECT table_name FROM information_schema.tables WHERE table_schema = %s ORDER BY 1"
    print("tables", connection.execute(tables, ["public"]).fetchall())
    picked = "SELECT id FROM every_type WHERE big > %s AND id = ANY(%s) AND words <> %s ORDER BY id"
    for _ in range(7):  # It prepares a statement on its sixth run.
        rows = connection.execute(picked, [2**53, [0, 1, 2], ""]).fetchall()
    print("picked", rows)

    for binary in (False, True):
        cursor = connection.cursor(binary=binary).execute(EVERY_TYPE)
        names, rows = [column.name for column in cursor.description], cursor.fetchall()
        print("every type", *rows, sep="\n")
        # The last three columns are JSON.
        sent = [(*row[:-3], *(None if v is None else Json(v) for v in row[-3:])) for row in rows]
        # As binary, a str is declared to be text, which `nanos` does not take.
        marks = ", ".join("%b" if binary and name != "nanos" else "%t" for name in names)
        connection.cursor().executemany(f"INSERT INTO twin VALUES ({marks})", sent)
        print("sent back", *connection.execute("SELECT * FROM twin ORDER BY id"), sep="\n")
        connection.rollback()

    try:
        connection.execute("SELECT 1 / (id - %s) FROM every_type", [1])
    except psycopg.errors.DivisionByZero as error:
        print("error", error.sqlstate, connection.info.transaction_status.name)
    connection.rollback()

    with connection.cursor().copy("COPY twin (id, words, bytes) FROM STDIN") as copy:
        copy.write_row((1, "a\tb", b"\x00\xff"))
    with connection.cursor("named") as cursor:
        cursor.execute("SELECT id, words, bytes FROM twin WHERE id > %s", [0])
        print("cursor", cursor.fetchmany(5))
    connection.rollback()

connection = psycopg2.connect("")
connection.set_session(isolation_level="REPEATABLE READ")
with connection.cursor() as cursor:
    cursor.execute(EVERY_TYPE)
    for row in cursor:
        print(plain(row))
    cursor.copy_from(io.StringIO("1\tx\n"), "twin", columns=("id", "words"))
    cursor.execute("SELECT words FROM twin WHERE id = %s AND %s = %s::bytea", (1, b"\x00\xff", "\\x00ff"))
    print("psycopg2", cursor.fetchall())
connection.close()
print("went on")
