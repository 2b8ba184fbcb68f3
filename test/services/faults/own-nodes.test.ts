import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { diskFaults } from '../../harness/disk-faults.ts';
import { failureOf } from '../../harness/failure.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import { tempDir } from '../../harness/temp.ts';

const NUMBERS = 'SELECT n, n % 3 AS k FROM generate_series(1, 3000) t(n)';
const totalsOf = (rows: string) => `SELECT count(*), sum(n) FROM ${rows}`;
const SUM = totalsOf(`(${NUMBERS})`);
const TOTALS = [['3000', '4501500']];

const [data, crashes, disk] = [tempDir(), tempDir(), diskFaults()];
let cluster: TestCluster;

beforeAll(async () => {
  const preload = JSON.stringify(resolve('test/harness/slice-crashes.cjs'));
  const NODE_OPTIONS = `${disk.env.NODE_OPTIONS} --require ${preload}`;
  const env = { ...disk.env, NODE_OPTIONS, SLICE_CRASHES: crashes };
  const args = ['--data', data, '--heartbeat-timeout', '1'];
  cluster = await startCluster({ nodes: 1, slices: 1, args, env });
});
afterAll(() => cluster.stop());

function crashSlices(times: number) {
  for (let time = 0; time < times; time++) writeFileSync(join(crashes, `${time}`), '');
}

/** Runs a write whose only node dies with some of its files stored. */
async function writeThroughKill(sql: string) {
  const before = nodesOf(cluster.pid);
  disk.arm({ at: 3, matching: '^sync .*\\.tmp$', kill: 'writer' });
  const { rowsAffected } = await cluster.query(sql);
  expect(nodesOf(cluster.pid)).not.toEqual(before);
  expect(rowsAffected).toBe(3000);
}

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test('a crashed slice is replaced and its query rerun, as often as query_retries allows', async () => {
  await cluster.query('SET query_retries = 1');
  crashSlices(1);
  expect(await cluster.rows(SUM)).toEqual(TOTALS);
  expect(readdirSync(crashes)).toEqual([]);
  crashSlices(2);
  const { text } = await failureOf(cluster.rows(SUM));
  expect(text).toMatch(/^slice 0 crashed.*\n.*query_retries is 1/);
  await cluster.query('RESET query_retries');
});

test('an export outlives its node, and leaves only its own files', async () => {
  const out = tempDir();
  await writeThroughKill(`UNLOAD ('${NUMBERS}') TO '${out}/' PARQUET PARTITION BY (k)`);
  expect(await cluster.rows(totalsOf(`'${out}/*/*'`))).toEqual(TOTALS);
  expect(filesIn(out).filter((path) => !path.endsWith('.parquet'))).toEqual([]);
});

test("a load outlives its node, counts a bad row once, and leaves only the last run's files", async () => {
  const file = join(tempDir(), 'numbers.csv');
  writeFileSync(file, ['bad', ...Array.from({ length: 3000 }, (_, at) => at + 1)].join('\n'));
  await cluster.query('CREATE TABLE loaded (n INT) DISTKEY (n)');
  await writeThroughKill(`COPY loaded FROM '${file}' CSV MAXERROR 1`);
  expect(await cluster.rows(totalsOf('loaded'))).toEqual(TOTALS);
  expect(await cluster.rows('SELECT count(*) FROM stl_load_errors')).toEqual([['1']]);
  const files = filesIn(join(data, 'tables')).filter((path) => path.includes('/data/'));
  expect(new Set(files.map((path) => basename(path).slice(0, 36))).size).toBe(1);
});

test('a node that stays frozen is replaced, and its query waits for the next', async () => {
  const [frozen] = nodesOf(cluster.pid);
  process.kill(frozen, 'SIGSTOP');
  expect(await cluster.rows(SUM)).toEqual(TOTALS);
  expect(cluster.output()).toContain('was lost: it was silent for 1 second');
  expect(nodesOf(cluster.pid)).not.toContain(frozen);
});
