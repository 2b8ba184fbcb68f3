import { mkdirSync, writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { advise } from '../../../leader/advice/advise.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { tempDir } from '../../harness/temp.ts';

let cluster: TestCluster;
let oracle: Oracle;
const folder = tempDir();

const series = (rows) => `(SELECT i::INTEGER AS i FROM generate_series(1, ${rows}) g(i)) g`;

async function onBoth(sql, duckdb = sql) {
  await Promise.all([cluster.rows(sql), oracle.run(duckdb)]);
}

const create = (name, query, layout = '') =>
  onBoth(`CREATE TABLE ${name} ${layout} AS ${query}`, `CREATE TABLE ${name} AS ${query}`);

async function profileOf(sql) {
  return JSON.parse((await cluster.rows(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`))[0][0]);
}

const kindsOf = async (sql) => (await profileOf(sql)).advice.map(({ kind }) => kind);
const stepOf = ({ plans }, kind) => plans[0].steps.find((step) => step.kind === kind);
const scanOf = ({ plans }, source) => plans[0].steps.find(({ scan }) => scan?.source === source);

/**
 * Sees the query get just that advice, runs the statements as they are given, and sees it go while
 * the rows stay DuckDB's. `files` is the text in the query that a new table is to replace.
 */
async function follow(kind, sql, { files = '', duckdb = sql } = {}) {
  const before = await profileOf(sql);
  expect(before.advice.map((each) => each.kind)).toEqual([kind]);
  const [{ statements, event }] = before.advice;
  expect(statements).not.toEqual([]);
  for (const statement of statements) await cluster.rows(statement);
  const mended = files ? sql.replace(files, /^CREATE TABLE (\w+)/.exec(statements[0])[1]) : sql;
  const after = await profileOf(mended);
  expect(after.advice).toEqual([]);
  expect(await cluster.rows(mended)).toEqual(await oracle.rows(duckdb));
  return { before, after, statements, event };
}

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 3, slices: 1 }), openOracle()]);
  await create(
    'facts',
    `SELECT i AS id, i % 1000 AS shop, i % 7 AS weekday, CASE WHEN i % 10 > 0 THEN 0 ELSE i END AS hot
     FROM ${series(800_000)}`,
  );
  await create('shops', `SELECT i - 1 AS shop, 'shop ' || i AS name FROM ${series(1000)}`);
});

afterEach(() => cluster.rows('RESET ALL'));

afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

describe('rows that move', () => {
  const wide = `SELECT i AS id, repeat('x', 200) AS note FROM ${series(260_000)}`;
  const narrow = `SELECT i AS id FROM ${series(250_000)}`;

  test('a large broadcast gets a DISTKEY for both sides', async () => {
    await Promise.all([create('notes', wide), create('keys', narrow)]);
    const { after, statements, event } = await follow(
      'broadcast',
      'SELECT count(*), max(note) FROM notes JOIN keys USING (id)',
    );
    expect(event).toBe('A join broadcast 250,000 rows to each of 3 nodes.');
    expect(statements).toEqual([
      'ALTER TABLE public.notes ALTER DISTKEY id',
      'ALTER TABLE public.keys ALTER DISTKEY id',
    ]);
    expect(stepOf(after, 'join').join.distribution).toBe('DS_DIST_NONE');
  });

  test('or DISTSTYLE ALL, where the other key is computed', async () => {
    await Promise.all([create('shifted', wide), create('copied', narrow)]);
    const { after, statements } = await follow(
      'broadcast',
      'SELECT count(*), max(note) FROM shifted JOIN copied ON shifted.id + 1 = copied.id',
    );
    expect(statements).toEqual(['ALTER TABLE public.copied ALTER DISTSTYLE ALL']);
    expect(stepOf(after, 'join').join.distribution).toBe('DS_DIST_ALL_NONE');
  });

  test('a large redistribution for a join changes only the table that lacks the key', async () => {
    await Promise.all([
      create('placed', 'SELECT id, shop FROM facts', 'DISTKEY (id)'),
      create('moved', 'SELECT id::BIGINT AS ref, weekday FROM facts'),
    ]);
    const { after, statements } = await follow(
      'redistribution',
      'SELECT sum(shop * weekday) FROM placed JOIN moved ON id = ref',
    );
    expect(statements).toEqual(['ALTER TABLE public.moved ALTER DISTKEY ref']);
    expect(stepOf(after, 'join').join.distribution).toBe('DS_DIST_NONE');
  });

  test('a large redistribution for a GROUP BY of files', async () => {
    const files = `'${folder}/ids.parquet'`;
    await oracle.run(`COPY (SELECT id FROM facts) TO ${files}`);
    const { after, statements } = await follow(
      'redistribution',
      `SELECT max(n) FROM (SELECT count(*) AS n FROM ${files} GROUP BY id) g`,
      { files },
    );
    expect(statements).toEqual([expect.stringMatching(/^CREATE TABLE ids_\w+ DISTKEY \(id\) AS/)]);
    expect(stepOf(after, 'exchange').exchange.kind).toBe('local');
  });

  test('a large redistribution for a window', async () => {
    await create('visits', 'SELECT id, shop FROM facts');
    const { after, statements } = await follow(
      'redistribution',
      'SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY shop) AS n FROM visits) w',
    );
    expect(statements).toEqual(['ALTER TABLE public.visits ALTER DISTKEY shop']);
    expect(stepOf(after, 'exchange').exchange.kind).toBe('local');
  });

  test('few rows count as many if the join received 50 MB of them', async () => {
    const profile = await profileOf('SELECT max(name) FROM facts JOIN shops USING (shop)');
    const { counters } = stepOf(profile, 'join');
    expect(counters.BytesReceived).toBeGreaterThan(2 * 1000 * 'shop 1'.length);
    expect(advise(profile)).toEqual([]);
    counters.BytesReceived = 50e6;
    expect(advise(profile)).toMatchObject([{ kind: 'broadcast' }]);
  });

  test('a DISTKEY with a common value', async () => {
    await create('lopsided', 'SELECT hot, shop FROM facts WHERE id <= 300000', 'DISTKEY (hot)');
    const { statements } = await follow('skew', 'SELECT sum(shop) FROM lopsided');
    expect(statements).toEqual(['ALTER TABLE public.lopsided ALTER DISTSTYLE EVEN']);
  });

  test('a common key of a join that may not adapt', async () => {
    await cluster.rows('SET enable_adaptive_plans = off');
    const { before, after } = await follow(
      'skew',
      'SELECT sum(b.shop) FROM facts a JOIN facts b ON a.hot = b.id - 1',
    );
    expect(after.plans[0].adaptations[0].changes.join()).toContain('spread');
    expect(advise({ ...before, status: 'failed' }).map(({ kind }) => kind)).not.toContain('skew');
  });
});

test('a spill gets a memory_limit that is enough', async () => {
  await create('pages', `SELECT i AS id, repeat('x', 1000) || i AS body FROM ${series(20_000)}`);
  await cluster.rows("SET memory_limit = '8MB'");
  const { before, after, statements } = await follow(
    'spill',
    'SELECT count(*), sum(length(a.body || b.body)) FROM pages a JOIN pages b USING (id)',
  );
  expect(statements).toEqual([expect.stringMatching(/^SET memory_limit = '\d+MB'$/)]);
  expect([before.spilledBytes > 0, after.spilledBytes]).toEqual([true, 0]);
  const readsBack = ({ plans }) =>
    plans[0].segments.some((it) => it.counters.TotalReadBlockTime > 0);
  expect([before, after].map(readsBack)).toEqual([true, false]);
});

describe('a nested loop', () => {
  test('on a range gets bins', async () => {
    const { after, statements, event } = await follow(
      'nested_loop',
      `SELECT count(*), sum(id) FROM (SELECT id FROM facts WHERE id % 16 = 0) f
       JOIN shops ON id BETWEEN shop * 800 AND shop * 800 + 799`,
    );
    expect(event).toBe('A nested loop had 50,000,000 pairs of rows to compare.');
    expect(statements).toEqual(['SET range_join_bins = 500']);
    expect(stepOf(after, 'join').label).toMatch(/^Hash Join/);
  });

  test('that no statement can mend says what to look for, also if it was stopped', async () => {
    await cluster.rows("SET statement_timeout = '500ms'");
    const sql = 'SELECT count(*) FROM facts a, facts b WHERE a.id + b.id = 7';
    await expect(cluster.rows(sql)).rejects.toThrow('timeout');
    await cluster.rows('RESET statement_timeout');
    const alerts = await cluster.rows(
      `SELECT solution, statement FROM stl_alert_event_log JOIN sys_query_history ON query = query_id
       WHERE kind = 'nested_loop' AND query_text = '${sql}'`,
    );
    expect(alerts).toEqual([[expect.stringContaining('missing join condition'), null]]);
  });
});

test('an estimate from stale statistics gets ANALYZE', async () => {
  await create('jobs', `SELECT i AS id, 'open' AS state FROM ${series(120_000)}`);
  await onBoth("UPDATE jobs SET state = 'done' WHERE id > 100");
  const { before, after, statements } = await follow(
    'misestimate',
    "SELECT sum(id) FROM jobs WHERE state = 'open'",
  );
  expect(statements).toEqual(['ANALYZE public.jobs']);
  expect(stepOf(before, 'filter').estimatedRows).toBeGreaterThan(50_000);
  expect(stepOf(after, 'filter').estimatedRows).toBeLessThan(1000);
});

describe('scans', () => {
  const third = 'SELECT id, shop, weekday FROM facts WHERE id <= 300000';

  test('a selective filter gets a SORTKEY on its best column, whatever the names', async () => {
    const [schema, table, column] = ['boost', '"a ""b""; DROP TABLE shops"', '"Shop\'s no."'];
    await onBoth(`CREATE SCHEMA ${schema}`);
    await create(`${schema}.${table}`, third.replace('shop', `shop AS ${column}`));
    const { after, statements } = await follow(
      'unsorted_filter',
      `SELECT sum(id) FROM ${schema}.${table} WHERE weekday < 5 AND ${column} = 7`,
    );
    expect(statements).toEqual([`ALTER TABLE "boost".${table} ALTER SORTKEY (${column})`]);
    expect(stepOf(after, 'scan').counters.RawRowsRead).toBe(300);
  });

  test('a selective join gets a SORTKEY, in a temporary table too', async () => {
    await onBoth(`CREATE TEMP TABLE sales AS ${third}`);
    const { before, after, statements } = await follow(
      'unsorted_join',
      "SELECT sum(id) FROM sales JOIN shops USING (shop) WHERE name IN ('shop 8', 'shop 700')",
    );
    expect(statements).toEqual(['ALTER TABLE pg_temp.sales ALTER SORTKEY (shop)']);
    const read = (profile) => scanOf(profile, 'pg_temp.sales').counters.RawRowsRead;
    expect(read(after)).toBeLessThan(read(before) / 10);
  });

  test("another engine's Iceberg table gets a sorted copy", async () => {
    await create('exported', third);
    const [[location]] = await cluster.rows(
      `SELECT metadata_location FROM svv_table_info WHERE "table" = 'exported'`,
    );
    const files = `iceberg_scan('${location}')`;
    const sql = (from) => `SELECT sum(id) FROM ${from} WHERE shop = 7`;
    const { after, statements } = await follow('unsorted_filter', sql(files), {
      files,
      duckdb: sql('exported'),
    });
    expect(statements).toEqual([expect.stringMatching(/SORTKEY \(shop\) AS .* iceberg_scan\(/)]);
    expect(stepOf(after, 'scan').counters.RawRowsRead).toBe(300);
  });

  test('one huge row group gets a copy', async () => {
    const files = `'${folder}/it''s one.parquet'`;
    await oracle.run(`COPY (SELECT shop FROM facts) TO ${files} (ROW_GROUP_SIZE 1000000)`);
    const { after, event } = await follow('few_row_groups', `SELECT sum(shop) FROM ${files}`, {
      files,
    });
    expect(event).toMatch(/^800,000 rows of .* lie in 1 row group, too few for 3 slices/);
    expect(Math.min(...stepOf(after, 'scan').rowsByNode)).toBeGreaterThan(0);
  });

  test('tiny files get a copy that reads them in the same way', async () => {
    mkdirSync(`${folder}/logs`);
    for (let i = 0; i < 100; i++) writeFileSync(`${folder}/logs/${i}.txt`, `0${i}\\x\n1\\y\n`);
    const options = `delim = '\\', header = false, columns = {'Code': 'VARCHAR', 'it''s': 'VARCHAR'}`;
    const files = `read_csv(['${folder}/logs/*.txt'], ${options})`;
    const sql = `SELECT min("Code"), max("it's"), count(*) FROM ${files}`;
    const { before, after } = await follow('tiny_files', sql, { files });
    expect(before.advice[0].statements[0]).toMatch(/^CREATE TABLE logs_\d+_\d+ AS SELECT/);
    expect(stepOf(after, 'scan').counters.FilesRead).toBeLessThanOrEqual(3);
    expect(await kindsOf(`CREATE TABLE loaded AS SELECT * FROM ${files}`)).toEqual([]);
  });

  test("a table's tiny files get VACUUM", async () => {
    await create('trickle', 'SELECT shop FROM shops', 'DISTKEY (shop)');
    for (let i = 0; i < 6; i++) await onBoth('INSERT INTO trickle SELECT shop FROM shops');
    const { after, statements } = await follow('tiny_files', 'SELECT sum(shop) FROM trickle');
    expect(statements).toEqual(['VACUUM public.trickle']);
    expect(stepOf(after, 'scan').counters.FilesRead).toBe(16);
  });
});

test.each([
  [
    'a join with a small table',
    'SELECT name, count(*) FROM facts JOIN shops USING (shop) GROUP BY 1',
  ],
  ['a filter that keeps much', 'SELECT count(*) FROM facts WHERE weekday = 3'],
  [
    'a filter that no order would help',
    'SELECT count(*) FROM facts WHERE weekday < 6 AND id % 999 = 0',
  ],
  ['a filter that skips', 'SELECT count(*) FROM facts WHERE id = 77'],
  [
    'a list of values all over the table',
    `SELECT count(*) FROM facts WHERE id IN (${Array.from({ length: 400 }, (_, i) => i * 2000 + 1)})`,
  ],
  ['a LIMIT', 'SELECT id FROM facts WHERE shop = 7 LIMIT 1'],
  ['a small nested loop', 'SELECT count(*) FROM shops a, shops b WHERE a.shop < b.shop'],
  ['a scalar subquery', 'SELECT count(*) FROM facts WHERE id > (SELECT max(shop) FROM shops)'],
  ['a wrong estimate from fresh statistics', 'SELECT count(*) FROM facts WHERE id + 1 > 800000'],
  ['the past of a table', 'SELECT count(*) FROM facts AT (TIMESTAMP => now()) WHERE shop = 7'],
])('there is no advice for %s', async (_, sql) => {
  expect(await kindsOf(sql)).toEqual([]);
});

test('EXPLAIN ANALYZE prints advice, and the log shows users their own', async () => {
  const sql = 'SELECT count(*) FROM facts WHERE shop = 7';
  const event = 'A filter on shop kept 800 rows of facts, but the scan had to read 800,000.';
  const statement = 'ALTER TABLE public.facts ALTER SORTKEY (shop)';
  expect((await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n')).toContain(
    `Advice: ${event}\n  Sort the table by shop.\n    ${statement};`,
  );
  await cluster.rows('CREATE USER ann PASSWORD DISABLE');
  await cluster.rows('GRANT SELECT ON facts TO ann');
  const ann = await cluster.connect({ user: 'ann' });
  const alerts = async () =>
    (
      await fetchAll(
        ann,
        `SELECT kind, event, statement, usename, label FROM stl_alert_event_log
         JOIN svl_query_summary USING (query, step, userid) JOIN pg_user ON usesysid = userid`,
      )
    ).rows;
  expect(await fetchAll(ann, 'SELECT * FROM stl_alert_event_log')).toMatchObject({ rows: [] });
  await fetchAll(ann, sql);
  expect(await alerts()).toEqual([
    ['unsorted_filter', event, statement, 'ann', expect.stringContaining('facts')],
  ]);
});
