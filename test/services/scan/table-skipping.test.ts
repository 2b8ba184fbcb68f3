import { beforeAll, describe, expect, test } from 'vitest';
import { checkFor } from '../../harness/answer.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';

const ROWS = 200_000;
const EVENTS = `SELECT i AS id, i / 10 AS moment, (i * 7919) % 1000003 AS code, 'note ' || i AS note,
  CASE WHEN i % 11 > 0 THEN 'c' || i % 7 END AS colour, (i % 5)::SMALLINT AS size`;
const FILTERED = ['KeyRange', 'Stats', 'BloomFilter', 'Dict', 'BitmapIndex', 'Del'];

let oracle: Oracle;
let cluster: TestCluster;

async function onBoth(sql: string) {
  await oracle.run(sql);
  await cluster.rows(sql);
}

async function create(name: string, layout: string, rows = ROWS) {
  const query = `${EVENTS} FROM generate_series(0, ${rows - 1}) t(i)`;
  await oracle.run(`CREATE TABLE ${name} AS ${query}`);
  await cluster.rows(`CREATE TABLE ${name} ${layout} AS ${query}`);
}

async function expectRight(sql: string) {
  const check = await checkFor(oracle, sql);
  expect(check(await cluster.rows(sql)), sql).toBeUndefined();
}

async function countersOf(sql: string): Promise<Record<string, number>> {
  const plan = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
  const figures = [...plan.matchAll(/([A-Za-z]+): (\d+)/g)];
  return Object.fromEntries(figures.map(([, name, count]) => [name, Number(count)]).reverse());
}

/** The counters with nothing cached, with all of the table cached, and on a repeat. */
async function runsOf(table: string, rest: string) {
  const sql = `SELECT count(*), max(note), sum(id) FROM ${table} ${rest}`;
  await cluster.rows('SET enable_external_file_cache = false');
  await cluster.rows('SET enable_object_cache = false');
  const runs = [await countersOf(sql)];
  await expectRight(sql);
  await cluster.rows('RESET enable_external_file_cache');
  await cluster.rows('RESET enable_object_cache');
  await cluster.rows(`SELECT max(id + moment + code + size), max(note || colour) FROM ${table}`);
  runs.push(await countersOf(sql), await countersOf(sql));
  await expectRight(sql);
  return runs;
}

async function countOf(table: string, rest = '') {
  return Number((await oracle.rows(`SELECT count(*) FROM ${table} ${rest}`))[0][0]);
}

function accountedFor(counters: Record<string, number>): number {
  const names = [...FILTERED.map((stage) => `Rows${stage}Filtered`), 'RawRowsRead'];
  return names.reduce((rows, name) => rows + (counters[name] ?? 0), 0);
}

beforeAll(async () => {
  [oracle, cluster] = await Promise.all([openOracle(), startCluster({ nodes: 2, slices: 1 })]);
  await create('events', 'SORTKEY (id)');
  await create('small', 'SORTKEY (id)', 40);
  await create('bucketed', 'DISTKEY (code)', 20_000);
  for (const table of ['events', 'small']) {
    await cluster.rows(`CREATE INDEX ${table}_code ON ${table} (code)`);
    await cluster.rows(`CREATE INDEX ${table}_colour ON ${table} (colour) USING BITMAP`);
    await cluster.rows(`CREATE INDEX ${table}_size ON ${table} (size) USING BITMAP`);
  }
  return () => {
    oracle.close();
    return cluster.stop();
  };
});

describe.each([
  ['events', ROWS],
  ['small', 40],
])('%s, cached or not,', (table, rows) => {
  test.each([
    ['KeyRange', 'id BETWEEN 17 AND 29'],
    ['KeyRange', 'id IN (3, 33, 150000)'],
    ['BitmapIndex', "colour = 'c3'"],
    ['BitmapIndex', "(colour IN ('c1', 'c2') OR colour IS NULL) AND size = 2"],
  ])('is cut to the row by Rows%sFiltered for %s', async (stage, filter) => {
    const matches = await countOf(table, `WHERE ${filter}`);
    for (const counters of await runsOf(table, `WHERE ${filter}`)) {
      expect(counters[`Rows${stage}Filtered`]).toBe(rows - matches);
      expect(counters).toMatchObject({
        RowsConditionsFiltered: rows - matches,
        RawRowsRead: matches,
      });
    }
  });

  test('is ruled out by its Bloom index', async () => {
    for (const counters of await runsOf(table, 'WHERE code = 150001')) {
      expect(counters.RowsBloomFilterFiltered).toBeGreaterThan(0);
      expect(accountedFor(counters)).toBe(rows);
    }
  });
});

test('zone maps skip pages by a column that follows the sort key', async () => {
  for (const counters of await runsOf('events', 'WHERE moment = 5000')) {
    expect(counters.RowsStatsFiltered).toBeGreaterThan(0.8 * ROWS);
    expect(accountedFor(counters)).toBe(ROWS);
  }
});

test('a table that declares nothing reuses no verdict on a filter', async () => {
  await create('plain', '', 50_000);
  const [uncached, ...cached] = await runsOf('plain', 'WHERE moment = 2500');
  expect(uncached.RawRowsRead).toBeLessThan(50_000);
  for (const counters of cached) expect(counters.RawRowsRead).toBe(50_000);
});

test("a join's keys prune buckets, which stay unopened", async () => {
  const join = 'JOIN (SELECT i * 7919 AS key FROM generate_series(60, 61) t(i)) k ON code = key';
  for (const counters of await runsOf('bucketed', join)) {
    expect(counters.TabletCount).toBeLessThanOrEqual(2);
    expect(counters.groups).toBeLessThanOrEqual(2);
    expect(accountedFor(counters)).toBe(20_000);
  }
});

test('deleted rows are counted, and gone from every kind of scan', async () => {
  await create('thinned', 'SORTKEY (id)');
  for (const filter of ['id = 70000', 'id < 2500', 'code % 50 = 0', 'id > 199990 AND size < 4']) {
    await onBoth(`DELETE FROM thinned WHERE ${filter}`);
    const deleted = ROWS - (await countOf('thinned'));
    for (const counters of await runsOf('thinned', '')) {
      expect(counters).toMatchObject({ RowsDelFiltered: deleted, RawRowsRead: ROWS - deleted });
    }
    await expectRight('SELECT count(*) FROM thinned');
    await expectRight('SELECT * FROM (SELECT * FROM thinned ORDER BY id LIMIT 3) t');
    await expectRight('SELECT * FROM (SELECT * FROM thinned ORDER BY id DESC LIMIT 3) t');
    await expectRight('SELECT * FROM thinned WHERE id BETWEEN 69990 AND 70100');
  }
});

test('a column that is dropped and added again is not the cached one', async () => {
  await create('altered', '', 10);
  await expectRight('SELECT * FROM altered');
  await onBoth('ALTER TABLE altered DROP COLUMN note');
  await onBoth('ALTER TABLE altered ADD COLUMN note VARCHAR');
  await expectRight('SELECT * FROM altered');
});
