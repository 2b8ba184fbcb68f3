import { BOOLEAN, INTEGER, SMALLINT, VARCHAR } from '../../../../shared/types/sql-type.ts';
import { TEXT_LIST } from '../../../functions/emitters.ts';
import type { PgColumn, PostgresCatalog } from '../../../postgres/catalog.ts';
import type { PgClass } from '../../../postgres/objects.ts';
import { postgresTypeOf, typeModifier } from '../../../postgres/types.ts';
import { loadViewColumns } from '../load-details.ts';
import { always, type SystemState, systemTable } from '../system-table.ts';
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

async function attributes(state: SystemState) {
  await loadViewColumns(state);
  return allColumns(state.postgres, [...state.postgres.objects.classes.values()]);
}

function identityKind({ identity }: PgColumn): string {
  if (!identity) return '';
  return identity.byDefault ? 'd' : 'a';
}

const PG_ATTRIBUTE = systemTable('pg_attribute', attributes, [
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
]);

const PG_ATTRDEF = systemTable('pg_attrdef', ({ postgres }) => postgres.objects.defaults, [
  ['oid', INTEGER, ({ oid }) => oid],
  ['adrelid', INTEGER, ({ table }) => table.oid],
  ['adnum', SMALLINT, ({ position }) => position],
  ['adbin', VARCHAR, ({ text }) => text],
]);

export const COLUMN_TABLES = [PG_ATTRIBUTE, PG_ATTRDEF];
