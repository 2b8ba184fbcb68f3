import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { History } from '../../../leader/history/history.ts';
import { ClaimedIds } from '../../../leader/history/ids.ts';
import { PHASES } from '../../../leader/profile/document.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { localWritable } from '../../../shared/storage/local-writable.ts';
import { tempDir } from '../../harness/temp.ts';

const range = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, at) => from + at);
const folderOf = (root: string) => `${root}/catalog/history/statements`;
const filesOf = (root: string) =>
  readdirSync(folderOf(root)).map((name) => `${folderOf(root)}/${name}`);
const open = (root: string, options = {}, storage = localWritable) =>
  History.open(options, { root, storage });
const idsIn = async (history: History) => (await history.all()).map(({ summary }) => summary.id);

function ended(id: number, padding = '') {
  const phases = Object.fromEntries(PHASES.map((phase) => [phase, 1]));
  const profile = { queryId: id, phases, plans: [], advice: [], padding };
  return {
    id,
    sql: `SELECT\n'${id}é'`,
    startMs: id,
    endMs: id,
    actual: {},
    profile: () => profile,
    expected: () => [],
  };
}

async function record(history: History, ids: number[], padding?: string) {
  for (const id of ids) history.add(ended(id, padding));
  await history.flush();
}

/** A folder whose calls of some kinds fail while `isFailing` is set. */
function faulty(...methods: string[]) {
  const storage = { ...localWritable, isFailing: false };
  for (const method of methods) {
    storage[method] = (...args) => {
      if (storage.isFailing) throw new ShoalError('ioError', 'no room');
      return localWritable[method](...args);
    };
  }
  return storage;
}

test('a trickle of statements makes one file, which a later leader reads only when asked', async () => {
  const root = tempDir();
  const first = await open(root);
  for (const id of range(1, 5)) await record(first, [id]);
  expect(filesOf(root)).toHaveLength(1);

  const get = vi.fn(localWritable.get);
  const second = await open(root, {}, { ...localWritable, get });
  expect(get).not.toHaveBeenCalled();
  const all = await second.all();
  expect(all.map(({ summary }) => summary.sql)).toEqual(range(1, 5).map((id) => ended(id).sql));
  expect(all[2].profile()).toEqual(ended(3).profile());
  await second.all();
  expect(get).toHaveBeenCalledTimes(1);
});

test('what ends is listed before it is written, once, and is written unasked', async () => {
  const root = tempDir();
  const history = await open(root);
  history.add(ended(1));
  expect(await idsIn(history)).toEqual([1]);
  await vi.waitFor(() => expect(filesOf(root).join()).toMatch(/json$/), { timeout: 30_000 });
  expect(await idsIn(history)).toEqual([1]);
});

test('two leaders see the newest of both, and the folder stays within the count', async () => {
  const root = tempDir();
  const leaders = [await open(root, { statements: 10 }), await open(root, { statements: 10 })];
  for (const turn of range(0, 9))
    await record(leaders[turn % 2], range(turn * 10 + 1, turn * 10 + 10));
  for (const leader of leaders) expect(await idsIn(leader)).toEqual(range(91, 100));
  expect(await idsIn(await open(root))).toEqual(range(91, 100));
});

test('a leader with lower limits leaves a longer history whole, until that has rolled over', async () => {
  const root = tempDir();
  const server = await open(root, { statements: 6 });
  for (const id of range(1, 3)) await record(server, [id]);
  const visit = async (id: number) => {
    const visitor = await open(root, { statements: 1, bytes: 2000 });
    await record(visitor, [id]);
    expect(await idsIn(visitor)).toEqual([id]);
  };
  for (const id of range(4, 6)) await visit(id);
  expect(await idsIn(await open(root, { statements: 6 }))).toEqual(range(1, 6));
  for (const id of range(7, 10)) await visit(id);
  expect(filesOf(root)).toHaveLength(1);
});

test('the bytes are bounded too, in memory and in the folder', async () => {
  const root = tempDir();
  const history = await open(root, { bytes: 500_000 });
  // Deflated and in base 64, each takes a little over 100 KB.
  for (const id of range(1, 20))
    await record(history, [id], randomBytes(75_000).toString('base64'));
  expect(await idsIn(history)).toEqual(range(17, 20));
  const stored = filesOf(root).reduce((sum, path) => sum + statSync(path).size, 0);
  expect(stored).toBeLessThan(1_000_000);
});

test('a limit of 0 keeps nothing', async () => {
  const root = tempDir();
  const history = await open(root, { statements: 0 });
  await record(history, [1]);
  expect(await idsIn(history)).toEqual([]);
  expect(readdirSync(`${root}/catalog/history`)).toEqual(['ids']);
});

test.each([
  ['cut short', (text) => text.slice(0, -20), 'it is damaged'],
  ['empty', () => '', 'it is damaged'],
  ['altered', (text) => text.replace('"endMs":1', '"endMs":"x"'), 'it is damaged'],
  ['of a later format', (text) => text.replace(':1,', ':2,'), 'format version 2'],
])('a file that is %s is told of once, and the rest are read', async (_, spoil, reason) => {
  const root = tempDir();
  for (const id of [1, 2]) await record(await open(root), [id]);
  const [path] = filesOf(root);
  writeFileSync(path, spoil(readFileSync(path, 'utf8')));
  const onFault = vi.fn();
  const history = await open(root, { onFault });
  expect([await idsIn(history), await idsIn(history)]).toEqual([[2], [2]]);
  expect(onFault.mock.calls).toEqual([[expect.stringContaining(reason)]]);
});

test("a killed leader's leavings count once, and are cleared away", async () => {
  const root = tempDir();
  const killed = await open(root, {}, { ...localWritable, remove: async () => {} });
  for (const id of [1, 2]) await record(killed, [id]);
  const draft = `${folderOf(root)}/.abc123.tmp`;
  writeFileSync(draft, '');
  utimesSync(draft, 0, 0);
  expect(filesOf(root)).toHaveLength(3);
  const next = await open(root);
  await record(next, [3]);
  expect(await idsIn(next)).toEqual([1, 2, 3]);
  expect(filesOf(root)).toHaveLength(2);
});

test('a store that refuses writes is told of once, and gets it all when it is back', async () => {
  const [root, storage, onFault] = [tempDir(), faulty('put', 'putIfAbsent'), vi.fn()];
  storage.isFailing = true;
  const history = await open(root, { onFault }, storage);
  for (const id of [1, 2]) await record(history, [id]);
  expect(await idsIn(history)).toEqual([1, 2]);
  expect(onFault.mock.calls).toEqual([['cannot write the query history: no room']]);

  const given = history.ids.next();
  storage.isFailing = false;
  await record(history, [3]);
  const next = await open(root);
  expect(await idsIn(next)).toEqual([1, 2, 3]);
  expect(history.ids.next()).toBe(given + 1);
  expect(next.ids.next()).toBeGreaterThan(given + 1);
});

test('a store that stalls holds up neither a start nor a reader for long', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const stalled = {
    ...localWritable,
    walk: () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }),
  };
  const [history] = await Promise.all([
    open(tempDir(), {}, stalled),
    vi.advanceTimersByTimeAsync(2000),
  ]);
  history.add(ended(1));
  const [ids] = await Promise.all([idsIn(history), vi.advanceTimersByTimeAsync(5000)]);
  expect(ids).toEqual([1]);
});

test('leaders that start together, and run through their blocks, never give the same id', async () => {
  const folder = tempDir();
  const sources = await Promise.all(range(1, 4).map(() => ClaimedIds.open(folder, localWritable)));
  await Promise.all(sources.map((source) => source.replenish()));
  const given = sources.map(() => []);
  for (const _ of range(1, 25)) {
    for (const [at, source] of sources.entries())
      given[at].push(...range(1, 1000).map(() => source.next()));
    await Promise.all(sources.map((source) => source.replenish()));
  }
  expect(new Set(given.flat()).size).toBe(100_000);
  for (const ids of given) expect(ids.every((id, at) => at === 0 || id > ids[at - 1])).toBe(true);
});

test('ids start again before they pass 2^31', async () => {
  const folder = tempDir();
  writeFileSync(`${folder}/000000214746`, '');
  const last = await ClaimedIds.open(folder, localWritable);
  const first = await ClaimedIds.open(folder, localWritable);
  expect([last.next(), first.next()]).toEqual([2_147_470_001, 1]);
});
