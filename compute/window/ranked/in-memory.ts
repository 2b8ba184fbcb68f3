import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { copyInSteps, inSteps, type Pausing } from '../../../shared/runtime/steps.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { Changes } from '../../sort/changes.ts';
import { type Partitions, type Spans, windowOrder } from '../partitions.ts';
import { type RankedSpec, SlidingFrame } from './sliding-frame.ts';
import { NO_SLOT, type Slots, withSpares } from './slots.ts';

/** No frame leaves its partition, so one order of values serves them all. */
export function* ranked(
  call: RankedSpec,
  value: Vector,
  frames: Spans,
  { batch, rows, memory }: Partitions,
): Pausing<Vector> {
  const values = { rows, columns: [value] };
  const orderBy = [{ ...ascending(0), descending: call.descending }];
  const { order } = yield* windowOrder(values, { partitionBy: [], orderBy }, memory);
  const changes = call.name === 'mode' ? new Changes(orderBy, memory) : undefined;
  const rowOfSlot = memory.allocate(Int32Array, changes ? 2 * rows : rows);
  const slotOfRow = memory.allocate(Int32Array, rows);
  let count = 0;
  yield* inSteps(rows, (from, to) => {
    const part = order.subarray(from, to);
    for (const row of withSpares(part, changes?.among({ batch: values, order: part }) ?? [])) {
      slotOfRow[row] = value.validity?.[row] === 0 ? NO_SLOT : count;
      rowOfSlot[count++] = row;
    }
  });
  memory.free(order);

  const slots: Slots = { count, reader: () => () => ({ first: 0, slots: slotOfRow }) };
  return yield* new SlidingFrame(call, slots, memory).over(
    batch,
    frames,
    memory,
    function* (wanted) {
      const picked = memory.allocate(Int32Array, wanted.length);
      yield* inSteps(wanted.length, (from, to) => {
        for (let at = from; at < to; at++) picked[at] = rowOfSlot[Math.max(wanted[at], 0)];
      });
      return (yield* copyInSteps(values, picked, memory)).columns[0];
    },
  );
}
