-- What was run to make format-2.tar.gz. It is a record: the archive is never made again.
CREATE ROLE staff;
CREATE USER ann PASSWORD 'released' IN ROLE staff CONNECTION LIMIT 9 VALID UNTIL '2999-01-01';
CREATE SCHEMA shop AUTHORIZATION ann;
CREATE VIEW open AS SELECT 1 AS k;
CREATE VIEW closed AS SELECT 1 AS k;
GRANT SELECT ON open TO staff WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT INSERT ON TABLES TO staff;
GRANT READ ON PATH 's3://lake/open/' TO ann;
ALTER USER admin PASSWORD 'first';
