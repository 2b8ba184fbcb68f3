import { assert } from '../../../shared/errors/assert.ts';
import { Loan } from '../../../shared/memory/loan.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { copyInSteps } from '../../../shared/runtime/steps.ts';
import { rowRange } from '../../../shared/vectors/select.ts';
import type { Vector } from '../../../shared/vectors/vector.ts';
import { Changes } from '../../sort/changes.ts';
import { type Tape, TapeWriter } from '../../sort/tape.ts';
import { readSpilled } from '../../spill/spilled-chunk.ts';
import { type RankedSpec, SlidingFrame } from '../ranked/sliding-frame.ts';
import { NO_SLOT, type SlotReader, type Slots, withSpares } from '../ranked/slots.ts';
import { inOrderOfValue, Notes, numbers } from './by-value.ts';
import type { Frames } from './frames.ts';
import {
  type Evaluator,
  intervalOf,
  type PagedColumn,
  type PagedPartition,
  type Pass,
} from './partition.ts';
import { fetch, nulls } from './picks.ts';

/** Percentiles and `mode`. The values by slot, and the slots by place, both lie on disk. */
export function* ranked(
  call: RankedSpec,
  column: PagedColumn,
  framesOf: Evaluator<Frames>,
  partition: PagedPartition,
): Pass<Evaluator<Pass<Vector>>> {
  const { space } = partition;
  const order = [{ ...ascending(0), descending: call.descending }];
  const changes = call.name === 'mode' ? new Changes(order, space.memory) : undefined;
  const [values, notes] = [new TapeWriter(space), new Notes(partition)];
  let count = 0;
  yield* inOrderOfValue({ value: call.value, column }, order, partition, function* (part) {
    const { batch } = part;
    const rows = withSpares(part.order, changes?.among(part) ?? []);
    yield* values.append({ batch: { ...batch, columns: [batch.columns[0]] }, order: rows });
    yield* notes.add({ batch, order: rows }, rowRange(count, count + rows.length));
    count += rows.length;
  });
  const bySlot = partition.beside(values.finish());
  const byPlace = yield* notes.inPages(NO_SLOT, (page) =>
    partition.write(numbers(page), page.length),
  );

  const slots: Slots = { count, reader: () => readerOf(byPlace, partition) };
  const frame = new SlidingFrame(call, slots, partition.memory);
  return (block) => {
    const { memory } = block;
    return frame.over(block, framesOf(block), memory, function* (wanted) {
      const one = { rows: block.rows, columns: [nulls(block, call.value)] };
      const firsts = memory.allocate(Int32Array, wanted.length).fill(0);
      const [otherwise] = (yield* copyInSteps(one, firsts, memory)).columns;
      return fetch(bySlot, bySlot.column(0), wanted, otherwise, { ...block, rows: wanted.length });
    });
  };
}

function readerOf(tape: Tape, { starts, memory: source }: PagedPartition): SlotReader {
  const memory = new Loan(source);
  return (row) => {
    const page = intervalOf(starts, row);
    memory.clear();
    const [slots] = readSpilled(tape[page], memory).columns;
    assert(slots.class === 'int32' && slots.values instanceof Int32Array, 'slots are numbers');
    return { first: starts[page], slots: slots.values };
  };
}
