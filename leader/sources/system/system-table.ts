import { assert } from '../../../shared/errors/assert.ts';
import type { Datum } from '../../../shared/types/datum.ts';
import { packNested } from '../../../shared/types/nested-datums.ts';
import { isFloat, type SqlType, scaleOf } from '../../../shared/types/sql-type.ts';
import type { Rights } from '../../access/rights.ts';
import type { AttachedTables } from '../../attach/attached-tables.ts';
import { type Relation, SYSTEM_SCHEMA, type ViewDefinition } from '../../catalog/objects.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import type { Observed } from '../../cluster/cluster-figures.ts';
import type { PostgresCatalog } from '../../postgres/catalog.ts';
import type { PgObjects } from '../../postgres/objects.ts';
import type { Names } from '../../session/names.ts';
import type { ResultColumn } from '../../session/session.ts';
import type { Settings } from '../../session/settings.ts';

/** What a system table may look at. */
export interface SystemState extends Observed {
  /** Of the current user. */
  readonly rights: Rights;
  readonly transaction: Transaction;
  readonly names: Names;
  readonly attachedTables: AttachedTables;
  readonly postgres: PostgresCatalog;
  readonly settings: Settings;
  /** Binds the view, which may open its files. */
  viewColumns(view: ViewDefinition): Promise<readonly ResultColumn[]>;
}

/** A table whose rows the leader works out for each statement that reads it. */
export interface SystemTable {
  readonly kind: 'system';
  readonly schema: string;
  readonly name: string;
  readonly columns: readonly ResultColumn[];
  /** Its column of query ids, if `rows` can save work by knowing which of them are wanted. */
  readonly queryColumn?: string;
  rows(state: SystemState, queries?: ReadonlySet<number>): Promise<Datum[][]>;
}

/** Undefined is NULL, a number may be an integer, and an array is a list. */
type Cell = Datum | boolean | undefined | readonly (string | number)[];

/** A name, a type, and the value for one item. */
export type SystemColumn<Item> = readonly [
  name: string,
  type: SqlType,
  value: (item: Item, state: SystemState) => Cell,
];

/** A table with a row for each item. */
export function systemTable<Item>(
  name: string,
  items: (state: SystemState) => Promise<readonly Item[]> | readonly Item[],
  columns: readonly SystemColumn<Item>[],
): SystemTable {
  return {
    kind: 'system',
    schema: SYSTEM_SCHEMA,
    name,
    columns: columns.map(([name, type]) => ({ name, type })),
    rows: async (state) => (await items(state)).map((item) => rowOf(item, columns, state)),
  };
}

/** For a table that is read often, and whose rows follow from the catalog alone, whoever reads it. */
export function remembered(table: SystemTable): SystemTable {
  const known = new WeakMap<PgObjects, Promise<Datum[][]>>();
  const rows = (state: SystemState) => {
    const found = known.get(state.postgres.objects) ?? table.rows(state);
    known.set(state.postgres.objects, found);
    return found;
  };
  return { ...table, rows };
}

/** These hide a user's table of their name, as they always have. */
const SEARCHED_FIRST =
  /^(pg_table_def|stl_load_errors|svv_(all_schemas|columns|table_info|tables))$/;

/** Whether a table on the search path comes before it, so that a new system table hides nobody's. */
export function givesWay({ kind, name }: Pick<Relation | SystemTable, 'kind' | 'name'>): boolean {
  return kind === 'system' && !SEARCHED_FIRST.test(name);
}

export function rowOf<Item>(
  item: Item,
  columns: readonly SystemColumn<Item>[],
  state: SystemState,
): Datum[] {
  return columns.map(([, type, value]) => asDatum(value(item, state), type));
}

/** Columns that have one value in every row. Spaces part their names. */
export function always(type: SqlType, value: Cell, names: string): SystemColumn<unknown>[] {
  const datum = asDatum(value, type);
  return names.split(' ').map((name) => [name, type, () => datum]);
}

export function emptyTable(name: string, ...groups: [type: SqlType, names: string][]): SystemTable {
  const columns = groups.flatMap(([type, names]) => always(type, null, names));
  return systemTable(name, () => [], columns);
}

function asDatum(value: Cell, type: SqlType): Datum {
  if (isList(value)) {
    assert(type.kind === 'list', 'a list type');
    return packNested(
      value.map((item) => asDatum(item, type.element)),
      type,
    );
  }
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value !== 'number' || isFloat(type)) return value ?? null;
  return BigInt(Math.round(value * 10 ** scaleOf(type)));
}

function isList(value: Cell): value is readonly (string | number)[] {
  return Array.isArray(value);
}

/** Redshift's tables have numbers. Ids are random, so their first digits tell tables apart. */
export function tableNumber(id: string): bigint {
  return BigInt(`0x${id.replaceAll('-', '').slice(0, 12)}`);
}
