import { assert } from '../../../shared/errors/assert.ts';
import { Binder } from '../../bind/binder.ts';
import { outputValue, type Relation } from '../../bind/relation.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { widensTo } from '../../functions/type-rules.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { OrderKey, Plan, Query } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { StatementResult } from '../../session/session.ts';
import type { ExplainMode } from '../../sql/ast.ts';
import type { StatementContext } from '../context.ts';
import { assignmentCast, checked, defaultValue, refuseIfGenerated } from './assign.ts';
import { planWrite, type RowChanges, type RowOrder } from './plan-write.ts';
import { explainTableWrite, runWrite } from './run-write.ts';

/**
 * Appends a bound query's rows. Its output feeds `columns`; the others get their defaults. Given a
 * `mode`, it is explained instead.
 */
export async function insertInto(
  context: StatementContext,
  table: TableDefinition,
  source: Query,
  columns: readonly ColumnDefinition[] = table.columns,
  mode?: ExplainMode,
): Promise<StatementResult> {
  const binder = new Binder(await context.bindContext([]));
  const changes = appendQuery(binder, table, source, columns);
  const planned = planWrite(binder, context.transaction, changes);
  return mode ? explainTableWrite(context, planned, mode) : runWrite(context, planned);
}

export function appendQuery(
  binder: Binder,
  table: TableDefinition,
  source: Relation,
  columns: readonly ColumnDefinition[],
): RowChanges {
  assert(columns.length === source.output.length, 'a column for each value');
  const given = new Map(
    columns.map((column, at) => {
      refuseIfGenerated(column);
      return [column.id, assignmentCast(binder, outputValue(source, at), column)];
    }),
  );
  const { plan, keys } = withoutOrder(source.plan);
  const order = keys.map(({ column: key, ...direction }): RowOrder => {
    const stored = columns.find(({ type }, at) => {
      const { id, type: from } = source.output[at];
      return id === key && widensTo(from.kind, type.kind);
    });
    const [sorted] = outputOf(plan).filter(({ id }) => id === key);
    return { by: stored?.id ?? columnRef(sorted), ...direction };
  });
  return { table, input: plan, insertions: [{ values: newRow(binder, table, given) }], order };
}

/** An `Insertion`'s values, from those given by field id, which have their columns' types. */
export function newRow(
  binder: Binder,
  table: TableDefinition,
  given: ReadonlyMap<number, Expr>,
): (Expr | undefined)[] {
  return table.columns.map((column) => {
    const value = given.get(column.id);
    if (!value && column.identity) return undefined;
    return checked(value ?? defaultValue(binder, column), column, table);
  });
}

/** The writers sort their own files, so that the rows need not be merged by the leader. */
function withoutOrder(plan: Plan): { plan: Plan; keys: readonly OrderKey[] } {
  if (plan.kind === 'sort') return { plan: withoutOrder(plan.input).plan, keys: plan.keys };
  if (plan.kind === 'share') {
    const { plan: body, keys } = withoutOrder(plan.body);
    return { plan: { ...plan, body }, keys };
  }
  if (plan.kind !== 'project' && plan.kind !== 'filter') return { plan, keys: [] };
  // The order of a view or a subquery holds for as long as its keys are still columns.
  const { plan: input, keys } = withoutOrder(plan.input);
  const ids = new Set(outputOf(plan).map(({ id }) => id));
  const lost = keys.findIndex(({ column }) => !ids.has(column));
  return { plan: { ...plan, input }, keys: lost < 0 ? keys : keys.slice(0, lost) };
}
