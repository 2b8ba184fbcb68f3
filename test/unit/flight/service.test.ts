// The Flight service over real gRPC, in front of sessions that do what each test scripts.
import { once } from 'node:events';
import * as http2 from 'node:http2';
import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Metadata, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { ADMIN_LOGIN } from '../../../leader/access/logins.ts';
import { connect } from '../../../leader/client/connection.ts';
import { wrap } from '../../../leader/flight/envelope.ts';
import { FLIGHT_METHODS } from '../../../leader/flight/methods.ts';
import { addFlightService } from '../../../leader/server/flight/service.ts';
import { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { createServer, listen } from '../../../shared/rpc/server.ts';
import { INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { fetchAll } from '../../harness/cluster.ts';
import { FlightClient } from '../../harness/flight.ts';

const STATISTICS = { segmentsCompiled: 1, segmentsReused: 2, generateMs: 0.5, compileMs: 3 };
const TEXT = [{ name: 't', type: VARCHAR }];
const textBatch = (values) => ({ rows: values.length, columns: [vectorOf(values, 'text')] });
const result = (columns, batches) => ({ columns, batches, statistics: () => STATISTICS });

const OPEN_LOGINS = { anonymous: () => ADMIN_LOGIN, withBasic: async () => ADMIN_LOGIN };

let script: (session: object, signal: AbortSignal) => object;
let address = '';
const server = createServer();
const service = addFlightService(
  server,
  () => {
    const session = {
      describe: async () => ({ columns: TEXT, parameterTypes: [] }),
      execute: async (_sql, _parameters, signal) => script(session, signal),
      close: async () => {},
    };
    return session;
  },
  OPEN_LOGINS,
);
beforeAll(async () => {
  address = `127.0.0.1:${await listen(server, '127.0.0.1', 0)}`;
});
afterAll(() => {
  service.close();
  server.forceShutdown();
});

async function open({ onTestFinished }) {
  const connection = await connect(address);
  onTestFinished(() => connection.close());
  return connection;
}

function openStandard({ onTestFinished }) {
  const client = new FlightClient(address);
  onTestFinished(() => client.close());
  return client;
}

test('columns that share a name keep their own types', async (context) => {
  const columns = [INTEGER, VARCHAR].map((type) => ({ name: '__proto__', type }));
  const batch = { rows: 1, columns: [vectorOf([7n], 'int8'), vectorOf(['x'], 'text')] };
  script = () => result(columns, [batch]);
  const got = await fetchAll(await open(context), '');
  expect(got).toEqual({ columns, rows: [['7', 'x']], statistics: STATISTICS });
});

test('an empty result is its schema, sent once', async (context) => {
  script = () => result(TEXT, [textBatch([])]);
  const client = openStandard(context);
  expect(await client.messages(await client.ticketFor('query'))).toHaveLength(1);
});

test('a large batch is cut into messages of about 1 MiB', async (context) => {
  const values = Array.from({ length: 600 }, (_, row) => `${row}${'é'.repeat(5000)}`);
  script = () => result(TEXT, [textBatch(values)]);
  const client = openStandard(context);
  const messages = await client.messages(await client.ticketFor('query'));
  expect(Math.max(...messages.map(({ dataBody }) => dataBody.length))).toBeLessThan(1.1 * 2 ** 20);
  expect((await fetchAll(await open(context), '')).rows.flat()).toEqual(values);
});

test('a stalled reader stops the pulling, and one that leaves ends the query', async (context) => {
  const batch = textBatch(['x'.repeat(500_000)]);
  const seen = { pulled: 0, ended: false, signal: undefined };
  function* endless() {
    try {
      for (; ; seen.pulled++) yield batch;
    } finally {
      seen.ended = true;
    }
  }
  script = (_, signal) => {
    seen.signal = signal;
    return result(TEXT, endless());
  };
  const { batches } = await (await open(context)).query('');
  for await (const _ of batches) {
    await sleep(400);
    expect(seen.pulled).toBeLessThan(60);
    expect(seen.signal.aborted).toBe(false);
    break;
  }
  await vi.waitFor(() => expect([seen.ended, seen.signal.aborted]).toEqual([true, true]), 5000);
});

test('a signal cancels a query that has sent nothing', async (context) => {
  let serverSignal: AbortSignal;
  const controller = new AbortController();
  script = async (_, signal) => {
    serverSignal = signal;
    controller.abort();
    await once(signal, 'abort');
    throw signal.reason;
  };
  const query = (await open(context)).query('', [], controller.signal);
  await expect(query).rejects.toMatchObject({ sqlState: '57014' });
  await vi.waitFor(() => expect(serverSignal.aborted).toBe(true), 5000);
});

test('an error in the third batch follows the first two', async (context) => {
  function* failing() {
    yield* [textBatch(['a']), textBatch(['b'])];
    throw new ShoalError('divisionByZero', '100% of "é😀"\n  ^', { hint: 'Try ü.' });
  }
  script = () => result(TEXT, failing());
  const { batches } = await (await open(context)).query('');
  let count = 0;
  await expect(async () => {
    for await (const _ of batches) count++;
  }).rejects.toMatchObject({ sqlState: '22012', message: '100% of "é😀"\n  ^', hint: 'Try ü.' });
  expect(count).toBe(2);
});

test('a long error keeps both its ends', async (context) => {
  script = () => {
    throw new ShoalError('undefinedTable', `first \uD800${'語'.repeat(50_000)} last`);
  };
  await expect(openStandard(context).ticketFor('query')).rejects.toMatchObject({
    code: status.NOT_FOUND,
    details: expect.stringMatching(/^first .語+ \.\.\. 語+ last\nSQLSTATE: 42P01$/),
  });
});

test('a statement runs once by either route, and a ticket is good once', async (context) => {
  let runs = 0;
  script = () => {
    runs++;
    return result([], []);
  };
  const client = openStandard(context);
  const ticket = await client.ticketFor('SET');
  expect(runs).toBe(1);
  await client.messages(ticket);
  await expect(client.messages(ticket)).rejects.toMatchObject({ code: status.NOT_FOUND });
  await client.update('SET');
  expect(runs).toBe(2);
});

test('a session follows its token or cookie, or else its connection', async (context) => {
  const sessions = [];
  script = (session) => {
    sessions.push(session);
    return result([], []);
  };
  const [a, b] = [openStandard(context), openStandard(context)];
  for (const client of [a, b, a]) await client.update('');
  const reply = await a.handshake();
  a.headers.set('authorization', reply.get('authorization')[0]);
  b.headers.set('cookie', `other=1; ${reply.get('set-cookie')[0]}`);
  for (const client of [a, b]) await client.update('');
  expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 1, 0, 3, 3]);

  await a.action('CloseSession');
  await expect(b.update('')).rejects.toMatchObject({ code: status.UNAUTHENTICATED });
  b.headers = new Metadata();
  await b.update('');
  expect(sessions.at(-1)).toBe(sessions[1]);
});

test("a client that is given an earlier one's port is not given its session", async () => {
  const sessions = new Set();
  script = (session) => {
    sessions.add(session);
    return result([], []);
  };
  const { path, requestSerialize } = FLIGHT_METHODS.doGet;
  const ticket = wrap('DirectStatement', flight.DirectStatement.encode({ sql: 'SET' }));
  const request = requestSerialize({ ticket });

  // gRPC cannot choose its local port, so this frames the call itself.
  async function callFrom(localPort?: number) {
    const port = Number(address.split(':')[1]);
    const socket = createConnection({ host: '127.0.0.1', port, localPort });
    await once(socket, 'connect');
    const usedPort = socket.localPort;
    const client = http2.connect(`http://${address}`, { createConnection: () => socket });
    const call = client.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
    });
    await call.end(Buffer.concat([Buffer.of(0, 0, 0, 0, request.length), request])).toArray();
    // A reset, unlike a close, frees the port at once.
    await once(socket.resetAndDestroy(), 'close');
    await sleep(50);
    return usedPort;
  }
  await callFrom(await callFrom());
  expect(sessions.size).toBe(2);
});

test('a prepared statement is known to its session until it is closed', async (context) => {
  script = () => result(TEXT, [textBatch(['row'])]);
  const [owner, other] = [openStandard(context), openStandard(context)];
  const statement = await owner.prepare('query');
  await expect(other.execute(statement)).rejects.toMatchObject({ code: status.NOT_FOUND });
  expect(await owner.execute(statement)).toEqual([['row']]);
  const close = flight.CommandPreparedStatementQuery.encode(statement);
  await owner.action('ClosePreparedStatement', wrap('ActionClosePreparedStatementRequest', close));
  await expect(owner.execute(statement)).rejects.toMatchObject({ code: status.NOT_FOUND });
});

test('an idle client keeps its session in use', async (context) => {
  vi.useFakeTimers({ toFake: ['setInterval'] });
  context.onTestFinished(() => vi.useRealTimers());
  const used = new Promise<void>((resolve) => {
    script = (session) => {
      Object.defineProperty(session, 'running', { get: resolve });
      return result([], []);
    };
  });
  await fetchAll(await open(context), '');
  vi.advanceTimersByTime(29 * 60 * 1000);
  await expect(used).resolves.toBeUndefined();
});

test('what is not served is refused by name', async (context) => {
  const client = openStandard(context);
  const refusal = (name) => ({
    code: status.UNIMPLEMENTED,
    details: expect.stringContaining(name),
  });
  const plan = wrap('CommandStatementSubstraitPlan', flight.Empty.encode({}));
  await expect(client.flightInfo(plan)).rejects.toMatchObject(refusal('SubstraitPlan'));
  await expect(client.action('RenewFlightEndpoint')).rejects.toMatchObject(refusal('Renew'));
  for (const ticket of [Buffer.from('SELECT 1'), Buffer.alloc(0)]) {
    await expect(client.messages({ ticket })).rejects.toMatchObject({
      code: status.INVALID_ARGUMENT,
    });
  }
});
