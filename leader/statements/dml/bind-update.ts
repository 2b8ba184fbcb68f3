import { Namespace } from '../../bind/namespace.ts';
import { bucketColumn } from '../../catalog/stored-columns.ts';
import { caseWhen } from '../../optimize/build-plan.ts';
import { columnRef, isNull, not, passThrough } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { AggregateCall, Ids, Plan, Projection } from '../../plan/plan.ts';
import { columnsUsed, substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { Delete, Update } from '../../sql/ast-dml.ts';
import { bindAssignments } from './bind-assignments.ts';
import { bindMatching, type Matching, type MatchingRows } from './matching-rows.ts';
import type { RowChanges } from './plan-write.ts';

export function bindDelete(matching: Matching, statement: Delete): RowChanges {
  return bindMatching(matching, statement, ({ plan, target }) => ({
    table: matching.table,
    input: plan,
    insertions: [],
    deletion: { row: target.row, counted: true },
  }));
}

export function bindUpdate(matching: Matching, statement: Update): RowChanges {
  const { binder, table } = matching;
  return bindMatching(matching, statement, (rows) => {
    const { target } = rows;
    const key = bucketColumn(table);
    const keys = key ? [target.values[table.columns.indexOf(key)].id] : [];
    const { plan, renamed } = statement.from
      ? oneMatchEach(rows, keys, binder.ids)
      : { plan: rows.plan, renamed: new Map<ColumnId, Expr>() };
    const columns = rows.columns.map((each) => ({ ...each, expr: substitute(each.expr, renamed) }));
    const scope = { parent: rows.outer, namespace: new Namespace(columns), clause: 'UPDATE' };
    const old = target.values.map((column) => substitute(columnRef(column), renamed));
    columnsUsed(old, matching.oldValues);
    const values = bindAssignments(matching, statement.assignments, old, scope);
    const deletion = { row: target.row, counted: false };
    return { table, input: plan, insertions: [{ values, replaces: true }], deletion };
  });
}

/**
 * Keeps the first match of each row of the target, whole. Grouping by the DISTKEY as well changes
 * no group, and lets the groups stay on the nodes that joined them.
 */
function oneMatchEach(
  { plan: input, target }: MatchingRows,
  distributedBy: readonly ColumnId[],
  ids: Ids,
): { plan: Plan; renamed: Map<ColumnId, Expr> } {
  const keyIds = columnsUsed([target.row.file, target.row.position], new Set(distributedBy));
  const keys = outputOf(input).filter(({ id }) => keyIds.has(id));
  const others = outputOf(input).filter(({ id }) => !keyIds.has(id));
  const own = new Set(target.values.map(({ id }) => id));
  const calls: AggregateCall[] = [];
  const first = (name: string, value: Expr): Expr => {
    const column = ids.column(name, value.type);
    calls.push({ column, name: 'first', args: [value], distinct: false });
    return columnRef(column);
  };
  const items = others.map((column): Projection => {
    const { id, name, type } = column;
    const value = first(name, columnRef(column));
    // Aggregates pass over NULLs, and would take a later match's value in the place of one.
    const expr = own.has(id) ? value : caseWhen(first(name, not(isNull(columnRef(column)))), value);
    return { column: ids.column(name, type), expr };
  });
  const groups: Plan = { kind: 'aggregate', input, keys: keys.map(passThrough), calls };
  return {
    plan: { kind: 'project', input: groups, items: [...keys.map(passThrough), ...items] },
    renamed: new Map(others.map(({ id }, at) => [id, columnRef(items[at].column)])),
  };
}
