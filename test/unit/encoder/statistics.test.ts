import { isUtf8 } from 'node:buffer';
import { readBloomFilter, sbbfContains } from 'hyparquet/src/bloom.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { xxhash64 } from 'hyparquet/src/xxhash.js';
import { afterAll, expect, test } from 'vitest';
import { viewOf } from '../../../shared/formats/data-view.ts';
import { DELETED_PATH_ID } from '../../../shared/formats/iceberg/model.ts';
import { BitmapIndex, bitmapDirectory } from '../../../shared/formats/parquet/bitmap-index.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { randomNumbers } from '../engine/arbitraries.ts';
import { encodeFile, FLAT_TYPES, sampleColumn } from './samples.ts';

const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

const readerAt = (bytes, offset) => ({ view: viewOf(bytes), offset: Number(offset) });
const structAt = (bytes, offset) => deserializeTCompactProtocol(readerAt(bytes, offset));
const footerOf = (bytes) => structAt(bytes, bytes.length - 8 - bytes.readInt32LE(bytes.length - 8));
const chunksOf = (bytes, rowGroup = 0) => footerOf(bytes).field_4[rowGroup].field_1;

/** Something that `<` orders as SQL orders the value. */
const rank = (value) =>
  typeof value === 'string' || value instanceof Uint8Array
    ? Buffer.from(value).toString('latin1')
    : value;

function decodeBound(stored, type) {
  const bytes = Buffer.from(stored);
  if (type.kind === 'varchar') expect(isUtf8(bytes)).toBe(true);
  if (types.isBytes(type)) return bytes;
  if (types.isFloat(type)) return type.kind === 'real' ? bytes.readFloatLE() : bytes.readDoubleLE();
  const highestFirst = type.precision > 18 ? bytes : bytes.reverse();
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x${highestFirst.toString('hex')}`));
}

/** Bounds must be the least and the greatest value, unless that is long. */
function expectBounds(lower, upper, values) {
  const ranks = values.filter((value) => value !== null).map(rank);
  const least = ranks.reduce((a, b) => (b < a ? b : a));
  const greatest = ranks.reduce((a, b) => (b > a ? b : a));
  expect(rank(lower) <= least && greatest <= rank(upper)).toBe(true);
  expect(rank(lower) >= least || least.length > 64).toBe(true);
  expect(rank(upper) <= greatest || greatest.length > 64).toBe(true);
}

const countNulls = (values) => values.filter((value) => value === null).length;

test.each(['distinct with NULLs', 'repeats with NULLs'])(
  'bounds and counts are true for each page, chunk and file: %s',
  (pattern) => {
    const next = randomNumbers(6);
    const ordered = FLAT_TYPES.filter(({ kind }) => kind !== 'interval');
    for (const type of ordered) {
      const { values } = sampleColumn(type, pattern, 2200, next);
      const { bytes, metrics } = encodeFile([{ type, values }], { sortedBy: [1], groupRows: 2100 });
      const inGroup = values.slice(0, 2100);
      const [chunk] = chunksOf(bytes);
      const { field_3: nulls, field_5: max, field_6: min } = chunk.field_3.field_12;
      expectBounds(decodeBound(min, type), decodeBound(max, type), inGroup);
      expect(Number(nulls)).toBe(countNulls(inGroup));

      const pages = structAt(bytes, chunk.field_4).field_1;
      const index = structAt(bytes, chunk.field_6);
      expect(pages.length).toBeGreaterThan(1);
      for (const [at, page] of pages.entries()) {
        const inPage = inGroup.slice(Number(page.field_3), Number(pages[at + 1]?.field_3 ?? 2100));
        const reader = readerAt(bytes, page.field_1);
        const header = deserializeTCompactProtocol(reader);
        expect(header.field_5.field_1).toBe(inPage.length);
        expect(reader.offset + header.field_3 - Number(page.field_1)).toBe(page.field_2);
        const [lower, upper] = [index.field_2, index.field_3].map((it) =>
          decodeBound(it[at], type),
        );
        expectBounds(lower, upper, inPage);
        expect(Number(index.field_5[at])).toBe(countNulls(inPage));
      }

      expectBounds(metrics.get(1).lower, metrics.get(1).upper, values);
      expect(metrics.get(1).nullCount).toBe(countNulls(values));
    }
  },
);

test('a sorted file says so, and has finer pages than another', () => {
  const values = Array.from({ length: 10_000 }, (_, row) => (row < 8192 ? BigInt(row) : null));
  const columns = [values.toReversed(), values].map((it) => ({ type: types.BIGINT, values: it }));
  const { bytes } = encodeFile(columns, { sortedBy: [2] });
  expect(footerOf(bytes).field_4[0].field_4).toEqual([
    { field_1: 1, field_2: false, field_3: false },
  ]);
  const [falling, rising] = chunksOf(bytes).map((chunk) => structAt(bytes, chunk.field_6));
  expect([falling.field_4, rising.field_4]).toEqual([0, 1]);
  expect(rising.field_1).toEqual([false, false, false, false, true]);
  const unsorted = encodeFile(columns).bytes;
  expect(structAt(unsorted, chunksOf(unsorted)[1].field_4).field_1).toHaveLength(1);
});

test('a NaN is counted, and no reader is given bounds that hide it', async () => {
  const values = [4, ...Array(20).fill(Number.NaN), null];
  const { path, bytes, metrics } = encodeFile([{ type: types.DOUBLE, values }]);
  expect(await oracle.rows(`SELECT count(*) FROM '${path}' WHERE c0 > 9`)).toEqual([['20']]);
  expect(chunksOf(bytes)[0].field_3.field_12).toEqual({ field_3: 1n, field_9: 20n });
  expect(metrics.get(1)).toMatchObject({ nullCount: 1, nanCount: 20, lower: 4, upper: 4 });
});

test.each([
  ['either zero is bounded by both', types.REAL, 0, -0, 0],
  [
    'a cut falls between characters',
    types.VARCHAR,
    '€'.repeat(30),
    '€'.repeat(21),
    `${'€'.repeat(20)}₭`,
  ],
  [
    'surrogates are passed over',
    types.VARCHAR,
    '\ud7ff'.repeat(30),
    '\ud7ff'.repeat(21),
    `${'\ud7ff'.repeat(20)}\ue000`,
  ],
  [
    'the last character carries',
    types.VARCHAR,
    `a${'\u{10ffff}'.repeat(20)}`,
    `a${'\u{10ffff}'.repeat(15)}`,
    'b',
  ],
])('%s', (_, type, value, lower, upper) => {
  expect(encodeFile([{ type, values: [value] }]).metrics.get(1)).toMatchObject({ lower, upper });
});

test('the paths in a file of deletes keep their whole bounds', () => {
  const path = `/${'long/'.repeat(40)}data.parquet`;
  const { metrics } = encodeFile([{ type: types.VARCHAR, id: DELETED_PATH_ID, values: [path] }]);
  expect(metrics.get(DELETED_PATH_ID)).toMatchObject({ lower: path, upper: path });
});

const indexed = (kind, count) =>
  Array.from({ length: count }, (_, at) => ({ field: at + 1, kind }));

test('a Bloom filter has every value, and few others', () => {
  const texts = Array.from({ length: 1500 }, (_, at) => `${at}`.padEnd(at % 100, 'é'));
  const { bytes } = encodeFile([{ type: types.VARCHAR, values: [null, ...texts] }], {
    indexes: indexed('bloom', 1),
  });
  const { blocks } = readBloomFilter(readerAt(bytes, chunksOf(bytes)[0].field_3.field_14));
  const has = (text) => sbbfContains(blocks, xxhash64(new TextEncoder().encode(text)));
  expect(texts.every(has)).toBe(true);
  expect(texts.filter((text) => has(`not ${text}`)).length).toBeLessThan(30);
});

test("DuckDB finds numbers in their row group's Bloom filter alone", async () => {
  const values = Array.from({ length: 200 }, (_, row) => (row < 100 ? row : 500 + (row % 2)));
  const columns = [types.INTEGER, types.BIGINT, types.REAL, types.DOUBLE].map((type) => ({
    type,
    values: types.isFloat(type) ? values : values.map(BigInt),
  }));
  const { path } = encodeFile(columns, { indexes: indexed('bloom', 4), groupRows: 100 });
  for (const name of ['c0', 'c1', 'c2', 'c3']) {
    const excluded = await oracle.rows(
      [7, 501]
        .map(
          (it) =>
            `SELECT bloom_filter_excludes FROM parquet_bloom_probe('${path}', '${name}', ${it})`,
        )
        .join(' UNION ALL '),
    );
    expect(excluded.flat()).toEqual(['false', 'true', 'true', 'false']);
  }
});

test('a bitmap index is where the footer says, for the column that asked for it', () => {
  const values = ['a', 'b', 'a', 'b', 'b', null];
  const columns = [0, 1].map(() => ({ type: types.VARCHAR, values }));
  const { bytes } = encodeFile(columns, { indexes: [{ field: 2, kind: 'bitmap' }], groupRows: 3 });
  const placeOf = bitmapDirectory(footerOf(bytes).field_5);
  expect(placeOf(1, 0)).toBeUndefined();
  const { offset, bytes: size } = placeOf(1, 1);
  const bitmap = new Uint8Array(1);
  new BitmapIndex(bytes.subarray(offset, offset + size)).mark('b', bitmap);
  expect(bitmap[0]).toBe(0b011);
});
