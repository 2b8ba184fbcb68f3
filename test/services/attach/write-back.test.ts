// INSERT into real PostgreSQL and MariaDB servers, whose own clients judge what arrived.

import pg from 'pg';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import {
  type Database,
  startMysqlDatabase,
  startPostgresDatabase,
} from '../../harness/databases.ts';
import { failureOf } from '../../harness/failure.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import { until } from '../../harness/processes.ts';
import { type Relay, type RelayOptions, startRelay } from '../../harness/relay.ts';

/** Far more than the buffers between a node and the database hold, in few rows. */
const MANY = 20_000;
const wide = (k = 'k') =>
  `INSERT INTO crm.wide SELECT ${k}, repeat('x', 2000) || k FROM range(${MANY}) r(k)`;

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ nodes: 2, slices: 1 });
  await cluster.rows(`CREATE TABLE spread DISTKEY (k) AS FROM range(${MANY}) r(k)`);
});
afterAll(() => cluster?.stop());

describe.each([
  ['PostgreSQL', startPostgresDatabase, 'SERIAL'],
  ['MariaDB', startMysqlDatabase, 'INT AUTO_INCREMENT'],
])('%s', (_, start, serial) => {
  let crm: Database;
  let relay: Relay;
  let observe: RelayOptions['observe'];

  /** Acts once, holding the connection, when the database has been sent a megabyte. */
  function midWrite(act: () => unknown) {
    let bytes = 0;
    observe = async (chunk) => {
      bytes += chunk.length;
      if (bytes < 2 ** 20) return;
      observe = undefined;
      await act();
    };
  }
  const wideRows = async () => (await crm.run('SELECT count(*), count(DISTINCT k) FROM wide'))[0];

  beforeAll(async () => {
    crm = await start();
    relay = await startRelay({
      target: () => crm.port,
      observe: (...seen) => observe?.(...seen),
    });
    await crm.run(`CREATE TABLE wide (k BIGINT, v TEXT);
      CREATE TABLE t (id ${serial} PRIMARY KEY, k INT NOT NULL DEFAULT 7, v VARCHAR(5) DEFAULT 'none',
        twice INT GENERATED ALWAYS AS (k * 2) STORED)`);
    await cluster.rows(`ATTACH OR REPLACE '${crm.url(relay.port)}?sslmode=disable' AS crm`);
  });
  beforeEach(async () => {
    observe = undefined;
    await crm.run('TRUNCATE wide; DELETE FROM t');
  });
  afterAll(() => Promise.all([relay?.stop(), crm?.stop()]));

  test.each([
    ["(k, v) VALUES (1, 'a''b'), (2.6, NULL)", ["1|a'b|2", '3||6']],
    ["(v) VALUES ('é😀')", ['7|é😀|14']],
    ['VALUES (DEFAULT, 4, DEFAULT, DEFAULT)', ['4|none|8']],
    ['DEFAULT VALUES', ['7|none|14']],
    ['(v, k) SELECT k, k FROM range(3) r(k) ORDER BY k DESC', ['2|2|4', '1|1|2', '0|0|0']],
    ["BY NAME SELECT 'x' AS v, '5' AS k", ['5|x|10']],
    ['(k) WITH c AS (SELECT 1 WHERE false) FROM c', []],
  ])('INSERT %s', async (rest, expected) => {
    const { rowsAffected } = await cluster.query(`INSERT INTO crm.${crm.schema}.t ${rest}`);
    const stored = await crm.run('SELECT k, v, twice FROM t ORDER BY id');
    expect([rowsAffected, stored.map((row) => row.join('|'))]).toEqual([expected.length, expected]);
  });

  test.each([
    ['(k) VALUES (1), (NULL)', '23502'],
    ["(v) VALUES ('a'), ('too long')", '22001'],
    ['(id) VALUES (1), (1)', '23505'],
    ['(k) VALUES (1), (DEFAULT)', '0A000'],
    ['(twice) VALUES (1)', '428C9'],
    ['(k) SELECT current_date', '42804'],
    ['(j) VALUES (1)', '42703'],
    ['(k) SELECT 1, 2', '42601'],
  ])('INSERT %s fails with %s, and leaves no row', async (rest, sqlState) => {
    expect((await failureOf(cluster.rows(`INSERT INTO crm.t ${rest}`))).sqlState).toBe(sqlState);
    expect(await crm.run('SELECT k FROM t')).toEqual([]);
  });

  test('a number with more digits than any type here has arrives whole', async () => {
    const number = `-${'12345'.repeat(6)}.${'67891'.repeat(4)}`;
    await crm.run('CREATE TABLE exact (n DECIMAL(50, 20))');
    await cluster.rows(`INSERT INTO crm.exact VALUES (${number})`);
    expect(await crm.run('SELECT n FROM exact')).toEqual([[number]]);
  });

  test('a table can be fed from itself', async () => {
    await crm.run('INSERT INTO t (k) VALUES (1), (2)');
    await cluster.rows('INSERT INTO crm.t (k) SELECT k + 10 FROM crm.t');
    expect((await crm.run('SELECT k FROM t ORDER BY k')).join()).toBe('1,2,11,12');
  });

  test('a PostgreSQL client can write with parameters, but not after BEGIN', async () => {
    const client = new pg.Client({ host: '127.0.0.1', port: cluster.pgPort, user: 'admin' });
    await client.connect();
    const insert = () => client.query('INSERT INTO crm.t (k, v) VALUES ($1, $2)', [3, 'p']);
    try {
      expect(await insert()).toMatchObject({ command: 'INSERT', rowCount: 1 });
      await client.query('BEGIN');
      await expect(insert()).rejects.toMatchObject({ code: '25001' });
      await client.query('ROLLBACK; SET default_transaction_read_only = on');
      await expect(insert()).rejects.toMatchObject({ code: '25006' });
    } finally {
      await client.end();
    }
    expect(await crm.run('SELECT k, v FROM t')).toEqual([['3', 'p']]);
  });

  test('EXPLAIN writes nothing, and ANALYZE writes and shows the sink', async () => {
    const insert = "INSERT INTO crm.wide SELECT k, 'abcdefghij' FROM range(5000) r(k)";
    const label = `Insert into crm.${crm.schema}.wide`;
    expect((await cluster.rows(`EXPLAIN ${insert}`))[0]).toEqual([label]);
    expect(await wideRows()).toEqual(['0', '0']);
    const [[json]] = await cluster.rows(`EXPLAIN (ANALYZE, FORMAT JSON) ${insert}`);
    const [sink, input] = JSON.parse(json).plans[0].steps;
    expect(sink).toMatchObject({ label, kind: 'write', actualRows: 5000, inputs: [input.id] });
    expect(sink.counters.RemoteBytesSent).toBeGreaterThan(50_000);
    for (const name of ['RemoteInserts', 'TupleConvertTime', 'ResultSendTime'])
      expect(sink.counters[name], name).toBeGreaterThan(0);
    expect(await wideRows()).toEqual(['5000', '5000']);
  });

  test('a query that fails at its last row leaves none', async () => {
    let hasWritten = false;
    midWrite(() => {
      hasWritten = true;
    });
    const { sqlState } = await failureOf(cluster.rows(wide(`1 / (k - ${MANY - 1})`)));
    expect([sqlState, hasWritten, await wideRows()]).toEqual(['22012', true, ['0', '0']]);
  });

  test('CANCEL leaves no row', async () => {
    const other = await cluster.connect();
    midWrite(async () => {
      const running =
        "SELECT query_id FROM sys_query_history WHERE query_type = 'INSERT' AND status = 'running'";
      await fetchAll(other, `CANCEL ${(await fetchAll(other, running)).rows[0][0]}`);
    });
    expect((await failureOf(cluster.rows(wide()))).sqlState).toBe('57014');
    expect(await wideRows()).toEqual(['0', '0']);
  });

  test('a connection cut in mid-write names the source, and leaves no row', async () => {
    midWrite(relay.reset);
    expect(await failureOf(cluster.rows(wide()))).toEqual({
      sqlState: '08006',
      text: expect.stringContaining('"crm"'),
    });
    expect(await wideRows()).toEqual(['0', '0']);
  });

  test('a connection cut at COMMIT says that the outcome is unknown, and is not retried', async () => {
    observe = (chunk, isReply, { notes }) => {
      if (chunk.includes('INSERT INTO')) notes.add('wrote');
      if (!isReply && notes.has('wrote') && chunk.includes('COMMIT')) notes.add('commits');
      if (isReply && notes.has('commits')) relay.reset();
    };
    const { sqlState, text } = await failureOf(cluster.rows('INSERT INTO crm.t (k) VALUES (1)'));
    expect([sqlState, text]).toEqual(['08007', expect.stringContaining('"crm"')]);
    expect(await crm.run('SELECT k FROM t')).toEqual([['1']]);
  });

  test('after a lost node, each row arrives once', async () => {
    const reruns = () => cluster.output().split('a query will run again').length;
    const before = reruns();
    await until(
      'both nodes are up',
      async () => (await cluster.rows('SELECT node FROM stv_slices')).length === 2,
    );
    midWrite(() => process.kill(nodesOf(cluster.pid)[0], 'SIGKILL'));
    const insert = "INSERT INTO crm.wide SELECT k, repeat('x', 2000) || k FROM spread";
    expect((await cluster.query(insert)).rowsAffected).toBe(MANY);
    expect([reruns() - before, await wideRows()]).toEqual([1, [`${MANY}`, `${MANY}`]]);
  });
});
