import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { windowOperands } from '../../shared/task/window-spec.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { OrderKey, Window } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import { ANYWHERE } from './partitioning.ts';
import { type ReadNode, unstack, type WindowNode } from './physical-plan.ts';
import { read, routedSave, type Side, save } from './side.ts';

/** The rows are saved in buckets of whole partitions, and a slice sorts each run of buckets. */
export function placeWindow(
  window: Window,
  needed: ReadonlySet<ColumnId>,
  context: DistributionContext,
): Side {
  const { partitionBy, orderBy, calls } = window;
  calls.forEach(checkFrame);
  const own = [
    ...partitionBy,
    ...orderBy.map((key) => key.column),
    ...calls.flatMap(windowOperands),
  ];
  const below = context.place(window.input, new Set([...needed, ...own]));
  const input = stackable(below, window) ?? repartitioned(below, window, context);
  const plan: WindowNode = {
    ...window,
    site: 'nodes',
    rows: context.estimator.rows(window),
    input: input.plan,
    isSorted: input.plan.kind === 'window' && sharesSort(window, input.plan),
  };
  const side = { ...input, plan, columns: [...input.columns, ...calls.map((call) => call.column)] };
  context.checkpoints.push({ plan: window, save: unstack(plan).read.save, side, holds: 'work' });
  return side;
}

function checkFrame(call: Window['calls'][number]): void {
  if ('distinct' in call && call.distinct && call.frame.start.by !== 'unbounded') {
    const message =
      'DISTINCT in a frame that does not start at UNBOUNDED PRECEDING is not supported';
    throw new ShoalError('featureNotSupported', message);
  }
}

type WindowInput = Side & { readonly plan: ReadNode | WindowNode };

/** The window below, if its buckets hold whole partitions of this one, and as many slices can work. */
function stackable(side: Side, { partitionBy }: Window): WindowInput | undefined {
  const { plan } = side;
  if (plan.kind !== 'window') return undefined;
  const bucketedBy = unstack(plan).read.save.partitionBy;
  const fits =
    bucketedBy.length > 0
      ? bucketedBy.every((id) => partitionBy.includes(id))
      : partitionBy.length === 0;
  return fits ? { ...side, plan } : undefined;
}

function repartitioned(side: Side, window: Window, context: DistributionContext): WindowInput {
  const { partitionBy, orderBy, top, withTies } = window;
  const readBy = top === undefined ? undefined : { partitionBy, orderBy, top, withTies };
  if (partitionBy.length === 0) {
    return read({ ...routedSave(side, { by: 'nothing' }, context.ids), readBy }, ANYWHERE, true);
  }
  const { keys } = side.partitioning;
  const stays =
    context.nodeCount === 1 ||
    (keys.length > 0 && keys.every((equal) => equal.some((id) => partitionBy.includes(id))));
  const saved = save(side, stays ? 'local' : 'buckets', partitionBy, context.ids);
  const partitioning = stays ? side.partitioning : { keys: partitionBy.map((id) => [id]) };
  return read({ ...saved, readBy }, partitioning, true);
}

function sharesSort({ partitionBy, orderBy, top }: Window, below: WindowNode): boolean {
  const samePartitions =
    partitionBy.every((id) => below.partitionBy.includes(id)) &&
    below.partitionBy.every((id) => partitionBy.includes(id));
  const isAt = (key: OrderKey, at: number) => {
    const other = below.orderBy.at(at);
    return (
      key.column === other?.column &&
      key.descending === other.descending &&
      key.nullsFirst === other.nullsFirst
    );
  };
  // A Top-N drops its surplus as it sorts.
  return top === undefined && samePartitions && orderBy.every(isAt);
}
