import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { windowInputs } from '../optimize/scope.ts';
import { gathersFor, sortsFor } from '../optimize/window-order.ts';
import type { ColumnId } from '../plan/expr.ts';
import type { Window } from '../plan/plan.ts';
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
  const { calls, top } = window;
  calls.forEach(checkFrame);
  const below = context.place(window.input, new Set([...needed, ...windowInputs(window)]));
  const input = stackable(below, window) ?? repartitioned(below, window, context);
  const plan: WindowNode = {
    ...window,
    site: 'nodes',
    rows: context.estimator.rows(window),
    input: input.plan,
    // A Top-N drops its surplus as it sorts.
    isSorted: top === undefined && input.plan.kind === 'window' && sortsFor(input.plan, window),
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
function stackable(side: Side, window: Window): WindowInput | undefined {
  const { plan } = side;
  if (plan.kind !== 'window') return undefined;
  return gathersFor(unstack(plan).read.save, window) ? { ...side, plan } : undefined;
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
