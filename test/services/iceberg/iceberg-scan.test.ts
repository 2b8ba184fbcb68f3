// iceberg_scan over tables that pyiceberg writes. It also gives the rows and the files to expect.

import { cpSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { findDifference } from '../../harness/compare.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { createSecret, startMinio } from '../../harness/minio.ts';
import { readWithPyiceberg, runPyiceberg } from '../../harness/pyiceberg.ts';
import { tempDir } from '../../harness/temp.ts';

/** A column, its transform, one of its values, and more filters, in SQL that pyiceberg reads too. */
const TRANSFORMS = [
  ['word', 'identity', "'été'", "word > 'icicle'"],
  ['id', 'bucket[8]', '34', 'id IN (1, 2)'],
  ['n', 'bucket[8]', '-7'],
  ['price', 'bucket[8]', '-1.25'],
  ['word', 'bucket[4]', "'été'"],
  ['day', 'bucket[4]', "'2022-12-16'"],
  ['moment', 'bucket[4]', "'2023-12-31T23:59:59.999999'"],
  ['n', 'truncate[10]', '-1', 'n >= 10', 'n < -10'],
  ['price', 'truncate[250]', '-0.25', 'price > 5.00'],
  ['word', 'truncate[2]', "'icicle'", "word >= 'shoal'"],
  ['day', 'year', "'2022-12-16'", "day >= '2023-01-01'"],
  ['day', 'month', "'2022-11-30'", "day < '2022-12-01'"],
  ['moment', 'day', "'2023-12-31T23:59:59.999999'", "moment >= '2024-01-01T00:00:00'"],
  ['moment', 'hour', "'2023-12-31T22:59:59.999999'", "moment < '2023-12-31T23:00:00'"],
].map(([column, transform, value, ...more], index) => ({
  name: `transform${index}`,
  column,
  transform,
  value,
  filters: [`${column} = ${value}`, `${column} IS NULL`, ...more],
}));
const TYPES = {
  id: 'BIGINT',
  n: 'INT',
  price: 'DECIMAL(9,2)',
  word: 'TEXT',
  day: 'DATE',
  moment: 'TIMESTAMP',
};

const root = tempDir();
let cluster: TestCluster;
let oracle: Oracle;
let facts: Record<
  string,
  {
    location: string;
    files: number;
    kept: number[];
    manifests: string[];
    snapshots: { id: string; ms: number }[];
  }
>;
/** Parquet files of what pyiceberg reads. */
let truth: Record<string, string>;

beforeAll(async () => {
  const script = readFileSync(new URL('write-tables.py', import.meta.url), 'utf8');
  const written = runPyiceberg(script, [root, JSON.stringify(TRANSFORMS)]);
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 3, slices: 1 }), openOracle()]);
  facts = JSON.parse(await written);
  const { transform0, daily, evolved, mapped } = facts;
  const first = { ...evolved, snapshotId: evolved.snapshots[0].id };
  const scans = { events: transform0, daily, evolved, mapped, first };
  const files = await readWithPyiceberg(Object.values(scans));
  truth = Object.fromEntries(Object.keys(scans).map((name, at) => [name, files[at]]));
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

const scan = (name, options = '') => `iceberg_scan('${join(root, name)}'${options})`;
const moved = (path, options = '') => `iceberg_scan('${path}', allow_moved_paths = true${options})`;
const countOf = async (from) => Number((await cluster.rows(`SELECT count(*) FROM ${from}`))[0][0]);
const planOf = async (sql) => (await cluster.rows(`EXPLAIN ${sql}`)).join('\n');
const errorOf = async (from) => (await failureOf(cluster.rows(`SELECT * FROM ${from}`))).text;

async function expectRows(from: string, name: string, rest = '') {
  const expected = await oracle.query(`SELECT * FROM '${truth[name]}' t ${rest}`);
  const { columns, rows } = await cluster.query(`SELECT * FROM ${from} t ${rest}`);
  expect(columns.map((column) => column.name)).toEqual(expected.names);
  expect(findDifference(rows, expected), rest).toBeUndefined();
}

function copyOf(name: string, folder = 'copy'): string {
  const path = join(tempDir(), folder);
  cpSync(join(root, name), path, { recursive: true });
  return path;
}

describe('pruning', () => {
  test.each(TRANSFORMS)('by $transform of $column', async ({ name, column, value, filters }) => {
    const { files, kept } = facts[name];
    expect(kept[0]).toBeLessThan(files);
    for (const [at, filter] of filters.entries()) {
      await expectRows(scan(name), 'events', `WHERE ${filter}`);
      const plan = await planOf(`SELECT * FROM ${scan(name)} WHERE ${filter}`);
      expect(plan, filter).toContain(`files: ${kept[at]}/${files}`);
    }
    const keys = join(tempDir(), 'keys.parquet');
    await oracle.run(`COPY (SELECT (${value})::${TYPES[column]} AS wanted) TO '${keys}'`);
    const joining = `JOIN '${keys}' k ON t.${column} = k.wanted`;
    await expectRows(scan(name), 'events', joining);
    const profile = await planOf(`ANALYZE SELECT * FROM ${scan(name)} t ${joining}`);
    expect(profile).toContain(`files: ${kept[0]}/${files}`);
  });

  test('by any function of an identity partition', async () => {
    const where = 'WHERE length(word) = 1';
    await expectRows(scan('transform0'), 'events', where);
    expect(await planOf(`SELECT * FROM ${scan('transform0')} ${where}`)).toContain('files: 1/7');
  });

  test('by the metrics of a table of version 1', async () => {
    await expectRows(scan('measured'), 'daily', 'WHERE price < -2.5');
    expect(await planOf(`SELECT * FROM ${scan('measured')} WHERE price < -2.5`)).toContain(
      'files: 1/3',
    );
    await expectRows(scan('measured'), 'daily', 'ORDER BY id DESC LIMIT 2');
  });

  test('leaves manifests unread', async () => {
    const copy = copyOf('daily');
    // The list has the latest first.
    for (const path of facts.daily.manifests.slice(2))
      rmSync(join(copy, 'metadata', basename(path)));
    const where = "WHERE day > '2023-06-01'";
    await expectRows(moved(copy), 'daily', where);
    expect(await planOf(`ANALYZE SELECT * FROM ${moved(copy)} ${where}`)).toContain(
      'manifests: 2/6, files: 2/6',
    );
    expect(await errorOf(moved(copy))).toMatch(/manifest ".*avro" does not exist/);
  });

  test('serves two scans that need different manifests', async () => {
    const from = scan('daily');
    const both = `(SELECT * FROM ${from} WHERE day < '2023-01-01' UNION ALL SELECT * FROM ${from} WHERE day >= '2023-01-01')`;
    await expectRows(both, 'daily');
  });
});

test('the shares of a large file hold each row once', async () => {
  const sql = `SELECT count(*), sum(id) FROM ${scan('large')}`;
  expect(await cluster.rows(sql)).toEqual([['12000', `${(11_999 * 12_000) / 2}`]]);
  expect(await planOf(`ANALYZE ${sql}`)).toContain('files: 1/1, row groups: 12/12');
});

test('a table without a snapshot has columns and no rows', async () => {
  await expectRows(scan('empty'), 'events', 'LIMIT 0');
  expect(await countOf(scan('empty'))).toBe(0);
});

test('an equality delete takes the rows before it, NULL too, and none after', async () => {
  const upserted = scan('upserted', `, snapshot_id = ${facts.upserted.snapshots[2].id}`);
  expect(await cluster.rows(`FROM ${upserted} ORDER BY k`)).toEqual([['1'], ['2'], [null]]);
  expect(await countOf(upserted)).toBe(3);
  expect(await cluster.rows(`FROM ${scan('upserted')} ORDER BY k`)).toEqual([['1'], ['2']]);
});

describe('evolution', () => {
  test.each([
    '',
    'WHERE id = 2',
    'WHERE id = 1099511627777',
    'WHERE v IS NULL',
    "WHERE v = 'new1'",
    'WHERE g > 0.5',
    'WHERE d < -2',
  ])('of columns, their parts and the partitions %s', (where) =>
    expectRows(scan('evolved'), 'evolved', where),
  );

  test('of a file without field ids goes by the name mapping', async () => {
    await expectRows(scan('mapped'), 'mapped');
    await expectRows(moved(copyOf('mapped')), 'mapped');
  });
});

describe('snapshots', () => {
  test('are chosen by id or by time, and have the columns of their time', async () => {
    const [{ id, ms }] = facts.evolved.snapshots;
    const time = new Date(ms).toISOString();
    for (const options of [
      `, snapshot_id = ${id}`,
      `, snapshot_from_id => '${id}'`,
      `, false, ${id}`,
      `, timestamp = '${time}'`,
      `, snapshot_from_timestamp := TIMESTAMP '${time.slice(0, -1)}'`,
      `, false, NULL, '${time}'`,
    ]) {
      await expectRows(scan('evolved', options), 'first');
    }
    await expectRows(scan('evolved', ", timestamp = DATE '2999-01-01'"), 'evolved');
  });

  test.each([
    [', snapshot_id = 7', 'has no snapshot 7'],
    [", timestamp = '2001-01-01'", 'no snapshot as old as 2001-01-01'],
    [", snapshot_id = 7, timestamp = '2001-01-01'", 'not both'],
    [', snapshot_id = 1.5', 'must be a whole number'],
    [', snapshot = 7', 'snapshot_id'],
    [', version = 99', 'no metadata of version "99"'],
  ])('%s is refused', async (options, text) => {
    expect(await errorOf(scan('evolved', options))).toContain(text);
  });
});

describe('the current metadata', () => {
  const metadataOf = (table) => globSync('*.json', { cwd: join(table, 'metadata') }).sort();

  test('is what the hint names, or else the newest', async () => {
    const copy = copyOf('measured', 'odd [name] *');
    const names = metadataOf(copy);
    expect(await countOf(moved(`${copy}/`))).toBe(60);
    for (const hint of [
      '2\n',
      '\ufeff00002\r\n',
      names[2],
      names[2].replace('.metadata.json', ''),
    ]) {
      writeFileSync(join(copy, 'metadata/version-hint.text'), hint);
      expect(await countOf(moved(copy)), hint).toBe(40);
    }
    expect(await countOf(moved(copy, ', version = 1'))).toBe(20);
    expect(await countOf(moved(copy, ", version = '?'"))).toBe(60);
  });

  test('may be given, and gzipped', async () => {
    expect(await countOf(`iceberg_scan('${facts.measured.location}')`)).toBe(60);
    const copy = copyOf('measured');
    const second = readFileSync(join(copy, 'metadata', metadataOf(copy)[2]));
    expect(await countOf(moved(copy))).toBe(60);
    writeFileSync(join(copy, 'metadata/v10.gz.metadata.json'), gzipSync(second));
    expect(await countOf(moved(copy))).toBe(40);
  });

  test.each([
    ['metadata/00003-*.json', /metadata file ".*" is damaged/],
    ['metadata/snap-*.avro', /manifest list ".*" is damaged/],
    ['metadata/*-m0.avro', /manifest ".*" is damaged/],
    ['data/*.parquet', /\.parquet" is truncated/],
  ])('names a %s that is cut short', async (glob, message) => {
    const copy = copyOf('measured');
    for (const path of globSync(glob, { cwd: copy, absolute: true })) truncateSync(path, 300);
    expect(await errorOf(moved(copy))).toMatch(message);
  });

  test('is missed in a folder that is no table', async () => {
    expect(await errorOf(scan('nothing'))).toContain('is not an Iceberg table');
  });
});

describe('a moved table', () => {
  test('is read only with allow_moved_paths', async () => {
    const [from, to] = [join(root, 'transform1'), join(tempDir(), 'moved')];
    renameSync(from, to);
    try {
      expect(await errorOf(`iceberg_scan('${to}')`)).toContain('allow_moved_paths = true');
      await expectRows(`iceberg_scan('${to}', true)`, 'events');
    } finally {
      renameSync(to, from);
    }
  });

  test('is read on S3', async () => {
    const minio = await startMinio();
    try {
      await minio.createBucket('lake');
      for (const path of globSync('{daily,evolved}/**', { cwd: root })) {
        await minio.put(`lake/${path}`, readFileSync(join(root, path)));
      }
      await cluster.rows(createSecret(minio.port));
      await expectRows(moved('s3://lake/evolved'), 'evolved');
      await expectRows(moved('s3a://lake/daily/'), 'daily', "WHERE day = '2022-12-16'");
      expect(await errorOf("iceberg_scan('s3://lake/daily')")).toContain(
        'allow_moved_paths = true',
      );
    } finally {
      await minio.stop();
    }
  });
});
