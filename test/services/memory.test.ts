import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { AUDITED, auditsIn, leaksIn } from '../harness/audit.ts';
import { shoal } from '../harness/cli.ts';
import { fetchAll, startCluster, type TestCluster } from '../harness/cluster.ts';
import { failureOf } from '../harness/failure.ts';
import { peakResidentBytes } from '../harness/memory.ts';
import { nodesOf } from '../harness/own-nodes.ts';
import { tempDir } from '../harness/temp.ts';

const WAIT = { timeout: 30_000 };
const spillDir = join(tempDir(), 'made on demand');
const flags = ['--memory-limit', '300MB', '--spill-dir', spillDir];
let cluster: TestCluster;

/** Saves that many rows of 210 bytes, and reads them twice. */
const savedTwice = (rows: number, select = 'count(*), sum(n), sum(length(pad))') => `
  WITH t AS MATERIALIZED (SELECT n, repeat('x', 200) || (n % 10) AS pad FROM range(${rows}) r(n))
  SELECT ${select} FROM (SELECT * FROM t UNION ALL SELECT * FROM t)`;
const totalsOf = (rows: number) => [[`${2 * rows}`, `${rows * (rows - 1)}`, `${2 * rows * 201}`]];

const entries = () => readdirSync(spillDir, { recursive: true, withFileTypes: true });
const files = () => entries().filter((entry) => entry.isFile());

/** A query that has spilled, and whose client has stopped reading. */
async function stalledQuery(on: TestCluster) {
  const connection = await on.connect();
  const result = await connection.query(savedTwice(200_000, '*'));
  const batches = result.batches[Symbol.asyncIterator]();
  const rows: number = (await batches.next()).value.numRows;
  return async function finish() {
    let total = rows;
    for (let next = await batches.next(); !next.done; next = await batches.next()) {
      total += next.value.numRows;
    }
    return total;
  };
}

beforeAll(async () => {
  const args = [...flags, '--spill-limit', '350MB'];
  cluster = await startCluster({ nodes: 1, slices: 1, args, env: AUDITED });
});
afterAll(() => cluster?.stop());

test('a query saves more than the node may hold, and the process stays within its limit', async () => {
  expect(await cluster.rows(savedTwice(1_600_000))).toEqual(totalsOf(1_600_000));
  const [peak] = peakResidentBytes(cluster.pid);
  expect(peak).toBeLessThan(300e6);
  await vi.waitFor(() => expect(files()).toEqual([]), WAIT);
});

test('SET memory_limit makes a query spill that otherwise fits, and EXPLAIN ANALYZE says so', async () => {
  const connection = await cluster.connect();
  const explain = async () =>
    (await fetchAll(connection, `EXPLAIN ANALYZE ${savedTwice(50_000)}`)).rows.join('\n');
  expect(await explain()).not.toMatch(/spilled/i);
  await fetchAll(connection, "SET memory_limit = '8MB'");
  expect(await explain()).toMatch(/bytes spilled: \d{7,}.*Spilled: [\d.]+ MB/s);
});

test('a spent quota fails that query alone', async () => {
  const finish = await stalledQuery(cluster);
  const { sqlState, text } = await failureOf(cluster.rows(savedTwice(2_000_000)));
  expect([sqlState, text]).toEqual([
    '53100',
    expect.stringMatching(/350 MB is spent.*--spill-limit/s),
  ]);
  expect(await finish()).toBe(400_000);
});

test('so does a disk that takes no more', async () => {
  const [node] = nodesOf(cluster.pid);
  const limitFiles = (size: string) =>
    execFileSync('prlimit', [`--pid=${node}`, `--fsize=${size}:`]);
  limitFiles('1000');
  const { sqlState, text } = await failureOf(cluster.rows(savedTwice(200_000)));
  expect([sqlState, text]).toEqual(['53100', expect.stringContaining(spillDir)]);
  expect(await cluster.rows(savedTwice(1000))).toEqual(totalsOf(1000));
  limitFiles('unlimited');
  expect(await cluster.rows(savedTwice(200_000))).toEqual(totalsOf(200_000));
});

test('failed and finished queries alike gave back their blocks and files', async () => {
  await vi.waitFor(() => expect(files()).toEqual([]), WAIT);
  expect(auditsIn(cluster.output()).length).toBeGreaterThan(5);
  expect(leaksIn(cluster.output())).toEqual([]);
});

test("the next start removes a crashed node's files, and no others", async () => {
  const finish = await stalledQuery(cluster);
  for (const { parentPath, name } of entries()) {
    expect(statSync(join(parentPath, name)).mode & 0o077).toBe(0);
  }
  mkdirSync(join(spillDir, 'shoal-spill-notes'));
  writeFileSync(join(spillDir, 'shoal-spill-notes', 'keep.txt'), 'mine');
  const before = files().length;

  const doomed = await startCluster({ nodes: 1, slices: 1, args: flags });
  await stalledQuery(doomed);
  const [node] = nodesOf(doomed.pid);
  // Frozen first, or the node would clear up on losing its parent.
  process.kill(node, 'SIGSTOP');
  for (const pid of [doomed.pid, node]) process.kill(pid, 'SIGKILL');
  await doomed.stop();
  expect(files().length).toBeGreaterThan(before);

  expect((await shoal(['sql', ...flags, '-c', 'SELECT 1'])).status).toBe(0);
  expect(files().length).toBe(before);
  expect(await finish()).toBe(400_000);
});

test.each([
  [['--memory-limit', '100MB'], /100 MB is too small: a node needs 2\d\d MB/],
  [['--memory-limit', '1GB', '--slices', '32'], /a node of 32 slices needs \d+ MB/],
  [['--memory-limit', '4096'], /a size with a unit/],
  [['--spill-dir', join(import.meta.filename, 'folder')], /cannot use --spill-dir/],
])('wrong flags are refused (%#)', async (args, message) => {
  const { status, stderr } = await shoal(['sql', ...args, '-c', 'SELECT 1']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});
