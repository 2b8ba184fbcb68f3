import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodeChunk, decodeDictionary } from '../../../shared/formats/parquet/decode-chunk.ts';
import { parseFooter } from '../../../shared/formats/parquet/footer.ts';
import { Workspace } from '../../../shared/formats/parquet/workspace.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { BLOB, typeName } from '../../../shared/types/sql-type.ts';
import { classOf } from '../../../shared/types/value-class.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import { rewriteFooter } from '../../harness/false-statistics.ts';
import { NESTED_COLUMNS, writeSmallPages } from '../../harness/parquet-samples.ts';
import { tempDir } from '../../harness/temp.ts';
import { open, oracle, readRows, write } from './in-process-scan.ts';

const asText = (from) => oracle.rows(`SELECT COLUMNS(*)::VARCHAR FROM ${from}`);

test.each(['v1', 'v2'])(
  'lists, structs and maps in %s pages read as in DuckDB',
  async (version) => {
    const path = await write(
      `SELECT ${NESTED_COLUMNS} FROM range(400) t(n)`,
      `PARQUET_VERSION ${version}`,
    );
    expect(await readRows(path)).toEqual(await asText(`'${path}'`));
  },
);

test('a list may run over several pages', async () => {
  const path = writeSmallPages();
  const names = ['list', 'text'];
  expect(await readRows(path, { names })).toEqual(
    await asText(`(SELECT text, list FROM '${path}')`),
  );
});

describe('part of a chunk', () => {
  const path = writeSmallPages();
  const file = readFileSync(path);
  const start = file.length - 8 - file.readUInt32LE(file.length - 8);
  const { fields, rowGroups } = parseFooter(file.subarray(start, -8), start, path);
  const [{ rows }] = rowGroups;

  function decode(decoder, name, keep) {
    const field = fields.get(name);
    const { offset, bytes, codec, leaves } = rowGroups[0].chunkOf(field);
    const parts = [file.subarray(offset, offset + bytes)];
    const column = {
      name,
      type: field.type,
      shape: { class: classOf(field.type), nullable: true },
    };
    const context = { memory: HEAP, workspace: new Workspace(HEAP), counters: {} };
    return decoder({ path, field, codec, leaves, rows, parts, keep }, column, context);
  }
  const valuesOf = ({ vector }, length) =>
    Array.from({ length }, (_, row) => readDatum(vector, row, BLOB));

  test.each([...fields.keys()])('of %s has those rows of the whole', (name) => {
    const whole = valuesOf(decode(decodeChunk, name), rows);
    for (const ranges of [
      [[0, 1]],
      [
        [3, 4],
        [5, 6],
        [17, 230],
        [rows - 1, rows],
      ],
      [],
    ]) {
      const expected = ranges.flatMap(([from, to]) => whole.slice(from, to));
      const part = decode(decodeChunk, name, Int32Array.from(ranges.flat()));
      expect(valuesOf(part, expected.length)).toEqual(expected);
    }
  });

  test('may be its dictionary alone', () => {
    const entries = decode(decodeDictionary, 'coded');
    expect(
      valuesOf(entries, entries.rows)
        .map((bytes) => Buffer.from(bytes).toString())
        .sort(),
    ).toEqual(['v0', 'v1', 'v2']);
    expect(decode(decodeDictionary, 'text')).toBeUndefined();
  });
});

describe('files with differing schemas', () => {
  const union = { options: { union_by_name: 1n } };
  async function writeAll(...lists) {
    const folder = tempDir();
    for (const [at, list] of lists.entries())
      await write(`SELECT ${list}`, '', join(folder, `${at}.parquet`));
    return join(folder, '*.parquet');
  }

  test.each([
    ['-7::SMALLINT x', '5000000000 x', 'BIGINT'],
    ['-1.5::DECIMAL(4,1) x', '2.125::DECIMAL(30,3) x', 'DECIMAL(30,3)'],
    ['-9223372036854775807 x', '0.25::DECIMAL(4,2) x', 'DECIMAL(21,2)'],
    ['-1.25::DECIMAL(4,2) x', '0.5::REAL x', 'DOUBLE'],
    ['-999999999999999 x', '0.5::DOUBLE x', 'DOUBLE'],
    ["DATE '1900-03-01' x", "TIMESTAMP '2020-01-01 01:02:03' x", 'TIMESTAMP'],
    ["TIMESTAMP '1950-01-01' x", "'2020-01-01 01:02:03.123456789'::TIMESTAMP_NS x", 'TIMESTAMP_NS'],
    [
      "[{'a': 1, 'b': 'p'}] x",
      "[{'c': [1], 'a': 2.5}, NULL] x",
      'STRUCT(a DECIMAL(11,1), b VARCHAR, c INTEGER[])[]',
    ],
    ['1 x', "'p' y", 'INTEGER'],
  ])('%s and %s unify as %s', async (first, second, type) => {
    const glob = await writeAll(first, second);
    expect(typeName((await open(glob, union)).columns[0].type)).toBe(type);
    const files = `read_parquet('${glob}', union_by_name = true)`;
    const expected =
      type === 'DOUBLE'
        ? await oracle.rows(`SELECT x::DOUBLE FROM (SELECT ${first}) UNION ALL SELECT ${second}`)
        : await asText(`(SELECT * REPLACE (x::${type} AS x) FROM ${files})`);
    expect(await readRows(glob, union)).toEqual(expected);
  });

  test.each([
    ['1 x', '1 y', /column "x" is in ".*" but not in ".*"/],
    ["{'a': 1} x", "{'b': 1} x", /is STRUCT\(a INTEGER\) in ".*" but STRUCT\(b INTEGER\) in/],
    ['1::BIGINT x', '1::DOUBLE x', /is BIGINT in ".*" but DOUBLE in/],
  ])('%s and %s need the option, and say so', async (first, second, message) => {
    await expect(readRows(await writeAll(first, second))).rejects.toMatchObject({
      message: expect.stringMatching(message),
      hint: expect.stringContaining('union_by_name'),
    });
  });

  test.each([
    ['9007199254740993 x', '0.5::DOUBLE x'],
    ["TIMESTAMP '9999-01-01' x", "'2020-01-01'::TIMESTAMP_NS x"],
  ])('%s is refused, not changed, beside %s', async (first, second) => {
    await expect(readRows(await writeAll(first, second), union)).rejects.toMatchObject({
      sqlState: '22003',
      message: expect.stringContaining('0.parquet'),
    });
  });

  test('a column of the null type takes the type of the other files', async () => {
    const [untyped, dates] = [
      await write('SELECT NULL::INT x'),
      await write("SELECT DATE '2020-01-02' x"),
    ];
    rewriteFooter(untyped, (footer) => {
      footer.field_2[1].field_10 = { field_11: {} };
    });
    expect(await readRows([untyped, dates])).toEqual([[null], ['2020-01-02']]);
  });

  test('filename holds each path, under a name of choice', async () => {
    const path = await write('SELECT 1 filename');
    expect(await readRows(path, { options: { filename: 'origin' } })).toEqual([['1', path]]);
    await expect(open(path, { options: { filename: 1n } })).rejects.toThrow('already has a column');
  });
});
