import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

const base = tempDir();
const data = `${base}/warehouse`;
const JOIN = 'SELECT kind, count(*) FROM sales JOIN kinds USING (kind) GROUP BY kind';
const QUERY_VIEWS = {
  sys_query_history: 'query_id',
  sys_query_detail: 'query_id',
  sys_query_profile: 'query_id',
  stv_recents: 'query_id',
  svl_query_summary: 'query',
  svl_query_report: 'query',
  svl_compile: 'query',
};

let cluster: TestCluster;
const rows = async (sql: string) => (await cluster.rows(sql)).map((row) => row.join(' '));
const only = async (sql: string) => (await rows(sql))[0];

async function idOf(sql: string) {
  await rows(sql);
  return only('SELECT pg_last_query_id()');
}

async function login(user: string) {
  const connection = await cluster.connect({ user, password: 'hunter2' });
  return async (sql: string) => (await fetchAll(connection, sql)).rows.map((row) => row.join(' '));
}

beforeAll(async () => {
  cluster = await startCluster({
    nodes: 2,
    slices: 2,
    args: ['--data', data, '--log-level', 'debug'],
  });
  await rows(`CREATE TABLE sales DISTKEY (id) SORTKEY (id) AS
    SELECT i AS id, i % 10 AS kind FROM generate_series(1, 3000) AS g(i)`);
  await rows('CREATE TABLE kinds AS SELECT i AS kind FROM generate_series(0, 4) AS g(i)');
});
afterAll(() => cluster?.stop());

test('pg_last_query_id() is the last query of the session, and looking does not change it', async () => {
  const other = await cluster.connect();
  expect((await fetchAll(other, 'SELECT pg_last_query_id()')).rows.join()).toBe('-1');
  const id = await idOf(JOIN);
  await fetchAll(other, 'SELECT 1');
  await rows('SET threads = 0');
  const last =
    'SELECT query_id, query_type, status, returned_rows FROM sys_query_history WHERE query_id = pg_last_query_id()';
  expect([await only(last), await only(last)]).toEqual(Array(2).fill(`${id} SELECT success 5`));
  await failureOf(rows('SELECT id / (kind - kind) FROM sales'));
  expect(await only(last)).toMatch(/ SELECT failed 0$/);
});

test('the steps, slices and segments of a query add up to its data', async () => {
  await rows(JOIN);
  const id = await idOf(JOIN);
  expect(
    await rows(
      `SELECT table_name, input_rows FROM sys_query_detail WHERE query_id = ${id} AND step_name = 'scan' ORDER BY 2`,
    ),
  ).toEqual(['kinds 5', 'sales 3000']);
  expect(
    await rows(
      `SELECT rows, is_diskbased, maxtime >= avgtime FROM svl_query_summary WHERE query = ${id} AND label LIKE '%Join%'`,
    ),
  ).toEqual(['1500 f true']);
  expect(
    await only(`SELECT sum(rows), count(DISTINCT node) FROM svl_query_report JOIN stv_slices USING (node, slice)
    WHERE query = ${id} AND label LIKE 'scan kinds%'`),
  ).toBe('5 1');
  expect(
    await only(`SELECT bool_and(r.start_time >= h.start_time - INTERVAL '5 ms' AND r.end_time <= h.end_time + INTERVAL '5 ms')
    FROM svl_query_report r JOIN sys_query_history h ON query = query_id WHERE query = ${id}`),
  ).toBe('true');
});

test('a statement far down a script keeps its text, and its time has its parts', async () => {
  const id = await idOf(`${'\n'.repeat(5000)}SELECT 'late'`);
  const parts = 'planning_time + queue_time + compile_time + execution_time';
  expect(
    await only(
      `SELECT query_text, ${parts} BETWEEN 1 AND elapsed_time + 10 FROM sys_query_history WHERE query_id = ${id}`,
    ),
  ).toBe("SELECT 'late' true");
});

test('svl_compile tells a first run from a second', async () => {
  const sql = 'SELECT max(id * kind + 17) FROM sales';
  const [first, second] = [await idOf(sql), await idOf(sql)];
  const compiled = (id: string) =>
    rows(
      `SELECT locus, compile, origin, endtime > starttime FROM svl_compile WHERE query = ${id} AND locus = 1`,
    );
  expect(await compiled(first)).toEqual(['1 1 compiled true']);
  expect(await compiled(second)).toEqual(['1 0 memory false']);
  expect(
    await only(
      `SELECT count(DISTINCT plan_key), min(segments_compiled) FROM sys_query_history WHERE query_id IN (${first}, ${second})`,
    ),
  ).toBe('1 0');
});

test.each(Object.entries(QUERY_VIEWS))(
  '%s gives the same rows however the id is named',
  async (view, column) => {
    const id = await idOf(JOIN);
    const all = await rows(`FROM ${view} WHERE ${column} + 0 = ${id}`);
    expect(all.length).toBeGreaterThan(0);
    expect(await rows(`FROM ${view} WHERE ${column} = pg_last_query_id()`)).toEqual(all);
    const { rows: bound } = await cluster.query(`FROM ${view} WHERE ${column} = $1`, [
      { value: id },
    ]);
    expect(bound.map((row) => row.join(' '))).toEqual(all);
  },
);

test('a running statement is in stv_recents and pg_stat_activity, and keeps its profile when canceled', async () => {
  const other = await cluster.connect();
  await fetchAll(other, "SET application_name = 'report'");
  const endless = failureOf(
    fetchAll(other, 'SELECT max(i % 7) FROM generate_series(1, 1000000000000) AS g(i)'),
  );
  await until('it runs', () => only("FROM sys_query_history WHERE status = 'running'"));
  const id = await only(`SELECT r.query_id FROM stv_recents r JOIN pg_stat_activity USING (pid)
    WHERE status = 'Running' AND state = 'active' AND application_name = 'report'`);
  const status = async () =>
    JSON.parse(await only(`SELECT profile FROM sys_query_profile WHERE query_id = ${id}`)).status;
  expect(await status()).toBe('running');
  await rows(`CANCEL ${id}`);
  await endless;
  expect(await status()).toBe('canceled');
  expect(await only(`SELECT status, pid FROM stv_recents WHERE query_id = ${id}`)).toBe('Done -1');
  await fetchAll(other, 'BEGIN');
  const state = "SELECT state FROM pg_stat_activity WHERE application_name = 'report'";
  expect(await rows(state)).toEqual(['idle in transaction']);
  await other.close();
  expect(await rows(state)).toEqual([]);
});

test('the views of nodes and caches follow what queries do', async () => {
  expect(await rows('SELECT node, slice, localslice FROM stv_slices')).toEqual([
    '0 0 0',
    '0 1 1',
    '1 2 0',
    '1 3 1',
  ]);
  expect(await rows('SELECT node, slices, resident_bytes > 1e7 FROM stv_nodes')).toEqual([
    '-1  true',
    '0 2 true',
    '1 2 true',
  ]);
  await rows(`COPY (SELECT id FROM sales ORDER BY id) TO '${base}/ids.parquet'`);
  async function counts() {
    const sum = async (cache: string, where: string) => {
      const found = await cluster.rows(
        `SELECT entries, hits, misses FROM stv_caches WHERE cache = '${cache}' AND ${where}`,
      );
      return [0, 1, 2].map((at) => found.reduce((total, row) => total + Number(row[at]), 0));
    };
    return [...(await sum('footers', 'node = -1')), ...(await sum('columns', 'true'))];
  }
  for (const expected of [
    [1, 0, 1, 1, 0, 1],
    [0, 1, 0, 0, 1, 0],
  ]) {
    const before = await counts();
    await rows(`SELECT sum(id) FROM '${base}/ids.parquet'`);
    expect((await counts()).map((count, at) => count - before[at])).toEqual(expected);
  }
  await rows(JOIN);
  expect(
    await only(
      'SELECT bool_and(sent_bytes > 0), bool_and(pool_used_bytes <= pool_bytes) FROM stv_nodes',
    ),
  ).toBe('true true');
});

test('svv_table_info has the size, the skew and the unsorted share', async () => {
  await rows('CREATE TABLE lopsided (k INT, v INT) DISTKEY (k) SORTKEY (v)');
  await rows('INSERT INTO lopsided SELECT 1, i FROM generate_series(1, 30) AS g(i)');
  await rows('INSERT INTO lopsided SELECT 1, i FROM generate_series(1, 10) AS g(i)');
  expect(
    await only(`SELECT size, skew_rows, unsorted FROM svv_table_info WHERE "table" = 'lopsided'`),
  ).toBe('1 40.00 25.00');
});

test('stats_off rises with the rows that are deleted, until ANALYZE', async () => {
  const off = () =>
    only(
      `SELECT stats_off, pct_used, empty, skew_sortkey1 FROM svv_table_info WHERE "table" = 'stale'`,
    );
  await rows('CREATE TABLE stale AS SELECT i FROM generate_series(1, 100) AS g(i)');
  await rows('DELETE FROM stale WHERE i > 75');
  expect((await off()).trim()).toBe('25.00');
  await rows('ANALYZE stale');
  expect((await off()).trim()).toBe('0.00');
});

test('the columns that queries for Redshift name are there', async () => {
  const id = await idOf('SELECT sum(kind) FROM sales WHERE id = 7');
  expect(
    await only(`SELECT abs(rate_row * maxtime / 1e6 / rows - 1) < 0.01, rate_byte > 0
      FROM svl_query_summary WHERE query = ${id} AND label LIKE 'Scan%'`),
  ).toBe('true true');
  expect(
    await only(`SELECT max(is_rrscan), max(is_diskbased), max(workmem) > 0, count(bytes), count(rows_pre_filter)
      FROM svl_query_report WHERE query = ${id}`),
  ).toBe('t f true 0 0');
  expect(
    await only(`SELECT DISTINCT result_cache_hit, coalesce(xid, transaction_id, -1), query_label IS NULL
      FROM sys_query_history JOIN svl_compile ON query = query_id WHERE query = ${id}`),
  ).toBe('false -1 true');
});

test("users see only their own, and a new user not those of the name's last holder", async () => {
  writeFileSync(`${base}/bad.csv`, 'seven\n');
  const create = [
    "CREATE USER ann PASSWORD 'hunter2'",
    'GRANT ALL ON kinds TO ann',
    `GRANT READ, WRITE ON PATH '${base}/' TO ann`,
  ];
  for (const sql of create) await rows(sql);
  const admins = await idOf(JOIN);
  const ann = await login('ann');
  await ann('SELECT sum(kind) FROM kinds');
  const [anns] = await ann('SELECT pg_last_query_id()');
  async function seenBy(user: typeof ann) {
    const seen = [];
    for (const [view, column] of Object.entries(QUERY_VIEWS)) {
      const ids = await user(
        `SELECT ${column} FROM ${view} WHERE ${column} IN (${admins}, ${anns})`,
      );
      seen.push([...new Set(ids)].join());
    }
    return new Set(seen);
  }
  expect(await seenBy(ann)).toEqual(new Set([anns]));
  expect(await seenBy(rows)).toEqual(new Set([`${admins},${anns}`]));
  expect(await ann('SELECT usename FROM pg_stat_activity')).toEqual(['ann']);

  await failureOf(ann(`COPY kinds FROM '${base}/bad.csv' CSV`));
  expect(
    await ann('SELECT raw_line FROM stl_load_errors WHERE query = pg_last_query_id()'),
  ).toEqual(['seven']);
  await ann('SELECT 1');
  expect(await ann('SELECT raw_line FROM stl_load_errors WHERE query = pg_last_copy_id()')).toEqual(
    ['seven'],
  );
  const folder = `${data}/catalog/history/statements`;
  for (const sql of [`FROM read_csv('${folder}/*')`, `COPY kinds TO '${folder}/x.csv'`]) {
    expect((await failureOf(ann(sql))).sqlState).toBe('42501');
  }

  for (const sql of [
    'REVOKE ALL ON kinds FROM ann',
    `REVOKE ALL ON PATH '${base}/' FROM ann`,
    'DROP USER ann',
    create[0],
  ])
    await rows(sql);
  const namesake = await login('ann');
  expect(await seenBy(namesake)).toEqual(new Set(['']));
  expect(await namesake('FROM stl_load_errors')).toEqual([]);
});

test('no secret reaches the views, the files or the log', async () => {
  await rows("CREATE USER bob PASSWORD 'hunter2'");
  await rows("CREATE SECRET s (TYPE s3, KEY_ID 'id', SECRET 'hunter2', ENDPOINT '127.0.0.1:1')");
  await rows('DROP SECRET s');
  await failureOf(rows('ALTER USER bob PASSWORD hunter2'));
  await rows(
    "SELECT count(*) FROM sales WHERE id::text <> 'https://bob:hunter2@127.0.0.1/x?key=hunter2'",
  );
  await failureOf(rows("SELECT 'https://127.0.0.1/x?key=hunter2'::INTEGER"));
  await rows(
    `UNLOAD ('SELECT * FROM kinds') TO '${base}/out/' ACCESS_KEY_ID 'id' SECRET_ACCESS_KEY 'hunter2'`,
  );
  const last = await idOf('SELECT 1');
  const folder = `${data}/catalog/history/statements`;
  let stored = '';
  await until('it is written', () => {
    stored = readdirSync(folder)
      .map((name) => readFileSync(`${folder}/${name}`))
      .join();
    return stored.includes(`"id":${last},`);
  });
  const shown = [
    ...(await rows('FROM sys_query_history')),
    ...(await rows('FROM sys_query_profile')),
  ];
  for (const text of [...shown, stored, cluster.output()]) expect(text).not.toContain('hunter2');
});

test("a user's table hides a new system table of its name", async () => {
  await rows('CREATE TEMP TABLE stv_nodes AS SELECT 7 AS mine');
  expect(await rows('FROM stv_nodes')).toEqual(['7']);
  await rows('DROP TABLE stv_nodes');
});

test('the leader and both nodes log JSON with the id of the query', async () => {
  const queryId = Number(await idOf(JOIN));
  const lines = () =>
    cluster
      .output()
      .split('\n')
      .slice(0, -1)
      .filter((line) => !line.startsWith('ready '))
      .map((line) => JSON.parse(line))
      .filter((line) => line.queryId === queryId);
  const ended = () => lines().filter(({ msg }) => msg.endsWith(' ended'));
  await until('all three have logged', () => new Set(ended().map(({ pid }) => pid)).size === 3);
  expect(lines().filter(({ name }) => name === 'leader')).toMatchObject([
    { level: 'debug', msg: 'statement began', sql: JOIN },
    { level: 'info', msg: 'statement ended', status: 'success', rows: 5 },
  ]);
  expect(ended()).toContainEqual(expect.objectContaining({ name: 'node', outcome: 'done' }));
});

test('/metrics counts what statements did, under labels that hold nothing of theirs', async () => {
  async function scrape() {
    const text = await (await fetch(new URL('/metrics', cluster.consoleUrl))).text();
    const samples = text.split('\n').filter((line) => /^\w/.test(line));
    const sum = (start: string) =>
      samples
        .filter((line) => line.startsWith(`shoal_${start}`))
        .reduce((total, line) => total + Number(line.split(' ')[1]), 0);
    return { text, sum };
  }
  const before = await scrape();
  await rows(JOIN);
  await failureOf(rows('FROM absent'));
  const after = await scrape();
  const [[scanned]] = await cluster.rows(
    "SELECT scanned_bytes FROM sys_query_history WHERE status = 'success' ORDER BY query_id DESC LIMIT 1",
  );
  const rises = {
    'queries_total{status="success"}': 1,
    'queries_total{status="failed"}': 1,
    'queries_total{status="canceled"}': 0,
    query_duration_seconds_count: 2,
    'query_duration_seconds_bucket{le="+Inf"}': 2,
    'query_duration_seconds_bucket{le="300"}': 2,
    queue_duration_seconds_count: 1,
    rows_total: 5,
    scanned_bytes_total: Number(scanned),
  };
  for (const [name, rise] of Object.entries(rises))
    expect(after.sum(name) - before.sum(name), name).toBe(rise);
  for (const name of ['exchanged_bytes_total', 'cache_hits_total'])
    expect(after.sum(name), name).toBeGreaterThan(before.sum(name));
  expect([after.sum('nodes'), after.sum('slices'), after.sum('queries{')]).toEqual([2, 4, 0]);
  expect(after.text).toContain('# TYPE shoal_query_duration_seconds histogram\n');
  expect(after.text).not.toMatch(/sales|absent|admin/);
});
