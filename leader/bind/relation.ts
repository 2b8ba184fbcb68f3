import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { columnRef, passThrough } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Ids, Plan, Query } from '../plan/plan.ts';
import type { TableSource } from '../plan/table-source.ts';
import type { Alias } from '../sql/ast.ts';
import type { NamedColumn } from './namespace.ts';

export interface Relation extends Query {
  /** The output columns that are a bare NULL, string, parameter or `[]`, whose type is still open. */
  readonly untyped?: ReadonlyMap<ColumnId, Expr>;
}

/** A value of a select list or of GROUP BY. */
export interface Item {
  readonly name: string;
  readonly expr: Expr;
}

/** What a SELECT without FROM reads. */
export const ONE_ROW: Plan = { kind: 'values', columns: [], rows: [[]] };

/** An output column, in the form that lets `SELECT NULL` take the type of whatever it meets. */
export function outputValue({ output, untyped }: Relation, index: number): Expr {
  return untyped?.get(output[index].id) ?? columnRef(output[index]);
}

export function namedColumns(columns: readonly Column[], table?: string): NamedColumn[] {
  return columns.map((column) => ({ name: column.name, table, expr: columnRef(column) }));
}

/** Gives the first columns the names that the alias lists. */
export function renamed<Item extends { readonly name: string }>(
  columns: readonly Item[],
  alias: Alias,
): readonly Item[] {
  const names = alias.columns;
  if (names.length === 0) return columns;
  if (names.length > columns.length) {
    const message = `more names than columns: "${alias.name.text}" has ${columns.length}`;
    const { offset } = names[columns.length];
    throw new ShoalError('invalidColumnReference', message, { offset });
  }
  return columns.map((column, index) => ({ ...column, name: names[index]?.text ?? column.name }));
}

export function distinctRows(input: Plan, columns: readonly Column[]): Plan {
  return { kind: 'aggregate', input, keys: columns.map(passThrough), calls: [] };
}

export function scanOf(source: TableSource, ids: Ids): Relation {
  const output = source.columns.map(({ name, type }) => ids.column(name, type));
  const columns = output.map((column, field) => ({ ...column, field }));
  return { plan: { kind: 'scan', source, columns }, output };
}
