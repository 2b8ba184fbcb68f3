import { repeatsBeyondCache } from '../../shared/runtime/compiled/pre-aggregation.ts';
import { aggregateProperties } from '../functions/aggregates.ts';
import { columnRef, passThrough } from '../plan/build-expr.ts';
import type { Aggregate } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { exprsOf, outputOf } from '../plan/walk-plan.ts';
import type { DistributionContext } from './context.ts';
import { offLeaderIfLarge } from './off-leader.ts';
import { ANYWHERE } from './partitioning.ts';
import type { AggregateNode } from './physical-plan.ts';
import { copiesOf, onLeader, read, type Side, save } from './side.ts';

/** More are merged in a stream of their own, which has the memory of the joins below. */
const MAX_BRIEF_GROUPS = 1_000_000;

/**
 * Two phases: each slice aggregates the rows that it sees, then each bucket of groups is merged by
 * one slice. Without keys there is one group, which the leader merges. Where slices would pass on
 * each key many times, a node merges its own groups before it sends them.
 */
export function placeAggregate(aggregate: Aggregate, context: DistributionContext): Side {
  const { keys, calls } = aggregate;
  const below = context.place(aggregate.input, columnsUsed(exprsOf(aggregate)));
  const input = keys.length > 0 ? offLeaderIfLarge(below, context.ids) : below;
  const columns = outputOf(aggregate);
  const rows = context.estimator.rows(aggregate);
  const first = {
    kind: 'aggregate',
    site: input.plan.site,
    rows,
    input: input.plan,
    keys,
    calls,
  } as const;
  if (first.site === 'leader')
    return { plan: { ...first, phase: 'whole' }, columns, partitioning: ANYWHERE };

  const partial: Side = { plan: { ...first, phase: 'partial' }, columns, partitioning: ANYWHERE };
  const merge = ({ plan, partitioning }: Side): Side => {
    const merged: AggregateNode = {
      kind: 'aggregate',
      site: plan.site,
      phase: plan.site === 'leader' ? 'whole' : 'final',
      rows,
      input: plan,
      keys: keys.map((key) => passThrough(key.column)),
      calls: calls.map(({ column, name }) => ({
        column,
        name: aggregateProperties(name).merge,
        args: [columnRef(column)],
        distinct: false,
      })),
    };
    return { plan: merged, columns, partitioning };
  };
  if (keys.length === 0) return merge(onLeader(partial));

  const keyIds = keys.map((key) => key.column.id);
  const kept = input.partitioning.keys.map((equal) => copiesOf(equal, keys));
  const collocated =
    context.nodeCount === 1 || (kept.length > 0 && kept.every((ids) => ids.length > 0));
  const mergesFirst = !collocated && repeatsBeyondCache(input.plan.rows / context.nodeCount, rows);
  const sent = mergesFirst
    ? merge(read(save(partial, 'local', keyIds, context.ids), ANYWHERE, true))
    : partial;
  const saved = {
    ...save(sent, collocated ? 'local' : 'buckets', keyIds, context.ids),
    isBrief: collocated && rows <= MAX_BRIEF_GROUPS,
  };
  const partitioning = collocated
    ? { ...input.partitioning, keys: kept }
    : { keys: keyIds.map((id) => [id]) };
  const side = merge(read(saved, partitioning, true));
  context.checkpoints.push({ plan: aggregate, save: saved, side, holds: 'work' });
  return side;
}
