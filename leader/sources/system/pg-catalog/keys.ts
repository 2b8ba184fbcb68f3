import {
  BOOLEAN,
  INTEGER,
  SMALLINT,
  type SqlType,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import { VECTOR } from '../../../postgres/alias-types.ts';
import { indexText } from '../../../postgres/definitions.ts';
import type { PgConstraint, PgIndex } from '../../../postgres/objects.ts';
import { ACCESS_METHODS } from '../../../postgres/oids.ts';
import { always, remembered, systemTable } from '../system-table.ts';

const POSITIONS: SqlType = { kind: 'list', element: SMALLINT };
const CONTYPES = { primaryKey: 'p', unique: 'u', foreignKey: 'f' } as const;

const zeros = ({ columns }: PgIndex) => columns.map(() => 0);
const ifForeign = (code: string) => (key: PgConstraint) => (key.references ? code : ' ');

const PG_CONSTRAINT = systemTable(
  'pg_constraint',
  ({ postgres }) => [...postgres.objects.constraints.values()],
  [
    ['oid', INTEGER, ({ oid }) => oid],
    ['conname', VARCHAR, ({ name }) => name],
    ['connamespace', INTEGER, ({ schema }) => schema.oid],
    ['contype', VARCHAR, ({ kind }) => CONTYPES[kind]],
    ['conrelid', INTEGER, ({ table }) => table.oid],
    ['conindid', INTEGER, ({ index }) => index?.oid ?? 0],
    ['confrelid', INTEGER, ({ references }) => references?.table.oid ?? 0],
    // NO ACTION, and MATCH SIMPLE.
    ['confupdtype', VARCHAR, ifForeign('a')],
    ['confdeltype', VARCHAR, ifForeign('a')],
    ['confmatchtype', VARCHAR, ifForeign('s')],
    ['conkey', POSITIONS, ({ columns }) => columns],
    ['confkey', POSITIONS, ({ references }) => references?.columns],
    ...always(BOOLEAN, false, 'condeferrable condeferred'),
    ...always(BOOLEAN, true, 'convalidated conislocal connoinherit'),
    ...always(INTEGER, 0, 'contypid conparentid coninhcount'),
    ...always(VARCHAR, null, 'conbin'),
  ],
);

const PG_INDEX = systemTable('pg_index', ({ postgres }) => postgres.objects.indexes, [
  ['indexrelid', INTEGER, ({ oid }) => oid],
  ['indrelid', INTEGER, ({ table }) => table.oid],
  ['indnatts', SMALLINT, ({ columns }) => columns.length],
  ['indnkeyatts', SMALLINT, ({ columns }) => columns.length],
  ['indisunique', BOOLEAN, ({ key }) => key !== undefined],
  ['indisprimary', BOOLEAN, ({ key }) => key === 'primaryKey'],
  ['indkey', VECTOR, ({ columns }) => columns],
  ['indcollation', VECTOR, zeros],
  ['indclass', VECTOR, zeros],
  ['indoption', VECTOR, zeros],
  ...always(BOOLEAN, true, 'indimmediate indisvalid indisready indislive'),
  ...always(BOOLEAN, false, 'indnullsnotdistinct indisexclusion indisclustered indisreplident'),
  ...always(VARCHAR, null, 'indexprs indpred'),
]);

const PG_INDEXES = systemTable('pg_indexes', ({ postgres }) => postgres.objects.indexes, [
  ['schemaname', VARCHAR, ({ schema }) => schema.name],
  ['tablename', VARCHAR, ({ table }) => table.name],
  ['indexname', VARCHAR, ({ name }) => name],
  ...always(VARCHAR, null, 'tablespace'),
  ['indexdef', VARCHAR, (index) => indexText(index)],
]);

const PG_AM = systemTable('pg_am', () => Object.entries(ACCESS_METHODS), [
  ['oid', INTEGER, ([, oid]) => oid],
  ['amname', VARCHAR, ([name]) => name],
  ['amtype', VARCHAR, ([name]) => (name === 'iceberg' ? 't' : 'i')],
]);

export const KEY_TABLES = [PG_CONSTRAINT, PG_INDEX, PG_INDEXES, PG_AM].map(remembered);
