import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shoal, spawnShoal } from '../harness/cli.ts';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';
import { openOracle } from '../harness/duckdb.ts';
import { failureOf } from '../harness/failure.ts';
import { residentMemory } from '../harness/memory.ts';
import { tempDir } from '../harness/temp.ts';

const ENDLESS = `SELECT max(l.i % r.i) FROM generate_series(1, 1000000000) AS l(i),
  generate_series(1, 100000) AS r(i)`;
/** It is thought to keep billions of groups, and keeps none. */
const HUGE = `SELECT DISTINCT l.i, r.i FROM generate_series(1, 1000000000) AS l(i),
  generate_series(1, 100000) AS r(i) WHERE l.i % r.i < 0`;
const file = join(tempDir(), 'rows.parquet');

let cluster: TestCluster;

beforeAll(async () => {
  const args = ['--memory-limit', '1GB', '--queue-limit', '1', '--set', 'vcpu_hour_price=3600'];
  cluster = await startCluster({ nodes: 2, slices: 1, args });
  const oracle = await openOracle();
  await oracle.run(`COPY (SELECT i, hash(i)::DOUBLE AS noise FROM range(400000) AS r(i))
    TO '${file}' (ROW_GROUP_SIZE 40960)`);
  oracle.close();
});
afterAll(() => cluster?.stop());

async function session(...statements: string[]) {
  const connection = await cluster.connect();
  const run = async (sql: string) => (await fetchAll(connection, sql)).rows;
  for (const sql of statements) await run(sql);
  return run;
}

async function idOnce(status: string, label: string): Promise<string> {
  const sql = `SELECT query_id FROM sys_query_history
    WHERE status = '${status}' AND query_text LIKE '/* ${label} */%'`;
  await expect.poll(() => cluster.rows(sql), { timeout: 30_000 }).toHaveLength(1);
  return (await cluster.rows(sql))[0][0];
}

async function expectNodesToRest() {
  const ticks = () =>
    [...residentMemory(cluster.pid).keys()]
      .map((pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' '))
      .reduce((sum, fields) => sum + Number(fields[11]) + Number(fields[12]), 0);
  const busyTicks = async () => {
    const before = ticks();
    await sleep(200);
    return ticks() - before;
  };
  await expect.poll(busyTicks, { timeout: 30_000 }).toBeLessThan(2);
}

async function estimate(sql: string, ...settings: string[]) {
  const rows = await (await session(...settings))(`EXPLAIN (ESTIMATE) ${sql}`);
  return Object.fromEntries(rows.map(([line]) => line.split(': ')));
}

test('EXPLAIN (ESTIMATE) counts the bytes of the columns and row groups that will be read', async () => {
  const megabytes = async (sql: string) => {
    const [count, unit] = (await estimate(sql))['Bytes to read'].split(' ');
    return Number(count) / { kB: 1000, MB: 1 }[unit];
  };
  const whole = statSync(file).size / 1e6;
  expect((await megabytes(`SELECT * FROM '${file}'`)) / whole).toBeCloseTo(1, 1);
  expect((await megabytes(`SELECT * FROM '${file}' WHERE i < 40000`)) / whole).toBeCloseTo(0.1, 1);
  expect((await megabytes(`SELECT i FROM '${file}'`)) / whole).toBeLessThan(0.5);
  expect((await estimate(`SELECT * FROM '${file}'`)).Rows).toBe('400000');
});

test('the tier follows the estimate, and the cost the price', async () => {
  const sort = 'SELECT i FROM generate_series(1, 2000000000) AS g(i) ORDER BY i % 7';
  const small = await estimate(`SELECT count(*) FROM '${file}' WHERE noise > 5`);
  expect(small['Size tier']).toBe('1 vCPU, 4 GB');
  expect(small.Cost).toBe(small['Slice-seconds']);
  expect((await estimate(sort))['Size tier']).toBe('16 vCPU, 64 GB');
  const own = await estimate(
    sort,
    `SET size_tiers = '512:2TB, 2:1GB, 64:256GB'`,
    'SET vcpu_hour_price = 0',
  );
  expect(own['Size tier']).toBe('64 vCPU, 256 GB');
  expect(own).not.toHaveProperty('Cost');
});

test('a write is estimated and not run', async () => {
  const lines = await estimate(`CREATE TABLE never AS SELECT * FROM '${file}'`);
  expect(lines.Rows).toBe('400000');
  expect((await failureOf(cluster.query('SELECT * FROM never'))).sqlState).toBe('42P01');
});

test('the history has the estimate beside what was used, from the cache too', async () => {
  for (const label of ['cold', 'warm']) {
    await cluster.query(`/* ${label} */ SELECT max(i), max(noise + i) FROM '${file}'`);
    const [[rows, ...ratios]] = await cluster.rows(`SELECT returned_rows,
        scanned_bytes / ${statSync(file).size}.0, estimated_scanned_bytes / scanned_bytes
      FROM sys_query_history WHERE query_id = ${await idOnce('success', label)}
        AND peak_memory > 0 AND estimated_peak_memory > 0 AND slice_seconds > 0`);
    expect(rows).toBe('1');
    for (const ratio of ratios) expect(Number(ratio)).toBeCloseTo(1, 1);
  }
});

test('scan_limit stops a query that reads more, and loses nothing', async () => {
  const run = await session(`SET scan_limit = '1MB'`, 'CREATE TEMP TABLE kept (i BIGINT)');
  expect(await run(`SELECT count(*) FROM '${file}' WHERE i < 10 AND noise >= 0`)).toEqual([['10']]);
  const all = `FROM '${file}' WHERE noise + i > 0`;
  for (const sql of [
    `SELECT i ${all}`,
    `INSERT INTO kept SELECT i ${all}`,
    `SELECT max(i % j) FROM '${file}', generate_series(1, 300000) AS g(j) WHERE noise + i > j`,
  ]) {
    expect(await failureOf(run(sql)), sql).toMatchObject({ sqlState: '53400' });
  }
  expect(await run('SELECT count(*) FROM kept')).toEqual([['0']]);
  await expectNodesToRest();
});

test.each([
  ['on the nodes', ENDLESS],
  ['of a write', `CREATE TABLE unmade AS ${ENDLESS}`],
  [
    'on the leader',
    'WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r',
  ],
  [
    'in one step of the leader',
    `SELECT max(a + b + c) FROM (SELECT [${Array.from({ length: 3000 }, (_, at) => at)}] AS l) s,
       unnest(l) x(a), unnest(l) y(b), unnest(l) z(c)`,
  ],
])('statement_timeout stops work %s, and fails its transaction', async (_, sql) => {
  const run = await session('BEGIN', `SET statement_timeout = '300ms'`);
  const error = await failureOf(run(sql));
  expect(error).toMatchObject({ sqlState: '57014', text: expect.stringMatching(/timeout/) });
  expect((await failureOf(run('SELECT 1'))).sqlState).toBe('25P02');
  await run('ROLLBACK');
  await expectNodesToRest();
});

test('CANCEL stops the statement with that id, or that of a session', async () => {
  for (const column of ['query_id', 'session_id']) {
    const failure = failureOf((await session())(`/* ${column} */ ${ENDLESS}`));
    const [[id]] = await cluster.rows(
      `SELECT ${column} FROM sys_query_history WHERE query_id = ${await idOnce('running', column)}`,
    );
    await cluster.query(`CANCEL ${id} 'it is late'`);
    expect(await failure).toMatchObject({
      sqlState: '57014',
      text: expect.stringContaining('it is late'),
    });
    await idOnce('canceled', column);
    expect((await failureOf(cluster.query(`CANCEL ${id}`))).sqlState).toBe('42704');
  }
  await expectNodesToRest();
});

test('a client that dies takes its query with it', async () => {
  const client = spawnShoal(['sql', '--connect', cluster.address, '-c', `/* dies */ ${ENDLESS}`]);
  await idOnce('running', 'dies');
  client.kill('SIGKILL');
  await idOnce('canceled', 'dies');
  await expectNodesToRest();
});

test('large queries queue, up to the limit, while short ones pass', async () => {
  const start = async (label: string, status: string) => {
    const failure = failureOf((await session())(`/* ${label} */ ${HUGE}`));
    const id = await idOnce(status, label);
    return async () => {
      await cluster.query(`CANCEL ${id}`);
      expect((await failure).sqlState).toBe('57014');
    };
  };
  const [first, second] = [await start('1st', 'running'), await start('2nd', 'running')];
  const third = await start('3rd', 'queued');
  expect((await failureOf((await session())(HUGE))).sqlState).toBe('53000');
  expect(await cluster.rows(`SELECT max(i + 1) FROM '${file}'`)).toEqual([['400000']]);
  await first();
  await idOnce('running', '3rd');
  await Promise.all([second(), third()]);
});

test.each([
  ['memory_limit', "'24000MB'", '24 GB', "'24'"],
  ['scan_limit', "'none'", 'none', "'lots'"],
  ['threads', '8', '8', '-2'],
  ['statement_timeout', '90000', '90s', "'1 fortnight'"],
  ['size_tiers', "'2:8gb,1:500MB'", '1:500 MB, 2:8 GB', "'large'"],
])('SET %s', async (name, given, shown, wrong) => {
  const run = await session(`SET ${name} = ${given}`);
  expect(await run(`SHOW ${name}`)).toEqual([[shown]]);
  expect((await failureOf(run(`SET ${name} = ${wrong}`))).sqlState).toBe('22023');
});

test('a server does not start with a wrong default', async () => {
  const args = ['serve', '--port', '0', '--data', tempDir(), '--set', 'statement_timeout=soon'];
  const { status, stderr } = await shoal(args);
  expect(stderr).toContain('statement_timeout must be');
  expect(status).toBe(1);
});

test('sorts and windows that pause many times give the right rows', async () => {
  const rows = `(SELECT i, i < 70000 AS p, nullif(i * 7919 % 50021, 3) AS k,
    'row ' || i * 31 % 1009 AS s FROM '${file}' WHERE i < 100000) AS t`;
  const calls = [
    'rank() OVER (PARTITION BY p ORDER BY k)',
    'sum(i) OVER (ORDER BY s, i)',
    'sum(i * 1000000000000) OVER (PARTITION BY p)',
    'min(k) OVER (ORDER BY i ROWS 40000 PRECEDING)',
    'count(DISTINCT k) OVER (PARTITION BY p)',
    'count(*) OVER (ORDER BY k RANGE 5 PRECEDING)',
    "length(lag(s, 2, 'none') OVER (ORDER BY k DESC NULLS LAST, i))",
  ];
  const oracle = await openOracle();
  for (const sql of [
    ...calls.map(
      (call) => `SELECT sum(w * (i % 97)) FROM (SELECT i, ${call} AS w FROM ${rows}) AS u`,
    ),
    `SELECT i FROM ${rows} ORDER BY s, k, i LIMIT 5 OFFSET 33000`,
  ]) {
    expect(await cluster.rows(sql), sql).toEqual(await oracle.rows(sql));
  }
  oracle.close();
});
