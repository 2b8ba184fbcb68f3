import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { spawnShoal } from '../../harness/cli.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { tempDir } from '../../harness/temp.ts';

const data = tempDir();
let leaders: TestCluster[];
beforeAll(async () => {
  const options = { nodes: 1, slices: 2, args: ['--data', data] };
  leaders = await Promise.all([startCluster(options), startCluster(options)]);
});
afterAll(() => Promise.all(leaders.map((leader) => leader.stop())));

/** Runs statements in a session of its own, and gives the rows of the last as text. */
async function session(leader = 0) {
  const connection = await leaders[leader].connect();
  async function run(script: string) {
    let rows = [];
    for (const sql of script.split(';')) ({ rows } = await fetchAll(connection, sql));
    return rows.join(' ');
  }
  return Object.assign(run, { connection });
}

const stateOf = (statement: Promise<unknown>) =>
  statement.then(
    () => 'ok',
    (error) => error.sqlState,
  );
const isWaiting = async (statement: Promise<unknown>) =>
  (await Promise.race([stateOf(statement), sleep(150, 'waiting')])) === 'waiting';

describe.each([
  ['one leader', 0],
  ['two leaders', 1],
])('on %s', (_, other) => {
  let count = 0;
  async function pair() {
    const [a, b] = [await session(), await session(other)];
    const schema = `s${other}_${++count}`;
    await a(`CREATE SCHEMA ${schema}; CREATE SCHEMA ${schema}_empty; SET search_path = ${schema};
      CREATE TABLE t AS SELECT 1 AS k, 0 AS v; CREATE TABLE u (k INT)`);
    await b(`SET search_path = ${schema}`);
    return { a, b, spelled: (sql: string) => sql.replace('$empty', `${schema}_empty`) };
  }

  test('a transaction keeps its snapshot, and is seen whole or not at all', async () => {
    const { a, b } = await pair();
    const counts = 'SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM u)';
    expect(await a(`BEGIN; ${counts}`)).toBe('1,0');
    await b('BEGIN; INSERT INTO t VALUES (2, 0); INSERT INTO u VALUES (1)');
    expect(await a(counts)).toBe('1,0');
    await b('COMMIT; DROP TABLE u');
    expect(await a(counts)).toBe('1,0');
    expect(await a('COMMIT; SELECT count(*) FROM t')).toBe('2');
    expect(await stateOf(a('FROM u'))).toBe('42P01');
  });

  test.each([
    ['INSERT INTO t VALUES (2, 0)', 'INSERT INTO t VALUES (3, 0)', 'ok'],
    ['ALTER TABLE t ADD c INT', 'DROP TABLE u', 'ok'],
    ['CREATE TABLE x (k INT)', 'CREATE TABLE y (k INT)', 'ok'],
    ['CREATE VIEW x AS FROM t', 'INSERT INTO t VALUES (3, 0)', 'ok'],
    ['UPDATE t SET v = 1', 'DELETE FROM t WHERE k = 1', '40001'],
    ['CREATE TABLE x (k INT)', 'CREATE VIEW x AS SELECT 1', '40001'],
    ['CREATE TABLE x (k INT)', 'ALTER TABLE t RENAME TO x', '40001'],
    ['ALTER TABLE t DROP v', 'INSERT INTO t VALUES (3, 0)', '40001'],
    ['DROP TABLE t', 'INSERT INTO t VALUES (3, 0)', '40001'],
    ['CREATE VIEW x AS FROM t', 'DROP TABLE t', '40001'],
    ['CREATE TABLE $empty.x (k INT)', 'DROP SCHEMA $empty', '40001'],
  ])('%s against %s: %s, in either order', async (one, two, outcome) => {
    for (const [first, second] of [
      [one, two],
      [two, one],
    ]) {
      const { a, b, spelled } = await pair();
      await a(`BEGIN; ${spelled(first)}`);
      await b(`BEGIN; ${spelled(second)}`);
      await a('COMMIT');
      expect(await stateOf(b('COMMIT')), `${second} commits second`).toBe(outcome);
      expect(await b('SELECT 1')).toBe('1');
    }
  });

  test('many appends at once all commit, with identities of their own', async () => {
    const table = `public.numbered${other}`;
    const sessions = await Promise.all([0, 1, 2, 3, 4, 5].map((at) => session((at % 2) * other)));
    await sessions[0](`CREATE TABLE ${table} (id BIGINT IDENTITY(1, 1), k INT)`);
    const script = Array(4).fill(`INSERT INTO ${table} (k) VALUES (1), (2)`).join(';');
    await Promise.all(sessions.map((run) => run(script)));
    const summary = `SELECT count(*), count(DISTINCT id), max(id) FROM ${table}`;
    expect(await sessions[1](summary)).toBe('48,48,48');
  });
});

describe('locks', () => {
  async function overTables(name: string) {
    const sessions = await Promise.all([session(), session(), session()]);
    await sessions[0](`CREATE SCHEMA ${name}`);
    await Promise.all(sessions.map((run) => run(`SET search_path = ${name}`)));
    await sessions[0]('CREATE TABLE t AS SELECT 0 AS v; CREATE TABLE u AS SELECT 0 AS v');
    return sessions;
  }

  test('updates under LOCK never fail to serialise', async () => {
    const sessions = await overTables('counter');
    const script = Array(3).fill('BEGIN; LOCK t; UPDATE t SET v = v + 1; COMMIT').join(';');
    await Promise.all(sessions.map((run) => run(script)));
    expect(await sessions[0]('FROM t')).toBe('9');
  });

  test('LOCK waits for a writer, and a writer for LOCK; a reader for neither', async () => {
    const [a, b, c] = await overTables('waits');
    await a('BEGIN; UPDATE t SET v = 1');
    const locking = b('BEGIN; LOCK TABLE t IN EXCLUSIVE MODE');
    expect(await isWaiting(locking)).toBe(true);
    await a('COMMIT');
    await locking;
    const writing = a('UPDATE t SET v = v * 10');
    expect(await isWaiting(writing)).toBe(true);
    expect(await c('FROM t')).toBe('1');
    expect(await stateOf(c('BEGIN; LOCK t NOWAIT'))).toBe('55P03');
    await b('UPDATE t SET v = v + 1; COMMIT');
    await writing;
    expect(await a('FROM t')).toBe('20');
  });

  test('a deadlock fails one transaction, and frees the other at once', async () => {
    const [a, b] = await overTables('deadlock');
    await a('BEGIN; LOCK t');
    await b('BEGIN; LOCK u');
    const waiting = a('LOCK u');
    expect(await isWaiting(waiting)).toBe(true);
    expect(await stateOf(b('INSERT INTO t VALUES (1)'))).toBe('40P01');
    await waiting;
    expect(await stateOf(b('SELECT 1'))).toBe('25P02');
  });

  test('a wait can be cancelled, and ROLLBACK TO frees a lock', async () => {
    const [a, b, c] = await overTables('cancel');
    await a('BEGIN; SAVEPOINT s; LOCK t');
    await b('BEGIN');
    expect(await stateOf(b.connection.query('LOCK t', [], AbortSignal.timeout(100)))).toBe('57014');
    expect(await stateOf(b('SELECT 1'))).toBe('25P02');
    await a('ROLLBACK TO s');
    expect(await stateOf(c('BEGIN; LOCK t NOWAIT'))).toBe('ok');
  });

  test('a client that is killed leaves no change, lock or temporary file', async () => {
    const [a] = await overTables('killed');
    await a('BEGIN; LOCK u');
    const script = `SET search_path = killed; CREATE TEMP TABLE mine AS SELECT 1 AS k;
      BEGIN; LOCK t; UPDATE t SET v = 1; SELECT 'holding' AS state; LOCK u`;
    const client = spawnShoal(['sql', '--connect', leaders[0].address, '-c', script]);
    await new Promise((printed) => client.stdout.once('data', printed));
    expect(readdirSync(`${data}/temp`)).toHaveLength(1);
    client.kill('SIGKILL');
    await vi.waitFor(() => expect(readdirSync(`${data}/temp`)).toEqual([]), 5000);
    expect(await a('LOCK t NOWAIT; FROM t')).toBe('0');
  });
});

test('temporary tables are private, and their files go with a rollback or the session', async () => {
  const [a, b] = [await session(), await session()];
  await a('CREATE TEMP TABLE kept AS SELECT 1 AS k; BEGIN; CREATE TEMP TABLE undone AS FROM kept');
  expect(await stateOf(b('FROM kept'))).toBe('42P01');
  expect(readdirSync(`${data}/temp`)).toHaveLength(2);
  expect(await a('DROP TABLE kept; ROLLBACK; FROM kept')).toBe('1');
  expect(readdirSync(`${data}/temp`)).toHaveLength(1);
  await a.connection.close();
  expect(readdirSync(`${data}/temp`)).toEqual([]);
});
