import { tableFromIPC } from 'apache-arrow';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { BatchBuilder } from '../../../shared/vectors/batch-builder.ts';
import { keyHasher, partitionBatch } from '../../../shared/vectors/chunk.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { hashRows } from '../../../shared/vectors/hash-rows.ts';
import { decodeBatch, encodeBatch } from '../../../shared/vectors/ipc.ts';
import { selectRows } from '../../../shared/vectors/select.ts';
import { splitBySize } from '../../../shared/vectors/size.ts';
import { sliceBatch } from '../../../shared/vectors/slice.ts';
import { batchOf, inGroupsOf, rowsOf, SEEDED, tables } from './arbitraries.ts';
import { hashOf } from './hashes.ts';

const pool = Pool.create(64 << 20);

function forAll(...parts) {
  fc.assert(fc.property(...parts), SEEDED);
}

test('datums, slices and IPC all give back the rows', () => {
  forAll(tables(40), fc.nat(40), fc.nat(40), (table, a, b) => {
    const [start, end] = [Math.min(a, b), Math.max(a, b)].map((n) =>
      Math.min(n, table.rows.length),
    );
    const batch = batchOf(table);
    const decoded = decodeBatch(encodeBatch(batch, start, end), HEAP);
    expect(rowsOf(batch)).toEqual(table.rows);
    expect(rowsOf(sliceBatch(batch, start, end))).toEqual(table.rows.slice(start, end));
    expect(rowsOf(decoded)).toEqual(table.rows.slice(start, end));
    expect(decoded.columns.map((v) => v.class)).toEqual(table.shapes.map((shape) => shape.class));
  });
});

test('a batch with no columns keeps its row count, wherever its bytes lie', () => {
  const bytes = Buffer.concat([Buffer.of(0), encodeBatch({ rows: 7, columns: [] })]).subarray(1);
  expect(decodeBatch(bytes, HEAP)).toEqual({ rows: 7, columns: [] });
});

test("Arrow's own reader reads an encoded batch", () => {
  const columns = [vectorOf([1n, null, -(2n ** 62n)], 'int64'), vectorOf(['a', 'é', null], 'text')];
  const table = tableFromIPC(encodeBatch({ rows: 3, columns }, 1, 3));
  expect([...table.getChildAt(0)]).toEqual([null, -(2n ** 62n)]);
  expect([...table.getChildAt(1)]).toEqual(['é', null]);
});

test('a builder collects selections, and a taken batch outlives later ones', () => {
  forAll(tables(400), fc.integer({ min: 1, max: 120 }), (table, size) => {
    const memory = pool.scope();
    const builder = new BatchBuilder(table.shapes, memory);
    const taken = [];
    const expected = [];
    for (const [at, rows] of inGroupsOf(size, table.rows).entries()) {
      const step = at % 2 === 0 ? 1 : 7;
      const indexes = rows.map((_, row) => (row * step) % rows.length).slice(at % 3 === 0 ? 1 : 0);
      builder.append(selectRows(batchOf({ ...table, rows }), Int32Array.from(indexes)));
      expected.push(...indexes.map((row) => rows[row]));
      if (at % 4 === 3) taken.push(builder.take());
    }
    expect([...taken, builder.take()].flatMap(rowsOf)).toEqual(expected);
    memory.release();
  });
});

test('rows hash as their values do, whatever their class', () => {
  fc.assert(
    fc.property(tables(5000), (table) => {
      const hashes = new Int32Array(table.rows.length);
      hashRows(batchOf(table).columns, table.rows.length, hashes);
      expect(hashes.join()).toBe(table.rows.map(hashOf).join());
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test('a partitioned chunk has each row in its bucket, and knows its bounds', () => {
  forAll(tables(100), (table) => {
    const { batch, bucketStarts, bounds } = partitionBatch(
      batchOf(table),
      keyHasher([0]),
      HEAP,
      HEAP,
    );
    const buckets = table.rows.map(([key]) => hashOf([key]) >>> 24);
    const order = [...buckets.keys()].sort((a, b) => buckets[a] - buckets[b]);
    expect(rowsOf(batch)).toEqual(order.map((row) => table.rows[row]));
    expect([...bucketStarts]).toEqual(
      Array.from({ length: 257 }, (_, bucket) => buckets.filter((b) => b < bucket).length),
    );
    const narrow = /^int(8|16|32|53)$/.test(table.shapes[0].class);
    const keys = table.rows.flatMap(([key]) => (narrow && key !== null ? [Number(key)] : []));
    expect(bounds[0]).toEqual(
      keys.length > 0 ? { min: Math.min(...keys), max: Math.max(...keys) } : undefined,
    );
  });
});

test('splitting by size leaves a large row on its own', () => {
  const batch = { rows: 4, columns: [vectorOf(['a', 'b', 'c'.repeat(100), 'd'], 'text')] };
  expect([...splitBySize(batch, 0, 4, 50)].join(' ')).toBe('0,2 2,3 3,4');
});
