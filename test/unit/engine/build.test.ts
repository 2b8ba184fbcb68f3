import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildJoinKeys } from '../../../compute/execute/build-join-keys.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { buildNow } from '../../../shared/runtime/build/build-step.ts';
import { planKeyFilter } from '../../../shared/runtime/build/key-filter.ts';
import { planJoinTable } from '../../../shared/runtime/build/plan-join-table.ts';
import { chunkOf, keyHasher, partitionBatch } from '../../../shared/vectors/chunk.ts';
import { batchOf, inGroupsOf, rankOf, rowsOf, SEEDED, tables } from './arbitraries.ts';
import { hashOf } from './hashes.ts';

/** Like the pool, it hands out memory that is not clean. */
const DIRTY = {
  allocate(type, length) {
    const array = HEAP.allocate(type, length);
    new Uint8Array(array.buffer).fill(0x55);
    return array;
  },
  free() {},
};

function chunksOf({ shapes, rows }, partitionBy, size = 40) {
  return inGroupsOf(size, rows)
    .map((group) => batchOf({ shapes, rows: group }))
    .map((b) =>
      partitionBy.length > 0 ? partitionBatch(b, keyHasher(partitionBy), HEAP, HEAP) : chunkOf(b),
    );
}

function planOf(table, { partitionBy = [], buckets = [0, 256], chunkRows, ...options }) {
  const spec = { shapes: table.shapes, tracksMatches: true, ...options };
  const rows = { chunks: chunksOf(table, partitionBy, chunkRows), buckets };
  return planJoinTable(spec, { rows, partitionBy, crowding: 1 }, DIRTY);
}

function rankAmong({ bits, ranks }, bit) {
  const set = [...(bits[bit >> 5] >>> 0).toString(2)].reverse();
  return set[bit & 31] === '1'
    ? ranks[bit >> 5] + set.slice(0, bit & 31).filter(Number).length
    : -1;
}

function chainOf(table, key) {
  const { heads, next, direct, base, shift } = table;
  const place = (direct ? Number(key[0]) : hashOf(key) >>> shift) - base;
  const slot = table.ranks.length > 0 ? rankAmong(table, place) : place;
  const chain = [];
  for (let row = heads[slot] ?? 0; row !== 0; row = next[row]) chain.push(row);
  return chain;
}

const textOf = (row) => row.map((value) => `${typeof value} ${rankOf(value)}`).join('|');

test('a join table holds its rows, each in the chain of its key', () => {
  const options = fc.record({
    keyCount: fc.integer({ min: 1, max: 2 }),
    buckets: fc.constantFrom(undefined, [0, 256], [85, 170]),
    nullsMatch: fc.boolean(),
    mayIndexDirectly: fc.boolean(),
    nullRow: fc.boolean(),
  });
  fc.assert(
    fc.property(tables(120), options, (table, { keyCount, buckets, nullsMatch, ...rest }) => {
      const columns = [...table.shapes.keys()].slice(0, keyCount);
      const keys = columns.map((column) => ({ column, nullsMatch }));
      const partitionBy = buckets ? columns : [];
      const built = buildNow(planOf(table, { keys, partitionBy, buckets, ...rest }));
      const [zero, ...rows] = rowsOf({ rows: built.rows + 1, columns: built.columns });

      const keyOf = (row) => row.slice(0, keys.length);
      const [first, end] = buckets ?? [0, 256];
      const isOurs = (row) => hashOf(keyOf(row)) >>> 24 >= first && hashOf(keyOf(row)) >>> 24 < end;
      expect(rows.map(textOf).sort()).toEqual(table.rows.filter(isOurs).map(textOf).sort());
      if (rest.nullRow) expect(zero).toEqual(table.shapes.map(() => null));
      expect(built.matched).toEqual(new Int8Array(rows.length + 1));

      const canMatch = (row) => nullsMatch || !keyOf(row).includes(null);
      const chains = rows.map((row) => chainOf(built, keyOf(row)));
      expect(chains.map((chain, at) => chain.includes(at + 1))).toEqual(rows.map(canMatch));
      expect(built.unique).toBe(chains.every((chain) => chain.length < 2));
    }),
    { ...SEEDED, numRuns: 150 },
  );
});

const KEYED = { keys: [{ column: 0, nullsMatch: false }], mayIndexDirectly: true };

test.each([
  { name: 'dense', step: 3n, direct: true, links: 2 },
  { name: 'ranked', step: 100n, direct: true, links: 3 },
  { name: 'sparse', step: 1000n, direct: false, links: 2 },
])('$name keys in buckets find their text, in any order of steps', ({ step, direct, links }) => {
  const rows = Array.from({ length: 70_000 }, (_, at) => [BigInt(at - 9) * step, `${at}`]);
  const table = { shapes: [{ class: 'int32' }, { class: 'text' }], rows };
  const plan = planOf(table, { ...KEYED, partitionBy: [0], chunkRows: 30_000 });
  const built = buildNow({ ...plan, phases: plan.phases.map((steps) => steps.toReversed()) });
  const stored = rowsOf({ rows: built.rows + 1, columns: built.columns });
  const isFound = (row) => chainOf(built, [row[0]]).some((at) => stored[at][1] === row[1]);
  expect(plan.phases[1].length).toBe(links);
  expect([built.direct, built.ranks.length > 0]).toEqual([direct, step === 100n]);
  expect(rows.every(isFound)).toBe(true);
});

/** 100,000 rows in no order. Most keys come twice, in rows far apart, and a few are NULL. */
function scattered(step) {
  const keyAt = (at) => (at % 97 ? BigInt(((at * 7919) % 60_001) - 9) * step : null);
  const rows = Array.from({ length: 100_000 }, (_, at) => [keyAt(at)]);
  return { shapes: [{ class: 'int32', nullable: true }], rows };
}

test.each([
  { name: 'dense', step: 5n, direct: true, partitionBy: [] },
  { name: 'ranked', step: 100n, direct: true, partitionBy: [] },
  { name: 'sparse', step: 1000n, direct: false, partitionBy: [] },
  { name: 'partitioned', step: 1000n, direct: false, partitionBy: [0] },
])('$name keys are linked by ranges, in any order', ({ step, direct, partitionBy }) => {
  const plan = planOf(scattered(step), { ...KEYED, partitionBy, chunkRows: 30_000 });
  const built = buildNow({ ...plan, phases: plan.phases.map((steps) => steps.toReversed()) });
  expect(plan.phases[1].length).toBeGreaterThan(1);
  expect([built.direct, built.ranks.length > 0]).toEqual([direct, step === 100n]);

  const stored = rowsOf({ rows: built.rows + 1, columns: built.columns }).map(([key]) => key);
  const rowsByKey = new Map();
  for (const [row, key] of stored.entries()) {
    if (row > 0 && key !== null) rowsByKey.set(key, [...(rowsByKey.get(key) ?? []), row]);
  }
  const found = (key) => chainOf(built, [key]).filter((row) => direct || stored[row] === key);
  expect([...rowsByKey].filter(([key, rows]) => `${found(key)}` !== `${rows}`)).toEqual([]);
  expect(built.keyedRows).toBe(100_000 - Math.ceil(100_000 / 97));
});

function passes({ bits, direct, min, max, shift }, key) {
  if (typeof key === 'bigint' && (key < min || key > max)) return false;
  const bit = direct ? Number(key) - min : hashOf([key]) >>> shift;
  return ((bits[bit >>> 5] >>> (bit & 31)) & 1) === 1;
}

test('a key filter passes every key', () => {
  fc.assert(
    fc.property(tables(100), fc.boolean(), (table, mayIndexDirectly) => {
      const filter = buildNow(
        planKeyFilter(chunksOf(table, []), { mayIndexDirectly, exactKeyLimit: 100 }, DIRTY),
      );
      const keys = table.rows.map(([key]) => key).filter((key) => key !== null);
      expect(keys.filter((key) => !passes(filter, key))).toEqual([]);
      expect(filter.keys).toBe(keys.length);
    }),
    SEEDED,
  );
});

test('a ranked table lends its bits to the filter of its keys', async () => {
  const table = scattered(100n);
  const built = buildNow(planOf(table, { ...KEYED, chunkRows: 30_000 }));
  const chunks = chunksOf(table, [], 30_000);
  const context = {
    signal: new AbortController().signal,
    task: { settings: { exactKeyLimit: 0 } },
    budget: { availableBytes: () => Infinity, limitBytes: Infinity },
  };
  const { filter } = await buildJoinKeys(chunks, KEYED, { memory: DIRTY }, context, () => built);
  const own = buildNow(planKeyFilter(chunks, { ...KEYED, exactKeyLimit: 0 }, DIRTY));
  expect(filter.bits).toBe(built.bits);
  expect(Buffer.from(filter.bits.buffer).equals(Buffer.from(own.bits.buffer))).toBe(true);
  expect(filter).toMatchObject({ direct: true, min: own.min, max: own.max, keys: own.keys });
});

test.each([
  { name: 'a bitmap', direct: true, count: 2000, mostPassed: 0 },
  { name: 'a hashed filter', direct: false, count: 2000, mostPassed: 200 },
  { name: 'an empty filter', direct: false, count: 0, mostPassed: 0 },
])('$name passes at most $mostPassed of 2000 other keys', ({ direct, count, mostPassed }) => {
  const rows = Array.from({ length: count }, (_, at) => [BigInt(at * 2)]);
  const chunks = chunksOf({ shapes: [{ class: 'int16' }], rows }, []);
  const filter = buildNow(
    planKeyFilter(chunks, { mayIndexDirectly: direct, exactKeyLimit: 0 }, DIRTY),
  );
  const others = Array.from({ length: 2000 }, (_, at) => BigInt(at * 2 + 1));
  expect(others.filter((key) => passes(filter, key)).length).toBeLessThanOrEqual(mostPassed);
});

function twoTextsOfOneHash() {
  const seen = new Map();
  for (let at = 1e9; ; at += 7919) {
    const [text, hash] = [`${at}`, hashOf([`${at}`])];
    if (seen.get(hash)?.length === text.length) return [seen.get(hash), text];
    seen.set(hash, text);
  }
}
const TWINS = twoTextsOfOneHash();

test.each([
  { name: 'two of one hash', textAt: (at) => TWINS[at % 2], isCoded: false },
  { name: 'few values', textAt: (at) => 'é'.repeat(at % 40), isCoded: true },
  { name: 'as many as fit', textAt: (at) => (at % 1023 ? `${at % 1023}` : null), isCoded: true },
  { name: 'too many, late', textAt: (at) => `${Math.max(at, 38_000)}`, isCoded: false },
  { name: 'too long ones', textAt: (at) => (at < 9 ? `${at}`.padEnd(4000) : ''), isCoded: false },
])('a text column of $name keeps them', ({ textAt, isCoded }) => {
  const rows = Array.from({ length: 40_000 }, (_, at) => [BigInt(at), textAt(at)]);
  const shapes = [
    { class: 'int32', nullable: false },
    { class: 'text', nullable: true },
  ];
  const keys = [{ column: 0, nullsMatch: false }];
  const options = { keys, nullRow: true, tracksMatches: false, chunkRows: 10_000 };
  const { columns } = buildNow(planOf({ shapes, rows }, options));
  expect(columns[1].codes !== null).toBe(isCoded);
  expect(rowsOf({ rows: rows.length + 1, columns }).join(';')).toBe(
    [[null, null], ...rows].join(';'),
  );
});

test.each([
  { name: 'count up in shuffled runs', keyAt: (at) => (at + 25_000) % 40_000, consecutive: true },
  { name: 'repeat a run', keyAt: (at) => (at < 30_000 ? at % 10_000 : at), consecutive: false },
  { name: 'repeat one', keyAt: (at) => (at === 777 ? 776 : at), consecutive: false },
  { name: 'count down', keyAt: (at) => -at, consecutive: false },
])('keys that $name are their rows only if that is right', ({ keyAt, consecutive }) => {
  const rows = Array.from({ length: 40_000 }, (_, at) => [BigInt(keyAt(at) - 5)]);
  const shapes = [{ class: 'int32', nullable: false }];
  const keys = [{ column: 0, nullsMatch: false }];
  const table = buildNow(
    planOf({ shapes, rows }, { keys, mayIndexDirectly: true, chunkRows: 10_000 }),
  );
  expect(table.consecutive).toBe(consecutive);
  const stored = table.columns[0].values.subarray(1);
  expect(stored.every((key, at) => key === table.base + at)).toBe(consecutive);
});
