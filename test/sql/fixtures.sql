-- The tables of the result files. DuckDB runs this; Shoal reads each table from three Parquet files.

CREATE TABLE a AS FROM (VALUES (1), (2), (3)) AS t(k);
CREATE TABLE b AS FROM (VALUES (1), (NULL)) AS t(k);
CREATE TABLE c AS FROM (VALUES (0)) AS t(k);
CREATE TABLE vacant (k INTEGER, v VARCHAR);
CREATE TABLE numbers AS FROM (VALUES (-7), (0), (2), (0), (NULL), (1), (5)) AS t(x);

CREATE TABLE teams (id SMALLINT, name VARCHAR, budget DECIMAL(12, 2));
INSERT INTO teams VALUES
  (10, 'storage', 9000.00), (20, 'planner', 12000.50), (30, 'network', NULL),
  (40, 'unstaffed', 100.00), (NULL, 'unnumbered', 0.00);

CREATE TABLE staff (
  id INTEGER, name VARCHAR, team INTEGER, boss BIGINT,
  pay DECIMAL(8, 2), hired DATE, active BOOLEAN, score DOUBLE
);
INSERT INTO staff VALUES
  (1, 'Ada', 10, NULL, 5200.00, '2015-03-01', true, 4.5),
  (2, 'Ben', 20, 1, 4100.50, '2018-07-15', true, 3.25),
  (3, 'Cy', 10, 1, 4100.50, '2020-02-29', false, NULL),
  (4, 'Dee', 30, 2, NULL, '2021-12-31', NULL, 2.0),
  (5, 'Émile', NULL, 2, 2999.99, NULL, true, 3.25),
  (6, 'flo', 20, 2, 6100.00, '2018-07-15', false, -1.5),
  (7, NULL, 20, 6, 0.01, '1999-01-31', true, 0.0),
  (8, 'Hal', 99, 42, 3500.25, '2024-01-01', NULL, NULL);

-- Two row groups a file. `region` has a dictionary, `note` has none, `token` needs all 64 bits.
CREATE TABLE sales AS
SELECT
  i::INTEGER AS id,
  nullif(CASE WHEN i % 2 = 0 THEN 2 ELSE i % 11 END, 0)::INTEGER AS seller,
  ['north', 'south', 'east', 'west', NULL][1 + i * 7 % 5] AS region,
  'note ' || i * 7919 % 12007 AS note,
  (nullif(i * 37 % 1000, 13) * 0.25 - 20)::DECIMAL(9, 2) AS amount,
  (i % 9)::SMALLINT AS units,
  DATE '2023-01-01' + (i / 20)::INTEGER AS sold,
  (i::HUGEINT * 11400714819323198485 % 18446744073709551616 - 9223372036854775808)::BIGINT AS token
FROM range(12000) AS t(i);

-- For self-joins, which are nested loops when the optimiser's rules are off.
CREATE TABLE refunds AS FROM sales WHERE id % 7 = 0;

CREATE TABLE words AS FROM (VALUES
  (''), (' '), ('a'), ('A'), ('ab'), ('abc'), ('a_c'), ('a%c'), ('a\c'), ('a.c'), ('aXbXc'),
  ('é'), ('aéc'), ('a😀c'), ('a' || chr(10) || 'c'), (NULL)
) AS t(w);

CREATE TABLE entries AS
SELECT ['12', 'n/a', '-3', NULL][1 + i % 4] AS text, i % 4 <> 1 AS is_number FROM range(600) AS t(i);

CREATE TABLE wide (id INTEGER, big BIGINT, huge DECIMAL(38, 4), moment TIMESTAMP);
INSERT INTO wide VALUES
  (1, 9007199254740991, 0.0001, '1969-12-31 23:59:59.999999'),
  (2, 9007199254740992, 9999999999999999999999999999999999.9999, '1970-01-01 00:00:00'),
  (3, 9007199254740993, -9999999999999999999999999999999999.9999, '2255-06-05 23:47:34.740993'),
  (4, 9223372036854775807, 1844674407370955.1616, '9999-12-31 23:59:59.999999'),
  (5, -9223372036854775808, -922337203685477.5809, '0001-01-01 00:00:00'),
  (6, NULL, NULL, NULL);

CREATE TABLE floats (id INTEGER, x DOUBLE, r REAL);
INSERT INTO floats VALUES
  (1, '0', '-0'), (2, 'NaN', 'NaN'), (3, '-0', '0'), (4, 'Infinity', 'Infinity'),
  (5, 'NaN', 'NaN'), (6, '-Infinity', '-Infinity'), (7, '0.1', '0.1'), (8, NULL, NULL);

CREATE TABLE long_text AS FROM (VALUES ('a'), (repeat('a', 300) || 'z'), (repeat('a', 300))) AS t(s);

-- UTF-16 and UTF-8 order these two differently. The first file holds both.
CREATE TABLE astral AS FROM (VALUES ('～'), ('😀'), ('～'), ('z'), ('z'), (NULL)) AS t(s);

-- Parquet stores these as INT32, INT64 and FIXED_LEN_BYTE_ARRAY. The first file holds both values.
CREATE TABLE signed AS
SELECT d::DECIMAL(4, 2) AS d4, d::DECIMAL(18, 2) AS d18, d::DECIMAL(38, 2) AS d38
FROM (VALUES (-2.50), (7.25), (NULL), (NULL), (NULL), (NULL)) AS t(d);

CREATE TABLE "odd `table` ${x}" (
  "__proto__" VARCHAR, "constructor" INTEGER, "a""b'c`d" INTEGER, "${process.exit(1)}" INTEGER,
  "*/ throw 1; /*" INTEGER, "Mixed Case" INTEGER
);
INSERT INTO "odd `table` ${x}" VALUES
  ('__proto__', 1, 2, 3, 4, 5), ('constructor', 2, 3, 4, 5, 6), ('`${1 + 1}`', 3, 4, 5, 6, 7),
  ('"); throw 1; ("', 4, 5, 6, 7, 8), ('__proto__', 5, 6, 7, 8, 9), ('\''\', 6, 7, 8, 9, 10);

CREATE TABLE moments (id INTEGER, d DATE, t TIME, ts TIMESTAMP, tz TIMESTAMPTZ, ns TIMESTAMP_NS);
INSERT INTO moments VALUES
  (1, '2024-02-29', '13:14:15.25', '2024-02-29', '2024-02-29 01:00:00+01', '2024-02-29'),
  (2, '2024-02-29', '00:00:00', '2024-02-29', '2024-02-29 23:30:00-02', '2024-02-29 00:00:00.000000001'),
  (3, '1969-12-31', '23:59:59.999999', '1969-12-31 10:00:00.5', '1969-12-31 10:00:00.5', '1969-12-31 10:00:00.500000123'),
  (4, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE parcels (
  id INTEGER, token UUID, seal BLOB, sizes BIGINT[], tags VARCHAR[],
  sender STRUCT("Name" VARCHAR, home STRUCT(city VARCHAR, lat DOUBLE), since DATE),
  stops STRUCT(place VARCHAR, fee DECIMAL(6, 2))[], counts MAP(VARCHAR, INTEGER), notes MAP(INTEGER, VARCHAR[])
);
INSERT INTO parcels VALUES
  (1, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00\x01\xAAz', [1, -2, 9007199254740993], ['a b', 'c,d', ''],
    ('Ada', ('Oslo', 59.9), '2020-01-31'), [('dock', 1.50), ('it''s', NULL)], MAP {'a': 1, 'ab': 2}, MAP {7: ['x', NULL]}),
  (2, '00000000-0000-0000-0000-000000000000', '', [], ['null', NULL],
    ('Ben', NULL, NULL), [NULL], MAP {}, MAP {-1: [], 7: NULL}),
  (3, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'z', [NULL, 5], ['é'],
    (NULL, ('Oslo', -0.5), '1969-12-31'), [], MAP {'ab': NULL, 'b': 3}, MAP {}),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
