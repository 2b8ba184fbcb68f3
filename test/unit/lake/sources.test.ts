import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FileSources } from '../../../leader/sources/file-sources.ts';
import { typeName } from '../../../shared/types/sql-type.ts';
import { tempDir } from '../../harness/temp.ts';
import { open, oracle, readRows, write } from './in-process-scan.ts';

const ONE_ROW = await write('SELECT 1 x');

/** A folder with a copy of one file under each name. */
function folderWith(names, original = ONE_ROW) {
  const folder = tempDir();
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    copyFileSync(original, join(folder, name));
  }
  return folder;
}

const schemaOf = ({ columns }) => columns.map(({ name, type }) => `${name} ${typeName(type)}`);

describe('paths', () => {
  const odd = ['a(1)', 'b{1,2}', '!c', "d'e f", 'g+@|', 'h\\i', '$j^', '[2024]', 'k*'];
  const folder = folderWith([
    ...['top', 'a/1', 'a/2', 'a/b/3', 'a/.hidden'].map((name) => `tree/${name}.parquet`),
    ...odd.map((name) => `odd/${name}/${name}.parquet`),
  ]);

  test.each([
    ['*.parquet', 1],
    ['**/*.parquet', 4],
    ['*/?.parquet', 2],
    ['a/[13].parquet', 1],
    ['a/[!1].parquet', 1],
    ['a/**', 3],
    ['**/**/*t*.p*r*t', 1],
    ['a/.*', 1],
  ])('%s matches %i files', async (pattern, count) => {
    expect((await open(join(folder, 'tree', pattern))).rowCount).toBe(count);
  });

  test.each(odd)('%s is just a name', async (name) => {
    const patterns = [`${name}/${name}.parquet`, `${name}/*.parquet`];
    if (!/[[*]/.test(name)) patterns.push(`*/${name}.parq*`, `**/${name}/*`);
    for (const pattern of patterns) {
      expect(await readRows(`${folder}/odd/${pattern}`), pattern).toEqual([['1']]);
    }
  });

  test('a relative path reaches the nodes as an absolute one', async () => {
    const source = await open(relative('.', join(folder, 'tree/*.parquet')));
    const { splits } = source.planScan({ columns: [], filters: [] }).spec;
    expect(splits.map(({ file }) => file.path)).toEqual([join(folder, 'tree/top.parquet')]);
  });

  test('a file named twice is read twice', async () => {
    expect(await readRows([ONE_ROW, ONE_ROW])).toEqual([['1'], ['1']]);
  });
});

describe('a file that cannot be read', () => {
  const folder = tempDir();
  const whole = readFileSync(ONE_ROW);
  const contents = {
    empty: '',
    text: 'a,b\n1,2\n',
    short: 'PAR1',
    cut: whole.subarray(0, -9),
    beheaded: whole.subarray(-20),
  };
  for (const [name, bytes] of Object.entries(contents)) writeFileSync(join(folder, name), bytes);

  test.each([
    ['absent', '58P01', 'file "%" does not exist'],
    ['empty/below', '58P01', 'file "%" does not exist'],
    ['*.parquet', '58P01', 'no files match "%"'],
    ['absent/**/*', '58P01', 'no files match "%"'],
    ['.', '58030', '"%" is a directory, not a file'],
    ['empty', 'XX001', 'file "%" is empty'],
    ['text', 'XX001', 'file "%" is not a Parquet file'],
    ['short', 'XX001', 'Parquet file "%" is truncated: it has no footer'],
    ['cut', 'XX001', 'Parquet file "%" is truncated: it has no footer'],
    ['beheaded', 'XX001', 'Parquet file "%" is corrupt: an impossible length in the footer'],
  ])('%s', async (name, sqlState, message) => {
    const path = join(folder, name);
    await expect(open(path)).rejects.toMatchObject({
      sqlState,
      message: message.replace('%', path),
    });
  });
});

test('an unknown option is refused, with the nearest', async () => {
  await expect(open(ONE_ROW, { options: { hive_partitions: 1n } })).rejects.toMatchObject({
    sqlState: '22023',
    hint: expect.stringContaining('hive_partitioning'),
  });
});

test('a file without rows is an empty table', async () => {
  const path = await write('SELECT 1 x WHERE false');
  expect(schemaOf(await open(path))).toEqual(['x INTEGER']);
  expect(await readRows(path)).toEqual([]);
});

describe('the cache', () => {
  test('serves a table until a file is overwritten, even at the same size and time', async () => {
    const sources = new FileSources();
    const path = join(folderWith(['a.parquet']), 'a.parquet');
    const other = await write('SELECT 2 x');
    expect(statSync(other).size).toBe(statSync(path).size);
    utimesSync(path, 1000, 1000);
    const { columns } = await open(path, { sources });
    expect((await open(path, { sources })).columns).toBe(columns);
    expect((await open(path, { sources, useCache: false })).columns).not.toBe(columns);
    writeFileSync(path, readFileSync(other));
    utimesSync(path, 1000, 1000);
    expect((await open(path, { sources })).columns[0].statistics.max).toBe(2n);
  });

  test('sees a new file', async () => {
    const sources = new FileSources();
    const folder = folderWith(['a.parquet']);
    await open(`${folder}/*`, { sources });
    copyFileSync(ONE_ROW, join(folder, 'b.parquet'));
    expect((await open(`${folder}/*`, { sources })).rowCount).toBe(2);
  });
});

describe('several files', () => {
  test('match columns by name, and widen them', async () => {
    const paths = [
      await write("SELECT 1::INTEGER k, 'a' s, 1.5::REAL f"),
      await write('SELECT 2.5::DOUBLE f, \'b\' "S", 9007199254740993 k'),
    ];
    expect(schemaOf(await open(paths))).toEqual(['k BIGINT', 's VARCHAR', 'f DOUBLE']);
    expect(await readRows(paths)).toEqual([
      ['1', 'a', '1.5'],
      ['9007199254740993', 'b', '2.5'],
    ]);
  });

  test('name both files where a column that is read differs', async () => {
    const [a, b] = [await write('SELECT 1 k, 1 v'), await write("SELECT 2 k, 'x' v, 3 extra")];
    expect(await readRows([a, b], { names: ['k'] })).toEqual([['1'], ['2']]);
    await expect(readRows([a, b], { names: ['v'] })).rejects.toThrow(
      `column "v" is INTEGER in "${a}" but VARCHAR in "${b}"`,
    );
    await expect(readRows([a, b], { names: ['extra'] })).rejects.toThrow(
      `column "extra" is in "${b}" but not in "${a}"`,
    );
  });
});

describe('hive partitions', () => {
  const glob = (values) => `${folderWith(values.map((value) => `k=${value}/f.parquet`))}/**/*`;

  test.each([
    [['-1', '07', '10'], 'BIGINT', ['-1', '7', '10']],
    [['1', 'NULL', '__HIVE_DEFAULT_PARTITION__'], 'BIGINT', ['1', null, null]],
    [['2024-02-29'], 'DATE', ['2024-02-29']],
    [['2023-02-29'], 'VARCHAR', ['2023-02-29']],
    [['1', '99999999999999999999'], 'VARCHAR', ['1', '99999999999999999999']],
    [['5%', 'NULL', 'a%20b+c'], 'VARCHAR', ['5%', 'NULL', 'a b+c']],
  ])('%j are %s', async (values, type, expected) => {
    expect(schemaOf(await open(glob(values)))).toEqual(['x INTEGER', `k ${type}`]);
    expect((await readRows(glob(values), { names: ['k'] })).flat()).toEqual(expected);
  });

  test("DuckDB's awkward values come back", async () => {
    const values = "VALUES ('x/y', 1), ('5%', 2), ('k=v', 3), ('', 4), ('NULL', 5), (NULL, 6)";
    const query = `SELECT n, k FROM (${values}) t(k, n)`;
    const folder = await write(query, 'PARTITION_BY (k)', join(tempDir(), 'out'));
    expect((await readRows(`${folder}/**/*.parquet`)).sort()).toEqual(await oracle.rows(query));
  });

  test('stand in for a stored column, in its place and type', async () => {
    const folder = folderWith(['K=007/f'], await write("SELECT '007' k, 1 x"));
    expect(schemaOf(await open(`${folder}/*/f`))).toEqual(['k VARCHAR', 'x INTEGER']);
    expect(await readRows(`${folder}/*/f`)).toEqual([['007', '1']]);
  });

  test('can be turned off, or insisted on', async () => {
    const off = await open(glob(['1']), { options: { hive_partitioning: 0n } });
    expect(schemaOf(off)).toEqual(['x INTEGER']);
    const mixed = `${folderWith(['k=1/f', 'j=1/f'])}/*/f`;
    expect(schemaOf(await open(mixed))).toEqual(['x INTEGER']);
    await expect(open(mixed, { options: { hive_partitioning: 1n } })).rejects.toThrow(
      'different hive partition keys',
    );
  });
});

test('statistics cover the whole table', async () => {
  const query = `SELECT n, nullif(n % 25, 0) few, n / 64 sorted, hash(n) % 3000 * 1000 many,
    'text ' || n % 7 AS s FROM range(20480) t(n)`;
  const source = await open(await write(query, 'ROW_GROUP_SIZE 2048, DICTIONARY_SIZE_LIMIT 1900'));
  const [n, few, sorted, many, s] = source.columns.map((column) => column.statistics);
  expect(n).toMatchObject({ min: 0n, max: 20479n, nullCount: 0, distinctCount: undefined });
  expect(few).toMatchObject({ min: 1n, max: 24n, nullCount: 820, distinctCount: 24 });
  expect(sorted.distinctCount).toBe(320);
  expect(Math.abs(many.distinctCount / 3000 - 1)).toBeLessThan(0.2);
  expect(s).toMatchObject({ min: 'text 0', max: 'text 6', distinctCount: 7 });
  expect(Math.abs(s.meanBytes - 6)).toBeLessThan(3);
});
