import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startCluster } from '../harness/cluster.ts';
import { freePort } from '../harness/free-port.ts';
import { tempDir } from '../harness/temp.ts';

const PASSWORD = 'open-sesame';
const SQL = 'SELECT sum(n) FROM generate_series(1, 100) t(n) WHERE n > 50';

let port: number;
let server: ChildProcess;
let dataDir: string;

async function startRedis() {
  const flags = `--bind 127.0.0.1 --port ${port} --requirepass ${PASSWORD}`.split(' ');
  server = spawn('redis-server', [...flags, '--save', ''], { cwd: tempDir() });
  await once(server, 'spawn');
  let log = '';
  server.stdout.on('data', (chunk) => {
    log += chunk;
  });
  await vi.waitFor(() => expect(log).toContain('Ready to accept connections'), 10_000);
}

async function stopRedis() {
  if (server.kill('SIGKILL')) await once(server, 'exit');
}

function openRedis() {
  const redis = new Redis({ host: '127.0.0.1', port, password: PASSWORD });
  onTestFinished(() => redis.disconnect());
  return redis;
}

async function startLeader({ data = dataDir, password = PASSWORD } = {}) {
  const url = `redis://:${password}@127.0.0.1:${port}`;
  const leader = await startCluster({
    nodes: 1,
    slices: 1,
    args: ['--data', data, '--redis', url],
  });
  onTestFinished(() => leader.stop());
  return leader;
}

/** Checks the answer, and gives the number of segments that were compiled for it. */
async function compiledBy(leader) {
  const { rows, statistics } = await leader.query(SQL);
  expect(rows).toEqual([['3775']]);
  return statistics.segmentsCompiled;
}

async function compiledByNewLeader(options?) {
  const leader = await startLeader(options);
  const compiled = await compiledBy(leader);
  await leader.stop();
  return compiled;
}

/** Runs queries of new shapes until one of them has reached Redis. */
async function expectNewCodeStored(leader) {
  const redis = openRedis();
  const before = await redis.dbsize();
  let columns = 'min(n)';
  await vi.waitFor(
    async () => {
      columns += `, max(n % ${columns.length})`;
      await leader.query(`SELECT ${columns} FROM generate_series(1, 9) t(n)`);
      expect(await redis.dbsize()).toBeGreaterThan(before);
    },
    { timeout: 15_000, interval: 250 },
  );
  redis.disconnect();
}

beforeEach(async () => {
  port = await freePort();
  dataDir = tempDir();
  await startRedis();
});
afterEach(stopRedis);

test('a restarted leader, and a second one beside it, compile nothing', async () => {
  expect(await compiledByNewLeader()).toBeGreaterThan(0);
  const leaders = await Promise.all([startLeader(), startLeader()]);
  expect(await Promise.all(leaders.map(compiledBy))).toEqual([0, 0]);
  const redis = openRedis();
  expect(await redis.ttl(await redis.randomkey())).toBeGreaterThan(0);
});

test('clusters with different secrets neither share nor overwrite code', async () => {
  const segments = await compiledByNewLeader();
  expect(await compiledByNewLeader({ data: tempDir() })).toBe(segments);
  expect(await compiledByNewLeader()).toBe(0);
});

test.each([
  ['altered', (values) => values.map((value) => Buffer.concat([value, Buffer.from('throw 1;')]))],
  ['cut short', (values) => values.map((value) => value.subarray(0, 5))],
  ['moved to another key', (values) => [...values.slice(1), values[0]]],
])('code that was %s is compiled again, and replaced', async (_, damage) => {
  const segments = await compiledByNewLeader();
  const redis = openRedis();
  const keys = await redis.keys('*');
  const values = await redis.mgetBuffer(keys);
  const damaged = damage(values);
  await redis.mset(new Map(keys.map((key, index) => [key, damaged[index]])));
  expect(await compiledByNewLeader()).toBe(segments);
  expect(await redis.mgetBuffer(keys)).toEqual(values);
});

test('enable_code_cache = false neither writes to Redis nor reads from it', async () => {
  const leader = await startLeader();
  await leader.query('SET enable_code_cache = false');
  const segments = await compiledBy(leader);
  expect(await openRedis().dbsize()).toBe(0);
  expect(await compiledByNewLeader()).toBe(segments);
  expect(await compiledBy(leader)).toBe(segments);
});

test('a leader works while Redis is down, and uses it once it is back', async () => {
  await stopRedis();
  const leader = await startLeader();
  expect(await compiledBy(leader)).toBeGreaterThan(0);
  expect(await compiledBy(leader)).toBe(0);
  expect(leader.output().match(/Redis at \S+ is unavailable/g)).toHaveLength(1);
  await startRedis();
  await expectNewCodeStored(leader);
});

test('a leader works while Redis hangs, and uses it once it answers', async () => {
  const leader = await startLeader();
  server.kill('SIGSTOP');
  expect(await compiledBy(leader)).toBeGreaterThan(0);
  await vi.waitFor(() => expect(leader.output()).toContain('is unavailable'), 15_000);
  server.kill('SIGCONT');
  await expectNewCodeStored(leader);
});

test('a wrong password costs no query, and is not printed', async () => {
  const leader = await startLeader({ password: 'open-barley' });
  expect(await compiledBy(leader)).toBeGreaterThan(0);
  expect(leader.output()).toContain('is unavailable (WRONGPASS)');
  expect(leader.output()).not.toContain('barley');
});
