import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { makeCertificates } from '../../harness/certificates.ts';
import { failureOf } from '../../harness/failure.ts';
import { until } from '../../harness/processes.ts';
import { type RelayOptions, startRelay } from '../../harness/relay.ts';
import { isSampled } from '../../harness/sample.ts';
import { tempDir } from '../../harness/temp.ts';
import { connected, PASSWORD, type Server } from './servers.ts';

const SQL = {
  postgres: {
    endless: "SELECT generate_series(1, 2000000000), repeat('x', 1000)",
    sleep: (seconds: number) => `SELECT pg_sleep(${seconds})`,
    running: `SELECT 1 FROM pg_stat_activity
      WHERE state = 'active' AND application_name = 'shoal' AND query ~ 'sleep|repeat'`,
    encrypted: 'SELECT 1 FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl',
  },
  mysql: {
    endless: "SELECT seq, repeat('x', 1000) FROM seq_1_to_2000000000",
    sleep: (seconds: number) => `SELECT sleep(${seconds})`,
    running: "SELECT 1 FROM information_schema.processlist WHERE command = 'Execute'",
    encrypted: `SELECT 1 FROM information_schema.session_status
      WHERE variable_name = 'ssl_cipher' AND variable_value <> ''`,
  },
};

async function count(connection, sql: string) {
  let rows = 0;
  for await (const batch of connection.read(sql, [], [])) rows += batch.rows;
  return rows;
}

function ids(from: number, rows: number) {
  const values = Array.from({ length: rows }, (_, row) => BigInt(from + row));
  return { rows, columns: [vectorOf(values, 'int32')] };
}

/** Declares the tests of logging in to a server, and of how reads and writes end. */
export function checkConnections(type: Server['type'], started: () => Server) {
  const sql = SQL[type];
  let server: Server;
  beforeAll(() => {
    server = started();
  });
  afterEach(() => vi.unstubAllEnvs());

  const named = (text: string) => expect.stringMatching(`^attached database "crm": .*${text}`);
  const isIdle = async () => (await server.run(sql.running)).length === 0;
  const countAt = (target: string, query = 'SELECT 1') =>
    connected(server, (connection) => count(connection, query), { target });

  async function relayed(observe?: RelayOptions['observe']) {
    const relay = await startRelay({ target: () => server.port, observe });
    onTestFinished(relay.stop);
    return { ...relay, target: `${server.url(relay.port)}?sslmode=disable&connect_timeout=1` };
  }

  let tables = 0;
  async function insert(batches, { target = server.url(), engine = '' } = {}) {
    const name = `sink${tables++}`;
    await server.run(`CREATE TABLE ${name} (id int PRIMARY KEY) ${engine}`);
    const write = async (connection) => {
      const table = await connection.describe(server.schema, name);
      return connection.insert(table, table.columns, batches);
    };
    const failure = await failureOf(connected(server, write, { target }));
    return { ...failure, rows: Number(await server.run(`SELECT count(*) FROM ${name}`)) };
  }

  it('logs in with a password, and never shows a wrong one', async () => {
    const as = (password: string) => server.url().replace('admin', `ann:${password}`);
    expect(await countAt(as(PASSWORD))).toBe(1);
    const failure = await failureOf(countAt(as('hunter2')));
    expect(failure).toEqual({ sqlState: '28P01', text: named('ann') });
    expect(failure.text).not.toContain('hunter2');
  });

  it("takes nothing from the process's environment", async () => {
    const file = join(tempDir(), 'pgpass');
    writeFileSync(file, `*:*:*:*:${PASSWORD.replace(':', '\\:')}\n`, { mode: 0o600 });
    const variables = { PGPASSFILE: file, PGOPTIONS: '-c no_such=1', PGREPLICATION: 'true' };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    const ann = server.url().replace('admin', 'ann');
    expect((await failureOf(countAt(ann))).text).toMatch(/password/);
    for (const name of ['PGPASSWORD', 'MYSQL_PWD']) vi.stubEnv(name, PASSWORD);
    expect((await failureOf(countAt(ann))).text).toMatch(/password/);
    expect(await countAt(server.url())).toBe(1);
  });

  it('encrypts and verifies as the mode says', async () => {
    const stranger = makeCertificates(tempDir()).ca;
    const at = (settings: string, host = '127.0.0.1') =>
      countAt(`${server.url().replace('127.0.0.1', host)}?${settings}`, sql.encrypted);
    expect(await at('sslmode=disable')).toBe(0);
    expect(await at('')).toBe(1);
    expect(await at('sslmode=require')).toBe(1);
    expect(await at(`sslmode=verify-ca&sslrootcert=${server.ca}`, 'localhost')).toBe(1);
    expect(await at(`sslmode=verify-full&sslrootcert=${server.ca}`)).toBe(1);
    const refused = { sqlState: '08001', text: named('cert') };
    expect(await failureOf(at('sslmode=verify-full'))).toEqual(refused);
    expect(await failureOf(at(`sslmode=require&sslrootcert=${stranger}`))).toEqual(refused);
    const misnamed = at(`sslmode=verify-full&sslrootcert=${server.ca}`, 'localhost');
    expect(await failureOf(misnamed)).toEqual(refused);
  });

  it('reads with one statement that cannot write', async () => {
    await server.run('CREATE TABLE untouched (id int)');
    const write = countAt(server.url(), 'INSERT INTO untouched VALUES (1)');
    expect((await failureOf(write)).sqlState).toBe('25006');
    expect((await failureOf(countAt(server.url(), 'SELECT 1; SELECT 2'))).sqlState).toMatch(/^42/);
  });

  it('makes the server wait for a slow reader, and stops it when the reader leaves', async () => {
    await connected(server, async (connection) => {
      const batches = connection.read(sql.endless, [], [])[Symbol.asyncIterator]();
      await batches.next();
      const before = process.memoryUsage().heapUsed;
      await sleep(500);
      expect(process.memoryUsage().heapUsed - before).toBeLessThan(2 ** 23);
      expect(await isIdle()).toBe(false);
      await batches.return();
    });
    await until('the query has stopped', isIdle);
  });

  it('cancels a query that has sent nothing', async () => {
    const stop = new AbortController();
    const read = (connection) => count(connection, sql.sleep(600));
    const failure = failureOf(connected(server, read, { signal: stop.signal }));
    await until('the query runs', async () => !(await isIdle()));
    stop.abort(new ShoalError('queryCanceled', 'enough'));
    expect((await failure).sqlState).toBe('57014');
    await until('the query has stopped', isIdle);
  });

  it('fails a read that is cut', async () => {
    let bytes = 0;
    const relay = await relayed((chunk) => {
      bytes += chunk.length;
      if (bytes > 2 ** 22) relay.reset();
    });
    const failure = await failureOf(countAt(relay.target, sql.endless));
    expect(failure).toEqual({ sqlState: '08006', text: named('connection was lost') });
    await until('the query has stopped', isIdle);
  });

  // It takes seconds, and both drivers share the watch.
  it.runIf(isSampled(Number(type === 'mysql'), 2))(
    'tells a frozen server from a slow query',
    async () => {
      let isFrozen = false;
      const relay = await relayed((chunk, _, line) => {
        isFrozen ||= chunk.includes('freeze');
        line.isSilent = isFrozen;
      });
      const [slow, frozen] = await Promise.all([
        countAt(`${server.url()}?connect_timeout=1`, sql.sleep(3.2)),
        failureOf(countAt(relay.target, "SELECT 'freeze'")),
      ]);
      expect([slow, frozen]).toEqual([1, { sqlState: '08006', text: named('no answer in 1 s') }]);
    },
  );

  it('writes no row when a late one is refused', async () => {
    const outcome = await insert([ids(0, 20_000), ids(5, 1)]);
    expect(outcome).toEqual({ sqlState: '23505', text: named('uplicate'), rows: 0 });
  });

  it('writes no row when the query behind them fails', async () => {
    function* batches() {
      yield ids(0, 20_000);
      throw new ShoalError('divisionByZero', 'division by zero');
    }
    expect(await insert(batches())).toMatchObject({ sqlState: '22012', rows: 0 });
  });

  it('writes no row when the connection is cut', async () => {
    const relay = await relayed();
    function* batches() {
      yield ids(0, 20_000);
      relay.reset();
      yield ids(20_000, 10);
    }
    expect(await insert(batches(), relay)).toMatchObject({ sqlState: '08006', rows: 0 });
  });

  it('says that it cannot know what a lost answer to COMMIT was', async () => {
    const relay = await relayed((chunk, isReply, { notes }) => {
      if (isReply && notes.has('commit')) relay.reset();
      if (chunk.includes('INSERT INTO')) notes.add('insert');
      if (chunk.includes('COMMIT') && notes.has('insert')) notes.add('commit');
    });
    expect(await insert([ids(0, 10)], relay)).toMatchObject({ sqlState: '08007', rows: 10 });
  });

  if (type === 'postgres') {
    it('keeps no transaction idle until the first rows come', async () => {
      async function* batches() {
        await sleep(1200);
        yield ids(0, 10);
      }
      const target = `${server.url()}?options=-c idle_in_transaction_session_timeout=1000`;
      await server.run('CREATE TABLE late (id int)');
      const write = async (connection) => {
        const table = await connection.describe(server.schema, 'late');
        await connection.insert(table, table.columns, batches());
      };
      await connected(server, write, { target });
      expect(await server.run('SELECT count(*) FROM late')).toEqual([['10']]);
    });

    it('insists on channel binding when asked', async () => {
      const ann = `${server.url().replace('admin', `ann:${PASSWORD}`)}?channel_binding=require`;
      expect(await countAt(ann)).toBe(1);
      for (const target of [`${ann}&sslmode=disable`, `${server.url()}?channel_binding=require`]) {
        expect((await failureOf(countAt(target))).text).toEqual(named('channel binding'));
      }
    });
  } else {
    it.each(['MyISAM', 'Aria'])('refuses to write to %s', async (engine) => {
      const outcome = await insert([ids(0, 1)], { engine: `ENGINE ${engine}` });
      expect(outcome).toEqual({ sqlState: '0A000', text: named(engine), rows: 0 });
    });
  }
}
