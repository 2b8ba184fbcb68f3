import { isPassThrough } from '../plan/build-expr.ts';
import type { Ids, Plan, Query } from '../plan/plan.ts';
import { filter } from './build-plan.ts';
import type { Estimator } from './estimate.ts';
import { mirrored } from './join-kinds.ts';
import { type CarriedText, carriedText } from './joins/carried-text.ts';
import { bottomUp, rewriteInputs } from './rewrite.ts';
import { chooseBuildSides } from './rules/choose-build-sides.ts';
import { orderConjuncts } from './rules/order-conjuncts.ts';
import { orderJoins } from './rules/order-joins.ts';
import { pruneColumns } from './rules/prune-columns.ts';
import { pushJoinKeys } from './rules/push-join-keys.ts';

type Rule = (plan: Plan, context: { estimator: Estimator; texts: CarriedText; ids: Ids }) => Plan;

/** Those that go by cost and only arrange the joins, by their names in `optimize`. */
const RULES: Readonly<Record<string, Rule>> = {
  'order-joins': (plan, it) => orderJoins(plan, it.estimator, it.texts),
  'choose-build-sides': (plan, it) => chooseBuildSides(plan, it.estimator, it.texts),
  'push-join-keys': (plan, it) => pushJoinKeys(plan, it.estimator, it.ids),
  'order-conjuncts': (plan, it) => orderConjuncts(plan, it.estimator),
};

/** Arranges the joins of an optimised plan anew, for better estimates. */
export function reoptimize(
  { plan, output }: Query,
  estimator: Estimator,
  ids: Ids,
  disabledRules: ReadonlySet<string>,
): Plan {
  const context = { estimator, texts: carriedText({ plan, output }), ids };
  const arranged = Object.entries(RULES)
    .filter(([name]) => !disabledRules.has(name))
    .reduce((each, [, apply]) => apply(each, context), bottomUp(plan, loosen));
  // Never optional here: saved rows lack the columns that nothing reads.
  return pruneColumns({ plan: arranged, output });
}

/** Takes back what was decided for the old order, and would hold the joins in it. */
function loosen(plan: Plan): Plan {
  if (plan.kind === 'filter') {
    const tests = plan.conjuncts.filter(({ kind }) => kind !== 'keyFilter');
    return filter(plan.input, tests);
  }
  if (plan.kind !== 'join') return plan;
  const join = { ...plan, keys: plan.keys.map((key) => ({ ...key, filter: undefined })) };
  const wasMirrored = join.type === 'rightSemi' || join.type === 'rightAnti';
  return rewriteInputs(wasMirrored ? mirrored(join) : join, withAllColumns);
}

function withAllColumns(plan: Plan): Plan {
  const onlyNarrows = plan.kind === 'project' && plan.items.every(isPassThrough);
  return onlyNarrows ? withAllColumns(plan.input) : plan;
}
