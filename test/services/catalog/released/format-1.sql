-- What Shoal 0.1.0 ran to make format-1.tar.gz. It is a record: the archive is never made again.
CREATE SCHEMA shop;
CREATE TABLE shop.customers (id INTEGER PRIMARY KEY, name VARCHAR(8) NOT NULL UNIQUE) DISTSTYLE ALL;
INSERT INTO shop.customers VALUES (1, 'Ada'), (2, 'Björn');
CREATE TABLE shop.orders (
  id BIGINT IDENTITY(10, 5),
  buyer INTEGER DISTKEY REFERENCES shop.customers,
  status CHAR(2) DEFAULT 'N' ENCODE zstd,
  price DECIMAL(9, 2),
  note TEXT
) SORTKEY (price);
CREATE INDEX by_buyer ON shop.orders (buyer);
CREATE INDEX by_status ON shop.orders USING BITMAP (status);
INSERT INTO shop.orders (buyer, price, note) VALUES (1, 1.50, 'a'), (1, -2.25, 'b'), (2, 3, 'c');
SELECT now() AS before_changes;
DELETE FROM shop.orders WHERE id = 10;
UPDATE shop.orders SET status = 'OK' WHERE buyer = 2;
ALTER TABLE shop.orders DROP note, ADD note TEXT, ALTER price TYPE DECIMAL(12, 2);
CREATE VIEW sales (who, total) AS
  SELECT name, sum(price) FROM shop.orders JOIN shop.customers c ON c.id = buyer GROUP BY name;
CREATE VIEW late AS SELECT count(*) FROM shop.orders WITH NO SCHEMA BINDING;
ALTER TABLE shop.orders RENAME buyer TO customer;
COMMENT ON TABLE shop.orders IS 'What was sold';
CREATE TABLE gone AS SELECT 1 AS k;
DROP TABLE gone;
CREATE SECRET lake (TYPE s3, KEY_ID 'shoal-test-key', SECRET 'shoal/test+secret', SCOPE 's3://lake');
-- Here COMMENT ON SCHEMA shop ran 85 times, so that the log has a checkpoint with entries after it.
CREATE TABLE every_type AS SELECT
  true AS a, -1 AS b, 7::SMALLINT AS c, 9007199254740993 AS d, 1.5::REAL AS e,
  'NaN'::DOUBLE AS f, '-1234567890123456789012345678.0123456789'::DECIMAL(38, 10) AS g, 'ü😀' AS h,
  'a'::BLOB AS i, 'f79c3e09-677c-4bbd-a479-3f349cb785e7'::UUID AS j, DATE '1969-12-31' AS k,
  '23:59:59.999999'::TIME AS l, TIMESTAMP '1969-12-31 23:59:59.999999' AS m,
  '2024-01-01 12:00:00+00'::TIMESTAMPTZ AS n, '1970-01-01 00:00:01.000000002'::TIMESTAMP_NS AS o,
  INTERVAL '1 month 2 days 3 seconds' AS p, '[1, NULL]'::INTEGER[] AS q,
  '{a: 1, b: [x]}'::STRUCT(a INTEGER, b VARCHAR[]) AS r, '{a=1}'::MAP(VARCHAR, INTEGER) AS s;
INSERT INTO every_type DEFAULT VALUES;
ANALYZE every_type;
SET snapshot_retention = '0';
VACUUM every_type;
