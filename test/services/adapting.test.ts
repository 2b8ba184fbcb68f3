import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { AUDITED, leaksIn } from '../harness/audit.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import {
  busiestShare,
  bytesExchanged,
  nearlyAll,
  surprisingTables,
  veryFew,
} from '../harness/surprising.ts';

let cluster: TestCluster;
let oracle: Oracle;

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([
    startCluster({ nodes: 3, slices: 1, env: AUDITED }),
    openOracle({ threads: '1' }),
  ]);
  const views = await surprisingTables(oracle, { x: 120_000, y: 100_000, z: 100_000 });
  for (const view of views) await cluster.rows(view);
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

/** With each file named as its view is. */
async function analyze(sql: string): Promise<string> {
  const lines = await cluster.rows(`EXPLAIN ANALYZE ${sql}`);
  return lines.join('\n').replace(/[^\s(]*\b(\w)\.parquet/g, '$1');
}

/** Gives what EXPLAIN ANALYZE says, once a second run has given the right rows and compiled nothing. */
async function run(sql: string): Promise<string> {
  const plan = await analyze(sql);
  const { rows, statistics } = await cluster.query(sql);
  expect((await checkFor(oracle, sql))(rows)).toBeUndefined();
  expect(statistics.segmentsCompiled).toBe(0);
  return plan;
}

async function withSetting(name: string, value: string, act: () => Promise<string>) {
  await cluster.rows(`SET ${name} = '${value}'`);
  return act().finally(() => cluster.rows(`RESET ${name}`));
}

const unadapted = (sql: string) => withSetting('enable_adaptive_plans', 'off', () => analyze(sql));

const TOTALS = 'count(*), sum(x.id), sum(y.id), max(x.label), max(y.label)';
const JOINED = `SELECT ${TOTALS} FROM x JOIN y ON x.ref = y.id`;

describe('estimates that are far out', () => {
  test('a plan whose estimates hold stays', async () => {
    expect(await run(`${JOINED} WHERE y.id < 5000`)).not.toContain('Adapted');
  });

  test('a broadcast that turns out large is redistributed, unless the setting is off', async () => {
    const sql = `${JOINED} WHERE ${nearlyAll('y')}`;
    const plan = await run(sql);
    expect(plan).toMatch(/because #\d+, from y, has 99900 rows, against an estimate of \d{2}\n/);
    expect(plan).toContain('join of x and y: DS_DIST_BOTH instead of DS_BCAST_INNER');
    const fixed = await unadapted(sql);
    expect(fixed).not.toContain('Adapted');
    expect(fixed).toContain('Join DS_BCAST_INNER');
  });

  test('a redistribution that turns out small is broadcast, and the other side stays', async () => {
    const sql = `${JOINED} WHERE ${veryFew('y')}`;
    const plan = await run(sql);
    expect(plan).toContain('join of x and y: DS_BCAST_INNER instead of DS_DIST_BOTH');
    // This run is on a kept plan, and finds its adaptation made.
    expect((await checkFor(oracle, sql))((await cluster.query(sql)).rows)).toBeUndefined();
    expect(bytesExchanged(plan)).toBeLessThan(bytesExchanged(await unadapted(sql)) / 100);
  });

  test.each([
    ['an inner join', `${JOINED} WHERE x.id < 3000 AND ${nearlyAll('y')}`],
    [
      'an outer join on computed keys',
      `SELECT ${TOTALS} FROM x LEFT JOIN y ON x.ref + 1 = y.ref * 2 AND ${nearlyAll('y')}
       WHERE x.id < 3000`,
    ],
    [
      'an anti join',
      `SELECT id FROM x WHERE id < 3000 AND NOT EXISTS (FROM y WHERE y.id = x.ref AND ${nearlyAll('y')})`,
    ],
  ])('%s swaps build and probe', async (_, sql) => {
    expect(await run(sql)).toContain('join of y and x: swapped sides, to build x');
  });

  // Text from x or z would make a table of their join cost more than it spares.
  const THREE = `SELECT count(*), sum(x.id), sum(y.id), max(y.label), sum(z.ref)
    FROM x JOIN y ON x.ref = y.id JOIN z ON x.id = z.id
    WHERE ${nearlyAll('y')} AND z.id < 2000`;

  test('the remaining joins are reordered', async () => {
    const plan = await run(THREE);
    expect(plan).toMatch(/join of (x and z|z and x): reordered/);
    expect(plan.match(/^ {2}scan y /gm)).toHaveLength(1);
  });

  test('a rule that is switched off stays off', async () => {
    const plan = await withSetting('disabled_optimizers', 'order-joins', () => run(THREE));
    expect(plan).toContain('Adapted');
    expect(plan).not.toContain('reordered');
  });

  test('a shared query is computed once, and its size is used', async () => {
    const plan = await run(`WITH kept AS MATERIALIZED (SELECT * FROM y WHERE ${nearlyAll('y')})
      SELECT count(*), max(p.label), max(q.label), max(x.label)
      FROM x JOIN kept p ON x.ref = p.id JOIN kept q ON x.id = q.ref`);
    expect(plan).toMatch(/because #\d+, from y, has 99900 rows/);
    expect(plan.match(/^ {2}scan y /gm)).toHaveLength(1);
  });

  test('the joins above a recursion adapt once it has ended', async () => {
    const plan = await run(`WITH RECURSIVE r (n) AS (
        SELECT id FROM y WHERE ${nearlyAll('y')} UNION ALL
        SELECT z.id FROM r JOIN z ON z.id = r.n + 1 AND ${nearlyAll('z')} WHERE r.n < 3)
      SELECT count(*), max(x.label) FROM x JOIN r ON x.ref = r.n`);
    expect(plan).toMatch(/because #\d+, from \(y, z\), has 99906 rows/);
  });
});

describe('an empty input', () => {
  const NONE = 'y.a = 1 AND y.b = 2';

  test('spares the scan that would probe it', async () => {
    const plan = await run(`${JOINED} WHERE ${NONE}`);
    expect(plan).toMatch(/because #\d+, from y, has no rows\n {2}skipped x\n/);
    expect(plan).not.toContain('scan x');
  });

  test('spares only its own arm of a union, and no side that is kept', async () => {
    const plan = await run(`SELECT count(*), sum(id) FROM (
      SELECT x.id FROM x JOIN y ON x.ref = y.id WHERE ${NONE} UNION ALL
      SELECT z.id FROM z LEFT JOIN y ON z.ref = y.id AND ${NONE})`);
    expect(plan).toContain('skipped x\n');
  });
});

describe('real key ranges', () => {
  test('keys that lie close index their table, although those of the file do not', async () => {
    const sql = (rows: string) =>
      `SELECT count(*), sum(y.ref) FROM x JOIN y ON x.id * 1000 = y.id * 1000 WHERE ${rows}`;
    expect(await run(sql('y.id < 100'))).toContain('directly on 3 nodes: the keys span 99001');
    expect(await run(sql('y.ref < 100'))).not.toContain('directly');
  });

  test('groups are found by the range that was saved, with NULLs beside it', async () => {
    await run(`SELECT y.wide, count(*) FROM x
      LEFT JOIN (SELECT id, id * 1000 AS wide FROM y WHERE id BETWEEN 500 AND 520) y ON x.ref = y.id
      GROUP BY y.wide`);
  });
});

describe('little memory', () => {
  const cramped = (sql: string) => withSetting('memory_limit', '1MB', () => run(sql));

  test('a build side that is large for a node is not broadcast', async () => {
    const sql = `${JOINED} WHERE y.ref < 30000`;
    expect(await analyze(sql)).toContain('Join DS_BCAST_INNER');
    const plan = await cramped(sql);
    expect(plan).toContain('is large for the memory of a node');
    expect(plan).toContain('DS_DIST_BOTH instead of DS_BCAST_INNER');
  });

  test('a full join spreads its hot key and spills as well', async () => {
    const plan = await cramped(`SELECT ${TOTALS}, count(x.id), count(y.id)
      FROM x FULL JOIN y ON x.hot = y.id / 5 AND x.label < y.label`);
    expect(plan).toMatch(/spread bucket \d+ of x over the nodes/);
    expect(plan).toContain('bytes spilled');
  });

  test('after a spill, a later build side starts partitioned', async () => {
    const plan = await cramped(`SELECT ${TOTALS} FROM x
      JOIN (SELECT id, max(label) AS label FROM y GROUP BY id) y ON x.ref = y.id`);
    expect(plan).toContain('because the query has spilled');
    expect(plan).toContain('join of x and y: starts y partitioned');
  });
});

describe('a hot key', () => {
  const exists = (not: string) =>
    `SELECT count(*), max(label) FROM x WHERE ${not} EXISTS
     (FROM y WHERE y.id = x.hot AND y.label > x.label)`;

  test.each([
    ['probes an inner join', `SELECT ${TOTALS} FROM x JOIN y ON x.hot = y.id`, 'x'],
    ['is built by an inner join', `SELECT ${TOTALS} FROM x JOIN y ON x.id = y.hot`, 'y'],
    ['is NULL in a left join', `SELECT ${TOTALS} FROM x LEFT JOIN y ON x.sparse = y.id`, 'x'],
    ['is kept by a right join', `SELECT ${TOTALS} FROM x RIGHT JOIN y ON x.id + 9 = y.hot`, 'y'],
    ['probes a semi join', exists(''), 'x'],
    ['probes an anti join', exists('NOT'), 'x'],
  ])('that %s is spread', async (_, sql, table) => {
    const plan = await run(sql);
    expect(plan).toMatch(new RegExp(`from ${table}, has 50% of its rows in bucket (\\d+)\n`));
    expect(plan).toMatch(new RegExp(`spread bucket \\d+ of ${table} over the nodes`));
    expect(busiestShare(plan)).toBeLessThan(0.4);
  });

  test('that lies on one node is dealt out', async () => {
    await cluster.rows('CREATE TABLE lopsided DISTKEY (hot) AS SELECT id, hot, label FROM x');
    await oracle.run('CREATE TABLE lopsided AS SELECT id, hot, label FROM x');
    const sql = `SELECT ${TOTALS} FROM lopsided x JOIN y ON x.hot + 0 = y.id`;
    const plan = await run(sql);
    expect(plan).toContain('partition by: turns');
    expect(plan).toMatch(/partition by: turns\n.*\n\s*rows by node: (20\d{3}, ){2}20\d{3}\n/);
  });

  // Each row of the copied side has matches on one node, on all, or on none.
  const ON = 'ON x.hot = y.id / 5 AND x.id < (y.id % 5 - 1) * (y.id % 5 - 1) * 9000';
  const ZEROS = '(SELECT id, label, id / 2 AS k, (id % 2 - 0.5)::DOUBLE * 0 AS z FROM y) y';
  const COUNTS = `${TOTALS}, count(x.id), count(y.id)`;
  test.each([
    ['a full join', `SELECT ${COUNTS} FROM x FULL JOIN y ON x.hot = y.id + 9`],
    ['a full join, as NULL', `SELECT ${COUNTS} FROM y FULL JOIN x ON x.sparse = y.id`],
    ['a full join with conditions', `SELECT ${COUNTS} FROM x FULL JOIN y ${ON}`],
    [
      'a full join that tells 0 from -0',
      `SELECT ${COUNTS} FROM x FULL JOIN ${ZEROS}
       ON x.hot = y.k AND (y.z::VARCHAR LIKE '-%' OR x.id < 0)`,
    ],
    ['the side that an outer join drops', `SELECT ${COUNTS} FROM y LEFT JOIN x ${ON}`],
    ...['EXISTS', 'NOT EXISTS'].map((test) => [
      `the subquery of ${test}`,
      `SELECT count(*), sum(id), max(label) FROM y
       WHERE ${test} (FROM x WHERE x.hot = y.id AND x.label < y.label)`,
    ]),
  ])('in %s is spread, though the copied rows must know of their matches', async (_, sql) => {
    const plan = await run(sql);
    expect(plan).toMatch(/spread bucket \d+ of x over the nodes/);
    expect(busiestShare(plan)).toBeLessThan(0.4);
  });

  test('of a full join is spread when the other side lies by its DISTKEY', async () => {
    await cluster.rows('CREATE TABLE keyed DISTKEY (id) AS SELECT id, label FROM y');
    await oracle.run('CREATE TABLE keyed AS SELECT id, label FROM y');
    const plan = await run(`SELECT ${COUNTS} FROM x FULL JOIN keyed y ON x.hot = y.id`);
    expect(plan).toMatch(/spread bucket \d+ of x over the nodes/);
    expect(busiestShare(plan)).toBeLessThan(0.4);
  });

  test('of a full join stays on its node if a condition could give another outcome twice', async () => {
    const on = 'x.hot = y.id AND x.id + y.id + random() >= 0';
    const plan = await run(`SELECT ${TOTALS} FROM x FULL JOIN y ON ${on}`);
    expect(plan).not.toContain('Adapted');
    expect(busiestShare(plan)).toBeGreaterThan(0.5);
  });

  test('is brought together again for the grouping and the window above', async () => {
    const joined = 'FROM x JOIN y ON x.hot = y.id';
    for (const sql of [
      `SELECT y.id, count(*), max(y.label) ${joined} GROUP BY y.id ORDER BY 2 DESC, 1 LIMIT 5`,
      `SELECT max(n), max(l) FROM (SELECT y.label AS l, count(*) OVER (PARTITION BY y.id) AS n ${joined})`,
    ]) {
      expect(await run(sql)).toContain('spread bucket');
    }
  });
});

test('writes adapt too', async () => {
  const table = 'copied (id BIGINT, label VARCHAR)';
  await cluster.rows(`CREATE TABLE ${table} DISTKEY (id)`);
  await oracle.run(`CREATE TABLE ${table}`);
  for (const [sql, change] of [
    ['INSERT INTO copied SELECT x.id, y.label FROM x JOIN y ON x.hot = y.id', 'spread bucket'],
    [
      `DELETE FROM copied USING y WHERE copied.label = y.label AND y.id > 7 AND ${nearlyAll('y')}`,
      'instead of DS_BCAST_INNER',
    ],
    [
      'INSERT INTO copied SELECT x.id, y.label FROM x, y WHERE x.id = y.id AND y.a = 1 AND y.b = 2',
      'skipped x',
    ],
  ]) {
    expect(await analyze(sql)).toContain(change);
    await oracle.run(sql);
    await run('SELECT count(*), sum(id), min(label), max(label) FROM copied');
  }
});

test('every save that a new plan dropped or took up was freed', () => {
  expect(leaksIn(cluster.output())).toEqual([]);
});
