import { expect, test } from 'vitest';
import { lazyValues, listedMembers } from '../../../shared/pruning/sorted-values.ts';

test.each([
  ['whole numbers', [7n, -2n, 2n ** 70n], [-3n, 0n, 2n ** 70n], [-3n, 0n, 2n ** 70n + 1n]],
  ['floats', [1.5, Number.NaN, -0], [-1, 0], [-1, 2]],
  ['text', ['pike', 'cod'], ['bass', 'cod'], ['bass', 'codling']],
])('a dictionary of %s tells whether it has any of some values', (_, entries, some, others) => {
  const members = listedMembers(entries);
  expect([some, others, []].map(members.mayHaveAnyOf)).toEqual([true, false, false]);
});

test("a join's keys are each made once, however large a dictionary of whole numbers is", () => {
  const members = listedMembers(Array.from({ length: 10_000 }, (_, at) => BigInt(2 * at)));
  let made = 0;
  const oddKeys = lazyValues(5, (at) => {
    made++;
    return BigInt(2 * at + 1);
  });
  expect(members.mayHaveAnyOf(oddKeys)).toBe(false);
  expect(made).toBe(5);
});

test("a small dictionary looks at few of a join's many keys", () => {
  let made = 0;
  const oddKeys = lazyValues(100_000, (at) => {
    made++;
    return BigInt(2 * at + 1);
  });
  expect(listedMembers([4n, 5000n]).mayHaveAnyOf(oddKeys)).toBe(false);
  expect(listedMembers([4n, 5001n]).mayHaveAnyOf(oddKeys)).toBe(true);
  expect(made).toBeLessThan(100);
});
