import { unify } from '../functions/coerce.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Plan, Union } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { distinctRows, outputValue, type Relation } from './relation.ts';
import type { Scope } from './scope.ts';

type Arm = Union['inputs'][number];

export function bindUnion(binder: Binder, syntax: ast.Union, outer: Scope): Relation {
  const relations = syntax.arms.map((arm) => binder.query(arm, outer));
  const [{ output: first }] = relations;
  for (const [index, { output }] of relations.entries()) {
    if (output.length === first.length) continue;
    const counts = `${first.length} and ${output.length}`;
    const message = `the queries of a UNION must have the same number of columns, not ${counts}`;
    throw syntaxError(message, syntax.arms[index].offset);
  }

  const values = first.map((_, index) => {
    const column = relations.map((relation) => outputValue(relation, index));
    return unify(column, 'UNION');
  });
  const newColumns = () =>
    first.map(({ name }, index) => binder.ids.column(name, values[index][0].type));
  const arms = relations.map(({ plan }, arm) => {
    const row = values.map((column) => column[arm]);
    return unionArm(binder, plan, row, first);
  });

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
