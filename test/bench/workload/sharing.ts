import { setTimeout as sleep } from 'node:timers/promises';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { residentMemory } from '../../harness/memory.ts';
import { THREADS } from '../engines.ts';
import { table, target } from '../report.ts';

const SHORT_ROWS = 1_000_000;
const SHORT = `SELECT count(*) FROM generate_series(1, ${SHORT_ROWS}) AS g(i) WHERE i % 10 = 3`;
const ENDLESS = `SELECT max(l.i % r.i) FROM generate_series(1, 1000000000) AS l(i),
  generate_series(1, 100000) AS r(i)`;
const SAMPLES = 200;
const RESULT_ROWS = 100_000_000;
const PAUSE_MS = 10;
const MAX_GROWTH = 1.1;

/** What one query costs the others: a long one in time, and one with a slow reader in memory. */
export async function benchSharing(): Promise<string> {
  const env = { SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ nodes: 1, slices: THREADS, env });
  try {
    return [await shortBesideLong(cluster), await slowReader(cluster)].join('\n\n');
  } finally {
    await cluster.stop();
  }
}

async function shortBesideLong(cluster: TestCluster): Promise<string> {
  await timeShort(cluster);
  const alone = await timeShort(cluster);
  const controller = new AbortController();
  const connection = await cluster.connect();
  const long = connection
    .query(ENDLESS, [], controller.signal)
    .then((result) => result.batches[Symbol.asyncIterator]().next())
    .catch(() => controller.signal.aborted);
  await sleep(1000);
  const beside = await timeShort(cluster);
  controller.abort();
  if ((await long) !== true) throw new Error('The long query ended before it was canceled.');
  const row = (label: string, share: number) => {
    const [a, b] = [alone, beside].map((times) => times[Math.floor(share * SAMPLES)]);
    return [label, a.toFixed(1), b.toFixed(1), (b / a).toFixed(2)];
  };
  return table([
    [`A short query, ms over ${SAMPLES} runs`, 'Alone', 'Beside an endless one', 'Ratio'],
    row('Median', 0.5),
    row('95th percentile', 0.95),
  ]);
}

/** Shortest first. */
async function timeShort(cluster: TestCluster): Promise<number[]> {
  const connection = await cluster.connect();
  const times: number[] = [];
  while (times.length < SAMPLES) {
    const start = performance.now();
    const { rows } = await fetchAll(connection, SHORT);
    times.push(performance.now() - start);
    if (rows[0][0] !== `${SHORT_ROWS / 10}`) throw new Error(`Wrong count: ${rows[0][0]}`);
  }
  return times.sort((a, b) => a - b);
}

async function slowReader(cluster: TestCluster): Promise<string> {
  const connection = await cluster.connect();
  const { batches } = await connection.query(
    `SELECT i, i / 7.0::DOUBLE FROM generate_series(1::BIGINT, ${RESULT_ROWS}) AS g(i)`,
  );
  const peaks = [0, 0, 0, 0];
  let [rows, sampledAt] = [0, 0];
  for await (const { numRows } of batches) {
    if (rows - sampledAt >= RESULT_ROWS / 100) {
      const quarter = Math.floor((rows * peaks.length) / RESULT_ROWS);
      peaks[quarter] = Math.max(peaks[quarter], residentMemory(cluster.pid).get(cluster.pid));
      sampledAt = rows;
    }
    rows += numRows;
    await sleep(PAUSE_MS);
  }
  if (rows !== RESULT_ROWS) throw new Error(`${rows} rows came, not ${RESULT_ROWS}.`);
  return [
    `${RESULT_ROWS} rows to a client that pauses ${PAUSE_MS} ms after each batch. ` +
      `The leader's peak in each quarter: ${peaks.map(Math.round).join(', ')} MiB.`,
    table([
      ["The leader's memory", 'Measured', 'Target', ''],
      target(
        'Second half over first',
        Math.max(...peaks.slice(2)) / Math.max(...peaks.slice(0, 2)),
        '≤',
        MAX_GROWTH,
      ),
    ]),
  ].join('\n\n');
}
