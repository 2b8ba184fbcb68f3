import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { checkFor } from '../../harness/answer.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { falsifyStatistics } from '../../harness/false-statistics.ts';
import { needleJoin, writeNeedleTables } from '../../harness/needle.ts';
import { tempDir } from '../../harness/temp.ts';
import { Random } from '../../sql/fuzz/random.ts';
import { COLUMNS, GROUP_ROWS, ROWS, writeEvents } from './events.ts';
import { filterQuery, joinQuery, topQuery } from './random-queries.ts';

const ROUNDS = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);

let oracle: Oracle;
let cluster: TestCluster;

/** The oracle gets a table, so that its answers owe nothing to the files' statistics. */
async function define(name: string, path: string) {
  await oracle.run(`CREATE OR REPLACE TABLE ${name} AS SELECT * FROM '${path}'`);
  await cluster.rows(`CREATE OR REPLACE VIEW ${name} AS SELECT * FROM '${path}'`);
}

async function expectRight(sql: string) {
  const check = await checkFor(oracle, sql);
  expect(check(await cluster.rows(sql)), sql).toBeUndefined();
}

async function analyze(sql: string): Promise<string> {
  await expectRight(sql);
  return (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
}

const sumOf = (plan: string, figure: RegExp) =>
  [...plan.matchAll(figure)].reduce((sum, [, count]) => sum + Number(count), 0);
const bytesRead = (plan: string) => sumOf(plan, /bytes read: (\d+)/g);

function write(columns: Record<string, [string, unknown[]]>, options = {}): string {
  const filename = join(tempDir(), 'data.parquet');
  const columnData = Object.entries(columns).map(([name, [type, data]]) => {
    return { name, type, data, columnIndex: true };
  });
  parquetWriteFile({ filename, columnData, ...options });
  return filename;
}

beforeAll(async () => {
  [oracle, cluster] = await Promise.all([openOracle(), startCluster({ nodes: 2, slices: 1 })]);
  await define('events', `${writeEvents()}/*/*.parquet`);
  return () => {
    oracle.close();
    return cluster.stop();
  };
});

beforeEach(async () => {
  await cluster.rows('SET enable_external_file_cache = false');
  await cluster.rows('RESET enable_data_skipping');
  await cluster.rows('RESET dynamic_or_filter_threshold');
});

test.each([
  ['filters', filterQuery, 30],
  ['joins', joinQuery, 14],
  ['Top-Ns', topQuery, 12],
])('random %s give the same answers however much is skipped', async (name, query, count) => {
  for (let seed = 0; seed < count * ROUNDS; seed++) {
    const random = new Random(name, seed);
    await cluster.rows(`SET dynamic_or_filter_threshold = ${random.pick([3, 1000, 1000])}`);
    await cluster.rows(`SET enable_data_skipping = ${random.chance(0.9)}`);
    await cluster.rows(`SET enable_external_file_cache = ${random.chance(0.3)}`);
    await expectRight(query(random));
  }
});

describe('a filter skips', () => {
  test.each([
    ['Bloom filters', `code = ${COLUMNS.code[1](7000)}`],
    ['dictionaries', "tag IN ('m3', 'n')"],
  ])('row groups by %s', async (guide, filter) => {
    const plan = await analyze(`SELECT max(note) FROM events WHERE ${filter}`);
    expect(plan).toContain('files: 1/3, row groups: 1/9');
    expect(plan).toContain(`${ROWS - GROUP_ROWS} by ${guide}`);
  });

  test('row groups by the Bloom filters that DuckDB writes, of any type', async () => {
    const values = {
      tiny: '(n - 60)::TINYINT',
      unsigned: '(4000000000 + n)::UINTEGER',
      money: '(n - 60.25)::DECIMAL(9, 2)',
      day: "DATE '1969-12-01' + n",
      moment: "(TIMESTAMP '1969-12-31 23:59:00' + to_seconds(n))::TIMESTAMP_MS",
      single: '(n - 61)::REAL',
      bytes: 'encode(n::VARCHAR)',
      uuid: 'md5(n::VARCHAR)::UUID',
    };
    const path = join(tempDir(), 'types.parquet');
    await oracle.run(`COPY (SELECT i, ${Object.entries(values).map(([name, sql]) => `${sql} AS ${name}`)}
      FROM (SELECT i, (i % 40 * 3 + i / 2048)::INTEGER AS n FROM range(6144) t(i)))
      TO '${path}' (ROW_GROUP_SIZE 2048)`);
    await define('typed', path);
    for (const name of Object.keys(values)) {
      const plan = await analyze(`SELECT sum(t.i) FROM typed t
        WHERE ${name} IN (SELECT ${name} FROM typed WHERE i = 2060)`);
      expect(plan, name).toMatch(/4096 by (Bloom filters|dictionaries)/);
    }
  });

  test('pages by their index, and each row is counted once', async () => {
    const plan = await analyze('SELECT note FROM events WHERE id BETWEEN 7000 AND 7009');
    const [, read, all] = /pages: (\d+)\/(\d+)/.exec(plan).map(Number);
    expect(read).toBeLessThan(all / 10);
    const scanned = Number(/Scan.*actual rows=(\d+)/i.exec(plan)[1]);
    expect(sumOf(plan, /(\d+) by /g) + scanned).toBe(ROWS);
  });

  test('the other columns where its own have no survivor', async () => {
    const sql = "SELECT note, wide, x, word FROM events WHERE code::VARCHAR LIKE '1234%'";
    const plan = await analyze(sql);
    expect(plan).toMatch(/\d{5} by filter columns/);
    await cluster.rows('SET enable_data_skipping = false');
    expect(bytesRead(plan)).toBeLessThan(bytesRead(await analyze(sql)) / 4);
  });

  test('nothing when skipping is off', async () => {
    await cluster.rows('SET enable_data_skipping = false');
    const plan = await analyze(
      'SELECT id FROM events JOIN (VALUES (5)) k(id) USING (id) WHERE part = 0 ORDER BY id LIMIT 1',
    );
    expect(plan).toContain('files: 3/3, row groups: 9/9');
    expect(plan).not.toContain('skipped');
  });

  test('no row by running random() twice', async () => {
    const [[count]] = await cluster.rows(
      'SELECT count(id) FROM events WHERE random() < 0.01 AND code % 5 = 0',
    );
    expect(Number(count)).toBeGreaterThan(10);
  });

  test('by no page index that is corrupt', async () => {
    const ids = Array.from({ length: 5000 }, (_, id) => id);
    const path = write({ id: ['INT32', ids] }, { pageSize: 512, rowGroupSize: 5000 });
    await define('spoilt', path);
    const file = readFileSync(path);
    const footerStart = file.length - 8 - file.readUInt32LE(file.length - 8);
    writeFileSync(path, file.fill(0xff, footerStart - 100, footerStart));
    expect(await analyze('SELECT id FROM spoilt WHERE id = 4321')).not.toContain('skipped');
  });
});

test('a selective query is cached, and its pages never pass for their chunks', async () => {
  await cluster.rows('RESET enable_external_file_cache');
  await define('copy', `${writeEvents()}/*/*.parquet`);
  for (const filter of ['id IN (7000, 7500)', 'id IN (7001, 7900)', 'id > 7100', 'true']) {
    const plan = await analyze(`SELECT max(note), sum(runs) FROM copy WHERE ${filter}`);
    expect(plan).not.toContain('bytes read');
  }
  await expectRight('SELECT note FROM copy WHERE id IN (7000, 7500)');
});

describe("a join's keys skip", () => {
  test.each([
    ['integers', '(VALUES (10), (17990)) k(key) JOIN events ON id = key'],
    [
      'wide integers',
      `(VALUES (${2n ** 60n}), (${2n ** 60n - 53_970n})) k(key) JOIN events ON wide = key`,
    ],
    ['text', "(VALUES ('m0'), ('m8')) k(key) JOIN events ON tag = key"],
    ['doubles', '(VALUES (-2249.75::DOUBLE), (2249.75)) k(key) JOIN events ON x = key'],
    ['a LEFT JOIN', '(VALUES (10), (17990), (-1)) k(key) LEFT JOIN events ON id = key'],
    ['a subquery', 'events WHERE id IN (SELECT i * 17990 FROM generate_series(0, 1) t(i))'],
  ])('files and row groups: %s', async (_, from) => {
    expect(await analyze(`SELECT max(note) FROM ${from}`)).toContain('files: 2/3, row groups: 2/9');
  });

  test('partitions', async () => {
    const plan = await analyze(
      'SELECT max(note) FROM events JOIN (VALUES (2), (7)) k(part) USING (part)',
    );
    expect(plan).toContain('files: 1/3, row groups: 3/9');
  });

  test('partitions of CSV files', async () => {
    const folder = join(tempDir(), 'days');
    await oracle.run(`COPY (SELECT i AS n, i % 4 AS day FROM range(40) t(i))
      TO '${folder}' (FORMAT csv, PARTITION_BY (day))`);
    const plan = await analyze(`SELECT sum(n) FROM '${folder}/*/*.csv'
      JOIN (VALUES (0), (3)) k(day) USING (day)`);
    expect(plan).toContain('files: 2/4');
  });

  test('by their range above the threshold', async () => {
    await cluster.rows('SET dynamic_or_filter_threshold = 1');
    const plan = await analyze(`SELECT max(note) FROM events
      JOIN (VALUES (${2n ** 60n}), (${2n ** 60n - 15_000n})) k(wide) USING (wide)`);
    expect(plan).toContain('files: 1/3, row groups: 3/9');
  });

  test('pages, along a chain of joins', async () => {
    const { folder, bytes } = writeNeedleTables(60_000, 512);
    const plan = await analyze(needleJoin(folder));
    expect(bytesRead(plan)).toBeGreaterThan(0);
    expect(bytesRead(plan)).toBeLessThan(0.1 * bytes);
  });
});

describe('a Top-N', () => {
  test.each(['id', 'id DESC', 'wide, note'])(
    'by %s reads a row group on each node',
    async (key) => {
      const plan = await analyze(`SELECT id, wide, note FROM events ORDER BY ${key} LIMIT 3`);
      expect(plan).toContain('row groups: 2/9');
    },
  );

  test('finds the NULLs that no count tells of', async () => {
    const path = write({ x: ['INT32', [0, 1, 2, 3, 4, 5, null, 50]] }, { rowGroupSize: 2 });
    falsifyStatistics(path, 'x', { nullCount: null });
    await define('uncounted', path);
    await expectRight('SELECT x FROM uncounted ORDER BY x NULLS FIRST LIMIT 1');
  });

  test('keeps the rows that a right join pads', async () => {
    await expectRight(`SELECT e.id, k.id FROM events e
      FULL JOIN (VALUES (9000), (17000)) k(id) ON e.id = k.id ORDER BY e.id NULLS FIRST LIMIT 3`);
  });
});

test('nothing of a file is skipped once its statistics have proved false', async () => {
  const ids = Array.from({ length: 5000 }, (_, id) => id);
  const path = write({ id: ['INT32', ids] }, { pageSize: 512, rowGroupSize: 1000 });
  await define('lying', path);
  falsifyStatistics(path, 'id', { min: 0, max: 5 });
  await expectRight('SELECT sum(id) FROM lying');
  for (const rest of [
    'WHERE id = 4500',
    'JOIN (VALUES (4500)) k(id) USING (id)',
    'ORDER BY id DESC LIMIT 1',
  ]) {
    expect(await analyze(`SELECT id FROM lying ${rest}`)).toContain('row groups: 5/5');
  }
});
