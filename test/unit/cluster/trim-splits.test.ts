import { expect, test } from 'vitest';
import { withoutFooters, withSharesJoined } from '../../../leader/schedule/trim-splits.ts';

test('shares are joined only if they follow one another in one file', () => {
  const [a, b] = [{ path: 'a' }, { path: 'b' }];
  const splits = [
    [a, 0],
    [a, 10],
    [a, 30],
    [b, 40],
    [b, 30],
  ].map(([file, start]) => ({ file, share: { start, end: start + 10 }, weight: 10 }));
  const joined = withSharesJoined({ format: 'parquet', table: {}, splits }).splits;
  expect(joined).toEqual([
    { file: a, share: { start: 0, end: 20 }, weight: 20 },
    ...splits.slice(2),
  ]);
});

test('a footer is left out, and a whole tiny file is not', () => {
  const [large, tiny] = [100, 8].map((size) => ({ size, tail: new Uint8Array(8) }));
  const given = [large, large, tiny].map((file) => ({ file }));
  const { splits } = withoutFooters({ format: 'parquet', splits: given });
  expect(splits.map(({ file }) => file.tail?.length)).toEqual([undefined, undefined, 8]);
  expect(splits[0].file).toBe(splits[1].file);
});
