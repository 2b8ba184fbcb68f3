import { BOOLEAN, INTEGER, TEXT_LIST, VARCHAR } from '../../../../shared/types/sql-type.ts';
import { THE_DATABASE } from '../../../access/permissions.ts';
import { aclOf } from '../../../postgres/acl.ts';
import { DATABASE_OID, OIDS } from '../../../postgres/oids.ts';
import { UTF8_ENCODING } from '../../../postgres/types.ts';
import { always, systemTable } from '../system-table.ts';

const PG_DATABASE = systemTable('pg_database', () => [THE_DATABASE], [
  ...always(INTEGER, DATABASE_OID, 'oid'),
  ['datname', VARCHAR, ({ name }) => name],
  ['datdba', INTEGER, (it, { postgres, rights }) => postgres.roleOid(rights.ownerOf(it))],
  ...always(INTEGER, UTF8_ENCODING, 'encoding'),
  ...always(VARCHAR, 'c', 'datlocprovider'),
  ...always(BOOLEAN, false, 'datistemplate'),
  ...always(BOOLEAN, true, 'datallowconn'),
  ...always(INTEGER, -1, 'datconnlimit'),
  ...always(INTEGER, OIDS.defaultTablespace, 'dattablespace'),
  ...always(VARCHAR, 'C', 'datcollate datctype'),
  ...always(VARCHAR, null, 'daticulocale'),
  ['datacl', TEXT_LIST, (it, { postgres }) => aclOf(postgres, it)],
]);

const PG_TABLESPACE = systemTable('pg_tablespace', () => ['pg_default'], [
  ...always(INTEGER, OIDS.defaultTablespace, 'oid'),
  ['spcname', VARCHAR, (name) => name],
  ...always(INTEGER, OIDS.administrator, 'spcowner'),
  ...always(TEXT_LIST, null, 'spcacl spcoptions'),
]);

const PG_SETTINGS = systemTable('pg_settings', ({ settings }) => settings.show().rows, [
  ['name', VARCHAR, ([name]) => name],
  ['setting', VARCHAR, ([, value]) => value],
  ...always(VARCHAR, null, 'unit'),
  ['short_desc', VARCHAR, ([, , description]) => description],
]);

export const SERVER_TABLES = [PG_DATABASE, PG_TABLESPACE, PG_SETTINGS];
