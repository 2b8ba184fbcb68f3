-- Runs unchanged on Shoal and on PostgreSQL.
CREATE SCHEMA shop;
CREATE TABLE shop.customers (
  id INTEGER PRIMARY KEY,
  email VARCHAR(80) NOT NULL UNIQUE,
  country CHAR(2),
  visits SMALLINT DEFAULT 0
);
CREATE TABLE shop.orders (
  customer INTEGER NOT NULL REFERENCES shop.customers (id),
  number BIGINT NOT NULL,
  total NUMERIC(12, 2),
  placed TIMESTAMPTZ DEFAULT now(),
  PRIMARY KEY (number, customer)
);
CREATE TABLE "Order Lines" (
  "order" BIGINT,
  "Customer" INTEGER,
  CONSTRAINT line_of_order FOREIGN KEY ("order", "Customer") REFERENCES shop.orders (number, customer)
);
CREATE TABLE kinds (
  yes BOOLEAN, small SMALLINT, whole INTEGER, big BIGINT, single REAL, twice DOUBLE PRECISION,
  exact NUMERIC(38, 9), words TEXT, bytes BYTEA, code UUID, born DATE, clock TIME, moment TIMESTAMP,
  instant TIMESTAMPTZ, span INTERVAL, numbers INTEGER[], tags TEXT[]
);
CREATE VIEW shop.big_orders AS SELECT customer, total FROM shop.orders WHERE total > 100;
COMMENT ON SCHEMA shop IS 'What we sell';
COMMENT ON TABLE shop.customers IS 'Who buys';
COMMENT ON COLUMN shop.customers.email IS 'Where it''s sent';
COMMENT ON VIEW shop.big_orders IS 'Over 100';
CREATE USER ann;
CREATE ROLE readers;
GRANT readers TO ann;
GRANT USAGE ON SCHEMA shop TO readers;
GRANT SELECT ON shop.orders TO readers;
GRANT SELECT, INSERT ON kinds TO ann;
ALTER DEFAULT PRIVILEGES FOR ROLE ann IN SCHEMA shop GRANT SELECT ON TABLES TO readers;
