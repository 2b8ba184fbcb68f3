"""Talks to the leader at argv[1] with pyarrow, and prints a line for each check that has passed."""

import datetime as dt
import decimal
import json
import re
import sys
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.flight as flight

URL = sys.argv[1]

# The manual's example defines `client`, `field`, `command` and `fetch`.
manual = Path(__file__).parents[3].joinpath("docs/clients.md").read_text()
exec(re.search(r"```python\n(.*?)```", manual, re.S)[1].replace("grpc://127.0.0.1:50051", URL))


def query(sql):
    return fetch(command("CommandStatementQuery", field(1, sql.encode())))


def first_field(message, at=0):
    """The bytes of the field that starts at `at`, and where the next one starts."""
    size, shift = 0, 0
    while True:
        at += 1
        size, shift = size | (message[at] & 127) << shift, shift + 7
        if message[at] < 128:
            return message[at + 1 : at + 1 + size], at + 1 + size


def put(descriptor, table, rows_per_batch=None):
    writer, reader = client.do_put(descriptor, table.schema)
    with writer:
        writer.write_table(table, rows_per_batch)
        writer.done_writing()
        return reader.read()


def execute(sql, parameters):
    request = command("ActionCreatePreparedStatementRequest", field(1, sql.encode())).command
    [result] = client.do_action(flight.Action("CreatePreparedStatement", request))
    envelope = result.body.to_pybytes()
    handle, _ = first_field(first_field(envelope, first_field(envelope)[1])[0])
    statement = command("CommandPreparedStatementQuery", field(1, handle))
    put(statement, parameters)
    return fetch(statement)


def ingestion(name):
    create_or_append = field(1, b"\x08\x01\x10\x02")
    return command("CommandStatementIngest", create_or_append + field(2, name.encode()))


def same(got, expected):
    assert got == expected, f"{got} is not {expected}"


def failure(work):
    try:
        work()
    except pa.ArrowException as error:
        return re.search(r"SQLSTATE: (\w+)", str(error))[1]


def one_and_null(types):
    return pa.table({f"C {n}": pa.array([value, None], type) for n, (type, value) in enumerate(types)})


SPAN = pa.MonthDayNano([-14, 3, -1000])
EVERY_TYPE = one_and_null([
    (pa.int32(), 2**31 - 1),
    (pa.bool_(), True),
    (pa.int16(), -(2**15)),
    (pa.int64(), 2**53 + 1),
    (pa.float32(), 0.1),
    (pa.float64(), float("-inf")),
    (pa.decimal128(38, 2), decimal.Decimal("-" + "9" * 36 + ".99")),
    (pa.decimal128(4, 2), decimal.Decimal("-2.50")),
    (pa.string(), "\ufeffé😀"),
    (pa.binary(), b"\x00\xff"),
    (pa.date32(), -1),
    (pa.time64("us"), 86_399_999_999),
    (pa.timestamp("us"), -1),
    (pa.timestamp("us", "UTC"), 2**53 + 1),
    (pa.timestamp("ns"), -1),
    (pa.month_day_nano_interval(), SPAN),
    (pa.uuid(), uuid.UUID(int=2**127 + 1).bytes),
    (pa.list_(pa.int64()), [1, None]),
    (pa.struct([("Select", pa.list_(pa.string())), ("b", pa.date32())]), {"Select": ["'"], "b": 1}),
    (pa.map_(pa.string(), pa.month_day_nano_interval()), [("k, =", SPAN)]),
])

put(ingestion("Every type"), EVERY_TYPE)
same(query('FROM "Every type" ORDER BY 1'), EVERY_TYPE)
print("every type is stored and read")

marks = ", ".join(f'? AS "{name}"' for name in EVERY_TYPE.column_names)
for row in (EVERY_TYPE.slice(0, 1), EVERY_TYPE.slice(1, 1)):
    same(execute(f"SELECT {marks}", row), row)
print("every type is a parameter")

put(ingestion("others"), one_and_null([
    (pa.uint8(), 255),
    (pa.uint64(), 2**64 - 1),
    (pa.large_string(), "large"),
    (pa.string_view(), "a view of more than twelve bytes"),
    (pa.dictionary(pa.int8(), pa.string()), "coded"),
    (pa.timestamp("s"), 1),
    (pa.large_list(pa.int8()), [1, 2]),
    (pa.list_(pa.float64(), 2), [0.5, None]),
    (pa.null(), None),
]))
same([list(row.values()) for row in query("FROM others ORDER BY 1").to_pylist()], [
    [255, 2**64 - 1, "large", "a view of more than twelve bytes", "coded",
     dt.datetime(1970, 1, 1, 0, 0, 1), [1, 2], [0.5, None], None],
    [None] * 9,
])
print("other Arrow types are converted")

numbers = range(130_000)
many = pa.table({"n": numbers, "text": [None if n % 7 == 0 else f"é{n}" for n in numbers]})
put(ingestion("many"), many, 9999)
same(query("FROM many ORDER BY n"), many)
print("many batches are loaded")

tables = fetch(command("CommandGetTables", field(3, b"%y%") + field(4, b"TABLE")))
same(tables["table_name"].to_pylist(), ["Every type", "many"])
print("tables are listed")

late = pa.table({"t": pa.array([0, 2**62], pa.timestamp("s"))})
same(failure(lambda: put(ingestion("never"), late, 1)), "22003")
not_text = pa.table({"t": pa.array([b"\xff"]).view(pa.string())})
same(failure(lambda: put(ingestion("never"), not_text)), "22021")
same(failure(lambda: query("FROM never")), "42P01")
same(query("SELECT 1 AS n").to_pylist(), [{"n": 1}])
print("it goes on after errors")

session = flight.FlightCallOptions(headers=[client.authenticate_basic_token("admin", "")])


def chunks(sql):
    info = client.get_flight_info(command("CommandStatementQuery", field(1, sql.encode())), session)
    return list(client.do_get(info.endpoints[0].ticket, session))


chunks("PRAGMA enable_profiling = 'json'")
for sql in ['FROM "Every type"', "INSERT INTO many VALUES (1, 'one')"]:
    last = chunks(sql)[-1]
    last.data.validate(full=True)
    same([last.data.num_rows, json.loads(last.app_metadata.to_pybytes())["sql"]], [0, sql])
print("profiles come as metadata")
