import type { Datum } from '../../../../shared/types/datum.ts';
import {
  BOOLEAN,
  INTEGER,
  SMALLINT,
  TEXT_LIST,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import type { PgColumn, PostgresCatalog } from '../../../postgres/catalog.ts';
import type { PgClass } from '../../../postgres/objects.ts';
import { postgresTypeOf, typeModifier } from '../../../postgres/types.ts';
import { loadViewColumns } from '../load-details.ts';
import {
  always,
  rowOf,
  type SystemColumn,
  type SystemState,
  systemTable,
} from '../system-table.ts';
import { collationOf, storageOf } from './types.ts';

export function allColumns<Owner extends PgClass>(
  postgres: PostgresCatalog,
  owners: readonly Owner[],
) {
  return owners.flatMap((owner) =>
    postgres
      .columnsOf(owner)
      .map((column, at) => ({ owner, column, position: at + 1, type: postgresTypeOf(column) })),
  );
}

type OwnedColumn = ReturnType<typeof allColumns<PgClass>>[number];

function identityKind({ identity }: PgColumn): string {
  if (!identity) return '';
  return identity.byDefault ? 'd' : 'a';
}

const ATTRIBUTE_COLUMNS: readonly SystemColumn<OwnedColumn>[] = [
  ['attrelid', INTEGER, ({ owner }) => owner.oid],
  ['attname', VARCHAR, ({ column }) => column.name],
  ['atttypid', INTEGER, ({ type }) => type.oid],
  ['attlen', SMALLINT, ({ type }) => type.size],
  ['attnum', SMALLINT, ({ position }) => position],
  ['attndims', INTEGER, ({ type }) => (type.element ? 1 : 0)],
  ['atttypmod', INTEGER, ({ column }) => typeModifier(column)],
  ['attstorage', VARCHAR, ({ type }) => storageOf(type)],
  ['attnotnull', BOOLEAN, ({ column }) => column.required],
  ['atthasdef', BOOLEAN, ({ column }) => column.default !== undefined],
  ['attidentity', VARCHAR, ({ column }) => identityKind(column)],
  ['attcollation', INTEGER, ({ type }) => collationOf(type)],
  ...always(VARCHAR, '', 'attgenerated attcompression'),
  ...always(BOOLEAN, false, 'attisdropped atthasmissing'),
  ...always(BOOLEAN, true, 'attislocal'),
  ...always(INTEGER, -1, 'attstattarget'),
  ...always(INTEGER, 0, 'attinhcount'),
  ...always(TEXT_LIST, null, 'attacl attoptions attfdwoptions'),
];

/** This is by far the largest table, and psql reads it several times to describe one relation. */
const knownRows = new WeakMap<PgClass, Datum[][]>();

async function attributeRows(state: SystemState): Promise<Datum[][]> {
  await loadViewColumns(state);
  const { postgres } = state;
  return [...postgres.objects.classes.values()].flatMap((owner) => {
    const rows =
      knownRows.get(owner) ??
      allColumns(postgres, [owner]).map((each) => rowOf(each, ATTRIBUTE_COLUMNS, state));
    // A view's columns may follow files.
    if (owner.kind === 'index' || owner.definition.kind !== 'view') knownRows.set(owner, rows);
    return rows;
  });
}

const PG_ATTRIBUTE = {
  ...systemTable('pg_attribute', () => [], ATTRIBUTE_COLUMNS),
  rows: attributeRows,
};

const PG_ATTRDEF = systemTable('pg_attrdef', ({ postgres }) => postgres.objects.defaults, [
  ['oid', INTEGER, ({ oid }) => oid],
  ['adrelid', INTEGER, ({ table }) => table.oid],
  ['adnum', SMALLINT, ({ position }) => position],
  ['adbin', VARCHAR, ({ text }) => text],
]);

export const COLUMN_TABLES = [PG_ATTRIBUTE, PG_ATTRDEF];
