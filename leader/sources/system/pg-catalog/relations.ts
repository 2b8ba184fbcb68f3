import {
  BOOLEAN,
  INTEGER,
  REAL,
  SMALLINT,
  TEXT_LIST,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import { TEMPORARY_SCHEMA } from '../../../catalog/objects.ts';
import { aclOf } from '../../../postgres/acl.ts';
import { commentOn, securableOf } from '../../../postgres/catalog.ts';
import { viewText } from '../../../postgres/definitions.ts';
import type { PgClass } from '../../../postgres/objects.ts';
import { ACCESS_METHODS, OIDS } from '../../../postgres/oids.ts';
import { loadCommentedViews } from '../load-details.ts';
import { always, remembered, type SystemState, systemTable } from '../system-table.ts';
import { allColumns } from './columns.ts';

const RELKINDS = { table: 'r', system: 'r', view: 'v', index: 'i' } as const;

const kindOf = (object: PgClass) => (object.kind === 'index' ? 'index' : object.definition.kind);
const hasIndexes = ({ oid }: PgClass, { postgres }: SystemState) =>
  Boolean(postgres.objects.indexesOf.get(oid)?.length);

function accessMethod(object: PgClass): number {
  if (object.kind === 'index') return ACCESS_METHODS[object.method];
  return object.definition.kind === 'table' ? ACCESS_METHODS.iceberg : 0;
}

const PG_NAMESPACE = systemTable(
  'pg_namespace',
  ({ postgres }) => [...postgres.objects.schemas.values()],
  [
    ['oid', INTEGER, ({ oid }) => oid],
    ['nspname', VARCHAR, ({ name }) => name],
    ['nspowner', INTEGER, (schema, { postgres }) => postgres.ownerOid(schema)],
    ['nspacl', TEXT_LIST, ({ definition }, { postgres }) => aclOf(postgres, definition)],
  ],
);

const PG_CLASS = systemTable('pg_class', ({ postgres }) => [...postgres.objects.classes.values()], [
  ['oid', INTEGER, ({ oid }) => oid],
  ['relname', VARCHAR, ({ name }) => name],
  ['relnamespace', INTEGER, ({ schema }) => schema.oid],
  ['relowner', INTEGER, (it, { postgres }) => postgres.ownerOid(it)],
  ['relam', INTEGER, accessMethod],
  ['relhasindex', BOOLEAN, hasIndexes],
  ['relpersistence', VARCHAR, ({ schema }) => (schema.name === TEMPORARY_SCHEMA ? 't' : 'p')],
  ['relkind', VARCHAR, (it) => RELKINDS[kindOf(it)]],
  // To count a view's columns would take binding it.
  [
    'relnatts',
    SMALLINT,
    (it, { postgres }) => (kindOf(it) === 'view' ? null : postgres.columnsOf(it).length),
  ],
  ['relhasrules', BOOLEAN, (it) => kindOf(it) === 'view'],
  // PostgreSQL keeps a foreign key with triggers, and psql looks for one only where there are some.
  ['relhastriggers', BOOLEAN, ({ oid }, { postgres }) => postgres.objects.linked.has(oid)],
  ['relreplident', VARCHAR, (it) => (kindOf(it) === 'table' ? 'd' : 'n')],
  [
    'relacl',
    TEXT_LIST,
    (it, { postgres }) => (it.kind === 'index' ? null : aclOf(postgres, securableOf(it))),
  ],
  // As PostgreSQL says "not known".
  ['reltuples', REAL, (it) => (it.kind === 'index' ? 0 : -1)],
  ...always(INTEGER, 0, 'reltype reloftype relfilenode reltablespace relpages reltoastrelid'),
  ...always(SMALLINT, 0, 'relchecks'),
  ...always(BOOLEAN, false, 'relisshared relhassubclass relispartition'),
  ...always(BOOLEAN, false, 'relrowsecurity relforcerowsecurity'),
  ...always(BOOLEAN, true, 'relispopulated'),
  ...always(TEXT_LIST, null, 'reloptions'),
  ...always(VARCHAR, null, 'relpartbound'),
]);

const PG_TABLES = systemTable(
  'pg_tables',
  ({ postgres }) => postgres.objects.relations.filter((each) => kindOf(each) !== 'view'),
  [
    ['schemaname', VARCHAR, ({ schema }) => schema.name],
    ['tablename', VARCHAR, ({ name }) => name],
    ['tableowner', VARCHAR, (it, { postgres }) => postgres.ownerName(it)],
    ...always(VARCHAR, null, 'tablespace'),
    ['hasindexes', BOOLEAN, hasIndexes],
    ...always(BOOLEAN, false, 'hasrules hastriggers rowsecurity'),
  ],
);

const PG_VIEWS = systemTable('pg_views', ({ postgres }) => postgres.objects.views, [
  ['schemaname', VARCHAR, ({ schema }) => schema.name],
  ['viewname', VARCHAR, ({ name }) => name],
  ['viewowner', VARCHAR, (it, { postgres }) => postgres.ownerName(it)],
  ['definition', VARCHAR, ({ definition }) => viewText(definition)],
]);

function comments({ postgres }: SystemState) {
  const { schemas, relations } = postgres.objects;
  const ofObjects = [...schemas.values(), ...relations].flatMap((object) => {
    const text = commentOn(object);
    const table = 'schema' in object ? OIDS.pg_class : OIDS.pg_namespace;
    return text === undefined ? [] : [{ oid: object.oid, table, position: 0, text }];
  });
  const ofColumns = allColumns(postgres, relations).flatMap(({ owner, position, column }) =>
    column.comment === undefined
      ? []
      : [{ oid: owner.oid, table: OIDS.pg_class, position, text: column.comment }],
  );
  return [...ofObjects, ...ofColumns];
}

const PG_DESCRIPTION = systemTable(
  'pg_description',
  async (state) => {
    await loadCommentedViews(state);
    return comments(state);
  },
  [
    ['objoid', INTEGER, ({ oid }) => oid],
    ['classoid', INTEGER, ({ table }) => table],
    ['objsubid', INTEGER, ({ position }) => position],
    ['description', VARCHAR, ({ text }) => text],
  ],
);

export const RELATION_TABLES = [
  PG_NAMESPACE,
  remembered(PG_CLASS),
  PG_TABLES,
  PG_VIEWS,
  PG_DESCRIPTION,
];
