import { messageOf } from '../../shared/errors/message-of.ts';
import { checkPlan, checkUnnested } from '../plan/check-plan.ts';
import type { Column } from '../plan/expr.ts';
import type { Ids, Plan, Query } from '../plan/plan.ts';
import { Estimator } from './estimate.ts';
import { type CarriedText, carriedText } from './joins/carried-text.ts';
import { aggregateEarly } from './rules/aggregate-early.ts';
import { binRangeJoins } from './rules/bin-range-joins.ts';
import { carryConstants } from './rules/carry-constants.ts';
import { chooseBuildSides } from './rules/choose-build-sides.ts';
import { deriveFilters } from './rules/derive-filters.ts';
import { factorDisjunctions } from './rules/factor-disjunctions.ts';
import { filterShares } from './rules/filter-shares.ts';
import { foldConstants } from './rules/fold-constants.ts';
import { hoistCommonSubexpressions } from './rules/hoist-common-subexpressions.ts';
import { inlineShares } from './rules/inline-shares.ts';
import { joinScalarsEarly } from './rules/join-scalars-early.ts';
import { limitSorts } from './rules/limit-sorts.ts';
import { limitWindows } from './rules/limit-windows.ts';
import { mergeProjections } from './rules/merge-projections.ts';
import { orderConjuncts } from './rules/order-conjuncts.ts';
import { orderJoins } from './rules/order-joins.ts';
import { pruneColumns } from './rules/prune-columns.ts';
import { pushFilters } from './rules/push-filters.ts';
import { pushJoinKeys } from './rules/push-join-keys.ts';
import { rankPercentiles } from './rules/rank-percentiles.ts';
import { removeDistincts } from './rules/remove-distincts.ts';
import { removeSorts } from './rules/remove-sorts.ts';
import { shareAggregates } from './rules/share-aggregates.ts';
import { shareWindowSorts } from './rules/share-window-sorts.ts';
import { simplifyBooleans } from './rules/simplify-booleans.ts';
import { simplifyOuterJoins } from './rules/simplify-outer-joins.ts';
import { splitDistinctAggregates } from './rules/split-distinct-aggregates.ts';
import { unnestSubqueries } from './rules/unnest-subqueries.ts';
import { unwrapCasts } from './rules/unwrap-casts.ts';
import { widenOffsetKeys } from './rules/widen-offset-keys.ts';

interface Context {
  readonly ids: Ids;
  readonly output: readonly Column[];
  readonly memoryBytes: number;
  readonly rangeJoinBins: number;
  /** One serves all the rules that go by cost, since they add no shares. */
  estimator(plan: Plan): Estimator;
  texts(plan: Plan): CarriedText;
}

interface Rule {
  readonly name: string;
  /** It removes something that the executor cannot run. */
  readonly required?: boolean;
  apply(plan: Plan, context: Context): Plan;
}

/** Each runs once, in this order: planning is part of every new query's time. */
const RULES: readonly Rule[] = [
  { name: 'fold-constants', apply: foldConstants },
  { name: 'simplify-booleans', apply: simplifyBooleans },
  { name: 'unwrap-casts', apply: unwrapCasts },
  { name: 'factor-disjunctions', apply: factorDisjunctions },
  {
    name: 'unnest-subqueries',
    required: true,
    apply: (plan, { ids }) => unnestSubqueries(plan, ids),
  },
  { name: 'inline-shares', apply: (plan, { ids }) => inlineShares(plan, ids) },
  { name: 'remove-sorts', apply: removeSorts },
  { name: 'simplify-outer-joins', apply: simplifyOuterJoins },
  { name: 'widen-offset-keys', apply: widenOffsetKeys },
  { name: 'push-filters', apply: pushFilters },
  { name: 'join-scalars-early', apply: (plan, { ids }) => joinScalarsEarly(plan, ids) },
  { name: 'derive-filters', apply: deriveFilters },
  { name: 'carry-constants', apply: carryConstants },
  { name: 'filter-shares', apply: filterShares },
  {
    name: 'split-distinct-aggregates',
    required: true,
    apply: (plan, { ids }) => splitDistinctAggregates(plan, ids),
  },
  { name: 'remove-distincts', apply: removeDistincts },
  { name: 'merge-projections', apply: mergeProjections },
  {
    name: 'rank-percentiles',
    apply: (plan, it) => rankPercentiles(plan, it.memoryBytes, () => it.estimator(plan), it.ids),
  },
  { name: 'share-window-sorts', apply: shareWindowSorts },
  { name: 'limit-windows', apply: limitWindows },
  {
    name: 'order-joins',
    apply: (plan, it) => orderJoins(plan, it.estimator(plan), it.texts(plan)),
  },
  {
    name: 'aggregate-early',
    apply: (plan, it) => aggregateEarly(plan, it.estimator(plan), it.ids),
  },
  {
    name: 'bin-range-joins',
    apply: (plan, it) => binRangeJoins(plan, it.rangeJoinBins, it.estimator(plan), it.ids),
  },
  {
    name: 'choose-build-sides',
    apply: (plan, it) => chooseBuildSides(plan, it.estimator(plan), it.texts(plan)),
  },
  {
    name: 'push-join-keys',
    apply: (plan, it) => pushJoinKeys(plan, it.estimator(plan), it.ids),
  },
  { name: 'order-conjuncts', apply: (plan, it) => orderConjuncts(plan, it.estimator(plan)) },
  { name: 'share-aggregates', apply: (plan, { ids }) => shareAggregates(plan, ids) },
  { name: 'limit-sorts', apply: limitSorts },
  {
    name: 'hoist-common-subexpressions',
    apply: (plan, { ids }) => hoistCommonSubexpressions(plan, ids),
  },
  { name: 'prune-columns', apply: (plan, { output }) => pruneColumns({ plan, output }) },
];

/** The rules that can be switched off. No result changes if they are. */
export const RULE_NAMES: readonly string[] = RULES.flatMap((it) => (it.required ? [] : it.name));

export interface OptimizeOptions {
  readonly disabledRules?: ReadonlySet<string>;
  /** What the query may hold on a node. */
  readonly memoryBytes?: number;
  readonly rangeJoinBins?: number;
  /** Called after each rule that ran, whether or not it changed the plan. */
  readonly onRule?: (name: string, plan: Plan) => void;
}

export function optimize(query: Query, ids: Ids, options: OptimizeOptions = {}): Query {
  const { output } = query;
  const checks = process.env.SHOAL_CHECK_PLANS === '1';
  let estimator: Estimator | undefined;
  let texts: CarriedText | undefined;
  const context: Context = {
    ids,
    output,
    memoryBytes: options.memoryBytes ?? Infinity,
    rangeJoinBins: options.rangeJoinBins ?? 0,
    estimator: (root) => (estimator ??= new Estimator(root)),
    texts: (root) => (texts ??= carriedText({ plan: root, output })),
  };
  let { plan } = query;
  if (checks) blame('the binder', () => checkPlan(query));
  for (const { name, required, apply } of RULES) {
    if (!required && options.disabledRules?.has(name)) continue;
    plan = apply(plan, context);
    if (checks) blame(`rule ${name}`, () => checkPlan({ plan, output }));
    options.onRule?.(name, plan);
  }
  if (checks) blame('the optimiser', () => checkUnnested(plan));
  return { plan, output };
}

function blame(author: string, check: () => void): void {
  try {
    check();
  } catch (cause) {
    throw new Error(`${author} made an invalid plan: ${messageOf(cause)}`, { cause });
  }
}
