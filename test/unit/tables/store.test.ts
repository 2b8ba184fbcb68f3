import { beforeAll, expect, test } from 'vitest';
import { CatalogState } from '../../../leader/catalog/catalog-state.ts';
import { Draft } from '../../../leader/catalog/draft.ts';
import { TableStore } from '../../../leader/tables/table-store.ts';
import { meteredTable, START_MS, TABLE, upTo } from './metered-table.ts';

const COMMITS = 150;
const table = meteredTable();
beforeAll(() => table.appendUntil(COMMITS));

test('what was committed is not read back, and one state is one object', async () => {
  expect(await table.costOf(table.contents)).toMatchObject({ reads: 0 });
  table.restart();
  expect(await table.keys()).toEqual(upTo(COMMITS));
  const first = await table.contents();
  expect(await table.costOf(table.contents)).toMatchObject({ reads: 0 });
  expect(await table.contents()).toBe(first);
});

test('a moment finds the last commit by then, however far back', async () => {
  table.restart();
  for (const commit of upTo(COMMITS)) {
    const atMs = START_MS + commit * 1000 + (commit % 2) * 999;
    expect(await table.keys(atMs)).toEqual(upTo(commit));
  }
});

test('a moment before the table says when its history begins', async () => {
  await expect(table.contents(START_MS)).rejects.toMatchObject({
    message: 'cannot read table "t" at 2023-11-14 22:13:20+00: it did not exist yet',
    hint: 'Its history begins at 2023-11-14 22:13:21+00.',
  });
});

test('a table that is dropped leaves the cache', async () => {
  const store = new TableStore('/warehouse', {} as never, 16);
  const created = { id: TABLE.id, object: TABLE, definedBy: 'a transaction' };
  const state = CatalogState.EMPTY.with([created]);
  const folder = store.folderOf(TABLE);
  expect(store.folderOf(TABLE)).toBe(folder);
  await new Draft(state).withDefinition({ id: TABLE.id, droppedMs: 1 }).prepare(state, store);
  expect(store.folderOf(TABLE)).not.toBe(folder);
});
