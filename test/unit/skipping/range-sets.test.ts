import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pickRows } from '../../../compute/scan/pick-rows.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import {
  intersect,
  positionsIn,
  RangeBuilder,
  rowsAt,
  unite,
} from '../../../shared/pruning/range-sets.ts';
import { readDatum, vectorOf } from '../../../shared/vectors/datums.ts';

const ROWS = Array.from({ length: 24 }, (_, row) => row);
const subset = fc.subarray(ROWS);

function rangesOf(rows: number[]) {
  const ranges = new RangeBuilder();
  for (const row of rows) ranges.add(row, row + 1);
  return ranges.finish();
}

test('ranges behave as the sets of their rows', () => {
  const property = fc.property(subset, subset, (a, b) => {
    const both = a.filter((row) => b.includes(row));
    const either = ROWS.filter((row) => a.includes(row) || b.includes(row));
    const positions = rangesOf(both.map((row) => a.indexOf(row)));
    expect(intersect(rangesOf(a), rangesOf(b))).toEqual(rangesOf(both));
    expect(unite(rangesOf(a), rangesOf(b))).toEqual(rangesOf(either));
    expect(positionsIn(rangesOf(a), rangesOf(both))).toEqual(positions);
    expect(rowsAt(rangesOf(a), positions)).toEqual(rangesOf(both));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['int16', (row) => BigInt(row)],
  ['int128', (row) => -(BigInt(row) << 90n)],
  ['text', (row) => 'é'.repeat(row % 7)],
])('picking ranges of %s keeps their values in order', (valueClass, valueAt) => {
  const values = ROWS.map((row) => (row % 5 === 0 ? null : valueAt(row)));
  const property = fc.property(subset, (rows) => {
    const picked = pickRows(vectorOf(values, valueClass), rangesOf(rows), HEAP);
    expect(rows.map((_, at) => readDatum(picked, at))).toEqual(rows.map((row) => values[row]));
  });
  fc.assert(property, { seed: 1 });
});
