import { expect, test } from 'vitest';
import { Odds } from '../../../compute/scan/odds.ts';

const LOCAL = { isRemote: false, scanBytes: 1000, isPromising: false };

function triesOver(rowGroups: number, pays: (rowGroup: number) => boolean): number {
  const odds = new Odds();
  let tries = 0;
  for (let rowGroup = 0; rowGroup < rowGroups; rowGroup++) {
    if (!odds.favour(LOCAL)) continue;
    tries++;
    odds.record(pays(rowGroup));
  }
  return tries;
}

test('what never pays is seldom tried, and is taken up again when it does', () => {
  expect(triesOver(1000, () => false)).toBeLessThan(80);
  expect(triesOver(1000, (rowGroup) => rowGroup % 3 === 0)).toBe(1000);
  expect(triesOver(1000, (rowGroup) => rowGroup >= 500)).toBeGreaterThan(500);
});

test('a short remote scan risks a round trip only on a promise', () => {
  const stakes = { isRemote: true, scanBytes: 8e6, isPromising: false };
  expect(new Odds().favour(stakes)).toBe(false);
  expect(new Odds().favour({ ...stakes, isPromising: true })).toBe(true);
  expect(new Odds().favour({ ...stakes, scanBytes: 1e8 })).toBe(true);
});
