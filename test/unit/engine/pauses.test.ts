import { expect, test } from 'vitest';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { ascending } from '../../../shared/runtime/sort/normalize.ts';
import { Sorter } from '../../../shared/runtime/sort/sorter.ts';
import { STEP_ROWS } from '../../../shared/runtime/steps.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';

const STEPS = 4;
const ROWS = STEPS * STEP_ROWS;

function sorting(stride: number) {
  const values = new Int32Array(ROWS).map((_, row) => (row * stride) % ROWS);
  const sorter = new Sorter([{ class: 'int32' }], [ascending(0)], undefined, HEAP);
  const columns = [{ class: 'int32', validity: null, values }];
  sorter.append(selectRows({ rows: ROWS, columns }, rowRange(0, ROWS)));
  return sorter.drain(({ order }) => [order.every((row, at) => values[row] === at)]);
}

test('large sorts pause within each pass, and may take turns on one thread', () => {
  const sorts = [sorting(7919), sorting(104_729)];
  sorts[0].next();
  let pauses = 0;
  const verdicts = [];
  for (; verdicts.length < 2; pauses++) {
    for (const sort of sorts) {
      const { value } = sort.next();
      if (value !== undefined) verdicts.push(value);
    }
  }
  expect(verdicts).toEqual([true, true]);
  // Keys, words, and two passes that each count and then move.
  expect(pauses).toBeGreaterThan(6 * (STEPS - 1));
});
