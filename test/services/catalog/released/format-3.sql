-- What was run to make format-3.tar.gz, with the cluster secret "released" and a PostgreSQL on that
-- port. It is a record: the archive is never made again.
CREATE SECRET login (TYPE postgres, HOST '127.0.0.1', PORT 41095, USER 'admin', PASSWORD 'released');
CREATE SECRET ice (TYPE iceberg, TOKEN 'released');
ATTACH 'dbname=dev' AS crm (TYPE postgres, SECRET login, SSLMODE disable, READ_ONLY);
CREATE USER ann;
GRANT SELECT ON DATABASE crm TO ann;
CREATE VIEW short AS SELECT k FROM crm.t;
