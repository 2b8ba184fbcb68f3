import { isVolatile } from '../../functions/properties.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../../plan/expr.ts';
import type { Ids, Plan, Shared } from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { exprsOf, inputsOf, mapExprs, mapInputs } from '../../plan/walk-plan.ts';
import { Estimator } from '../estimate.ts';
import { bottomUp } from '../rewrite.ts';

/** Rows that outnumber those of their tables so many times cost as much to store as to make again. */
const MIN_GROWTH = 4;
const MAX_COPIES = 3;

type Renamed = Map<ColumnId, Expr>;

/**
 * A share with one reader is computed once without being stored, and filters can then enter it. A
 * join that multiplies its tables' rows is made anew for each of a few readers. It gives them all the
 * same rows, since its tables have one version and it calls nothing volatile.
 */
export function inlineShares(plan: Plan, ids: Ids): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'share') return node;
    const { id, definition, body } = node;
    const readers = countReaders(body, id);
    if (readers > MAX_COPIES || (readers > 1 && !multipliesRows(definition))) return node;
    return bottomUp(body, (leaf) => {
      if (leaf.kind !== 'shared' || leaf.id !== id) return leaf;
      const renamed: Renamed = new Map();
      return read(leaf, readers > 1 ? copyOf(definition, renamed, ids) : definition, renamed);
    });
  });
}

function countReaders(plan: Plan, id: number): number {
  if (plan.kind === 'shared') return plan.id === id ? 1 : 0;
  // A recursion's step reads again in every round.
  if (plan.kind === 'recursive' && countReaders(plan.step.plan, id) > 0) return Infinity;
  return inputsOf(plan).reduce((count, input) => count + countReaders(input, id), 0);
}

function multipliesRows(plan: Plan): boolean {
  const scanned = (node: Plan): number =>
    node.kind === 'scan'
      ? node.source.rowCount
      : inputsOf(node).reduce((rows, input) => rows + scanned(input), 0);
  return isRepeatable(plan) && new Estimator(plan).rows(plan) > scanned(plan) * MIN_GROWTH;
}

function isRepeatable(plan: Plan): boolean {
  if (plan.kind === 'scan') return plan.source.version !== undefined;
  const isPlain =
    plan.kind === 'filter' || plan.kind === 'project' || (plan.kind === 'join' && !plan.mark);
  return isPlain && !exprsOf(plan).some(isVolatile) && inputsOf(plan).every(isRepeatable);
}

/** A repeatable plan with new columns, which it notes in `renamed`. */
function copyOf(plan: Plan, renamed: Renamed, ids: Ids): Plan {
  const renew = <C extends Column>(column: C, id = ids.next()): C => {
    renamed.set(column.id, columnRef({ ...column, id }));
    return { ...column, id };
  };
  if (plan.kind === 'scan') return { ...plan, columns: plan.columns.map((it) => renew(it)) };
  const overCopies = mapInputs(plan, (input) => copyOf(input, renamed, ids));
  const copy = mapExprs(overCopies, (expr) => substitute(expr, renamed));
  if (copy.kind !== 'project') return copy;
  const items = copy.items.map(({ column, expr }) => {
    const passed = renamed.get(column.id);
    return { column: renew(column, passed?.kind === 'column' ? passed.id : undefined), expr };
  });
  return { ...copy, items };
}

function read(leaf: Shared, input: Plan, renamed: Renamed): Plan {
  const items = leaf.columns.map(({ from, ...column }) => ({
    column,
    expr: renamed.get(from) ?? columnRef({ ...column, id: from }),
  }));
  return { kind: 'project', input, items };
}
