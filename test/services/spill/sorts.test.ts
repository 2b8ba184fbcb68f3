// Sorts, windows and writes of several times the query's memory limit.

import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AUDITED, leaksIn } from '../../harness/audit.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { findDifference } from '../../harness/compare.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { quoteText } from '../../harness/lake.ts';
import { spilledSteps } from '../../harness/spilled-steps.ts';
import { tempDir } from '../../harness/temp.ts';

const ROWS = 60_000;
const ROW_BYTES = 80;
/** `k` is unique and shuffled, and nine rows in ten have one `hot`. */
const VIEW = `CREATE VIEW t AS SELECT k, CASE WHEN k % 10 > 0 THEN 0 ELSE k % 70 END AS hot,
    CASE WHEN k % 13 > 0 THEN k % 1000 END AS v, k * 7919 % 1009 || repeat('x', 60) AS pad
  FROM (SELECT i * 104729 % ${ROWS} AS k FROM range(${ROWS}) AS r(i))`;

const data = tempDir();
let cluster: TestCluster;
let oracle: Oracle;

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([
    startCluster({ nodes: 1, slices: 2, args: ['--data', data], env: AUDITED }),
    openOracle({ threads: '1' }),
  ]);
  await oracle.run(VIEW);
  await cluster.rows(VIEW);
  await cluster.rows("SET memory_limit = '2MB'");
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

async function expectSame(sql: string, peerSql = sql) {
  const [rows, expected] = await Promise.all([cluster.rows(sql), oracle.query(peerSql)]);
  expect(findDifference(rows, expected, { keys: [...expected.names.keys()] })).toBeUndefined();
}

/** The step of that name must spill, and the rows be DuckDB's, in its order. */
async function expectSpilled(step: string, sql: string) {
  await expectSame(sql);
  expect(await spilledSteps(cluster, sql)).toContain(step);
}

/** Ties each value to its row. */
const checksums = (from: string, ...values: string[]) =>
  `SELECT count(*), ${values.map((value) => `sum((${value}) * (k % 101))`)} FROM ${from}`;

describe('a sort', () => {
  test('merges more runs than it can hold at once', () =>
    expectSpilled('Sort', 'SELECT k FROM t ORDER BY hot, v DESC, pad, k'));

  test('skips a huge OFFSET', () =>
    expectSpilled('Top-N', 'SELECT k, pad FROM t ORDER BY pad DESC, k LIMIT 50 OFFSET 50000'));

  test('of a huge Top-N goes back to the nodes', async () => {
    const sql = 'SELECT k FROM (FROM t ORDER BY k LIMIT 110000) ORDER BY pad, k OFFSET 59900';
    await expectSame(sql);
    expect((await spilledSteps(cluster, sql)).match(/Merge on leader/g)).toHaveLength(2);
  });

  test('with a huge LIMIT feeds a grouping', () =>
    expectSame(`SELECT pad, count(*), sum(k) FROM (FROM t ORDER BY v, k LIMIT 110000 OFFSET 99)
      GROUP BY pad ORDER BY pad`));
});

describe('a window', () => {
  test('has one partition', () =>
    expectSpilled(
      'Window',
      checksums(
        `(SELECT k, rank() OVER w AS a, sum(k) OVER w AS b, count(DISTINCT k % 5000) OVER w AS c,
            length(max(pad) OVER (w RANGE BETWEEN 200 PRECEDING AND 2 PRECEDING)) AS d,
            min(k) OVER (w GROUPS BETWEEN 1 FOLLOWING AND 300 FOLLOWING) AS e
          FROM t WINDOW w AS (ORDER BY v))`,
        ...'abcde',
      ),
    ));

  test('has one very frequent key, in two orders', () =>
    expectSpilled(
      'Window',
      checksums(
        `(SELECT k, length(lag(pad, 20000) OVER w) AS a, ntile(7) OVER w AS b,
            lead(v, k % 3 * 9000) OVER w AS c, dense_rank() OVER (PARTITION BY hot ORDER BY pad) AS d
          FROM t WINDOW w AS (PARTITION BY hot ORDER BY k))`,
        ...'abcd',
      ),
    ));

  test('has many small partitions in one bucket', () =>
    expectSpilled(
      'Window',
      checksums(
        `(SELECT k, count(pad) OVER (PARTITION BY hot) AS a,
            row_number() OVER (PARTITION BY hot, v ORDER BY pad, k) AS b FROM t)`,
        ...'ab',
      ),
    ));

  test('keeps a large top of each partition', () =>
    expectSpilled(
      'Window',
      checksums(
        '(FROM t QUALIFY row_number() OVER (PARTITION BY hot ORDER BY pad, k) <= 40000)',
        'v',
      ),
    ));

  test('sums intervals', () => {
    const sums = (sum: string) => checksums(`(SELECT k, ${sum} AS s FROM t)`, 's');
    const over = 'OVER (ORDER BY k ROWS BETWEEN 9000 PRECEDING AND 5 FOLLOWING)';
    return expectSame(
      sums(`CAST(epoch(sum(v * INTERVAL '1 day 1 second') ${over}) AS BIGINT)`),
      sums(`sum(v * 86401) ${over}`),
    );
  });

  test('has moving lists, which together outgrow memory', () =>
    expectSpilled(
      'Window',
      checksums(
        '(SELECT k, length(list(k) OVER (ORDER BY k ROWS 150 PRECEDING)) AS m FROM t WHERE k < 10000)',
        'm',
      ),
    ));

  // Just past what a frame may hold, and well within what a group may.
  test('finds the median of a partition that outgrows memory', () =>
    expectSame(`SELECT max(m), max(pad) FROM (SELECT pad, median(k) OVER () AS m
      FROM (SELECT k, repeat('x', 200) || k AS pad FROM range(33000) r(k)))`));

  test.each([
    'median(v) OVER (PARTITION BY hot ORDER BY k)',
    'quantile_cont(k, 0.25) OVER (ORDER BY v RANGE BETWEEN 300 PRECEDING AND 200 FOLLOWING)',
    'length(quantile_disc(pad, 0.75) OVER (ORDER BY k ROWS BETWEEN 20000 PRECEDING AND 9 PRECEDING))',
    'median(DISTINCT k / 2 * 2) OVER (PARTITION BY hot)',
  ])('has a percentile of frames that each outgrow memory: %s', (call) =>
    expectSpilled('Window', checksums(`(SELECT k, ${call} AS m FROM t)`, 'm')),
  );

  // DuckDB breaks ties otherwise. Here the peers of each of twelve keys are one frame.
  test.each(['ASC', 'DESC'])('has the mode of such frames, %s', (direction) => {
    const rows = '(SELECT k % 12 AS g, (k * k) % 1013 + k / 20000 * 1013 AS x FROM t)';
    const mode = `mode() WITHIN GROUP (ORDER BY x ${direction})`;
    return expectSame(
      `SELECT DISTINCT g, ${mode} OVER (ORDER BY g RANGE 5 PRECEDING) FROM ${rows} ORDER BY 1`,
      `SELECT DISTINCT ON (f) f, x FROM range(12) r(f) JOIN ${rows} ON g BETWEEN f - 5 AND f
       GROUP BY f, x ORDER BY f, count(*) DESC, x ${direction}`,
    );
  });

  test('says why the list of a large frame cannot spill', async () => {
    const sql =
      'SELECT max(length(m)) FROM (SELECT list(k) OVER (ORDER BY k > 0) AS m FROM range(400000) r(k))';
    const { sqlState, text } = await failureOf(cluster.rows(sql));
    expect(sqlState).toBe('53200');
    expect(text).toContain('array_agg');
  });
});

describe('a write', () => {
  /** Of files, each with rows in the order of `k`. */
  async function expectSortedFiles(glob: string, files: number) {
    const from = `read_parquet(${quoteText(glob)}, filename = true, file_row_number = true)`;
    const [[found, disordered]] =
      await oracle.rows(`SELECT count(DISTINCT filename), count_if(falls)
      FROM (SELECT filename, k < lag(k) OVER (PARTITION BY filename ORDER BY file_row_number) AS falls FROM ${from})`);
    expect([found, disordered]).toEqual([`${files}`, '0']);
    const totals = (rows: string) => oracle.rows(checksums(rows, 'hot', 'v', 'length(pad)'));
    expect(await totals(from)).toEqual(await totals('t'));
  }

  /** The bytes that a statement spilled must show more than its exchanges, which spill a row once each. */
  async function expectSortSpilled(start: string, exchanges: number) {
    const [[spilled]] = await cluster.rows(
      `SELECT spilled_bytes FROM sys_query_history WHERE query_text LIKE '${start}%'`,
    );
    expect(Number(spilled)).toBeGreaterThan((exchanges + 0.5) * ROWS * ROW_BYTES);
  }

  test('sorts a partition of an export', async () => {
    const folder = tempDir();
    const sql = `UNLOAD ('SELECT * FROM t ORDER BY k') TO ${quoteText(`${folder}/`)}
      FORMAT AS PARQUET PARTITION BY (hot)`;
    await cluster.rows(sql);
    await expectSortedFiles(join(folder, '*/*'), 7);
    await expectSortSpilled('UNLOAD', 1);
  });

  test('keeps the order of CREATE TABLE AS', async () => {
    await cluster.rows('CREATE TABLE ordered AS FROM t ORDER BY k');
    await expectSortedFiles(join(data, '**/*.parquet'), 1);
    await expectSortSpilled('CREATE TABLE ordered', 2);
  });

  test('sorts a bucket of a table, and again in VACUUM', async () => {
    await cluster.rows(
      'CREATE TABLE s (k BIGINT, hot BIGINT, v BIGINT, pad TEXT) DISTKEY (hot) SORTKEY (k)',
    );
    expect(await spilledSteps(cluster, 'INSERT INTO s FROM t')).toContain('Insert');
    await cluster.rows('DELETE FROM s WHERE k % 5 = 0');
    const sums = (from: string) => checksums(from, 'hot', 'v', 'length(pad)');
    await cluster.rows('VACUUM s');
    await expectSortSpilled('VACUUM', 0.8);
    await expectSame(sums('s'), sums('t WHERE k % 5 > 0'));
  });

  test('sorts the positions that it deletes', async () => {
    await cluster.rows('CREATE TABLE d AS FROM range(200000) AS r(k)');
    const sql = 'DELETE FROM d USING range(18) AS r(i) WHERE k % 10 = i / 2';
    expect(await spilledSteps(cluster, sql)).toContain('Delete');
    await expectSame(checksums('d', 'k'), checksums('range(200000) AS r(k) WHERE k % 10 = 9', 'k'));
  });
});

test('no block or file is left', () => expect(leaksIn(cluster.output())).toEqual([]));
