import { unify } from '../functions/coerce.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Arm, Plan } from '../plan/plan.ts';
import { outputOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { distinctRows, outputValue, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';

export function bindUnion(binder: Binder, syntax: ast.Union, outer: Scope): Relation {
  const arms = bindArms(binder, syntax.arms, outer, 'UNION');
  const newColumns = () =>
    outputOf(arms[0].plan).map(({ name, type }) => binder.ids.column(name, type));

  let inputs = arms;
  if (syntax.distinctArms > 0) {
    const columns = newColumns();
    const all: Plan = { kind: 'union', columns, inputs: arms.slice(0, syntax.distinctArms) };
    const plan = distinctRows(all, columns);
    if (syntax.distinctArms === arms.length) return { plan, output: columns };
    inputs = [{ plan, columns: columns.map(({ id }) => id) }, ...arms.slice(syntax.distinctArms)];
  }
  const columns = newColumns();
  return { plan: { kind: 'union', columns, inputs }, output: columns };
}

/** Binds the queries of a set operation. Each arm outputs just its columns, in the common types. */
export function bindArms(
  binder: Binder,
  queries: readonly ast.QueryBody[],
  outer: Scope,
  operation: string,
): Arm[] {
  const relations = queries.map((query) => binder.query(query, outer));
  const [{ output: first }] = relations;
  for (const [index, { output }] of relations.entries()) {
    checkWidths(first, output, operation, queries[index].offset);
  }
  const values = first.map((_, index) => {
    const column = relations.map((relation) => outputValue(relation, index));
    return unify(column, operation);
  });
  return relations.map(({ plan }, arm) => {
    const row = values.map((column) => column[arm]);
    return unionArm(binder, plan, row, first);
  });
}

export function checkWidths(
  first: readonly Column[],
  other: readonly Column[],
  operation: string,
  offset: number,
): void {
  if (first.length === other.length) return;
  const counts = `${first.length} and ${other.length}`;
  const queries = `the queries of ${operation === 'UNION' ? 'a' : 'an'} ${operation}`;
  throw syntaxError(`${queries} must have the same number of columns, not ${counts}`, offset);
}

/** An input of a union, which feeds it `row`, computed over `input`. */
export function unionArm(
  binder: Binder,
  input: Plan,
  row: readonly Expr[],
  names: readonly Column[],
): Arm {
  const items = row.map((expr, index) => ({
    column: binder.ids.column(names[index].name, expr.type),
    expr,
  }));
  const plan = binder.draws.hoist({ kind: 'project', input, items });
  return { plan, columns: items.map(({ column }) => column.id) };
}
