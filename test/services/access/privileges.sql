-- One statement a line, for PostgreSQL and Shoal alike. "@name" goes on as that user.
-- Roles
CREATE USER ann
CREATE USER bob PASSWORD 'b'
CREATE ROLE staff
CREATE ROLE boss CREATEROLE LOGIN
CREATE GROUP team WITH USER bob
CREATE ROLE cold NOINHERIT LOGIN IN ROLE staff
CREATE ROLE ann
CREATE ROLE public
CREATE ROLE pg_x
CREATE ROLE twice LOGIN NOLOGIN
GRANT staff TO team
GRANT bob TO staff
GRANT nobody TO ann
@ann
SELECT current_user, session_user
CREATE ROLE x
ALTER ROLE ann PASSWORD 'new'
ALTER ROLE CURRENT_USER CREATEROLE
ALTER ROLE ann SUPERUSER
ALTER ROLE ann CONNECTION LIMIT 5
ALTER ROLE bob PASSWORD 'mine'
ALTER ROLE bob RENAME TO rob
DROP ROLE bob
GRANT staff TO ann
SET ROLE staff
SET ROLE nobody
@boss
CREATE ROLE x ADMIN ann
CREATE ROLE y SUPERUSER
ALTER ROLE admin PASSWORD 'mine'
ALTER ROLE x SUPERUSER
ALTER ROLE x RENAME TO xx
GRANT admin TO boss
DROP ROLE boss
DROP ROLE IF EXISTS nobody
@ann
GRANT xx TO bob
REVOKE ADMIN OPTION FOR xx FROM ann
REVOKE xx FROM bob
@admin
DROP ROLE xx
SELECT pg_has_role('bob', 'staff', 'usage'), pg_has_role('cold', 'staff', 'usage'), pg_has_role('cold', 'staff', 'member')
-- Schemas
CREATE SCHEMA s
CREATE SCHEMA AUTHORIZATION ann
CREATE TABLE s.t (k INT PRIMARY KEY, v VARCHAR)
CREATE TABLE s.u (k INT)
CREATE INDEX t_v ON s.t (v)
INSERT INTO s.t VALUES (1, 'a'), (2, 'b')
INSERT INTO s.u VALUES (1)
GRANT SELECT ON s.u TO PUBLIC
@ann
CREATE TABLE public.mine (k INT)
CREATE SCHEMA more
SELECT * FROM s.u
SET search_path = s, public
SELECT * FROM u
SELECT current_schema
SET search_path = "$user", public
CREATE TABLE own AS SELECT 7 AS k
SELECT * FROM ann.own
CREATE TEMP TABLE scratch (k INT)
INSERT INTO scratch VALUES (1)
DROP TABLE scratch
DROP SCHEMA s CASCADE
COMMENT ON SCHEMA s IS 'mine'
ALTER SCHEMA s OWNER TO ann
@admin
GRANT USAGE ON SCHEMA s TO ann, staff
GRANT SELECT ON SCHEMA s TO ann
GRANT USAGE ON s.t TO ann
GRANT FLY ON s.t TO ann
REVOKE TEMP ON DATABASE dev FROM PUBLIC
-- Each kind of statement, with no privilege
@ann
CREATE TEMP TABLE scratch (k INT)
SELECT * FROM s.u
SELECT count(*) FROM s.t
SELECT k FROM s.u WHERE k IN (SELECT k FROM s.t)
WITH t AS (SELECT 1) SELECT * FROM t
EXPLAIN SELECT * FROM s.t
EXPLAIN DELETE FROM s.t
EXPLAIN INSERT INTO s.t VALUES (3, 'c')
INSERT INTO s.t VALUES (3, 'c')
UPDATE s.t SET v = 'c'
DELETE FROM s.t
DELETE FROM s.t WHERE false
MERGE INTO s.t USING s.u ON t.k = u.k WHEN MATCHED THEN DELETE
TRUNCATE s.t
COPY s.t TO STDOUT
COPY s.u TO STDOUT
COPY s.u TO '/nowhere/u.csv'
COPY ann.own FROM '/nowhere/u.csv'
CREATE TABLE s.more (k INT)
CREATE VIEW s.more AS SELECT 1
CREATE TABLE copied AS SELECT * FROM s.t
CREATE TABLE alike (LIKE s.t)
CREATE TABLE child (k INT REFERENCES s.t)
CREATE INDEX ON s.t (k)
DROP INDEX s.t_v
ALTER TABLE s.t ADD COLUMN w INT
ALTER TABLE s.t RENAME TO w
ALTER TABLE s.t OWNER TO ann
COMMENT ON TABLE s.t IS 'mine'
COMMENT ON COLUMN s.t.k IS 'mine'
DROP TABLE s.t
VACUUM s.t
ANALYZE s.t
GRANT SELECT ON s.t TO ann
GRANT SELECT ON s.u TO bob
BEGIN
LOCK s.u IN ACCESS SHARE MODE
LOCK s.u
ROLLBACK
BEGIN
DECLARE c CURSOR FOR SELECT * FROM s.t
ROLLBACK
PREPARE early AS SELECT count(*) FROM s.t
EXECUTE early
-- To read the old row needs SELECT
@admin
GRANT INSERT, UPDATE, DELETE ON s.t TO ann
@ann
INSERT INTO s.t VALUES (3, 'c')
INSERT INTO s.t SELECT k + 10, v FROM s.t
UPDATE s.t SET v = 'z'
UPDATE s.t SET v = v || 'z'
UPDATE s.t SET v = 'y' WHERE k = 1
UPDATE s.t SET v = 'y' FROM s.u
UPDATE s.t SET v = t.v || 'y' FROM s.u
UPDATE s.t SET v = (SELECT max(u.k + t.k) FROM s.u)
DELETE FROM s.t WHERE k = 9
DELETE FROM s.t WHERE EXISTS (SELECT 1 FROM s.u WHERE u.k = t.k)
DELETE FROM s.t USING s.u WHERE u.k = 9
MERGE INTO s.t USING s.u ON t.k = u.k WHEN MATCHED THEN DELETE
BEGIN
LOCK s.t
LOCK s.t IN ACCESS SHARE MODE
ROLLBACK
@admin
GRANT SELECT, REFERENCES ON s.t TO ann
REVOKE DELETE ON s.t FROM ann
@ann
EXECUTE early
MERGE INTO s.t USING s.u ON t.k = u.k WHEN MATCHED THEN UPDATE SET v = 'm'
MERGE INTO s.t USING s.u ON t.k = u.k WHEN MATCHED THEN DELETE
CREATE TABLE child (k INT REFERENCES s.t)
DROP TABLE child
-- Views
CREATE VIEW ann.v AS SELECT k, current_user AS who FROM s.t WHERE k = 1
GRANT USAGE ON SCHEMA ann TO bob
@bob
SELECT * FROM ann.v
@ann
GRANT SELECT ON ann.v TO team
@bob
SELECT * FROM ann.v
SELECT * FROM ann.v, s.t
CREATE OR REPLACE VIEW ann.v AS SELECT 1 AS k
@admin
REVOKE SELECT ON s.t FROM ann
SELECT * FROM ann.v
@ann
EXECUTE early
CREATE VIEW ann.sly AS SELECT * FROM s.t
SELECT * FROM ann.sly
@admin
ALTER VIEW ann.v OWNER TO admin
@bob
SELECT * FROM ann.v
-- Inheritance and SET ROLE
@admin
GRANT SELECT ON ALL TABLES IN SCHEMA s TO staff
@bob
SELECT count(*) FROM s.t
@cold
SELECT count(*) FROM s.t
SET ROLE staff
SELECT current_user, session_user, count(*) FROM s.t
RESET ROLE
BEGIN
SET ROLE staff
ROLLBACK
SELECT current_user
BEGIN
SET LOCAL ROLE staff
SELECT current_user
COMMIT
SELECT current_user
-- Grant options
@admin
GRANT SELECT ON s.t TO PUBLIC WITH GRANT OPTION
GRANT TRUNCATE ON s.t TO ann WITH GRANT OPTION
@ann
GRANT ALL ON s.t TO bob WITH GRANT OPTION
@bob
GRANT TRUNCATE ON s.t TO ann WITH GRANT OPTION
GRANT TRUNCATE ON s.t TO cold
@admin
REVOKE TRUNCATE ON s.t FROM bob
REVOKE TRUNCATE ON s.t FROM ann
SELECT has_table_privilege('cold', 's.t', 'truncate'), has_table_privilege('bob', 's.t', 'insert')
REVOKE GRANT OPTION FOR TRUNCATE ON s.t FROM ann CASCADE
SELECT has_table_privilege('cold', 's.t', 'truncate'), has_table_privilege('ann', 's.t', 'truncate')
-- Transactions
BEGIN
CREATE ROLE brief
GRANT SELECT ON s.t TO brief
SAVEPOINT p
REVOKE SELECT ON s.t FROM brief
SET ROLE brief
ROLLBACK TO p
SELECT current_user = session_user
SELECT has_table_privilege('brief', 's.t', 'select')
ROLLBACK
DROP ROLE brief
BEGIN READ ONLY
GRANT SELECT ON s.t TO boss
ROLLBACK
-- Default privileges
ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT SELECT, INSERT ON TABLES TO boss
ALTER DEFAULT PRIVILEGES FOR ROLE ann GRANT SELECT ON TABLES TO boss
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO boss
ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT USAGE ON SCHEMAS TO boss
CREATE TABLE s.later (k INT)
CREATE VIEW s.seen AS SELECT 1
CREATE TABLE public.elsewhere (k INT)
CREATE SCHEMA fresh
@ann
ALTER DEFAULT PRIVILEGES FOR ROLE bob GRANT SELECT ON TABLES TO ann
ALTER DEFAULT PRIVILEGES REVOKE DELETE ON TABLES FROM ann
CREATE TABLE ann.later (k INT)
DELETE FROM ann.later
GRANT DELETE ON ann.later TO ann
DELETE FROM ann.later
@admin
SELECT n.nspname, relname, has_table_privilege('boss', c.oid, 'select'), has_table_privilege('boss', c.oid, 'insert') FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relname IN ('later', 'seen', 'elsewhere', 't') ORDER BY 1, 2
SELECT has_schema_privilege('boss', 'fresh', 'usage'), has_schema_privilege('boss', 's', 'usage')
-- Owners
CREATE TABLE ann.guest (k INT)
GRANT staff TO ann
@ann
DROP TABLE ann.guest
ALTER TABLE ann.own OWNER TO bob
ALTER TABLE ann.own OWNER TO staff
GRANT CREATE ON SCHEMA ann TO staff
ALTER TABLE ann.own OWNER TO staff
ALTER SCHEMA ann OWNER TO staff
@bob
ALTER TABLE ann.own RENAME TO ours
@admin
DROP ROLE ann
DROP ROLE boss
DROP OWNED BY boss
DROP ROLE boss
REASSIGN OWNED BY ann TO bob
DROP ROLE ann
DROP OWNED BY ann
DROP ROLE ann
SELECT schemaname, tablename, tableowner FROM pg_tables WHERE schemaname IN ('ann', 's') ORDER BY 1, 2
DROP OWNED BY bob
DROP OWNED BY bob CASCADE
ALTER GROUP team DROP USER bob
DROP USER bob
SELECT rolname, rolcanlogin, rolinherit FROM pg_roles WHERE rolname IN ('ann', 'bob', 'cold', 'staff', 'team') ORDER BY 1
