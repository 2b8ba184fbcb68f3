import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import {
  busiestShare,
  bytesExchanged,
  nearlyAll,
  surprisingTables,
  veryFew,
} from '../harness/surprising.ts';
import type { BenchOptions } from './options.ts';
import { median, table, target } from './report.ts';

const ROWS = 4_000_000;
const MIN_SPEED_UP = 1.5;
const MAX_BYTES_RATIO = 0.5;
const MAX_BUSIEST_SHARE = 0.45;

const joined = (on: string, where = 'true') =>
  `SELECT count(*), sum(x.id), max(y.label) FROM x JOIN y ON ${on} WHERE ${where}`;

const MISJUDGED = {
  'Too low: a large table would be broadcast': joined('x.ref = y.id', nearlyAll('y')),
  'Too low: the larger side would be built': joined(
    'x.ref = y.id',
    `${nearlyAll('y')} AND x.id < 50000`,
  ),
  'Too high: both sides would move': joined('x.ref = y.id', veryFew('y')),
};

/** The key is on half of one side's rows. The other side is smaller, but too large to broadcast. */
const SKEWED = {
  'On the probe side': joined('x.hot = y.id'),
  'On the build side': `SELECT count(*), max(x.label), max(y.label) FROM x JOIN y ON x.id = y.hot`,
};

/** Runs a query with and without adaptation in turn, and checks every answer. */
async function measure(cluster: TestCluster, oracle: Oracle, sql: string, runs: number) {
  const check = await checkFor(oracle, sql);
  const [on, off] = ['on', 'off'].map((setting) => ({ setting, ms: [] as number[], plan: '' }));
  for (let run = 0; run < runs; run++) {
    for (const mode of [on, off]) {
      await cluster.rows(`SET enable_adaptive_plans = ${mode.setting}`);
      const start = performance.now();
      const rows = await cluster.rows(sql);
      if (run > 0) mode.ms.push(performance.now() - start);
      else mode.plan = (await cluster.rows(`EXPLAIN ANALYZE ${sql}`)).join('\n');
      const difference = check(rows);
      if (difference) throw new Error(`Wrong answer to ${sql}: ${difference}`);
    }
  }
  return { on: { ...on, ms: median(on.ms) }, off: { ...off, ms: median(off.ms) } };
}

type Measured = Awaited<ReturnType<typeof measure>>;

function misjudgedRow({ on, off }: Measured): string[] {
  const sizes = /has (\d+) rows?, against an estimate of (\d+)/.exec(on.plan)?.slice(1).map(Number);
  const [speedUp, bytes] = [off.ms / on.ms, bytesExchanged(on.plan) / bytesExchanged(off.plan)];
  return [
    sizes ? (Math.max(...sizes) / Math.min(...sizes)).toFixed(0) : 'unnoticed',
    ...[off, on].map(({ ms }) => ms.toFixed(1)),
    speedUp.toFixed(2),
    ...[off, on].map(({ plan }) => (bytesExchanged(plan) / 1e6).toFixed(2)),
    bytes.toFixed(2),
    speedUp >= MIN_SPEED_UP || bytes <= MAX_BYTES_RATIO ? 'met' : 'MISSED',
  ];
}

function skewedRow({ on, off }: Measured): string[] {
  const [, ...verdict] = target('', busiestShare(on.plan), '≤', MAX_BUSIEST_SHARE);
  return [off.ms.toFixed(1), on.ms.toFixed(1), busiestShare(off.plan).toFixed(2), ...verdict];
}

/** Joins that their statistics misjudge, on three nodes of one slice, with adaptation on and off. */
export async function benchAdapt({ scale, runs }: BenchOptions): Promise<string> {
  const sizes = { x: Math.round(ROWS * scale), y: Math.round(ROWS * scale * 0.75) };
  const oracle = await openOracle();
  const cluster = await startCluster({
    nodes: 3,
    slices: 1,
    env: { SHOAL_CHECK_PLANS: undefined },
  });
  const rowsOf = async (queries: Record<string, string>, rowOf: (each: Measured) => string[]) => {
    const rows = [];
    for (const [name, sql] of Object.entries(queries)) {
      rows.push([name, ...rowOf(await measure(cluster, oracle, sql, runs))]);
    }
    return rows;
  };
  try {
    for (const view of await surprisingTables(oracle, sizes)) await cluster.rows(view);
    return [
      `Joins of ${sizes.x} and ${sizes.y} rows on three nodes. Every answer was right.`,
      `The target is ${MIN_SPEED_UP} times the speed, or ${MAX_BYTES_RATIO} of the bytes exchanged.`,
      table([
        ['Estimate', 'Out by', 'Off, ms', 'On, ms', 'Speed-up', 'Off, MB', 'On, MB', 'Bytes', ''],
        ...(await rowsOf(MISJUDGED, misjudgedRow)),
      ]),
      "The busiest node's share of the rows of both sides, with half of one side on one key:",
      table([
        ['Hot key', 'Off, ms', 'On, ms', 'Off, share', 'On, share', 'Target', ''],
        ...(await rowsOf(SKEWED, skewedRow)),
      ]),
    ].join('\n\n');
  } finally {
    await cluster.stop();
    oracle.close();
  }
}
