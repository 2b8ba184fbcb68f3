import { readFileSync, symlinkSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { createSecret, KEYS, startMinio } from '../../harness/minio.ts';
import { tempDir } from '../../harness/temp.ts';
import { filesIn, folderWith } from './files.ts';

let cluster: TestCluster;
let oracle: Oracle;
const data = tempDir();

const AWKWARD = [
  ...['', ' ', 'x/y', '5%', 'k=v', 'NULL', '__HIVE_DEFAULT_PARTITION__', '\\N', 'a|b,c\td'],
  ...['"q", \'r\'', 'two\nlines\r\n', 'back\\', 'é\uFEFF😀', '..', '*'],
];
const TYPED = {
  BOOLEAN: ['true', 'false'],
  SMALLINT: ['-32768', '0'],
  BIGINT: ['-9223372036854775808', '9007199254740993'],
  'DECIMAL(38,20)': ['-0.00000000000000000001', '123456789012345678.5'],
  'DECIMAL(9,2)': ['-0.05', '1234567.89'],
  REAL: ['0.1', '-Infinity'],
  DOUBLE: ['1.7976931348623157e308', 'NaN'],
  DATE: ['0044-03-15 BC', '2024-02-29'],
  TIME: ['23:59:59.000001', '00:00:00'],
  TIMESTAMP: ['1969-12-31 23:59:59.999999', '9999-12-31 00:00:00.5'],
  TIMESTAMPTZ: ['2024-01-31 13:45:00+02', '0001-01-01'],
  TIMESTAMP_NS: ['2024-01-31 13:45:00.123456789', '1970-01-01'],
  INTERVAL: ['1 year 2 days 03:00:00.5', '0 days'],
  BLOB: ['\\x00\\xFF|', ''],
  UUID: ['00000000-0000-0000-0000-0000000000ff', 'ffffffff-0000-0000-0000-000000000000'],
  'VARCHAR[]': ['[a, NULL, "b,\n"]', '[]'],
  'STRUCT(a DOUBLE, b DATE[])': ['{a: NaN, b: [2024-01-31]}', '{a: NULL}'],
  'MAP(INTEGER, VARCHAR)': ['{1=x, 2=NULL}', '{}'],
};
const literal = (text?: string) =>
  text === undefined ? 'NULL' : `'${text.replaceAll("'", "''")}'`;

beforeAll(async () => {
  cluster = await startCluster({ nodes: 2, slices: 1, args: ['--data', data] });
  oracle = await openOracle();
  const columns = Object.keys(TYPED).map((type, at) => `c${at} ${type}`);
  const rows = [...AWKWARD, undefined].map(
    (text, k) => `(${k}, ${literal(text)}, ${Object.values(TYPED).map((it) => literal(it[k]))})`,
  );
  await cluster.rows(`CREATE TABLE every (k INTEGER, v VARCHAR, ${columns}) DISTKEY (k)`);
  await cluster.rows(`INSERT INTO every VALUES ${rows}`);
  await cluster.rows(`CREATE TABLE many DISTKEY (k) AS
    SELECT i AS k, i % 3 AS p, 'v' || i AS v FROM generate_series(1, 100000) g (i)`);
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

async function loadedBack(table: string, path: string, options: string) {
  await cluster.rows('DROP TABLE IF EXISTS back');
  await cluster.rows(`CREATE TEMP TABLE back (LIKE ${table})`);
  await cluster.rows(`COPY back FROM '${path}' ${options}`);
  return cluster.rows('SELECT * FROM back ORDER BY k');
}
const unload = (query: string, path: string, options = '') =>
  cluster.query(`UNLOAD ('${query}') TO '${path}' ${options}`);

test.each([
  ['CSV HEADER', 'CSV IGNOREHEADER 1'],
  ["FORMAT AS CSV DELIMITER ':' GZIP", "CSV DELIMITER ':' GZIP"],
  ["ESCAPE NULL AS 'NULL' ZSTD", "ESCAPE NULL AS 'NULL'"],
  [String.raw`ADDQUOTES ESCAPE NULL '\\N'`, 'REMOVEQUOTES ESCAPE'],
  ['(FORMAT text)', '(FORMAT text)'],
  ['JSON PARALLEL OFF', "JSON 'auto'"],
  ['PARQUET MANIFEST', 'PARQUET'],
  ['PARQUET PARTITION BY (v)', 'PARQUET'],
  ['CSV PARTITION BY (v, c7)', 'CSV'],
  ['JSON PARTITION BY (v) INCLUDE', 'JSON'],
])('every type and awkward text comes back from %s', async (out, back) => {
  const prefix = `${tempDir()}/out_`;
  const { rowsAffected } = await unload('SELECT * FROM every', prefix, out);
  expect(rowsAffected).toBe(AWKWARD.length + 1);
  const expected = await cluster.rows('SELECT * FROM every ORDER BY k');
  expect(await loadedBack('every', prefix, back)).toEqual(expected);
});

test.each([
  ['CSV HEADER GZIP', "read_csv('$/*', allow_quoted_nulls = false, header = true, quote = '\"')"],
  ['JSON ZSTD', "read_json('$/*')"],
  ['PARQUET PARTITION BY (v)', "read_parquet('$/*/*', hive_types_autocast = false)"],
])('DuckDB reads %s', async (options, reader) => {
  const folder = tempDir();
  await unload('SELECT k, v FROM every', `${folder}/`, options);
  const rows = await oracle.rows(`SELECT v FROM ${reader.replace('$', folder)} ORDER BY k`);
  expect(rows.flat()).toEqual([...AWKWARD, null]);
});

test.each([
  [`UNLOAD ('SELECT 1 AS a, ''x;'' AS b, NULL;') TO '$/o' PARALLEL OFF`, 'o000', '1|x;|\n'],
  [
    String.raw`UNLOAD ('SELECT \'x\' AS b') TO '$/' ADDQUOTES HEADER PARALLEL OFF`,
    '000',
    '"b"\n"x"\n',
  ],
  [`UNLOAD ($$SELECT 'x'$$) TO '$/o' EXTENSION 'txt' PARALLEL FALSE`, 'o000.txt', 'x\n'],
  [
    `COPY (SELECT v FROM many ORDER BY k DESC LIMIT 2) TO '$/o.csv'`,
    'o.csv',
    'v\nv100000\nv99999\n',
  ],
  [`COPY (SELECT 1, '', NULL) TO '$/o' WITH (FORMAT csv)`, 'o', '1,"",\n'],
  [`COPY (SELECT k FROM many WHERE k < 0) TO '$/o' CSV HEADER`, 'o', 'k\n'],
  [
    `COPY (SELECT 1.50 AS a, '[true]'::BOOLEAN[] AS a) TO '$/o.json'`,
    'o.json',
    '{"a":1.50,"a_1":[true]}\n',
  ],
])('%s', async (sql, name, text) => {
  const folder = tempDir();
  await cluster.rows(sql.replace("'$/", `'${folder}/`));
  expect(filesIn(folder)).toEqual([name]);
  expect(readFileSync(`${folder}/${name}`, 'utf8')).toBe(text);
});

test.each([
  ['PARALLEL OFF', Infinity],
  ['PARALLEL OFF MAXFILESIZE 0.25 MB', 2 ** 18],
])('files are in order: %s', async (options, mostBytes) => {
  const folder = tempDir();
  await unload('SELECT v FROM many ORDER BY k DESC', `${folder}/`, options);
  const names = filesIn(folder);
  expect(names.length > 1).toBe(options !== 'PARALLEL OFF');
  expect(names).toEqual(names.map((_, at) => `00${at}`));
  const texts = names.map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
  expect(texts.filter(({ length }) => length > mostBytes)).toHaveLength(0);
  const expected = Array.from({ length: 100_000 }, (_, at) => `v${100_000 - at}\n`).join('');
  expect(texts.join('') === expected).toBe(true);
});

test('COPY TO makes Hive folders of PARTITION_BY', async () => {
  const folder = tempDir();
  await cluster.rows(`COPY many (p, k) TO '${folder}' (FORMAT parquet, PARTITION_BY (p))`);
  const totals = (from: string) => `SELECT p, sum(k) FROM ${from} GROUP BY p ORDER BY p`;
  expect(await oracle.rows(totals(`'${folder}/*/*.parquet'`))).toEqual(
    await oracle.rows(totals('(SELECT i AS k, i % 3 AS p FROM generate_series(1, 100000) g (i))')),
  );
});

test('a folder is read as its column is declared, not as it looks', async () => {
  const folder = tempDir();
  await cluster.rows(`CREATE TEMP TABLE codes AS SELECT 1 AS k, '007' AS code`);
  await unload('SELECT * FROM codes', folder, 'PARQUET PARTITION BY (code)');
  expect(await loadedBack('codes', folder, 'PARQUET')).toEqual([['1', '007']]);
});

test('UNLOAD overwrites and removes only when it is told to', async () => {
  const folder = folderWith({ out_old: 'old', other: 'kept' });
  const run = (options: string) => unload('SELECT 1', `${folder}/out`, `PARALLEL OFF ${options}`);
  expect((await failureOf(run(''))).text).toContain('ALLOWOVERWRITE');
  await run('ALLOWOVERWRITE');
  expect(filesIn(folder)).toEqual(['other', 'out000', 'out_old']);
  await run('CLEANPATH');
  expect(filesIn(folder)).toEqual(['other', 'out000']);
});

test('text that could not be read back is refused, and leaves no file', async () => {
  const folder = tempDir();
  const { text } = await failureOf(unload('SELECT v FROM every', `${folder}/`));
  expect(text).toContain('ESCAPE');
  expect(filesIn(folder)).toEqual([]);
});

test("an export cannot touch the warehouse's own files", async () => {
  const link = `${tempDir()}/link`;
  symlinkSync(data, link);
  for (const path of [`${data}/catalog/x`, `${link}/x/../tables/`, `${data}/`]) {
    expect((await failureOf(unload('SELECT 1', path, 'CLEANPATH'))).sqlState).toBe('42501');
  }
});

test("on S3, the statement's keys replace the secret's, and are never shown", async () => {
  const minio = await startMinio();
  try {
    await minio.createBucket('lake');
    await cluster.rows(createSecret(minio.port).replace(KEYS.secretAccessKey, 'outdated'));
    const keys = (secret: string) =>
      `CREDENTIALS 'aws_access_key_id=${KEYS.accessKeyId};aws_secret_access_key=${secret}'`;
    const right = keys(KEYS.secretAccessKey);
    const run = (options: string) => unload('SELECT * FROM every', 's3://lake/out/e_', options);
    const { text } = await failureOf(run(`CSV ${keys('hush')}`));
    expect(text + cluster.output()).not.toContain('hush');
    await run(`CSV GZIP MANIFEST ${right}`);
    expect((await failureOf(run(`CSV ${right}`))).sqlState).toBe('58P02');
    const expected = await cluster.rows('SELECT * FROM every ORDER BY k');
    expect(await loadedBack('every', 's3://lake/out/e_', `${right} CSV`)).toEqual(expected);
    const apart = `ACCESS_KEY_ID '${KEYS.accessKeyId}' SECRET_ACCESS_KEY '${KEYS.secretAccessKey}'`;
    const manifest = 's3://lake/out/e_manifest';
    expect(await loadedBack('every', manifest, `${apart} MANIFEST CSV`)).toEqual(expected);
  } finally {
    await minio.stop();
  }
});
