import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COUNTERS } from '../../shared/task/counter-names.ts';

test('the manual defines every counter as profiles do', () => {
  const manual = readFileSync('docs/counters.md', 'utf8').split('\n');
  const rows = Object.entries(COUNTERS).map(([name, { unit, combine, meaning }]) => {
    return `| ${name} | ${combine === 'sum' ? unit : `${unit}, ${combine}`} | ${meaning} |`;
  });
  expect(rows.filter((row) => !manual.includes(row))).toEqual([]);
});
