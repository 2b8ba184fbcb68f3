"""Writes and reads frames with pandas, through SQLAlchemy and both psycopgs. Prints what came back, as JSON."""

import datetime
import json

import pandas
import sqlalchemy

FRAME = pandas.DataFrame(
    {
        "id": [1, 2, 9007199254740993],
        "small": pandas.array([7, None, -7], dtype="Int16"),
        "ratio": [0.1, None, 1e300],
        "Full Name": ["O'Brien", None, "Zoë 🐟 100%"],
        "ok": [True, False, True],
        "day": [datetime.date(2024, 2, 29), None, datetime.date(1969, 12, 31)],
        "seen": pandas.to_datetime(["2024-01-01 01:02:03.456789", None, "1999-12-31 23:59:59.000001"]),
        "sent": pandas.to_datetime(["2024-06-01 12:00:00+02:00", None, "2024-12-01 00:00:00+02:00"]),
    }
)


def shown(frame):
    return {"types": frame.dtypes.astype(str).to_dict(), "rows": frame.to_csv()}


def round_trips(driver):
    engine = sqlalchemy.create_engine(f"postgresql+{driver}://")
    found = {"written": [FRAME.to_sql("frame", engine)]}
    try:
        FRAME.to_sql("frame", engine)
    except ValueError as error:
        found["taken"] = str(error)
    found["table"] = shown(pandas.read_sql("frame", engine, index_col="index").sort_index())
    found["written"].append(FRAME.to_sql("frame", engine, if_exists="replace", index=False, method="multi"))
    found["written"].append(FRAME.to_sql("frame", engine, if_exists="append", index=False, chunksize=2))
    query = sqlalchemy.text("SELECT * FROM frame WHERE id >= :least ORDER BY id")
    found["query"] = shown(pandas.read_sql(query, engine, params={"least": 2}))
    found["chunks"] = [len(chunk) for chunk in pandas.read_sql("SELECT id FROM frame", engine, chunksize=4)]
    with engine.begin() as connection:
        FRAME.head(0).to_sql("empty", connection, schema="shop", index=False)
        found["empty"] = shown(pandas.read_sql_table("empty", connection, schema="shop"))
        connection.exec_driver_sql("DROP TABLE frame, shop.empty")
    return found


print(json.dumps({driver: round_trips(driver) for driver in ["psycopg", "psycopg2"]}))
