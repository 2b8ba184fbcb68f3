import { expect, test } from 'vitest';
import { cutTail } from '../../../compute/execute/cut-tail.ts';

const morsel = (id, rows, rest = {}) => ({ id, rows, columns: [{ kind: 'cached' }], ...rest });

test.each([1, 46_079, 46_080, 100_000, 122_880])('the pieces of %i rows hold each once', (rows) => {
  const [first, ...pieces] = cutTail([morsel('a', 122_880), morsel('b', 1), morsel('c', rows)], 2);
  expect(first.runs).toBeUndefined();
  let next = 0;
  for (const { runs: [start, end] = [0, rows] } of pieces.slice(1)) {
    expect(start).toBe(next);
    expect(end - start).toBeGreaterThan(0);
    expect(end - start).toBeLessThan(46_080);
    next = end;
  }
  expect(next).toBe(rows);
});

test.each([
  { columns: [{ kind: 'parquet' }] },
  { wantsReceipt: true },
  { runs: Int32Array.of(0, 5) },
  { picks: [Int32Array.of(0, 5)] },
])('a morsel with %j stays whole', (rest) => {
  const whole = [morsel('a', 122_880, rest)];
  expect(cutTail(whole, 2)).toEqual(whole);
});
