import { isBytes } from '../../../shared/types/sql-type.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Filter, Plan } from '../../plan/plan.ts';
import { operandsOf } from '../../plan/walk-expr.ts';
import {
  type ColumnEstimate,
  type ColumnLookup,
  estimateExpr,
} from '../estimate/column-estimate.ts';
import { keyFilterPass } from '../estimate/key-filter-pass.ts';
import { selectivityOfTest, testsOf } from '../estimate/selectivity.ts';
import type { Estimator } from '../estimate.ts';
import { isHarmless } from '../guards.ts';
import { topDown } from '../rewrite.ts';

/**
 * Runs first the conjuncts that drop the most rows for their cost. Harmless ones may run in any
 * order; any other stays behind all that were before it.
 */
export function orderConjuncts(plan: Plan, estimator: Estimator): Plan {
  const published = new Map<number, ColumnEstimate>();
  return topDown(plan, (node) => {
    if (node.kind === 'join') {
      for (const { filter, right } of node.keys) {
        if (filter === undefined) continue;
        published.set(filter, estimateExpr(right, estimator.lookupIn(node.right)));
      }
    }
    const hasChoice = node.kind === 'filter' && node.conjuncts.length > 1;
    return hasChoice ? reorder(node, estimator, published) : node;
  });
}

function reorder(plan: Filter, estimator: Estimator, published: Map<number, ColumnEstimate>): Plan {
  const lookup = estimator.lookupIn(plan.input);
  const passOf = (test: readonly Expr[]) => {
    const [first] = test;
    const keys = first.kind === 'keyFilter' && published.get(first.filter);
    if (keys) return keyFilterPass(keys, estimateExpr(first.value, lookup));
    return selectivityOfTest(test, lookup);
  };
  const ranked = testsOf(plan.conjuncts.filter(isHarmless))
    .map((test) => ({ test, gain: (1 - passOf(test)) / costOf(test[0], lookup) }))
    .sort((a, b) => b.gain - a.gain)
    .flatMap(({ test }) => test);
  return { ...plan, conjuncts: [...ranked, ...plan.conjuncts.filter((it) => !isHarmless(it))] };
}

/** Text with no more values than this has a dictionary, and is tested once for each entry. */
const DICTIONARY_VALUES = 10_000;

/** In steps: reading a number, or comparing two. Other text is read byte by byte. */
function costOf(expr: Expr, lookup: ColumnLookup): number {
  if (expr.kind === 'literal') return 0;
  if (expr.kind === 'column') {
    if (!isBytes(expr.type)) return 1;
    const { domain, bytes } = lookup(expr.id);
    return domain <= DICTIONARY_VALUES ? 1 : bytes / 2;
  }
  const own = expr.kind === 'call' ? 3 : 1;
  return operandsOf(expr).reduce((cost, operand) => cost + costOf(operand, lookup), own);
}
