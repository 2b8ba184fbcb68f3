import { afterAll, beforeAll, expect, test } from 'vitest';
import { trafficMeter } from '../bench/speed/meters.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { failureOf } from '../harness/failure.ts';

const NODES = 5;
const SECONDS = 2;
const ENDLESS = `SELECT max(i % 7) FROM generate_series(1, 1000000000000) AS g(i)`;
/** For each node: its task, a stop, its report and the query's release. The client sends a few more. */
const FIXED_MESSAGES = 4 * NODES + 5;

const meter = trafficMeter();
let cluster: TestCluster;
beforeAll(async () => {
  const args = ['--heartbeat-timeout', '3600', '--set', `statement_timeout=${SECONDS * 1000}`];
  cluster = await startCluster({ nodes: NODES, slices: 1, args, env: meter.env });
});
afterAll(() => cluster.stop());

/** The leader's messages for each second of a query, beyond those that any query takes. */
async function messageRate(): Promise<number> {
  const startMs = performance.now();
  const engine = meter.withTraffic({
    pid: cluster.pid,
    run: async (sql) => {
      expect(await failureOf(cluster.query(sql))).toMatchObject({ sqlState: '57014' });
      return { figures: {} };
    },
  });
  const { figures } = await engine.run(ENDLESS);
  return ((figures.leaderMessages - FIXED_MESSAGES) * 1000) / (performance.now() - startMs);
}

test('the leader hears of a long query ten times a second, from however many nodes', async () => {
  expect(await messageRate()).toBeLessThanOrEqual(10);
});

test('under a scan_limit every node reports its bytes often', async () => {
  await cluster.query(`SET scan_limit = '1TB'`);
  expect(await messageRate()).toBeGreaterThan(10);
});
