import type { Datum } from '../../../shared/types/datum.ts';
import { isFloat, type SqlType, scaleOf } from '../../../shared/types/sql-type.ts';
import type { Rights } from '../../access/rights.ts';
import { SYSTEM_SCHEMA, type ViewDefinition } from '../../catalog/objects.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import type { Names } from '../../session/names.ts';
import type { ResultColumn } from '../../session/session.ts';
import type { Workload } from '../../workload/workload.ts';

/** What a system table may look at. */
export interface SystemState {
  /** Of the current user. */
  readonly rights: Rights;
  readonly transaction: Transaction;
  readonly names: Names;
  readonly workload: Workload;
  /** Binds the view, which may open its files. */
  viewColumns(view: ViewDefinition): Promise<readonly ResultColumn[]>;
}

/** A table whose rows the leader works out for each statement that reads it. */
export interface SystemTable {
  readonly kind: 'system';
  readonly schema: string;
  readonly name: string;
  readonly columns: readonly ResultColumn[];
  rows(state: SystemState): Promise<Datum[][]>;
}

/** A name, a type, and the value for one item: undefined is NULL, and a number may be an integer. */
export type SystemColumn<Item> = readonly [
  name: string,
  type: SqlType,
  value: (item: Item) => Datum | boolean | undefined,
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
    rows: async (state) =>
      (await items(state)).map((item) =>
        columns.map(([, type, value]) => asDatum(value(item), type)),
      ),
  };
}

function asDatum(value: Datum | boolean | undefined, type: SqlType): Datum {
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value !== 'number' || isFloat(type)) return value ?? null;
  return BigInt(Math.round(value * 10 ** scaleOf(type)));
}

/** Redshift's tables have numbers. Ids are random, so their first digits tell tables apart. */
export function tableNumber(id: string): bigint {
  return BigInt(`0x${id.replaceAll('-', '').slice(0, 12)}`);
}
