import { expect, test } from 'vitest';
import { IS_FULL } from '../../harness/sample.ts';
import { meteredTable, START_MS, upTo } from '../../unit/tables/metered-table.ts';

const COMMITS = IS_FULL ? 10_000 : 2000;

test(`commit ${COMMITS} costs what the tenth does`, async () => {
  const table = meteredTable();
  await table.appendUntil(9);
  const tenth = await table.costOf(() => table.appendUntil(10));
  await table.appendUntil(COMMITS - 1000);
  const late = await table.costOf(() => table.appendUntil(COMMITS));
  expect(tenth).toMatchObject({ reads: 0, writes: 3 });
  expect(late).toMatchObject({ reads: 0, writes: 3 * 1000 });
  expect(late.bytes / 1000).toBeLessThan(tenth.bytes * 1.5);

  table.restart();
  expect((await table.costOf(() => table.appendUntil(COMMITS + 1))).reads).toBe(2);
  for (const commit of [1, 77, IS_FULL ? 4095 : 1023, COMMITS - 1]) {
    table.restart();
    const { reads } = await table.costOf(async () =>
      expect(await table.keys(START_MS + commit * 1000)).toEqual(upTo(commit)),
    );
    expect(reads).toBeLessThan(50);
  }
}, 180_000);
