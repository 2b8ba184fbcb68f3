import { readdirSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { audit } from '../../../compute/execute/audit.ts';
import { startExecutor } from '../../../compute/execute/start-executor.ts';
import { ColumnCache } from '../../../compute/scan/column-cache.ts';
import { ReadAhead, readAheadLimits } from '../../../compute/scan/read-ahead.ts';
import { bytesIn, loadRowSet, walk } from '../../../compute/spill/saved-rows.ts';
import { SpillSpace } from '../../../compute/spill/spill-space.ts';
import { readSpilled } from '../../../compute/spill/spilled-chunk.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { BIGINT, VARCHAR } from '../../../shared/types/sql-type.ts';
import { keyHasher, partitionBatch } from '../../../shared/vectors/chunk.ts';
import { readDatum, vectorOf } from '../../../shared/vectors/datums.ts';
import { piecesOf } from '../../../shared/vectors/row-set.ts';
import { tempDir } from '../../harness/temp.ts';
import {
  CODE,
  countFrom,
  returned,
  runTask,
  save,
  saved,
  segment,
  series,
  sortedText,
  taskOf,
} from './segments.ts';

const MIB = 2 ** 20;

describe('spill files', () => {
  const pool = Pool.create(16 * MIB);
  const memory = pool.scopeIn(pool.openBudget());
  const space = SpillSpace.create(tempDir(), MIB);
  const spill = space.of(memory.owner);
  afterEach(() => spill.release());

  const batchOf = (rows) => ({
    rows: rows.length,
    columns: ['int64', 'text'].map((name, at) =>
      vectorOf(
        rows.map((row) => row[at]),
        name,
      ),
    ),
  });
  function rowsOf(pieces) {
    const rows = [];
    for (const { batch, start, end } of pieces) {
      for (let row = start; row < end; row++) {
        rows.push([BIGINT, VARCHAR].map((type, at) => readDatum(batch.columns[at], row, type)));
      }
    }
    return rows;
  }

  test('any run of buckets reads back as it was, from any mix of memory and disk', () => {
    const number = fc.option(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n));
    const rows = fc.array(fc.tuple(number, fc.option(fc.string({ unit: 'grapheme' }))), {
      minLength: 1,
      maxLength: 60,
    });
    const parts = fc.array(fc.tuple(rows, fc.boolean()), { minLength: 1, maxLength: 5 });
    const property = fc.property(parts, fc.nat(128), fc.nat(128), (given, first, more) => {
      const buckets = [first, first + more];
      const chunks = given.map(([each]) =>
        partitionBatch(batchOf(each), keyHasher([0]), HEAP, HEAP),
      );
      const mixed = {
        buckets,
        chunks: chunks.map((chunk, at) => (given[at][1] ? spill.write(chunk) : chunk)),
      };
      const expected = rowsOf(piecesOf({ chunks, buckets }));
      expect(rowsOf(walk(mixed, memory))).toEqual(expected);
      expect(pool.usedBytes()).toBe(0);
      expect(rowsOf(piecesOf(loadRowSet(mixed, HEAP)))).toEqual(expected);
      expect(bytesIn(mixed)).toBe(bytesIn({ chunks, buckets }));
      spill.release();
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
    expect(space.usedBytes()).toBe(0);
  });

  test('the quota counts what is on disk, and a refused write counts for nothing', () => {
    const batch = batchOf([[1n, 'x'.repeat(0.6 * MIB)]]);
    const first = spill.write(batch);
    expect(() => spill.write(batch)).toThrow('spill quota');
    spill.free(first);
    spill.free(first);
    expect(space.usedBytes()).toBe(0);
    expect(spill.write(batch).fileBytes).toBe(space.usedBytes());
  });

  test('a file that has lost its end is an error', () => {
    const chunk = spill.write(batchOf([[1n, 'some text']]));
    truncateSync(chunk.path, chunk.fileBytes - 1);
    expect(() => readSpilled(chunk, HEAP)).toThrow('cut short');
  });
});

describe('budgets', () => {
  test('a query may borrow only what is neither used nor granted', () => {
    const pool = Pool.create(64 * MIB);
    const [mine, other] = [pool.openBudget(), pool.openBudget()];
    mine.setLimits(8 * MIB);
    expect(mine.availableBytes()).toBe(48 * MIB);
    other.setLimits(30 * MIB);
    const { owner } = pool.scopeIn(mine);
    new Pool(pool.handle).scope(owner).allocate(Uint8Array, 10 * MIB);
    expect([mine.availableBytes(), other.availableBytes()]).toEqual([8 * MIB, 38 * MIB]);
    pool.release(owner);
    expect([mine.usedBytes, mine.peakBytes]).toEqual([0, 10 * MIB]);
  });

  test('what cannot spill fails soon after the limit of its query', () => {
    const pool = Pool.create(256 * MIB);
    const budget = pool.openBudget();
    budget.setLimits(0, 10e6);
    const scope = pool.scopeIn(budget);
    scope.allocate(Uint8Array, 70 * MIB);
    expect(() => scope.allocate(Uint8Array, 10 * MIB)).toThrow('memory_limit of 10 MB');
  });

  test('cached columns count against queries only while they are in use', () => {
    const pool = Pool.create(64 * MIB);
    const [budget, cache] = [pool.openBudget(), new ColumnCache(pool, 32 * MIB)];
    const [key, column] = [{ rows: 'r', column: 'c' }, pool.scope()];
    column.allocate(Uint8Array, 20 * MIB);
    cache.adopt(key, column.owner, { address: [], bytes: 20 * MIB });
    const pinned = cache.pin(key);
    expect(budget.availableBytes()).toBe(28 * MIB);
    cache.unpin(pinned);
    expect(budget.availableBytes()).toBe(48 * MIB);
  });

  test('columns that were cached while a query grew leave one large gap', () => {
    const pool = Pool.create(64 * MIB);
    const [query, cache] = [pool.scopeIn(pool.openBudget()), pool.scope()];
    for (let turn = 0; turn < 24; turn++) {
      for (const scope of [query, cache]) scope.allocate(Uint8Array, MIB);
    }
    cache.release();
    expect(query.allocate(Uint8Array, 32 * MIB).length).toBe(32 * MIB);
  });

  test('read-ahead widens with threads, and narrows with the limit and a spent budget', () => {
    const pool = Pool.create(1024 * MIB);
    const budget = pool.openBudget();
    function depth(threads) {
      const request = { slices: 1, threads, readAheadDepth: -1, budget, scans: 1 };
      const queue = new ReadAhead(readAheadLimits(request, false), () => true);
      let count = 0;
      while (queue.hasRoom(4 * MIB)) queue.admit(`${count++}`, 4 * MIB);
      return count;
    }
    expect([depth(), depth(3)]).toEqual([8, 24]);
    budget.setLimits(0, 64 * MIB);
    expect(depth(6)).toBe(2);
    pool.scopeIn(budget).allocate(Uint8Array, 48 * MIB);
    expect(depth(6)).toBe(1);
  });

  test('one that takes all it can leaves room for a small one, which alone is worth a rerun', () => {
    const pool = Pool.create(64 * MIB);
    const [greedy, small] = [pool.openBudget(), pool.openBudget()].map((each) =>
      pool.scopeIn(each),
    );
    expect(() => {
      for (;;) greedy.allocate(Uint8Array, MIB);
    }).toThrow('out of memory');
    expect(small.allocate(Uint8Array, 3 * MIB).length).toBe(3 * MIB);
    const refusal = (isTransient) =>
      expect.objectContaining({ condition: 'outOfMemory', isTransient });
    expect(() => greedy.allocate(Uint8Array, 2 * MIB)).toThrow(refusal(false));
    expect(() => small.allocate(Uint8Array, 2 * MIB)).toThrow(refusal(true));
  });
});

describe('saved rows', async () => {
  const nodes = ['0', '1'];
  const spillDir = tempDir();
  const fetch = (address, request, signal) => executors[address].serve(request, signal);
  const executors = await Promise.all(
    nodes.map(() => startExecutor({ slices: 1, memoryBytes: 32 * MIB, spillDir, fetch })),
  );
  let stream = 0;

  function run(query, limits, segmentOf) {
    stream++;
    return Promise.all(
      executors.map((executor, self) =>
        runTask(executor, taskOf(query, stream, [segmentOf(self)], { nodes, self, limits })),
      ),
    );
  }
  const files = () =>
    readdirSync(spillDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );

  afterEach(async () => {
    for (const executor of executors) for (const query of ['a', 'b']) executor.release(query);
    const held = () => executors.map(({ node }) => node.pool.usedBytes() + node.spill.usedBytes());
    await vi.waitFor(() => expect(held()).toEqual([0, 0]), 10_000);
    expect(files()).toEqual([]);
  });
  afterAll(() => Promise.all(executors.map((executor) => executor.close())));

  test('past its limit a query spills what it saves and fetches, and reruns alike', async () => {
    const limits = { grantBytes: 0, memoryBytes: MIB };
    await run('a', limits, () =>
      segment('modulo', series(0, 400_000), save(1, [0]), { constants: [30_000] }),
    );
    const read = () => segment('distinctInMorsel', saved(1, 'buckets', true), returned());
    const [first, again] = [await run('a', limits, read), await run('a', limits, read)];
    expect(sortedText(first.flatMap(({ values }) => values))).toBe(countFrom(0, 30_000).join());
    expect(again.map(({ morsels }) => [...morsels].join())).toEqual(
      first.map(({ morsels }) => [...morsels].join()),
    );
    for (const { report } of first) {
      expect(report.segments[0].source.SpilledBytes).toBeGreaterThan(400_000);
      expect(report.memory.spilledBytes).toBeGreaterThan(1_600_000);
    }
  });

  test('borrowed memory goes back to disk when another query is granted it', async () => {
    await run('a', { grantBytes: 0 }, (self) =>
      segment('copy', series(self, 700_000, 2), save(1, [0])),
    );
    expect(files()).toEqual([]);
    await run('b', { grantBytes: 23 * MIB }, () => segment('copy', series(0, 1), returned()));
    for (const { node } of executors) expect(node.pool.usedBytes()).toBeLessThan(MIB);
    const results = await run('a', { grantBytes: 0 }, () =>
      segment('copy', saved(1, 'buckets', true), returned()),
    );
    expect(sortedText(results.flatMap(({ values }) => values))).toBe(
      countFrom(0, 1_400_000).join(),
    );
  });

  test('idle rows go to disk when the pool is spent', async () => {
    const limits = { grantBytes: 8 * MIB };
    await run('a', limits, () => segment('copy', series(0, 1_500_000), save(1, [0])));
    expect(files()).toEqual([]);
    const results = await run('b', { grantBytes: 0 }, () =>
      segment('hoard', series(0, 26), returned()),
    );
    expect(results.map(({ report }) => report.outcome)).toEqual(['done', 'done']);
    expect(files()).not.toEqual([]);
  });

  test('the audit sees a block or a file that is left behind', async () => {
    const [{ node }] = executors;
    await executors[0].run(taskOf('a', ++stream, [segment('copy', series(0, 9), save(1))]), CODE);
    const budget = node.pool.openBudget();
    const spill = node.spill.of(node.pool.scopeIn(budget).owner);
    spill.write({ rows: 1, columns: [vectorOf([1], 'float64')] });
    expect(audit(node, budget, true)).toMatch(/"blockBytes":[1-9]\d*,"fileBytes":8,/);
    spill.release();
  });
});
