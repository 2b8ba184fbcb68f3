import { BOOLEAN } from '../../../shared/types/sql-type.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Ids, Join, Plan, Projection, Scan, Shared } from '../../plan/plan.ts';
import { filter } from '../build-plan.ts';
import { opposite, partnersOf, type Side } from '../equalities.ts';
import { type ColumnEstimate, estimateExpr } from '../estimate/column-estimate.ts';
import { keyFilterPass } from '../estimate/key-filter-pass.ts';
import type { Estimator } from '../estimate.ts';
import { ROLES } from '../join-kinds.ts';
import { MAX_KEY_FILTER_PASS } from '../joins/join-cost.ts';
import { rewriteInputs } from '../rewrite.ts';
import { outputIds } from '../scope.ts';

/** A smaller input is read sooner than a filter is built for it. */
const MIN_FILTERED_ROWS = 1000;
/** More keys than this are sure to reach every bucket, even if the estimate is well off. */
const MAX_BUCKET_KEYS = 1000;

/** The values of one key of a build side. It gets an id once some scan takes it up. */
interface Offer {
  readonly keys: ColumnEstimate;
  readonly buildRows: number;
  filter?: number;
}

/** A row whose value of `column` is not among the offered keys has no effect on the result. */
interface Demand {
  readonly offer: Offer;
  readonly column: ColumnId;
}

/**
 * Where a join drops the left rows that match nothing, its build side's keys can drop them at the
 * scan. The demand follows the key's column down as a filter on that column would, and crosses
 * equalities too: a row that could match only doomed rows is of no use either. It never enters a
 * side that is padded with NULLs for its own column, a limit, a recursion, or a share that others
 * read, and it passes a window only on a partition key.
 */
export function pushJoinKeys(plan: Plan, estimator: Estimator, ids: Ids): Plan {
  const visit = (node: Plan, demands: readonly Demand[]): Plan => {
    const below = (passed: readonly Demand[]) => rewriteInputs(node, (it) => visit(it, passed));
    switch (node.kind) {
      case 'scan':
        return filter(node, takeUp(node, demands));
      case 'shared':
        return estimator.saved.get(node.id)?.isReusable
          ? node
          : filter(node, takeUp(node, demands));
      case 'filter':
        return filter(visit(node.input, demands), node.conjuncts);
      case 'project':
        return below(through(node.items, demands));
      case 'aggregate':
        return below(through(node.keys, demands));
      case 'sort':
        return below(node.top === undefined ? demands : []);
      case 'window':
        return below(demands.filter(({ column }) => node.partitionBy.includes(column)));
      case 'unnest':
        return below(demands.filter(({ column }) => outputIds(node.input).has(column)));
      case 'union': {
        const place = (id: ColumnId) => node.columns.findIndex((column) => column.id === id);
        const inputs = node.inputs.map((arm) => {
          const renamed = demands.map((it) => ({ ...it, column: arm.columns[place(it.column)] }));
          return { ...arm, plan: visit(arm.plan, renamed) };
        });
        return { ...node, inputs };
      }
      case 'share':
        return { ...node, definition: visit(node.definition, []), body: visit(node.body, demands) };
      case 'join':
        return visitJoin(node, demands);
      case 'values':
      case 'limit':
      case 'recursive':
      case 'lastRows':
        return below([]);
    }
  };

  const visitJoin = (join: Join, demands: readonly Demand[]): Plan => {
    const own = join.keys.map(({ left, right, nullsMatch }): Demand | undefined => {
      if (!ROLES[join.type].left.needsMatch || nullsMatch || left.kind !== 'column')
        return undefined;
      const keys = estimateExpr(right, estimator.lookupIn(join.right));
      return { offer: { keys, buildRows: estimator.rows(join.right) }, column: left.id };
    });
    const toLeft = [...own.flatMap((demand) => demand ?? []), ...into('left', join, demands)];
    const left = visit(join.left, toLeft);
    const right = visit(join.right, into('right', join, demands));
    const keys = join.keys.map((key, at) => ({ ...key, filter: own[at]?.offer.filter }));
    return { ...join, left, right, keys };
  };

  const takeUp = (leaf: Scan | Shared, demands: readonly Demand[]): Expr[] =>
    demands.flatMap(({ offer, column: id }) => {
      const column = leaf.columns.find((each) => each.id === id);
      const pays =
        estimator.rows(leaf) >= Math.max(MIN_FILTERED_ROWS, offer.buildRows) &&
        keyFilterPass(offer.keys, estimator.column(leaf, id)) <= MAX_KEY_FILTER_PASS;
      if (!column || !(pays || sparesReads(leaf, id, offer.buildRows))) return [];
      offer.filter ??= ids.next();
      return { kind: 'keyFilter', filter: offer.filter, value: columnRef(column), type: BOOLEAN };
    });

  return visit(plan, []);
}

/** Any one key that is missing spares whole files or remote rows, whatever the estimates say. */
function sparesReads(leaf: Scan | Shared, id: ColumnId, keys: number): boolean {
  if (leaf.kind !== 'scan') return false;
  if (leaf.source.isRemote) return true;
  return leaf.columns.some((column) => {
    if (column.id !== id) return false;
    const { isPartition, isBucketed } = leaf.source.columns[column.field].statistics;
    return isPartition || (isBucketed && keys <= MAX_BUCKET_KEYS);
  });
}

function through(items: readonly Projection[], demands: readonly Demand[]): Demand[] {
  return demands.flatMap((demand) => {
    const source = items.find(({ column }) => column.id === demand.column)?.expr;
    return source?.kind === 'column' ? { ...demand, column: source.id } : [];
  });
}

function into(side: Side, join: Join, demands: readonly Demand[]): Demand[] {
  const [roles, other] = [ROLES[join.type], opposite(side)];
  return demands.flatMap((demand) => {
    if (outputIds(join[side]).has(demand.column)) return roles[side].intact ? demand : [];
    if (!roles[other].intact || !roles[side].needsMatch) return [];
    return partnersOf(join, other, demand.column).map((column) => ({ ...demand, column }));
  });
}
