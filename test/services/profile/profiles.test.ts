import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../../leader/api/main.ts';
import { shoal } from '../../harness/cli.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { FlightClient } from '../../harness/flight.ts';
import { tempDir } from '../../harness/temp.ts';
import { bind, execute, fieldsOf, logIn, parse, query, SYNC } from '../postgres/wire.ts';

const JOINED = 'SELECT name, count(*) FROM facts JOIN kinds USING (kind) WHERE id < 600 GROUP BY 1';

const crashes = tempDir();
let cluster: TestCluster;

beforeAll(async () => {
  const NODE_OPTIONS = `--require ${JSON.stringify(resolve('test/harness/slice-crashes.cjs'))}`;
  const env = { NODE_OPTIONS, SLICE_CRASHES: crashes };
  cluster = await startCluster({ nodes: 2, slices: 1, env });
  await cluster.rows('CREATE TABLE facts AS SELECT n AS id, n % 5 AS kind FROM range(1000) t(n)');
  await cluster.rows("CREATE TABLE kinds AS SELECT n AS kind, 'k' || n AS name FROM range(3) t(n)");
});
afterAll(() => cluster?.stop());

const explain = async (rest: string) => (await cluster.rows(`EXPLAIN ${rest}`)).join('\n');
const profileOf = async (sql: string) => JSON.parse(await explain(`(ANALYZE, FORMAT JSON) ${sql}`));
const stepOf = ({ plans }, kind: string) => plans.at(-1).steps.find((step) => step.kind === kind);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

describe('EXPLAIN', () => {
  test('JSON has the steps with their rows, and phases that add up', async () => {
    const profile = await profileOf(JOINED);
    expect(profile).toMatchObject({ version: 1, status: 'success', rows: 3 });
    expect(sum(Object.values(profile.phases))).toBeCloseTo(profile.totalMs, 2);
    for (const phase of ['parse', 'bind', 'optimize', 'generate', 'compile', 'ship', 'execute']) {
      expect(profile.phases[phase], phase).toBeGreaterThan(0);
    }
    const [{ steps, segments, streams }] = profile.plans;
    // Three of five kinds, among 600 rows.
    const join = stepOf(profile, 'join');
    expect(join).toMatchObject({ actualRows: 360, estimatedRows: expect.any(Number) });
    expect(steps[join.join.build].exchange.rows).toBe(3);
    expect(new Set(segments.flatMap((segment) => segment.steps)).size).toBe(steps.length);
    for (const { slices, stream, inputRows, activeMs } of segments) {
      expect(sum(slices.map(({ rows }) => rows))).toBe(inputRows);
      expect(sum(slices.map((slice) => slice.activeMs))).toBeCloseTo(activeMs, 1);
      const { startMs, elapsedMs } = streams[stream];
      for (const slice of slices) {
        expect(slice.startMs).toBeGreaterThanOrEqual(startMs);
        expect(slice.endMs).toBeLessThanOrEqual(startMs + elapsedMs);
      }
    }
  });

  test('runs of one plan share a key and their code, whatever the literals', async () => {
    const [first, second, other] = [
      await profileOf("SELECT max(kind) FROM kinds WHERE kind < 2 AND name <> 'a'"),
      await profileOf("SELECT max(kind) FROM kinds WHERE kind < 1 AND name <> 'b'"),
      await profileOf("SELECT min(kind) FROM kinds WHERE kind < 1 AND name <> 'b'"),
    ];
    expect(second.planKey).toBe(first.planKey);
    expect(other.planKey).not.toBe(first.planKey);
    const [before, after] = [first, second].map(({ plans }) => plans[0].segments[0]);
    expect(before.codeOrigin).toBe('compiled');
    expect(before.compileMs).toBeGreaterThan(0);
    expect(after).toMatchObject({ codeOrigin: 'memory', compileMs: 0, codeKey: before.codeKey });
  });

  test('VERBOSE names every counter that the JSON has', async () => {
    await cluster.rows(JOINED);
    const text = await explain(`(ANALYZE, VERBOSE) ${JOINED}`);
    const [{ steps, segments }] = (await profileOf(JOINED)).plans;
    const names = [...steps, ...segments].flatMap(({ counters }) => Object.keys(counters));
    expect(names).toContain('BuildRows');
    // A wait is counted only in a run that has one.
    for (const name of names.filter((each) => !/Wait|Blocked/.test(each))) {
      expect(text).toContain(`${name}: `);
    }
    expect(text).toMatch(/node \d slice 0: \d+ rows/);
    expect(await explain(`ANALYZE ${JOINED}`)).not.toContain('BuildRows');
  });

  test.each([
    ['ANALYZE VERBOSE', /actual rows=1\) {2}\[step 0]/],
    ['(analyse on, verbose 0, costs off, buffers)', /actual rows=1\)\n/],
    ["(FORMAT 'json', ANALYZE true)", /"status":"success"/],
    ['(ANALYZE false, FORMAT JSON)', /"status":"planned"/],
    ['(FORMAT TEXT)', /^Project {2}\(rows=1\)\n/],
  ])('%s is understood', async (options, pattern) => {
    expect(await explain(`${options} SELECT 1`)).toMatch(pattern);
  });

  test('JSON without ANALYZE runs nothing', async () => {
    const planned = JSON.parse(await explain('(FORMAT JSON) DELETE FROM facts WHERE 1 / kind > 0'));
    expect(stepOf(planned, 'scan')).toMatchObject({ estimatedRows: 1000 });
    expect(stepOf(planned, 'scan')).not.toHaveProperty('actualRows');
    expect(JSON.parse(await explain('(FORMAT JSON) DELETE FROM facts')).plans).toEqual([]);
    expect(await cluster.rows('SELECT count(*) FROM facts')).toEqual([['1000']]);
  });

  test('the steps above a scan that skipped everything gave no rows', async () => {
    const profile = await profileOf('SELECT kind, max(id) FROM facts WHERE id > 5000 GROUP BY 1');
    const { steps } = profile.plans[0];
    expect(steps.map(({ kind }) => kind)).toContain('filter');
    expect(steps.map(({ actualRows }) => actualRows)).toEqual(steps.map(() => 0));
  });

  test('a write tells its rows and its commit', async () => {
    const profile = await profileOf('CREATE TABLE copied AS SELECT * FROM facts WHERE kind = 0');
    expect([profile.rows, stepOf(profile, 'write').actualRows]).toEqual([200, 200]);
    expect(profile.phases.commit).toBeGreaterThan(0);
  });

  test('an adapted plan keeps the work that it then did without', async () => {
    const text = await explain(`ANALYZE SELECT count(*) FROM range(10000000) t(n)
      JOIN (SELECT id FROM facts WHERE (id + kind) % 2 = 5) f ON n = id`);
    expect(text).toMatch(/final plan does not read.*Scan facts +\(rows=1000, actual rows=1000\)/s);
    expect(text).toContain('Adapted after stream 0');
  });

  test('a rerun after a fault is a plan of its own', async () => {
    writeFileSync(join(crashes, 'once'), '');
    const profile = await profileOf('SELECT sum(id) FROM facts');
    expect(profile.plans.map(({ fault }) => fault)).toEqual([expect.any(String), undefined]);
    expect(stepOf(profile, 'scan').actualRows).toBe(1000);
    const ids = profile.plans.flatMap(({ steps }) => steps.map(({ id }) => id));
    expect(new Set(ids).size).toBe(ids.length);
  });
});

describe('the size of a profile', () => {
  const many = (count: number, item: (at: number) => string) =>
    Array.from({ length: count }, (_, at) => item(at));
  const sizeOf = async (sql: string) => JSON.stringify(await profileOf(sql)).length;

  test('does not grow with literals', async () => {
    const list = many(5000, (at) => `'name ${at}'`);
    const long = `'${'x'.repeat(200_000)}'`;
    const sql = `SELECT name || ${long} FROM kinds WHERE name IN (${list})`;
    expect(await sizeOf(sql)).toBeLessThan(15_000);
  });

  test('nor with the rounds of a recursion', async () => {
    const profile = await profileOf(`WITH RECURSIVE r(n) AS (
      SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 500) SELECT count(*) FROM r`);
    expect(stepOf(profile, 'recursive').actualRows).toBe(500);
    expect(profile.plans[0].segments.map(({ runs }) => runs)).toContain(500);
    expect(JSON.stringify(profile).length).toBeLessThan(6000);
  });

  test('has a limit of steps, which EXPLAIN without ANALYZE lacks', async () => {
    const sql = many(600, (at) => `SELECT ${at}`).join(' UNION ALL ');
    const { plans, omitted } = await profileOf(sql);
    expect([plans[0].steps.length, plans[0].segments.length]).toEqual([1000, 500]);
    expect(omitted).toEqual({ steps: 201, segments: 100 });
    expect((await explain(sql)).match(/Values/g)).toHaveLength(600);
  });
});

test('a profile keeps no credential that a literal holds', async () => {
  const profile = await profileOf(`SELECT name || 'CREATE USER u PASSWORD ''hunter2''' FROM kinds
    WHERE name <> 'https://me:hunter2@127.0.0.1/f?signature=hunter2'`);
  expect(stepOf(profile, 'filter').details.join()).toContain('127.0.0.1/f');
  expect(JSON.stringify(profile)).not.toContain('hunter2');
});

describe('enable_profiling', () => {
  test("sends PostgreSQL's clients a notice after the rows", async () => {
    const wire = await logIn(cluster.pgPort);
    const types = async (...messages: Uint8Array[]) =>
      (await wire.ask(...messages)).map((reply) => reply[0]).join('');
    expect(await types(query("PRAGMA enable_profiling = 'json'"))).toBe('CZ');
    wire.send(query('SELECT * FROM kinds'));
    const replies = await wire.until();
    expect(replies.map(({ type }) => type).join('')).toBe('TDDDNCZ');
    expect(JSON.parse(fieldsOf(replies[4]).M)).toMatchObject({ status: 'success', rows: 3 });
    const inParts = [parse('SELECT * FROM kinds'), bind(), execute('', 2), execute('', 2), SYNC];
    expect(await types(...inParts)).toBe('12DDsDNCZ');
    expect(await types(query('EXPLAIN (FORMAT JSON) SELECT 1'))).toBe('TDCZ');
    expect(await types(query('PRAGMA disable_profiling; SELECT 1'))).toBe('CTDCZ');
    wire.socket.destroy();
  });

  test("sends a failed, a stopped and a cursor's query's too", async () => {
    const wire = await logIn(cluster.pgPort);
    async function shown(sql: string) {
      wire.send(query(sql));
      const replies = await wire.until();
      const notice = replies.find(({ type }) => type === 'N');
      return [replies.map(({ type }) => type).join(''), JSON.parse(fieldsOf(notice).M)];
    }
    await wire.ask(query("PRAGMA enable_profiling = 'json'"));
    const failed = { status: 'failed', error: 'division by zero' };
    expect(await shown('SELECT sum(1 / kind) FROM facts')).toMatchObject(['TNEZ', failed]);
    expect(await shown('DELETE FROM facts WHERE 1 / kind > 1')).toMatchObject(['NEZ', failed]);
    expect(
      await shown('BEGIN; DECLARE c CURSOR FOR SELECT * FROM kinds; FETCH ALL c; COMMIT'),
    ).toMatchObject(['CCTDDDNCCZ', { status: 'success', rows: 3 }]);
    await wire.ask(query('SET statement_timeout = 500'));
    expect(await shown('SELECT max(n % 7) FROM range(1000000000000) t(n)')).toMatchObject([
      'TNEZ',
      { status: 'canceled' },
    ]);
    wire.socket.destroy();
  });

  test('sends Flight metadata, with no rows', async () => {
    const client = new FlightClient(cluster.address);
    client.headers.set('authorization', `Basic ${btoa('admin:')}`);
    client.headers.set('authorization', (await client.handshake()).get('authorization')[0]);
    await client.update('SET enable_profiling = query_tree');
    const messages = await client.messages(
      await client.ticketFor('SELECT name, [kind] FROM kinds'),
    );
    expect(`${Buffer.from(messages.at(-1).appMetadata)}`).toContain('Execution: 3 rows');
    expect(await client.execute(await client.prepare('SELECT 1'))).toEqual([['1']]);
    client.close();
  });

  test("is in the API's result, for a write too", async () => {
    const db = await connect(cluster.address);
    expect(await db.query('SELECT 1')).not.toHaveProperty('profile');
    await db.query('PRAGMA enable_profiling');
    const written = await db.query('CREATE TEMP TABLE few AS SELECT * FROM kinds');
    expect(written).toMatchObject({ rowsAffected: 3, profile: expect.stringMatching(/^Insert/) });
    await db.close();
  });

  test('goes to standard error in shoal sql', async () => {
    const script = "PRAGMA enable_profiling('json'); SELECT count(*) AS n FROM kinds";
    const args = ['sql', '--connect', cluster.address, '--format', 'csv', '-c', script];
    const { stdout, stderr } = await shoal(args);
    expect(stdout).toBe('n\n3\n');
    expect(JSON.parse(stderr).sql).toBe('SELECT count(*) AS n FROM kinds');
  });

  test('and comes before the error of a query that fails', async () => {
    const script = 'PRAGMA enable_profiling; SELECT sum(1 / kind) FROM facts';
    const { stderr } = await shoal(['sql', '--connect', cluster.address, '-c', script]);
    expect(stderr).toMatch(/Scan facts.*Execution: failed after .*division by zero/s);
  });

  test('refuses other formats', async () => {
    const refused = fetchAll(await cluster.connect(), "PRAGMA enable_profiling = 'xml'");
    await expect(refused).rejects.toThrow('query_tree, json or off');
  });
});
