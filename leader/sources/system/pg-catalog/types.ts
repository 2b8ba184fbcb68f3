import {
  BOOLEAN,
  INTEGER,
  SMALLINT,
  TEXT_LIST,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import { REGPROC } from '../../../postgres/alias-types.ts';
import { OIDS } from '../../../postgres/oids.ts';
import {
  INPUT_FUNCTIONS,
  inputFunctionOf,
  POSTGRES_TYPES,
  type PostgresType,
} from '../../../postgres/types.ts';
import { always, systemTable } from '../system-table.ts';

export function collationOf(type: PostgresType): number {
  return (type.element ?? type).category === 'S' ? OIDS.defaultCollation : 0;
}

/** How PostgreSQL would store it, which psql shows. */
export function storageOf({ name, size }: PostgresType): string {
  if (name === 'numeric') return 'm';
  return size < 0 ? 'x' : 'p';
}

const PG_TYPE = systemTable('pg_type', () => POSTGRES_TYPES, [
  ['oid', INTEGER, ({ oid }) => oid],
  ['typname', VARCHAR, ({ name }) => name],
  ['typlen', SMALLINT, ({ size }) => size],
  ['typbyval', BOOLEAN, ({ size }) => size > 0 && size <= 8],
  ['typcategory', VARCHAR, ({ category }) => category],
  ['typelem', INTEGER, ({ element }) => element?.oid ?? 0],
  ['typarray', INTEGER, ({ arrayOid }) => arrayOid ?? 0],
  ['typinput', REGPROC, (type) => inputFunctionOf(type).oid],
  ['typstorage', VARCHAR, storageOf],
  ['typcollation', INTEGER, collationOf],
  ...always(INTEGER, OIDS.systemSchema, 'typnamespace'),
  ...always(INTEGER, OIDS.administrator, 'typowner'),
  ...always(VARCHAR, 'b', 'typtype'),
  ...always(VARCHAR, ',', 'typdelim'),
  ...always(BOOLEAN, true, 'typisdefined'),
  ...always(BOOLEAN, false, 'typnotnull'),
  ...always(INTEGER, 0, 'typrelid typbasetype typndims'),
  ...always(INTEGER, -1, 'typtypmod'),
  ...always(VARCHAR, null, 'typdefault typdefaultbin'),
  ...always(TEXT_LIST, null, 'typacl'),
]);

/** Only what `pg_type` refers to: drivers tell an array by its input function. */
const PG_PROC = systemTable('pg_proc', () => INPUT_FUNCTIONS, [
  ['oid', INTEGER, ({ oid }) => oid],
  ['proname', VARCHAR, ({ name }) => name],
  ['prorettype', INTEGER, ({ result }) => result],
  ...always(INTEGER, OIDS.systemSchema, 'pronamespace'),
  ...always(INTEGER, OIDS.administrator, 'proowner'),
  ...always(VARCHAR, 'f', 'prokind'),
  ...always(BOOLEAN, false, 'proretset'),
  ...always(SMALLINT, 1, 'pronargs'),
  ...always({ kind: 'list', element: INTEGER }, null, 'proargtypes proallargtypes'),
  ...always(TEXT_LIST, null, 'proargmodes proargnames proacl'),
]);

const PG_COLLATION = systemTable('pg_collation', () => ['default'], [
  ...always(INTEGER, OIDS.defaultCollation, 'oid'),
  ['collname', VARCHAR, (name) => name],
  ...always(INTEGER, OIDS.systemSchema, 'collnamespace'),
]);

export const TYPE_TABLES = [PG_TYPE, PG_PROC, PG_COLLATION];
