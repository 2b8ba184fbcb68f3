// What the PostgreSQL port does about slow, lost, faulty and unwelcome clients.

import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { makeCertificates } from '../../harness/certificates.ts';
import { shoal } from '../../harness/cli.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { psql } from '../../harness/postgres-clients.ts';
import { tempDir } from '../../harness/temp.ts';
import {
  bind,
  COPY_DONE,
  cancelRequest,
  copyData,
  describe as describeMessage,
  dial,
  execute,
  int32,
  logIn,
  message,
  parse,
  query,
  SSL_REQUEST,
  SYNC,
  startup,
  summary,
} from './wire.ts';

const ENDLESS = 'SELECT sum(n % 7) FROM generate_series(1, 1000000000000) AS s(n)';
const FLOOD = "SELECT n, repeat('x', 1000) FROM generate_series(1, 1000000000) AS s(n)";
const ANSWER = ['T one:23:4:-1:0', 'D 1', 'C SELECT 1', 'Z I'];
const ASK = query('SELECT 1 AS one');
const eventually = { timeout: 30_000, interval: 20 };

/** All that the server says to these bytes before it hangs up. */
async function refusal(wire: Awaited<ReturnType<typeof dial>>, ...bytes: Uint8Array[]) {
  wire.send(...bytes);
  const replies = await wire.until('');
  wire.socket.destroy();
  return replies.map(summary);
}

describe('an open server', () => {
  const data = tempDir();
  let cluster: TestCluster;
  let port: number;
  beforeAll(async () => {
    cluster = await startCluster({
      nodes: 2,
      slices: 1,
      args: ['--data', data, '--drain-timeout', '0'],
    });
    port = cluster.pgPort;
  });
  afterAll(() => cluster.stop());

  test('statement_timeout stops while a portal is suspended, and starts again with it', async () => {
    const [wire, clock] = await Promise.all([logIn(port), logIn(port)]);
    // Its first rows come at once, and its last never.
    const sql =
      'SELECT n FROM generate_series(1, 1000000000000) AS s(n) WHERE n % 1000000000000 < 20000';
    const timeout = 'SET statement_timeout = 800';
    const start = [parse(sql), bind([], { portal: 'p' }), execute('p', 1), SYNC];
    // Compiled before the clock runs.
    await wire.ask(...start);
    await wire.ask(query(`BEGIN; ${timeout}`));
    await wire.ask(...start);
    expect((await clock.ask(query(`${timeout}; ${ENDLESS}`))).join()).toContain('57014');
    expect((await wire.ask(execute('p', 1), SYNC)).slice(1)).toEqual(['s', 'Z T']);
    expect((await wire.ask(execute('p'), SYNC)).at(-2)).toContain('57014');
    for (const each of [wire, clock]) each.socket.destroy();
  });

  async function latest(session: number) {
    const sql = `SELECT status, returned_rows FROM sys_query_history WHERE session_id = ${session} ORDER BY query_id DESC`;
    const [[status, rows] = []] = await cluster.rows(sql);
    return { status, rows: Number(rows) };
  }
  const statusOf = (session: number) =>
    expect.poll(async () => (await latest(session)).status, eventually);

  async function expectHealthy() {
    const wire = await logIn(port, { user: 'anyone', database: 'anything' });
    expect(await wire.ask(ASK)).toEqual(ANSWER);
    wire.socket.destroy();
    // A bug would have left its trace.
    expect(cluster.output()).toMatch(/^ready [^\n]*\n$/);
  }

  test('a cancel request with the right key stops the query, and the session goes on', async () => {
    const wire = await logIn(port);
    wire.send(query(`BEGIN; ${ENDLESS}`));
    await statusOf(wire.id).toBe('running');
    const wrongKey = Buffer.concat([int32(wire.id), int32(~wire.key.readInt32BE(4))]);
    expect(await refusal(await dial(port), cancelRequest(wrongKey))).toEqual([]);
    await statusOf(wire.id).toBe('running');
    await refusal(await dial(port), cancelRequest(wire.key));
    expect((await wire.ask()).slice(-2)).toEqual(['E ERROR 57014', 'Z E']);
    await wire.ask(query('ROLLBACK'));
    await refusal(await dial(port), cancelRequest(wire.key));
    expect(await wire.ask(ASK)).toEqual(ANSWER);
    wire.socket.destroy();
  });

  test('a cancel request stops a FETCH', async () => {
    const wire = await logIn(port);
    await wire.ask(query(`DECLARE c CURSOR WITH HOLD FOR ${ENDLESS}`));
    wire.send(query('FETCH c'));
    const running = `SELECT count(*) FROM sys_query_history WHERE session_id = ${wire.id} AND query_text = 'FETCH c'`;
    await expect.poll(() => cluster.rows(running), eventually).toEqual([['1']]);
    await refusal(await dial(port), cancelRequest(wire.key));
    expect((await wire.ask()).slice(-2)).toEqual(['E ERROR 57014', 'Z I']);
    expect(await wire.ask(query('FETCH c'))).toEqual(['E ERROR 34000', 'Z I']);
    wire.socket.destroy();
  });

  test('a client that goes away stops its query, and frees its locks', async () => {
    await cluster.query('CREATE TABLE locked (a integer)');
    const wire = await logIn(port);
    await wire.ask(query('BEGIN; LOCK locked; INSERT INTO locked VALUES (1)'));
    wire.send(query(ENDLESS));
    await statusOf(wire.id).toBe('running');
    wire.socket.destroy();
    await statusOf(wire.id).toBe('canceled');
    await cluster.query('INSERT INTO locked VALUES (2)');
    expect(await cluster.rows('SELECT a FROM locked')).toEqual([['2']]);
  });

  test('a query waits for a client that does not read, and can be canceled meanwhile', async () => {
    const wire = await logIn(port);
    wire.send(query(FLOOD));
    await wire.until('D');
    let before = -1;
    const hasStalled = async () => {
      const [earlier, { rows }] = [before, await latest(wire.id)];
      before = rows;
      return rows === earlier;
    };
    await expect.poll(hasStalled, { ...eventually, interval: 200 }).toBe(true);
    expect(before).toBeLessThan(100_000);
    await refusal(await dial(port), cancelRequest(wire.key));
    expect((await wire.until()).slice(-2).map(summary)).toEqual(['E ERROR 57014', 'Z I']);
    wire.socket.destroy();
  });

  test('a portal that is left unread stops at the end of its transaction', async () => {
    const wire = await logIn(port);
    expect((await wire.ask(parse(FLOOD), bind(), execute('', 1), SYNC)).slice(-2)).toEqual([
      's',
      'Z I',
    ]);
    await statusOf(wire.id).toBe('canceled');
    wire.socket.destroy();
  });

  test('a COPY that is cut off loads nothing, and leaves no file', async () => {
    await cluster.query('CREATE TABLE loaded (a integer)');
    const wire = await logIn(port);
    wire.send(query('COPY loaded FROM STDIN'), copyData('1\n'.repeat(2 ** 20)));
    const files = () =>
      readdirSync(data, { recursive: true }).filter((path) =>
        String(path).startsWith(join('temp', '/')),
      );
    await expect.poll(files, eventually).not.toEqual([]);
    wire.socket.destroy();
    await expect.poll(files, eventually).toEqual([]);
    expect(await cluster.rows('SELECT count(*) FROM loaded')).toEqual([['0']]);
  });

  test('COPY FROM STDIN takes Parquet, and is refused to a client that has no STDIN', async () => {
    const file = join(tempDir(), 'rows.parquet');
    await cluster.query(`COPY (SELECT 1 AS a UNION ALL SELECT 2) TO '${file}'`);
    await cluster.query('CREATE TABLE packed (a integer)');
    const wire = await logIn(port);
    const copy = 'COPY packed FROM STDIN (FORMAT parquet)';
    expect(await wire.ask(query(copy), copyData(readFileSync(file)), COPY_DONE)).toContain(
      'C COPY 2',
    );
    wire.socket.destroy();
    await expect(cluster.query(copy)).rejects.toMatchObject({ sqlState: '0A000' });
    await expect(cluster.query('COPY packed TO STDOUT')).rejects.toMatchObject({
      sqlState: '0A000',
    });
  });

  test('a prepared statement may take the name of a file, on which its columns depend', async () => {
    const file = join(tempDir(), 'données.parquet');
    await cluster.query(`COPY (SELECT 1 AS one) TO '${file}'`);
    const wire = await logIn(port);
    expect(await wire.ask(parse('SELECT * FROM read_parquet($1)', 's'), SYNC)).toEqual([
      '1',
      'Z I',
    ]);
    const replies = await wire.ask(
      bind([file], { statement: 's' }),
      describeMessage('P'),
      execute(),
      SYNC,
    );
    expect(replies).toEqual(['2', ...ANSWER]);
    wire.socket.destroy();
  });

  test.each([
    ['a request for a web page', Buffer.from('GET / HTTP/1.1\r\n\r\n'), '54000'],
    ['a startup packet that is too large', int32(10_005), '54000'],
    ['a negative length', int32(-1), '08P01'],
    ['a packet with no version', int32(4), '08P01'],
    ['a name with no end', message('', int32(3 << 16), Buffer.from('user')), '08P01'],
    ['protocol 2', startup({}, 2 << 16), '0A000'],
    ['an encoding that is not UTF-8', startup({ client_encoding: 'LATIN1' }), '0A000'],
  ])('before login, %s is refused', async (_, bytes, state) => {
    expect(await refusal(await dial(port), bytes)).toEqual([`E FATAL ${state}`]);
    await expectHealthy();
  });

  test.each([
    ['an unknown type', message('?'), '08P01'],
    ['a length under four', Buffer.concat([Buffer.from('Q'), int32(3)]), '08P01'],
    ['a query that is too large', Buffer.concat([Buffer.from('Q'), int32(2 ** 26 + 5)]), '54000'],
    ['a Sync that is too large', Buffer.concat([Buffer.from('S'), int32(10_005)]), '54000'],
  ])('after login, %s is refused', async (_, bytes, state) => {
    expect(await refusal(await logIn(port), bytes)).toEqual([`E FATAL ${state}`]);
    await expectHealthy();
  });

  test('messages may arrive a byte at a time', async () => {
    const wire = await dial(port);
    wire.send(SSL_REQUEST);
    expect(String(await wire.take(1))).toBe('N');
    for (const byte of Buffer.concat([startup(), ASK])) {
      await new Promise((resolve) => wire.socket.write(Buffer.of(byte), resolve));
    }
    await wire.until();
    expect(await wire.ask()).toEqual(ANSWER);
    wire.socket.destroy();
  });

  test('damaged messages and values get errors of their own, never internal ones', async () => {
    const wire = await logIn(port);
    const oids = [
      16, 17, 20, 21, 25, 700, 1082, 1083, 1114, 1184, 1186, 1700, 2950, 3802, 1007, 1231,
    ];
    const anyBytes = fc.oneof(
      ...[2, 4, 8, 10, 16, 20].map((length) =>
        fc.uint8Array({ minLength: length, maxLength: length }),
      ),
      fc
        .array(fc.constantFrom(-1, 0, 1, 2, 4, 23), { maxLength: 8 })
        .map((words) => Buffer.concat(words.map(int32))),
      fc.string({ unit: fc.constantFrom(...'{}",\\x01 -e') }),
    );
    const damage = fc.option(fc.tuple(fc.nat(), fc.nat(255)), { freq: 2 });
    const survives = async (
      oid: number,
      value: Uint8Array | string,
      change: [number, number] | null,
    ) => {
      const bound = bind([value], { results: [1] });
      // Past the header, so that the server can still find the Sync.
      if (change) bound[5 + (change[0] % (bound.length - 5))] = change[1];
      const replies = await wire.ask(
        parse('SELECT $1', '', [oid]),
        bound,
        describeMessage('P'),
        execute(),
        SYNC,
      );
      expect(replies.at(-1)).toBe('Z I');
      expect(replies).not.toContain('E ERROR XX000');
    };
    const numRuns = 300 * Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
    await fc.assert(fc.asyncProperty(fc.constantFrom(...oids), anyBytes, damage, survives), {
      seed: 1,
      numRuns,
    });
    wire.socket.destroy();
    await expectHealthy();
  });

  test('a client is told when the server stops', async () => {
    const wire = await logIn(port);
    wire.send(query(ENDLESS));
    await statusOf(wire.id).toBe('running');
    await cluster.stop();
    expect((await refusal(wire)).at(-1)).toBe('E FATAL 57P01');
  });
});

describe('a server with a password and TLS', () => {
  const LIMIT = 8;
  let cluster: TestCluster;
  let authority: string;
  beforeAll(async () => {
    const { flags, ca } = makeCertificates(tempDir());
    authority = ca;
    const args = [...flags, '--max-connections', `${LIMIT}`];
    cluster = await startCluster({
      nodes: 1,
      slices: 1,
      args,
      env: { SHOAL_ADMIN_PASSWORD: 'open sésame' },
    });
  });
  afterAll(() => cluster.stop());

  function asUser(
    PGUSER: string,
    PGPASSWORD: string,
    sql: string,
    { PGSSLMODE = 'verify-full', input = '' } = {},
  ) {
    const env = { PGUSER, PGPASSWORD, PGSSLMODE, PGSSLROOTCERT: authority };
    return psql(cluster.pgPort, ['-At', '-v', 'ON_ERROR_STOP=1', '-c', sql], { env, input });
  }
  const asAdmin = (sql: string) => asUser('admin', 'open sésame', sql);

  test('lets in the right password alone, and only over TLS', async () => {
    expect(await asAdmin('SELECT current_user')).toEqual({
      status: 0,
      stdout: 'admin\n',
      stderr: '',
    });
    for (const user of ['admin', 'nobody']) {
      const { stderr } = await asUser(user, 'open barley', 'SELECT 1');
      expect(stderr).toContain(`password authentication failed for user "${user}"`);
    }
    const plain = await asUser('admin', 'open sésame', 'SELECT 1', { PGSSLMODE: 'disable' });
    expect(plain.stderr).toContain('only TLS');
  });

  test('COPY FROM STDIN needs INSERT on the table, and no right to name files', async () => {
    await asAdmin("CREATE USER ann PASSWORD 'annAnn123'; CREATE TABLE t (a integer)");
    const asAnn = (sql: string) => asUser('ann', 'annAnn123', sql, { input: '1\n2\n' });
    expect((await asAnn('COPY t FROM STDIN')).stderr).toContain('permission denied for table t');
    await asAdmin('GRANT INSERT ON t TO ann');
    expect(await asAnn('COPY t FROM STDIN')).toMatchObject({ stdout: 'COPY 2\n', stderr: '' });
    expect((await asAnn('COPY t TO STDOUT')).stderr).toContain('permission denied for table t');
  });

  test('refuses plain bytes after the request for TLS, and anything but a password before login', async () => {
    expect(await refusal(await dial(cluster.pgPort), SSL_REQUEST, startup())).toEqual([
      'E FATAL 08P01',
    ]);
    const sasl = (...parts: (string | Uint8Array)[]) => message('p', ...parts);
    for (const [bytes, state] of [
      [ASK, '08P01'],
      [sasl('PLAIN', int32(0)), '08P01'],
      [sasl('SCRAM-SHA-256', int32(3), Buffer.from('n,,')), '08P01'],
      [sasl(Buffer.alloc(10_001)), '54000'],
    ] as const) {
      const wire = await dial(cluster.pgPort, readFileSync(authority));
      expect((await refusal(wire, startup(), bytes)).slice(1)).toEqual([`E FATAL ${state}`]);
    }
    const garbled = await dial(cluster.pgPort);
    garbled.send(SSL_REQUEST);
    expect(String(await garbled.take(1))).toBe('S');
    await refusal(garbled, Buffer.alloc(100, 'no handshake'));
    expect((await asAdmin('SELECT 1')).stdout).toBe('1\n');
  });

  test('counts connections that have not logged in, and has room again when they go', async () => {
    const idle = await Promise.all(Array.from({ length: LIMIT }, () => dial(cluster.pgPort)));
    expect(await refusal(await dial(cluster.pgPort), startup())).toEqual(['E FATAL 53300']);
    for (const { socket } of idle) socket.destroy();
    await expect.poll(async () => (await asAdmin('SELECT 1')).stdout, eventually).toBe('1\n');
    // Those that ended well, over TLS, must not keep their places either.
    for (let round = 0; round < LIMIT; round++)
      expect((await asAdmin('SELECT 1')).stdout).toBe('1\n');
  });
});

test('a --pg-port that is taken is an error, and default ports that are taken are done without', async () => {
  const taken = createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const serve = () => ['serve', '--nodes', '0', '--port', '0', '--data', tempDir()];
  const [refused, ...daemons] = await Promise.all([
    shoal([...serve(), '--pg-port', `${(taken.address() as { port: number }).port}`]),
    startDaemon(serve()),
    startDaemon(serve()),
  ]);
  taken.close();
  for (const { child } of daemons) child.kill();
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('already in use') });
  for (const { address, ended } of daemons) {
    expect(address).toMatch(/^127\.0\.0\.1:\d+$/);
    expect(await ended).toEqual({ status: 0, stderr: '' });
  }
});
