// Small pieces of plans, from which the binder composes the forms that have no node of their own.

import { BIGINT } from '../../shared/types/sql-type.ts';
import { conjunctsOf, passThrough } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { OrderKey, Plan, Projection, Query } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type { Binder } from './binder.ts';
import { Projections } from './projections.ts';

export function filtered(binder: Binder, input: Plan, predicate: Expr | undefined): Plan {
  if (!predicate) return input;
  return binder.draws.hoist({ kind: 'filter', input, conjuncts: conjunctsOf(predicate) });
}

/** The input's columns, and then these. */
export function extended(binder: Binder, input: Plan, added: readonly Projection[]): Plan {
  if (added.length === 0) return input;
  const items = [...outputOf(input).map(passThrough), ...added];
  return binder.draws.hoist({ kind: 'project', input, items });
}

/** Makes a column of each expression, for the nodes that read only columns. Equal ones share it. */
export function withColumns(
  binder: Binder,
  input: Plan,
  exprs: readonly Expr[],
): { plan: Plan; ids: ColumnId[] } {
  const inputIds = new Set(outputOf(input).map(({ id }) => id));
  const projections = new Projections(binder.ids, (id) => inputIds.has(id));
  const ids = exprs.map((expr) => (projections.find(expr) ?? projections.add(expr, 'operand')).id);
  const added = projections.items.filter(({ column }) => !inputIds.has(column.id));
  return { plan: extended(binder, input, added), ids };
}

/** Adds `row_number()`. */
export function numbered(
  binder: Binder,
  input: Plan,
  partitionBy: readonly ColumnId[],
  orderBy: readonly OrderKey[],
): { plan: Plan; number: Column } {
  const number = binder.ids.column('row_number', BIGINT);
  const calls = [{ name: 'row_number', column: number } as const];
  return { plan: { kind: 'window', input, partitionBy, orderBy, calls }, number };
}

/** Has a plan that reads no outer rows computed once. Each call of the result gives a reader. */
export function share(binder: Binder, definition: Plan, shared: readonly Column[]): () => Query {
  const id = binder.ids.next();
  binder.shares.push({ id, definition });
  return () => {
    const output = shared.map(({ name, type }) => binder.ids.column(name, type));
    const columns = output.map((column, index) => ({ ...column, from: shared[index].id }));
    return { plan: { kind: 'shared', id, columns }, output };
  };
}
