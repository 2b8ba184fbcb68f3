import type { Connection } from '../../leader/client/connection.ts';
import { textRows } from '../../leader/client/rows.ts';
import { formatByteSize } from '../../shared/memory/byte-size.ts';
import { fetchAll, startCluster } from '../harness/cluster.ts';
import { findDifference } from '../harness/compare.ts';
import { openOracle } from '../harness/duckdb.ts';
import { peakResidentBytes } from '../harness/memory.ts';
import { table, target } from './report.ts';

export interface SpillOptions {
  readonly stateSize: number;
  readonly memoryLimit: number;
}

const PADDING = 'x'.repeat(234);
/** A key of 4 bytes, and text of 234 bytes, 8 digits and an offset. */
const ROW_BYTES = 250;
/** A prime, so that multiplying by it shuffles the numbers below any smaller count. */
const STRIDE = 2_654_435_761;
const PARTITIONS = 100_000;
/** The node's resident memory may pass its limit by this factor. */
const RESIDENT_BOUND = 1.1;

/** Each `k` from 0 to `rows - 1` once, shuffled, with text that depends on it. */
function rowsOf(rows: number): string {
  return `(SELECT k, '${PADDING}' || CAST(10000000 + k % 90000000 AS VARCHAR) AS pad FROM
    (SELECT i % ${rows} * ${STRIDE % rows} % ${rows} AS k FROM range(${rows}) AS r(i)))`;
}
const numberIn = (text: string) => `CAST(substr(${text}, ${PADDING.length + 1}) AS BIGINT)`;

/** Runs its query, and throws unless the answer is right. */
type Work = (connection: Connection, rows: number) => Promise<void>;

/** `expected` gives the same totals by arithmetic on each `k`, and so needs no memory. */
function totals(sql: (from: string) => string, expected: (rows: number) => string): Work {
  return async (connection, rows) => {
    const answer = await fetchAll(connection, sql(rowsOf(rows)));
    const duckDb = await openOracle({ threads: '1' });
    const wanted = await duckDb.query(`SELECT ${expected(rows)} FROM range(${rows}) AS r(k)`);
    duckDb.close();
    const difference = findDifference(answer.rows, wanted);
    if (difference) throw new Error(`Wrong answer to ${sql('…')}: ${difference}`);
  };
}

/** Weights tie each result to its row. */
const checksum = (value: string) => `sum(CAST((${value}) % 1000003 * (k % 1009) AS BIGINT))`;
const checksums = (...values: string[]) => ['count(*)', ...values.map(checksum)].join(', ');

const WORK: Record<string, Work> = {
  async Sort(connection, rows) {
    const result = await connection.query(`SELECT k, pad FROM ${rowsOf(rows)} ORDER BY k`);
    let next = 0;
    for await (const [k, pad] of textRows(result)) {
      if (Number(k) !== next || pad !== `${PADDING}${10_000_000 + (next % 90_000_000)}`) {
        throw new Error(`Row ${next} of the sort is ${k}, ${pad}`);
      }
      next++;
    }
    if (next !== rows) throw new Error(`The sort gave ${next} rows, not ${rows}`);
  },
  // The first thousand rows come twice.
  DISTINCT: totals(
    (from) => `SELECT ${checksums(numberIn('pad'))} FROM (SELECT DISTINCT k, pad FROM (
      SELECT * FROM ${from} UNION ALL SELECT * FROM ${from} WHERE k < 1000))`,
    () => checksums('10000000 + k % 90000000'),
  ),
  'Window, many partitions': totals(
    (from) => `SELECT ${checksums('place', numberIn('before'))} FROM (
      SELECT k, row_number() OVER w AS place, lag(pad) OVER w AS before FROM ${from}
      WINDOW w AS (PARTITION BY k % ${PARTITIONS} ORDER BY k))`,
    () =>
      checksums(
        `k / ${PARTITIONS} + 1`,
        `CASE WHEN k >= ${PARTITIONS} THEN 10000000 + (k - ${PARTITIONS}) % 90000000 END`,
      ),
  ),
  'Window, one partition': totals(
    (from) => `SELECT ${checksums('place', numberIn('before'), 'running', 'near')} FROM (
      SELECT k, rank() OVER w AS place, lag(pad) OVER w AS before, sum(k % 100) OVER w AS running,
        max(k) OVER (w RANGE BETWEEN 1000000 PRECEDING AND 1000000 FOLLOWING) AS near
      FROM ${from} WINDOW w AS (ORDER BY k))`,
    (rows) =>
      checksums(
        'k + 1',
        'CASE WHEN k > 0 THEN 10000000 + (k - 1) % 90000000 END',
        'k / 100 * 4950 + k % 100 * (k % 100 + 1) / 2',
        `least(k + 1000000, ${rows - 1})`,
      ),
  ),
  'Window, running median': totals(
    (from) => `SELECT ${checksums(numberIn('middle'), 'CAST(2 * near AS BIGINT)')} FROM (
      SELECT k, median(pad) OVER w AS middle, median(k % 1000) OVER (w ROWS 999 PRECEDING) AS near
      FROM ${from} WINDOW w AS (ORDER BY k))`,
    () => checksums('10000000 + k / 2 % 90000000', 'least(k, 999)'),
  ),
};

async function measure(work: Work, rows: number, memoryLimit: number) {
  const args = ['--memory-limit', `${memoryLimit}B`];
  const env = { SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ nodes: 1, slices: 1, args, env });
  try {
    const connection = await cluster.connect();
    const start = performance.now();
    await work(connection, rows);
    const seconds = (performance.now() - start) / 1000;
    const [residentBytes] = peakResidentBytes(cluster.pid);
    const [[spilled]] = await cluster.rows('SELECT max(spilled_bytes) FROM sys_query_history');
    return { seconds, residentBytes, spilledBytes: Number(spilled) };
  } finally {
    await cluster.stop();
  }
}

/** Queries whose state is larger than the memory of their one node, each on a fresh one. */
export async function benchSpill({ stateSize, memoryLimit }: SpillOptions): Promise<string> {
  const rows = Math.ceil(stateSize / ROW_BYTES);
  const results = [];
  for (const [name, work] of Object.entries(WORK)) {
    console.error(name);
    results.push({ name, ...(await measure(work, rows, memoryLimit)) });
  }
  const gigabytes = (bytes: number) => (bytes / 1e9).toFixed(2);
  return [
    `${rows} rows of ${ROW_BYTES} bytes (${gigabytes(stateSize)} GB) on one node of one slice and ` +
      `${formatByteSize(memoryLimit)}. Times include the check. Every answer was right.`,
    table([
      ['Work', 'Seconds', 'Spilled GB', 'Peak resident GB'],
      ...results.map(({ name, seconds, spilledBytes, residentBytes }) => [
        name,
        seconds.toFixed(1),
        gigabytes(spilledBytes),
        gigabytes(residentBytes),
      ]),
    ]),
    table([
      ['Resident memory over the limit', 'Measured', 'Target', ''],
      ...results.map(({ name, residentBytes }) =>
        target(name, residentBytes / memoryLimit, '≤', RESIDENT_BOUND),
      ),
    ]),
  ].join('\n\n');
}
