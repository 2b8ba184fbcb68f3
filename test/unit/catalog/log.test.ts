import { describe, expect, test } from 'vitest';
import { CatalogLog } from '../../../leader/catalog/catalog-log.ts';

const entry = (sequence) => `/w/catalog/log/${String(sequence).padStart(20, '0')}.json`;
const CHECKPOINT = '/w/catalog/checkpoint.json';

/** Counts what is asked of it. It can list only an empty warehouse. */
function memoryStorage() {
  const files = new Map();
  const storage = {
    files,
    reads: 0,
    bytesWritten: 0,
    async get(path) {
      storage.reads++;
      return files.get(path);
    },
    async put(path, bytes) {
      storage.bytesWritten += bytes.length;
      files.set(path, bytes);
    },
    async putIfAbsent(path, bytes) {
      if (files.has(path)) return false;
      await storage.put(path, bytes);
      return true;
    },
    async *walk() {},
  };
  return storage;
}

const open = (storage, warn = () => {}) => CatalogLog.open('/w', storage, warn);
const names = (log) => log.known.records('schema').map(({ object }) => object.name);

function define(log, id, name = id) {
  const change = { id, object: { kind: 'schema', id, name }, definedBy: name };
  return log.commit(crypto.randomUUID(), () => [change]);
}

async function logOf(commits) {
  const storage = memoryStorage();
  const log = await open(storage);
  for (let at = 1; at <= commits; at++) await define(log, 'one', `name ${at}`);
  await log.close();
  return { storage, log };
}

test('late commits write no more than early ones, and a restart reads only the tail', async () => {
  const { storage, log } = await logOf(100);
  const early = storage.bytesWritten;
  for (let at = 101; at <= 2000; at++) {
    if (at === 1901) storage.bytesWritten = 0;
    await define(log, 'one', `name ${at}`);
  }
  await log.close();
  expect(storage.bytesWritten).toBeLessThan(early * 1.1);
  storage.reads = 0;
  expect(names(await open(storage))).toEqual(['public', 'name 2000']);
  expect(storage.reads).toBeLessThan(12);
});

test('two leaders lose none of each other’s commits, across checkpoints', async () => {
  const storage = memoryStorage();
  const logs = await Promise.all([open(storage), open(storage)]);
  const ids = Array.from({ length: 300 }, (_, at) => `s${at}`);
  await Promise.all(ids.map((id, at) => define(logs[at % 2], id)));
  await Promise.all(logs.map((log) => log.refresh()));
  expect(names(logs[0]).sort()).toEqual(['public', ...ids].sort());
  expect(names(logs[1])).toEqual(names(logs[0]));
  expect(names(await open(storage))).toEqual(names(logs[0]));
});

test('a commit that is told that its own entry is in the way happens once', async () => {
  const { storage, log } = await logOf(1);
  const { putIfAbsent } = storage;
  storage.putIfAbsent = (path, bytes) => putIfAbsent(path, bytes).then(() => false);
  await define(log, 'two');
  expect([...storage.files.keys()]).toEqual([0, 1, 2].map(entry));
  expect(names(log)).toEqual(['public', 'name 1', 'two']);
});

test('a snapshot is not changed by later commits', async () => {
  const { log } = await logOf(1);
  const snapshot = log.known;
  for (let at = 0; at < 100; at++) await define(log, `s${at}`);
  await log.commit('drop', () => [{ id: 'one', droppedMs: 1 }]);
  expect(snapshot.records('schema').map(({ object }) => object.name)).toEqual(['public', 'name 1']);
  expect(log.known.record('one')).toBeUndefined();
});

describe('a log that cannot be trusted is refused, and left as it is', () => {
  const edit = (from, to) => (text) => text.replace(from, to);
  test.each([
    ['cut short', 5, (text) => text.slice(0, 40), 'XX001', 'it is not JSON'],
    ['emptied', 0, () => '', 'XX001', 'it is not JSON'],
    ['altered', 3, edit('name 3', 'name 9'), 'XX001', 'checksum'],
    ['missing', 3, () => undefined, 'XX001', 'it is missing'],
    ['missing at the start', 0, () => undefined, 'XX001', 'is missing'],
    ['newer', 5, edit('"formatVersion":1', '"formatVersion":4'), '0A000', 'format version 4'],
  ])('an entry that is %s', async (_, sequence, damage, sqlState, text) => {
    const { storage } = await logOf(5);
    const [path, good] = [entry(sequence), storage.files.get(entry(sequence))];
    const bad = damage(good.toString());
    if (bad === undefined) storage.files.delete(path);
    else storage.files.set(path, Buffer.from(bad));
    const before = new Map(storage.files);
    const error = await open(storage).catch((thrown) => thrown);
    expect(error).toMatchObject({ sqlState, message: expect.stringContaining(text) });
    expect(error.message).toContain(path);
    expect(storage.files).toEqual(before);
    storage.files.set(path, good);
    expect(names(await open(storage))).toEqual(['public', 'name 5']);
  });

  test("an entry of another warehouse's", async () => {
    const [{ storage }, other] = [await logOf(2), await logOf(3)];
    storage.files.set(entry(3), other.storage.files.get(entry(3)));
    await expect(open(storage)).rejects.toThrow('does not follow the entry before it');
  });
});

test('a damaged checkpoint is passed over, and replaced', async () => {
  const { storage } = await logOf(120);
  storage.files.set(CHECKPOINT, Buffer.from('{'));
  const warnings = [];
  const log = await open(storage, (message) => warnings.push(message));
  expect(names(log)).toEqual(['public', 'name 120']);
  await define(log, 'two');
  await log.close();
  await open(storage, (message) => warnings.push(message));
  expect(warnings).toEqual([expect.stringContaining(CHECKPOINT)]);
});
