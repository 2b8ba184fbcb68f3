// The leader runs in this process, so that a test can see its records and break its recorder.

import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { type Connection, connect } from '../../../leader/client/connection.ts';
import { Recorder } from '../../../leader/profile/recorder.ts';
import { Profile } from '../../../leader/schedule/profile.ts';
import { type Leader, startLeader } from '../../../leader/server/leader.ts';
import type { StatementRecord } from '../../../leader/workload/running.ts';
import { Workload } from '../../../leader/workload/workload.ts';
import { fetchAll } from '../../harness/cluster.ts';
import { failureOf } from '../../harness/failure.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

const ENDLESS = 'SELECT max(n % 7) FROM range(1000000000000) t(n)';

let leader: Leader;
let connection: Connection;
let last: StatementRecord;

const { begin } = Workload.prototype;

beforeAll(async () => {
  Workload.prototype.begin = function (submission) {
    const statement = begin.call(this, submission);
    last = statement.record;
    return statement;
  };
  leader = await startLeader({ nodes: 1, slices: 1, host: '127.0.0.1', port: 0 });
  connection = await connect(leader.address);
  await rows('CREATE TABLE facts AS SELECT n AS id FROM range(5000) t(n)');
});
afterEach(() => vi.restoreAllMocks());
afterAll(async () => {
  Workload.prototype.begin = begin;
  await connection?.close();
  await leader?.close();
});

const rows = async (sql: string) => (await fetchAll(connection, sql)).rows;
const stepOf = ({ plans }, kind: string) => plans[0].steps.find((step) => step.kind === kind);

test.each([
  ['SELEKT', 'failed', 'parse'],
  ['SELECT nothing FROM facts', 'failed', 'bind'],
  ['CREATE TABLE empty (a INTEGER)', 'success', 'commit'],
])('%s has a profile without a plan', async (sql, status, phase) => {
  await rows(sql).catch(() => {});
  expect(last.profile()).toMatchObject({ status, sql, plans: [] });
  expect(last.profile().phases[phase]).toBeGreaterThan(0);
  expect(last.profile().phases.execute).toBe(0);
});

test('COPY has one, out and in', async () => {
  const file = `${tempDir()}/facts.csv`;
  await rows('CREATE TABLE loaded (id BIGINT)');
  for (const sql of [
    `COPY facts TO '${file}' (FORMAT csv)`,
    `COPY loaded FROM '${file}' (FORMAT csv)`,
  ]) {
    await rows(sql);
    expect([last.profile().rows, stepOf(last.profile(), 'write').actualRows]).toEqual([5000, 5000]);
  }
});

test('a failed query keeps what its nodes had counted', async () => {
  await failureOf(rows('SELECT sum(10 / (n - 3000000)) FROM range(9000000) t(n)'));
  const profile = last.profile();
  expect(profile).toMatchObject({ status: 'failed', error: 'division by zero' });
  expect(stepOf(profile, 'scan').actualRows).toBeGreaterThan(0);
  expect(stepOf(profile, 'scan').actualRows).toBeLessThan(9_000_000);
});

test('so does a cancelled one, even if its profile is read before they have said', async () => {
  const controller = new AbortController();
  const reading = connection
    .query(ENDLESS, [], controller.signal)
    .then(({ batches }) => batches[Symbol.asyncIterator]().next());
  await until('it makes progress', () => last.sql === ENDLESS && last.progress > 0);
  expect(last.profile()).toMatchObject({ status: 'running', plans: [{ streams: [{ id: 0 }] }] });
  controller.abort();
  await failureOf(reading);
  await until('it ends', () => last.profile().status === 'canceled');
  await Promise.all(last.expected());
  expect(stepOf(last.profile(), 'scan').actualRows).toBeGreaterThan(0);
});

test("a reader's pause is the client's time, and blocks the senders", async () => {
  const { batches } = await connection.query('SELECT n FROM range(1000000000) t(n)');
  for await (const _ of batches) {
    await until('the leader waits for the reader', async () => {
      const before = last.profile().phases;
      await sleep(20);
      const after = last.profile().phases;
      return after.client > before.client + 15 && after.execute === before.execute;
    });
    break;
  }
  await until('it ends', () => last.endMs !== undefined);
  await Promise.all(last.expected());
  expect(stepOf(last.profile(), 'gather').counters.SendersBlockedTotalTimer).toBeGreaterThan(0);
});

test('an ended statement lets go of its run once its profile is made', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const { add } = Recorder.prototype;
  let run: WeakRef<object>;
  Recorder.prototype.add = function (added) {
    run = new WeakRef(added);
    add.call(this, added);
  };
  await rows('SELECT sum(id) FROM facts').finally(() => Object.assign(Recorder.prototype, { add }));
  expect(last.profile().rows).toBe(1);
  await until('the run is collected', () => {
    collect();
    return run.deref() === undefined;
  });
});

test('a profile has limits on plans, nodes and slices', async () => {
  const add = vi.spyOn(Recorder.prototype, 'add');
  await rows('SELECT sum(id) FROM facts');
  const [[run]] = add.mock.calls;
  // As if it had run on 200 nodes of 25 slices, of which the later were the busier.
  const sizes = Array.from({ length: 200 }, (_, at) => ({ address: `node${at}`, slices: 25 }));
  const { slices } = run.profile.segments()[0];
  slices.clear();
  for (let at = 0; at < 5000; at++) {
    const place = { node: Math.floor(at / 25), slice: at % 25 };
    slices.set(`${at}`, { ...place, startMs: 0, endMs: at, activeMs: at, rows: 1 });
  }
  const recorder = new Recorder();
  for (let plan = 0; plan < 20; plan++)
    recorder.add(Object.create(run, { sizes: { value: sizes } }));
  const { plans, omitted } = recorder.snapshot(last);
  expect([plans.length, omitted]).toEqual([16, { plans: 4 }]);
  const [{ nodes, segments }] = plans;
  expect(nodes).toHaveLength(128);
  const [{ slices: listed, sliceCount, activeMs }] = segments;
  expect(listed).toHaveLength(4096 / segments.length);
  expect(listed[0].activeMs).toBe(5000 - listed.length);
  expect([sliceCount, activeMs]).toEqual([5000, (4999 * 5000) / 2]);
});

test.each([
  ['adding up its reports', Profile.prototype, 'addRun'],
  ['building its profile', Recorder.prototype, 'snapshot'],
])('a failure in %s does not fail a query', async (_, owner, method) => {
  const broken = vi.spyOn(owner, method).mockImplementation(() => {
    throw new Error('broken on purpose');
  });
  await rows('PRAGMA enable_profiling');
  // It has rounds enough for reports to be added up while it runs.
  const sql = `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 100)
    SELECT count(*) FROM r JOIN facts ON n = id`;
  expect(await rows(sql)).toEqual([['100']]);
  const { id } = last;
  expect(last.profile()).toBeUndefined();
  expect(broken).toHaveBeenCalled();
  await rows('PRAGMA disable_profiling');
  expect(await rows(`SELECT status FROM sys_query_history WHERE query_id = ${id}`)).toEqual([
    ['success'],
  ]);
});
