import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { uncompressSync } from 'snappy';
import { expect, test } from 'vitest';
import { writeSnappy } from '../../../shared/formats/parquet/write/snappy.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { CLASS_RANGES } from '../../../shared/types/value-class.ts';
import { randomNumbers } from '../engine/arbitraries.ts';
import { oracle, readRows } from '../lake/in-process-scan.ts';
import { encodeFile, FLAT_TYPES, NESTED_TYPES, PATTERNS, sampleColumn } from './samples.ts';

/** Compares column by column, so that a failure names the type and the first wrong row. */
function expectValues(rows, columns) {
  expect(rows).toHaveLength(columns[0].values.length);
  for (const [at, { type, values }] of columns.entries()) {
    const texts = values.map((value) => (value === null ? null : formatDatum(value, type)));
    const wrong = texts.findIndex((text, row) => text !== rows[row][at]);
    expect(rows[wrong]?.[at], `${types.typeName(type)}, row ${wrong}`).toBe(texts[wrong]);
  }
}

const readByDuckDB = ({ path }) => oracle.rows(`FROM '${path}'`);

test.each([
  ['distinct', { codec: 'snappy' }],
  ['repeats with NULLs', { codec: 'zstd', coded: true }],
  ['runs', { codec: 'none', groupRows: 90 }],
  ['distinct with NULLs', { codec: 'gzip' }],
])('DuckDB and Shoal read back every type: %s, %o', async (pattern, options) => {
  const next = randomNumbers(1);
  const columns = [...FLAT_TYPES, ...NESTED_TYPES].map((it) =>
    sampleColumn(it, pattern, 160, next),
  );
  const file = encodeFile(columns, options);
  expectValues(await readByDuckDB(file), columns);
  expectValues(await readRows(file.path), columns);
  const described = await oracle.rows(`DESCRIBE FROM '${file.path}'`);
  const names = columns.map(({ type }) => types.typeName(type).replaceAll('REAL', 'FLOAT'));
  expect(described.map((row) => row[1])).toEqual(names);
});

test('a whole number may come in any class', async () => {
  const next = randomNumbers(2);
  const columns = [types.BOOLEAN, types.INTEGER, types.BIGINT, types.decimal(38, 0)].flatMap(
    (type) =>
      Object.keys(CLASS_RANGES).map((name) =>
        sampleColumn(type, 'distinct with NULLs', 100, next, name),
      ),
  );
  expectValues(await readByDuckDB(encodeFile(columns, { groupRows: 60 })), columns);
});

test('chunks of several pages', async () => {
  const next = randomNumbers(3);
  const rows = 2500;
  const columns = [types.BIGINT, types.VARCHAR, NESTED_TYPES[1]].flatMap((type) =>
    Object.keys(PATTERNS).map((pattern) => sampleColumn(type, pattern, rows, next)),
  );
  const key = { type: types.BOOLEAN, required: true, values: Array(rows).fill(0n).fill(1n, 2050) };
  const file = encodeFile([key, ...columns], { sortedBy: [1] });
  expectValues(await readByDuckDB(file), [key, ...columns]);
});

test.each([0, 1])('a file of %i rows', async (rows) => {
  const columns = FLAT_TYPES.map((type) => sampleColumn(type, 'distinct', rows, randomNumbers(4)));
  const file = encodeFile(columns);
  expectValues(await readByDuckDB(file), columns);
  expectValues(await readRows(file.path), columns);
});

test('texts that differ only in the middle, or in length, keep their own codes', async () => {
  const texts = ['', '\0', 'a', 'a\0', 'aaaa', 'aaaaa', 'head-1-tail', 'head-2-tail'];
  const values = Array.from({ length: 64 }, (_, row) => texts[row % texts.length]);
  const { path } = encodeFile([{ type: types.VARCHAR, values }]);
  expect((await oracle.rows(`FROM '${path}'`)).flat()).toEqual(values);
  const [[encodings]] = await oracle.rows(`SELECT encodings FROM parquet_metadata('${path}')`);
  expect(encodings).toContain('RLE_DICTIONARY');
});

test("a table's file has field ids, and only Iceberg's types", async () => {
  const interval = { months: -1, days: 2, micros: -3 };
  const { path } = encodeFile(
    [
      { type: types.SMALLINT, values: [-7n], required: true },
      { type: types.TIMESTAMP_NS, values: [5n] },
      { type: types.INTERVAL, values: [interval] },
      ...[9, 18, 19, 38].map((digits) => ({ type: types.decimal(digits, 0), values: [-1n] })),
      { type: NESTED_TYPES[0], values: [null] },
    ],
    { iceberg: true },
  );
  const described = await oracle.rows(
    `SELECT concat_ws(' ', field_id, repetition_type, name, type, type_length, converted_type)
     FROM parquet_schema('${path}') OFFSET 1`,
  );
  expect(described.flat()).toEqual([
    '1 REQUIRED c0 INT32',
    '2 OPTIONAL c1 INT64',
    '3 OPTIONAL c2 FIXED_LEN_BYTE_ARRAY 16',
    '4 OPTIONAL c3 INT32 DECIMAL',
    '5 OPTIONAL c4 INT64 DECIMAL',
    '6 OPTIONAL c5 FIXED_LEN_BYTE_ARRAY 9 DECIMAL',
    '7 OPTIONAL c6 FIXED_LEN_BYTE_ARRAY 16 DECIMAL',
    '8 OPTIONAL c7 LIST',
    'REPEATED list',
    '9 OPTIONAL element INT64',
  ]);
  expect(await oracle.rows(`SELECT c0, c1, hex(c2), c5 FROM '${path}'`)).toEqual([
    ['-7', '5', 'FFFFFFFF02000000FDFFFFFFFFFFFFFF', '-1'],
  ]);
});

test("an interval that Parquet's own type cannot hold is refused", () => {
  const values = [{ months: 0, days: -1, micros: 0 }];
  expect(() => encodeFile([{ type: types.INTERVAL, values }])).toThrow(
    expect.objectContaining({ sqlState: '22015', message: expect.stringContaining('"c0"') }),
  );
});

test('another Snappy decoder reads ours, with literals and copies of every length', () => {
  const next = randomNumbers(5);
  for (const size of [0, 1, 4, 5, 17, 61, 300, 5000, 65_536, 65_537, 200_000]) {
    for (const longest of [3, 20, 400]) {
      const input = Buffer.alloc(size);
      for (let at = 0; at < size; ) {
        const distance = next(2) * next(Math.min(at, 10 ** (1 + next(5))) + 1);
        const end = Math.min(size, at + 1 + next(longest));
        for (; at < end; at++) input[at] = distance ? input[at - distance] : next(256);
      }
      const out = new ByteWriter();
      writeSnappy(out, input);
      expect(input.equals(uncompressSync(Buffer.from(out.getBytes())))).toBe(true);
      if (size >= 5000 && longest === 400) expect(out.index).toBeLessThan(size * 0.8);
    }
  }
});
