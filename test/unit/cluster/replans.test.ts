import { expect, test, vi } from 'vitest';
import { replanOnce } from '../../../leader/adapt/replans.ts';
import { Ids } from '../../../leader/plan/plan.ts';

/** How often two runs that saved these rows plan again. */
function replansFor(holds, first, second) {
  const from = { checkpoints: [{ save: {}, holds }] };
  const make = vi.fn((ids) => ({ next: ids.next() }));
  for (const { settings, ...report } of [first, second]) {
    const ids = new Ids();
    const occasion = { from, streamsRun: 1, reportsOf: () => [report], ids, settings };
    expect(replanOnce(occasion, () => make(ids)).next).toBe(ids.last);
  }
  return make.mock.calls.length;
}

test.each([
  ['rows', { rows: 5 }, { rows: 5 }, 1],
  ['rows', { rows: 5 }, { rows: 6 }, 2],
  ['rows', { rows: 5, bucketRows: [5, 0] }, { rows: 5, bucketRows: [0, 5] }, 2],
  ['rows', { rows: 5, settings: 1 }, { rows: 5, settings: 2 }, 2],
  ['work', { rows: 5 }, { rows: 6 }, 1],
  ['work', { rows: 0 }, { rows: 6 }, 2],
])('a save of %s, with %j and then %j, is planned for %i times', (holds, first, second, times) => {
  expect(replansFor(holds, first, second)).toBe(times);
});
