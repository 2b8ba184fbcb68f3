import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { checkStopped } from '../../shared/errors/stop-check.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { copyInPieces } from '../../shared/memory/copy-bytes.ts';
import { inSteps, type Pausing } from '../../shared/runtime/steps.ts';
import { END, OPEN } from '../../shared/types/nested-tags.ts';
import { NestedWriter } from '../../shared/types/nested-writer.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { Vector } from '../../shared/vectors/vector.ts';
import { writeItem } from '../../shared/vectors/write-item.ts';
import type { Spans } from './partitions.ts';

/** Offsets are 32-bit, and one block of the pool is smaller still. */
const MAX_LIST_BYTES = 2 ** 30;

/**
 * For each span of the vector's `count` rows, a list of the values in it, or NULL if there are none.
 * The values are encoded once, end to end, and each list is a copy of a stretch of that.
 */
export function* listsOf(
  type: SqlType,
  value: Vector,
  count: number,
  { starts, ends }: Spans,
  memory: Allocator,
): Pausing<Vector> {
  assert(type.kind === 'list', 'collect gives a list');
  const items = new NestedWriter();
  const itemStarts = memory.allocate(Int32Array, count + 1);
  yield* inSteps(count, (from, to) => {
    for (let row = from; row < to; row++) {
      itemStarts[row] = items.length;
      if (value.validity?.[row] !== 0) writeItem(items, value, row, type.element);
    }
  });
  itemStarts[count] = items.length;
  const rows = starts.length;
  const validity = memory.allocate(Uint8Array, rows);
  const offsets = memory.allocate(Int32Array, rows + 1);
  offsets[0] = 0;
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      const size = itemStarts[ends[row]] - itemStarts[starts[row]];
      if (offsets[row] + size + 2 > MAX_LIST_BYTES) throw framesTooLarge();
      validity[row] = size > 0 ? 1 : 0;
      offsets[row + 1] = offsets[row] + (size > 0 ? size + 2 : 0);
    }
  });
  const bytes = memory.allocate(Uint8Array, offsets[rows]);
  yield* inSteps(rows, (from, to) => {
    for (let row = from; row < to; row++) {
      if (validity[row] === 0) continue;
      const stretch = items.bytes.subarray(itemStarts[starts[row]], itemStarts[ends[row]]);
      bytes[offsets[row]] = OPEN;
      checkStopped();
      copyInPieces(stretch, bytes, offsets[row] + 1);
      bytes[offsets[row + 1] - 1] = END;
    }
  });
  return { class: 'text', validity, bytes, offsets, codes: null };
}

function framesTooLarge(): ShoalError {
  const message = 'the frames of an aggregate that collects its values hold more than 1 GiB in all';
  return new ShoalError('programLimitExceeded', message, {
    hint: 'Use smaller frames, or one frame for the whole partition.',
  });
}
