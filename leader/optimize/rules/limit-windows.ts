import type { WindowCall } from '../../../shared/task/window-spec.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Plan, Window } from '../../plan/plan.ts';
import { bottomUp } from '../rewrite.ts';

/**
 * Under `row_number() <= k` only the first `k` rows of each partition are wanted. The others need
 * not be sorted or sent, if no call of the window looks at rows after the current one. Under
 * `rank() <= k` the peers of the last are wanted too.
 */
export function limitWindows(plan: Plan): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' || node.input.kind !== 'window') return node;
    const { input, conjuncts } = node;
    const rows = topOf(input, 'row_number', conjuncts);
    if (rows !== undefined) return { ...node, input: { ...input, top: rows } };
    const top = topOf(input, 'rank', conjuncts);
    return top === undefined ? node : { ...node, input: { ...input, top, withTies: true } };
  });
}

function topOf(
  { calls }: Window,
  by: WindowCall['name'],
  conjuncts: readonly Expr[],
): number | undefined {
  if (!calls.every(looksOnlyBack)) return undefined;
  const numbers = calls.filter(({ name }) => name === by);
  const bounds = numbers.flatMap(({ column }) => conjuncts.map((it) => greatest(column.id, it)));
  const top = Math.max(1, Math.min(...bounds));
  return Number.isSafeInteger(top) ? top : undefined;
}

function looksOnlyBack(call: WindowCall): boolean {
  if ('frame' in call) return call.frame.end.by === 'rows' && call.frame.end.offset <= 0;
  return call.name === 'row_number' || call.name === 'rank' || call.name === 'dense_rank';
}

/** The greatest value of a whole-number column that can pass the conjunct. */
function greatest(id: ColumnId, conjunct: Expr): number {
  const isColumn = (expr: Expr) => expr.kind === 'column' && expr.id === id;
  if (conjunct.kind === 'in' && isColumn(conjunct.value)) {
    return conjunct.list.reduce<number>((most, value) => Math.max(most, Number(value)), 0);
  }
  if (conjunct.kind !== 'compare' || !isColumn(conjunct.left)) return Infinity;
  const { op, right } = conjunct;
  if (right.kind !== 'literal') return Infinity;
  if (op === '<') return Number(right.value) - 1;
  return op === '<=' || op === '=' ? Number(right.value) : Infinity;
}
