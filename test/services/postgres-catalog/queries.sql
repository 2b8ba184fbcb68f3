-- Each paragraph is a case, named by its comment. Shoal must print what PostgreSQL prints.

-- regclass reads and writes names as the search path has them
SELECT 'kinds'::regclass, 'SHOP.Orders'::regclass, '"Order Lines"'::regclass::text,
  'dev.public.kinds'::regclass, regclass 'pg_class', 'pg_class'::regclass::oid, 0::regclass, 99::regclass;
SELECT oid::regclass, oid::regclass::text || '!', oid::regclass::text::regclass = oid, pg_table_is_visible(oid)
FROM pg_class WHERE relnamespace IN ('shop'::regnamespace, 'public'::regnamespace) ORDER BY relname;
SELECT to_regclass('orders'), to_regclass('shop.orders'), to_regclass(NULL), to_regrole('ann'), to_regnamespace('no');
SET search_path = shop, public;
CREATE TEMP TABLE customers (a int);
SELECT 'shop.orders'::regclass, 'shop.customers'::regclass, 'customers'::regclass, current_schemas(false);
CREATE TEMP TABLE noted (name text, n bigint);
INSERT INTO noted SELECT oid::regclass, oid::regclass FROM pg_class WHERE relname = 'pg_class';
INSERT INTO noted VALUES ('pg_type'::regclass, 1);
SELECT * FROM noted ORDER BY n;
SELECT format('%s has %s', conrelid::regclass, conname) FROM pg_constraint WHERE contype = 'f' AND connamespace <> 11 ORDER BY 1;

-- regtype and format_type
SELECT 'int'::regtype, 'INT8'::regtype, 'varchar(3)'::regtype, 'timestamp  with time zone'::regtype::oid,
  'decimal(5, 2)[]'::regtype, 'pg_catalog._text'::regtype, 1114::regtype, to_regtype('nothing');
SELECT format_type(t, m) FROM (VALUES (1043, 14), (1043, -1), (1042, 5), (1042, -1), (1042, NULL), (1700, 786438),
  (1700, -1), (1231, 786438), (1015, 7), (23, NULL), (NULL, 1), (0, 0)) v(t, m) ORDER BY t, m;

-- types are as drivers know them
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typelem, typarray, typdelim, typstorage,
  typinput = 'pg_catalog.array_in'::regproc AS is_array
FROM pg_type WHERE oid IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 'kinds'::regclass AND attnum > 0) ORDER BY oid;

-- names that do not exist
SELECT 'nothing'::regclass;
SELECT 'nothing'::regtype;
SELECT 'nothing'::regnamespace;
SELECT 'nothing'::regrole;
SELECT (relname || '_')::regclass FROM pg_class WHERE relname = 'kinds';
SELECT has_table_privilege('nobody', 'kinds', 'select');
SELECT has_table_privilege('kinds', 'usage');
SELECT has_database_privilege('nowhere', 'connect');
SELECT pg_get_viewdef();

-- privileges of each role
SELECT rolname, relname, has_table_privilege(r.oid, c.oid, 'SELECT') AS reads,
  has_table_privilege(rolname, c.oid::regclass::text, 'insert, update') AS writes,
  has_table_privilege(rolname, c.oid, 'select with grant option') AS grants,
  has_schema_privilege(rolname, relnamespace, 'USAGE') AS enters, has_schema_privilege(rolname, 'public', 'create') AS creates,
  has_database_privilege(rolname, 'dev', 'TEMP') AS temp, pg_has_role(rolname, 'readers', 'MEMBER') AS member
FROM pg_roles r, pg_class c WHERE rolname IN ('admin', 'ann', 'readers') AND relname IN ('kinds', 'orders', 'big_orders') ORDER BY 1, 2;
SELECT has_schema_privilege('public', 'public', 'usage'), has_table_privilege('public', 'kinds', 'select'), 0::regrole;
SELECT usename, usesuper FROM pg_user WHERE usename IN ('admin', 'ann', 'readers') ORDER BY 1;
SELECT groname, grolist = ARRAY['ann'::regrole::oid] AS has_ann FROM pg_group WHERE groname = 'readers';

-- information_schema shows a user only what is theirs to see
SET ROLE ann;
SELECT current_user, session_user, current_role, current_catalog, current_schema, has_column_privilege('kinds', 'yes', 'insert');
SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema IN ('shop', 'public') ORDER BY 1, 2;
SELECT table_name, count(*) FROM information_schema.columns WHERE table_schema IN ('shop', 'public') GROUP BY 1 ORDER BY 1;
SELECT table_name FROM information_schema.views WHERE table_schema = 'shop';
SELECT * FROM information_schema.role_table_grants WHERE table_schema IN ('shop', 'public') ORDER BY table_name, privilege_type;
SELECT role_name FROM information_schema.enabled_roles ORDER BY 1;
SELECT attname FROM pg_attribute WHERE attrelid = 'shop.big_orders'::regclass AND attnum > 0 ORDER BY attnum;

-- information_schema's tables and columns
SELECT schema_name, schema_owner FROM information_schema.schemata WHERE schema_name IN ('shop', 'public') ORDER BY 1;
SELECT table_catalog, table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN ('shop', 'public') ORDER BY 2, 3;
SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length,
  character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, udt_name, is_identity
FROM information_schema.columns WHERE table_schema IN ('shop', 'public') ORDER BY 1, 3;
SELECT * FROM information_schema.view_table_usage WHERE view_schema = 'shop';

-- information_schema's keys
SELECT constraint_name, table_name, constraint_type FROM information_schema.table_constraints
WHERE table_schema IN ('shop', 'public') AND constraint_type <> 'CHECK' ORDER BY 1;
SELECT * FROM information_schema.key_column_usage WHERE table_schema IN ('shop', 'public') ORDER BY constraint_name, ordinal_position;
SELECT * FROM information_schema.constraint_column_usage WHERE table_schema = 'shop' ORDER BY constraint_name, column_name;
SELECT * FROM information_schema.referential_constraints ORDER BY constraint_name;

-- the catalog follows a transaction's changes, through views too
BEGIN;
CREATE TABLE base (a int GENERATED BY DEFAULT AS IDENTITY (START WITH 5 INCREMENT BY 2), b varchar(5));
CREATE VIEW lower_view AS SELECT a, b FROM base;
COMMENT ON COLUMN lower_view.b IS 'Short';
SELECT table_name, column_name, character_maximum_length, identity_generation, identity_start, identity_increment,
  col_description(table_name::text::regclass, ordinal_position::int)
FROM information_schema.columns WHERE table_name IN ('base', 'lower_view') ORDER BY 1, 2;
CREATE OR REPLACE VIEW lower_view AS SELECT a, b, 1 AS c FROM base;
SELECT attname FROM pg_attribute WHERE attrelid = 'lower_view'::regclass AND attnum > 0 ORDER BY attnum;
ROLLBACK;
SELECT to_regclass('base');

-- keys, indexes and dependencies
SELECT indexrelid::regclass, indkey, indkey[0], indkey[-1], indkey::text, array_lower(indkey, 1), array_upper(indkey, 1),
  pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 1, true)
FROM pg_index WHERE indrelid = 'shop.orders'::regclass;
SELECT k.* FROM pg_index, information_schema._pg_expandarray(indkey) k WHERE indrelid = 'shop.orders'::regclass ORDER BY n;
SELECT * FROM pg_indexes WHERE schemaname = 'shop' ORDER BY indexname;
SELECT classid::regclass, refobjsubid, deptype FROM pg_depend
WHERE refobjid = 'shop.orders'::regclass AND classid IN ('pg_rewrite'::regclass, 'pg_constraint'::regclass) ORDER BY 1, 2, 3;
SELECT obj_description('shop.customers'::regclass), obj_description('shop.customers'::regclass, 'pg_namespace'), col_description('shop.customers'::regclass, 2);

-- the rest of what clients write
SELECT 'ab' OPERATOR(pg_catalog.~) '^a' COLLATE pg_catalog.default, 1 OPERATOR(pg_catalog.+) 2 * 3, 1 OPERATOR(=) 1, 'x'::name, '7'::oid, 'r'::"char";
SELECT x FROM unnest('{b,A,"null",NULL}'::text[]) x ORDER BY x COLLATE "C";
SELECT array_lower(a, 1), array_upper(a, 1), array_upper(a, 2) FROM (VALUES (ARRAY[5, 6]), ('{}'), (NULL)) v(a) ORDER BY 1;
SELECT generate_subscripts(a, 1), unnest(a) FROM (VALUES (ARRAY[5, 6]), ('{}'), (NULL)) v(a) ORDER BY 1;
SELECT json_build_object('a"', 1, 2, NULL, 'c', 'x''y', 'd', true), json_build_array(1, 'a', NULL), json_build_object();
SELECT pg_size_pretty(n) FROM (VALUES (0), (10239), (10240), (10485247), (10485248), (-123456789), (9007199254740991)) v(n) ORDER BY n;
SELECT version() LIKE 'PostgreSQL 15.%', pg_backend_pid() > 0, pg_is_in_recovery(), pg_encoding_to_char(6), pg_my_temp_schema();
