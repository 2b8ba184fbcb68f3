import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { mergeRuns } from '../../../shared/runtime/sort/merge.ts';
import { Sorter, sortedOrder } from '../../../shared/runtime/sort/sorter.ts';
import { rowRange, selectRows } from '../../../shared/vectors/select.ts';
import { enterSlabs } from '../../../shared/wasm/sites.ts';
import {
  batchOf,
  inGroupsOf,
  randomNumbers,
  rankOf,
  rowsOf,
  SEEDED,
  tables,
} from './arbitraries.ts';

const ASCENDING = [{ column: 0, descending: false, nullsFirst: false }];
const INTEGERS = [{ class: 'int32', nullable: false }];

/** A table with sort keys on its columns, and each row's number as a last column. */
const sortable = (maxRows) =>
  fc
    .tuple(tables(maxRows), fc.infiniteStream(fc.boolean()))
    .map(([{ shapes, rows, coded }, flags]) => ({
      shapes: [...shapes, ...INTEGERS],
      rows: rows.map((row, at) => [...row, BigInt(at)]),
      coded,
      keys: shapes.map((_, column) => ({
        column,
        descending: flags.next().value,
        nullsFirst: flags.next().value,
      })),
    }));

function compareRanks(a, b, { descending, nullsFirst }) {
  if (a === null || b === null) return (+(a === null) - +(b === null)) * (nullsFirst ? -1 : 1);
  const order = a < b ? -1 : a > b ? 1 : +Number.isNaN(a) - +Number.isNaN(b);
  return descending ? -order : order;
}

function sorted(rows, keys) {
  const compare = ({ ranks: a }, { ranks: b }) =>
    keys.reduce((order, key) => order || compareRanks(a[key.column], b[key.column], key), 0);
  return rows
    .map((row) => ({ row, ranks: row.map(rankOf) }))
    .sort(compare)
    .map(({ row }) => row);
}

const numbersOf = (rows) => rows.map((row) => row.at(-1)).join();

function sortWith(table, limit, memory = HEAP) {
  const sorter = new Sorter(table.shapes, table.keys, limit, memory);
  for (const rows of inGroupsOf(300, table.rows)) {
    sorter.append(selectRows(batchOf({ ...table, rows }), rowRange(0, rows.length)));
  }
  return [...sorter.finish()].flatMap(rowsOf);
}

async function* runOf(table, rows, size) {
  for (const group of inGroupsOf(size, rows)) {
    yield batchOf({ ...table, rows: group });
    yield batchOf({ ...table, rows: [] });
  }
}

test('sorts stably by keys of every class', () => {
  const pool = Pool.create(64 << 20);
  fc.assert(
    fc.property(sortable(600), (table) => {
      const memory = pool.scope();
      const rows = sortWith(table, undefined, memory);
      memory.release();
      expect(numbersOf(rows)).toBe(numbersOf(sorted(table.rows, table.keys)));
    }),
    SEEDED,
  );
});

test('a Top-N gives the first rows of the full sort', () => {
  fc.assert(
    fc.property(sortable(4000), fc.oneof(fc.nat(3), fc.nat(1500)), (table, limit) => {
      const expected = sorted(table.rows, table.keys).slice(0, limit);
      expect(numbersOf(sortWith(table, limit))).toBe(numbersOf(expected));
    }),
    { ...SEEDED, numRuns: 25 },
  );
});

test('a Top-N runs in little memory even if every row beats the last', () => {
  const sorter = new Sorter(INTEGERS, ASCENDING, 2, Pool.create(256 << 10).scope());
  for (let round = 300; round >= 0; round--) {
    const values = rowRange(round * 2000, (round + 1) * 2000).reverse();
    const batch = { rows: 2000, columns: [{ class: 'int32', validity: null, values }] };
    sorter.append(selectRows(batch, rowRange(0, 2000)));
  }
  expect([...sorter.finish()].flatMap(rowsOf)).toEqual([[0n], [1n]]);
});

test('text with a very long common prefix sorts', () => {
  const rows = Array.from({ length: 30 }, (_, at) => [`${'x'.repeat(60_000)}${99 - at}`]);
  const result = sortWith({ shapes: [{ class: 'text' }], rows, keys: ASCENDING }, 2);
  expect(result.map(([text]) => text.slice(-2))).toEqual(['70', '71']);
});

test('merging sorted runs equals sorting them together', async () => {
  const sizes = fc.integer({ min: 1, max: 40 });
  await fc.assert(
    fc.asyncProperty(sortable(120), sizes, sizes, async (table, runRows, batchRows) => {
      const runs = inGroupsOf(runRows * 2, table.rows).map((rows) => sorted(rows, table.keys));
      const sources = runs.map((rows) => runOf(table, rows, batchRows));
      const merged = [];
      for await (const batch of mergeRuns(sources, table.keys)) merged.push(...rowsOf(batch));
      expect(merged).toEqual(sorted(table.rows, table.keys));
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('a merge that is left early closes its runs', async () => {
  let open = 0;
  async function* endless() {
    open++;
    try {
      for (let n = 0n; ; n++) yield batchOf({ shapes: INTEGERS, rows: [[n]] });
    } finally {
      open--;
    }
  }
  for await (const _ of mergeRuns([endless(), endless()], ASCENDING)) break;
  await expect.poll(() => open).toBe(0);
});

test('rows that are out of the cache sort alike, with long and short runs of ties', () => {
  const pool = Pool.create(64 << 20);
  enterSlabs(pool.handle.slabs, 0);
  const next = randomNumbers(7);
  const rows = 300_000;
  const first = Float64Array.from(
    { length: rows },
    () => next(1 + next(3) ** 16) * 2 ** 30 - 2 ** 40,
  );
  const second = Int32Array.from({ length: rows }, () => next(1000) - 500);
  const columns = [
    { class: 'int53', validity: null, values: first },
    { class: 'int32', validity: null, values: second },
  ];
  const keys = [ASCENDING[0], { column: 1, descending: true, nullsFirst: false }];
  const order = sortedOrder({ rows, columns }, keys, pool.scope());
  const expected = rowRange(0, rows).sort(
    (a, b) => first[a] - first[b] || second[b] - second[a] || a - b,
  );
  expect(order.findIndex((row, at) => row !== expected[at])).toBe(-1);
});
