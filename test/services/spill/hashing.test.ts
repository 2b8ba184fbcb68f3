// Joins and aggregations that are several times as large as the query's memory.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hashInt32 } from '../../../shared/vectors/hash.ts';
import { checkFor } from '../../harness/answer.ts';
import { AUDITED, leaksIn } from '../../harness/audit.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { analyze } from '../../harness/counters.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';

const ROWS = 40_000;

/** Keys that all fall into the first of the 256 buckets. */
function crowdedKeys(count: number): number[] {
  const keys: number[] = [];
  for (let key = 0; keys.length < count; key++) if (hashInt32(key) >>> 24 === 0) keys.push(key);
  return keys;
}

const numbers = (rows: number) => `range(${rows}) t(i)`;
const TABLES = {
  a: `SELECT i AS id, nullif(i * 7 % 50000, 70) AS k, repeat(md5(i::TEXT), 4) AS s FROM ${numbers(ROWS)}`,
  b: `SELECT i AS id, nullif(i * 2, 10) AS k, repeat(md5(i::TEXT), 4) AS s FROM ${numbers(ROWS)}`,
  hot: `SELECT i AS id, CASE WHEN i % 10 > 0 THEN 14 ELSE i END AS k, repeat(md5(i::TEXT), 4) AS s
    FROM ${numbers(ROWS)}`,
  few: `SELECT i AS id, i % 8 * 7 AS k, md5(i::TEXT) AS s FROM ${numbers(24)}`,
  crowded: `SELECT k, repeat(md5(k::TEXT), 30) AS s FROM unnest([${crowdedKeys(6000)}]) t(k)`,
};

let oracle: Oracle;
let cluster: TestCluster;

beforeAll(async () => {
  [oracle, cluster] = await Promise.all([
    openOracle(),
    startCluster({ nodes: 2, slices: 2, env: AUDITED }),
  ]);
  for (const [name, rows] of Object.entries(TABLES)) {
    const path = join(tempDir(), `${name}.parquet`);
    await oracle.run(`COPY (${rows}) TO '${path}' (ROW_GROUP_SIZE 8192)`);
    const view = `CREATE VIEW ${name} AS SELECT * FROM '${path}'`;
    await Promise.all([oracle.run(view), cluster.query(view)]);
  }
  await cluster.query("SET memory_limit = '6MB'");
  // The right side of each join below is the one that is built.
  await cluster.query("SET disabled_optimizers = 'order-joins,choose-build-sides,aggregate-early'");
});
afterAll(async () => {
  oracle?.close();
  await cluster?.stop();
});

/** Checks the answer, and that EXPLAIN ANALYZE shows each of these figures. */
async function expectSpilled(sql: string, ...labels: string[]) {
  const [check, rows] = await Promise.all([checkFor(oracle, sql), cluster.rows(sql)]);
  expect(check(rows)).toBeUndefined();
  const { text, sum } = await analyze(cluster, sql);
  for (const label of labels) expect(sum(label), `${label} in\n${text}`).toBeGreaterThan(0);
  return text;
}

const BOTH = 'count(*), sum(l.id), sum(r.id), min(l.s), max(r.s)';

describe('a join larger than memory', () => {
  test.each(['INNER', 'FULL'])('%s', (kind) =>
    expectSpilled(`SELECT ${BOTH} FROM a l ${kind} JOIN b r ON l.k = r.k`, 'passes'),
  );

  test('three in one segment', () =>
    expectSpilled(
      `SELECT ${BOTH}, max(m.s), max(n.s) FROM a l LEFT JOIN b r ON l.k = r.k
       RIGHT JOIN b m ON m.id = l.id + 5 JOIN a n ON n.s = l.s`,
      'passes',
    ));

  test('keys that share a bucket are split by a finer hash', () =>
    expectSpilled(
      'SELECT count(*), count(l.s), max(r.s) FROM crowded l FULL JOIN crowded r ON l.k = r.k AND l.s <= r.s',
      'buckets split',
    ));

  test.each([
    `SELECT ${BOTH} FROM few l FULL JOIN hot r ON l.k = r.k AND r.id % 30000 < l.id - 9`,
    `SELECT ${BOTH} FROM few l LEFT JOIN hot r ON r.s < l.s AND r.id % 9000 < l.id - 9`,
    'SELECT id, EXISTS (SELECT 1 FROM hot r WHERE r.k = l.k AND substr(r.s, 4, 4) < substr(l.s, 1, 4) AND r.id % 30000 < l.id) FROM few l',
  ])('a build side of one key is joined in blocks: %s', (sql) => expectSpilled(sql, 'blocks'));

  test('a node that is sent more than its share has the stream run again, in passes', async () => {
    await cluster.query("SET memory_limit = '11MB'");
    await cluster.query('SET enable_adaptive_plans = false');
    onTestFinished(async () => {
      await cluster.query("SET memory_limit = '6MB'");
      await cluster.query('RESET enable_adaptive_plans');
    });
    const text = await expectSpilled(
      `SELECT ${BOTH} FROM few l FULL JOIN hot r ON l.k = r.k`,
      'passes',
    );
    expect(text).toMatch(/reruns after a failed guess: 1/);
  });

  test('a probe side of one key', () =>
    expectSpilled(`SELECT ${BOTH} FROM hot l LEFT JOIN b r ON l.k = r.k`, 'passes'));

  test('a subquery that gives a second row in a later block fails', async () => {
    const sql = `SELECT (SELECT r.s FROM hot r WHERE r.k = l.k AND r.id % 39000 BETWEEN l.id AND l.id + 0.5)
      FROM few l WHERE l.id = 2`;
    expect(await failureOf(cluster.rows(sql))).toMatchObject({ sqlState: '21000' });
  });

  test('no row is lost or doubled when arithmetic outgrows a double in a late pass', async () => {
    const big = 'CASE WHEN r.id % 9000 = 49 THEN 94906267 ELSE r.id END';
    const from = `FROM a l JOIN b r ON l.k = r.k WHERE l.s <> r.s`;
    await expectSpilled(`SELECT l.id, ${big} * ${big} * 3 ${from}`, 'passes');
    await expectSpilled(
      `SELECT l.id % 9, sum(l.id * r.id * r.id * 99) ${from} GROUP BY 1`,
      'passes',
    );
  });

  test('back-pressure meets a barrier: a stalled reader of a skewed join holds up nothing', async () => {
    const sql = 'SELECT l.id, r.id, r.s FROM few l FULL JOIN hot r ON l.k = r.k';
    const reader = await cluster.connect();
    await reader.query("SET memory_limit = '6MB'");
    const batches = (await reader.query(sql)).batches[Symbol.asyncIterator]();
    let next = await batches.next();
    await expectSpilled(`SELECT ${BOTH} FROM few l FULL JOIN hot r ON l.k = r.k`, 'blocks');
    let rows = 0;
    for (; !next.done; next = await batches.next()) rows += next.value.numRows;
    expect([[`${rows}`]]).toEqual(await oracle.rows(`SELECT count(*) FROM (${sql})`));
  });
});

test.each(['EXISTS', 'NOT EXISTS'])(
  '%s walks the rows of a frequent key once, if they are built',
  async (form) => {
    const session = await cluster.connect();
    const sql = `SELECT count(*), sum(i) FROM range(100000) l(i)
    WHERE ${form} (SELECT 1 FROM range(1000000) r(j) WHERE greatest(j, 999000) - 999000 = greatest(i, 90000) - 90000)`;
    expect((await fetchAll(session, `EXPLAIN ${sql}`)).rows.join()).toMatch(/right (semi|anti)/i);
    // Pair by pair, it would take 10^11 steps.
    const [first, last] = form === 'EXISTS' ? [0, 90_999] : [91_000, 99_999];
    const rows = last - first + 1;
    expect((await fetchAll(session, sql)).rows).toEqual([
      [`${rows}`, `${(rows * (first + last)) / 2}`],
    ]);
  },
);

describe('an aggregation larger than memory', () => {
  test.each([
    'SELECT count(*), max(s) FROM (SELECT DISTINCT s, k FROM hot) d',
    'SELECT k % 3, count(DISTINCT s), count(DISTINCT id), max(s) FROM hot GROUP BY 1',
    'SELECT count(*), min(s) FROM (SELECT s FROM b EXCEPT SELECT s FROM hot WHERE k = 14) d',
    `SELECT id % 300, md5(string_agg(s, '' ORDER BY id)), median(k) FROM b GROUP BY 1`,
  ])('%s', (sql) => expectSpilled(sql, 'bytes spilled'));

  test('groups that share a bucket are split by a finer hash', () =>
    expectSpilled(
      'SELECT count(*), sum(length(s)) FROM (SELECT k, max(s) AS s FROM crowded GROUP BY k) g',
      'buckets split',
    ));

  test('the percentiles and mode of one large group are found by sorting', () =>
    expectSpilled(
      `SELECT k = 14, median(s), quantile_cont(id, [0.1, 0.37]), mode(id / 7 * (id % 9000 / 8990)),
         percentile_disc(0.9) WITHIN GROUP (ORDER BY s DESC), count(*)
       FROM hot GROUP BY 1 HAVING median(id) FILTER (WHERE id > 5) > 0`,
      'bytes spilled',
    ));

  // As one list, the values of each would pass the limit of 4 MiB.
  const WIDE = '(SELECT i, (i * 7 % 499979) << 42 AS x FROM range(500000) t(i)) g';
  test.each([
    `SELECT i < 0, bit_and(-x - 5), bit_or(x), bit_xor(x), bit_xor(DISTINCT (i % 6)::SMALLINT) FROM ${WIDE} GROUP BY 1`,
    `SELECT i < 0, var_pop(DISTINCT x) FROM ${WIDE} GROUP BY 1`,
    'SELECT k = 14, length(last(s)), last(k > 0) IS NULL FROM hot GROUP BY 1',
    `SELECT k = 14, median(s), stddev(DISTINCT (id % 99 - 50)::INT) FILTER (WHERE id % 3 > 0)
     FROM hot GROUP BY ROLLUP (1)`,
    'SELECT id < 0, median(s) FROM hot WHERE id % 90000 = id AND id % 80000 = id AND id % 70000 = id GROUP BY 1',
    'SELECT id < 0, median(s) FROM (SELECT * FROM hot ORDER BY id LIMIT 39000) h GROUP BY 1',
    `SELECT first(n), median(s), last(n)
     FROM (SELECT id + 1 AS n, s FROM hot ORDER BY id * 7919 % 40009 DESC, id LIMIT 39000) h`,
    `SELECT k = 14, first(n), median(s), last(n)
     FROM (SELECT k, id + 1 AS n, s FROM hot ORDER BY id * 7919 % 40009, id LIMIT 39000) h GROUP BY 1`,
    `SELECT DISTINCT median(s) OVER w, quantile_cont(id, 0.25) FILTER (WHERE id % 7 = 1) OVER w
     FROM hot WINDOW w AS (PARTITION BY k = 14)`,
  ])('one group of any size: %s', async (sql) => {
    const [check, rows] = await Promise.all([checkFor(oracle, sql), cluster.rows(sql)]);
    expect(check(rows)).toBeUndefined();
  });

  test('so is a percentile whose fraction differs by group', async () => {
    const by = (fraction: string) =>
      `SELECT g, quantile_disc(s, ${fraction}) FROM (SELECT (k = 14)::INT AS g, s FROM hot) h`;
    const check = await checkFor(
      oracle,
      `${by('0.25')} WHERE g = 0 GROUP BY g UNION ALL ${by('0.75')} WHERE g = 1 GROUP BY g`,
    );
    expect(check(await cluster.rows(`${by('0.25 + g * 0.5')} GROUP BY g`))).toBeUndefined();
    const failure = await failureOf(cluster.rows(`${by('g * 2')} GROUP BY g`));
    expect(failure.text).toContain('a percentile must be between 0 and 1, not 2');
  });

  test('the values of one group must fit', async () => {
    const failure = await failureOf(cluster.rows('SELECT k, length(list(s)) FROM hot GROUP BY k'));
    expect(failure).toMatchObject({ sqlState: '53200' });
    expect(failure.text).toContain('values for one group');
  });
});

test('every query gave back its blocks and files', () => {
  expect(leaksIn(cluster.output())).toEqual([]);
});
