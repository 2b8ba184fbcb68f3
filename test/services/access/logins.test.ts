// A cluster with passwords and TLS, as its users and as strangers meet it.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as http2 from 'node:http2';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Connection, connect } from '../../../leader/client/connection.ts';
import { FLIGHT_METHODS } from '../../../leader/flight/methods.ts';
import { CONTROL, EXCHANGE } from '../../../shared/rpc/cluster-protocol.ts';
import { Signer } from '../../../shared/rpc/signer.ts';
import { makeCertificates } from '../../harness/certificates.ts';
import { shoal } from '../../harness/cli.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { failureOf } from '../../harness/failure.ts';
import { FlightClient } from '../../harness/flight.ts';
import { psql } from '../../harness/postgres-clients.ts';
import { tempDir } from '../../harness/temp.ts';

const [ADMINS, ANNS, SECRET] = ['first: pässword', 'second\u00a0ﬁne password', 'third secret'];
const [folder, data] = [tempDir(), tempDir()];
const certificates = makeCertificates(folder);
const tls = { ca: readFileSync(certificates.ca, 'utf8') };
const basic = (user, password) => `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

let cluster: TestCluster;
let node: Awaited<ReturnType<typeof startDaemon>>;
let admin: Connection;
const logIn = (user, password) => cluster.connect({ user, password, tls });
const rows = async (connection, sql) => (await fetchAll(connection, sql)).rows;
const compute = () => ['compute', '--leader', cluster.address, '--slices', '1', '--data', data];

beforeAll(async () => {
  writeFileSync(join(folder, 'password'), `\uFEFF${ADMINS}\r\n`);
  const env = { SHOAL_ADMIN_PASSWORD_FILE: join(folder, 'password'), SHOAL_CLUSTER_SECRET: SECRET };
  cluster = await startCluster({
    nodes: 1,
    slices: 1,
    args: ['--data', data, ...certificates.flags],
    env,
  });
  node = await startDaemon([...compute(), ...certificates.issue('IP:127.0.0.1').flags], { env });
  admin = await logIn('admin', ADMINS);
  for (const sql of [
    `CREATE USER ann PASSWORD '${ANNS}'`,
    "CREATE USER late PASSWORD 'x' VALID UNTIL '2020-01-01'",
    "CREATE ROLE staff PASSWORD 'x'",
    'CREATE USER bare PASSWORD DISABLE',
    "CREATE USER single PASSWORD 'x' CONNECTION LIMIT 1",
    'CREATE TABLE t AS SELECT range AS k FROM range(1000)',
  ]) {
    await rows(admin, sql);
  }
});
afterAll(async () => {
  node?.child.kill('SIGINT');
  await Promise.all([node?.ended, cluster?.stop()]);
});

async function expectHealthy() {
  const sql = 'SELECT count(*) FROM (SELECT k % 100 FROM t GROUP BY 1)';
  expect(await rows(admin, sql)).toEqual([['100']]);
  expect(node.child.exitCode).toBe(null);
  expect(cluster.output()).not.toContain('was lost');
}

test.each([
  ['admin', 'wrong', '28P01'],
  ['admin', '', '28P01'],
  ['ann', ADMINS, '28P01'],
  ['stranger', ADMINS, '28P01'],
  ['bare', '', '28P01'],
  ['late', 'x', '28P01'],
  ['staff', 'x', '28000'],
])('%s is refused with the password "%s"', async (user, password, sqlState) => {
  expect((await failureOf(logIn(user, password))).sqlState).toBe(sqlState);
});

test('psql logs in by SCRAM over TLS, and can change its password', async () => {
  const run = (PGPASSWORD, sql) => {
    const env = { PGPASSWORD, PGSSLMODE: 'verify-full', PGSSLROOTCERT: certificates.ca };
    return psql(cluster.pgPort, ['-At', '-U', 'ann', '-c', sql], { env });
  };
  expect((await run('wrong', 'SELECT 1')).stderr).toContain('password authentication failed');
  expect((await run(ANNS, 'SELECT current_user')).stdout).toBe('ann\n');
  expect((await run(ANNS, 'SET SESSION AUTHORIZATION admin')).stderr).toContain('must be an admin');
  await run(ANNS, "ALTER USER ann PASSWORD 'other'");
  expect((await run(ANNS, 'SELECT 1')).status).toBe(2);
  expect((await run('other', `ALTER USER ann PASSWORD '${ANNS}'`)).status).toBe(0);
});

test('a REVOKE or a DROP USER reaches open transactions and prepared statements', async () => {
  await rows(admin, "CREATE USER brief PASSWORD 'x'");
  await rows(admin, 'GRANT SELECT ON t TO brief');
  const brief = await logIn('brief', 'x');
  await rows(brief, 'PREPARE p AS SELECT max(k) FROM t');
  await rows(brief, 'BEGIN');
  expect(await rows(brief, 'EXECUTE p')).toEqual([['999']]);
  await rows(admin, 'REVOKE SELECT ON t FROM brief');
  expect((await failureOf(rows(brief, 'EXECUTE p'))).sqlState).toBe('42501');
  await rows(brief, 'ROLLBACK');
  await rows(admin, 'DROP USER brief');
  await rows(admin, 'CREATE USER brief CREATEUSER');
  expect((await failureOf(rows(brief, 'SELECT 1'))).sqlState).toBe('28000');
});

test('a user has no more sessions than its limit', async () => {
  const first = await logIn('single', 'x');
  expect((await failureOf(logIn('single', 'x'))).sqlState).toBe('53300');
  await first.close();
  await logIn('single', 'x');
});

test('Flight needs a token, and tickets and statements are known only to their user', async () => {
  const clients = [0, 1, 2].map(() => new FlightClient(cluster.address, tls));
  const [owner, other, stranger] = clients;
  for (const [client, login] of [
    [owner, basic('admin', ADMINS)],
    [other, basic('ann', ANNS)],
  ]) {
    client.headers.set('authorization', login);
    client.headers.set('authorization', (await client.handshake()).get('authorization')[0]);
  }
  const [ticket, statement] = [await owner.ticketFor('FROM t'), await owner.prepare('FROM t')];
  await expect(other.messages(ticket)).rejects.toMatchObject({ code: status.NOT_FOUND });
  await expect(other.execute(statement)).rejects.toMatchObject({ code: status.NOT_FOUND });
  await expect(other.ticketFor('FROM t')).rejects.toMatchObject({ code: status.PERMISSION_DENIED });
  await expect(stranger.messages(ticket)).rejects.toMatchObject({ code: status.UNAUTHENTICATED });
  stranger.headers.set('authorization', 'Bearer guess');
  await expect(stranger.ticketFor('SELECT 1')).rejects.toMatchObject({
    code: status.UNAUTHENTICATED,
  });
  expect((await owner.messages(ticket)).length).toBeGreaterThan(1);
  for (const client of clients) client.close();
});

test('a client needs TLS, and a leader whose certificate it can believe', async () => {
  const options = { user: 'admin', password: ADMINS };
  await expect(connect(cluster.address, options)).rejects.toThrow('no Shoal leader answers');
  await expect(connect(`grpc+tls://${cluster.address}`, options)).rejects.toThrow(
    /no TLS .*certificate/,
  );
});

describe.concurrent('commands', () => {
  test('shoal sql takes a user, a password and an authority', async () => {
    const args = ['--connect', cluster.address, '--user', 'ann', '--tls-ca', certificates.ca];
    const sql = ['sql', ...args, '--format', 'csv', '-c', 'SELECT current_user AS me'];
    expect(await shoal(sql, { env: { SHOAL_PASSWORD: ANNS } })).toEqual({
      status: 0,
      stdout: 'me\nann\n',
      stderr: '',
    });
  });

  test('a node whose certificate is for another host cannot join', async () => {
    const args = [...compute(), ...certificates.issue('DNS:elsewhere.invalid').flags];
    const { stderr } = await shoal(args, { env: { SHOAL_CLUSTER_SECRET: SECRET } });
    expect(stderr).toMatch(/refused this node: .*cannot reach it/);
  });

  // Were it not refused, it would still fail to listen, since the address is for documentation.
  test.each([
    [{ SHOAL_CLUSTER_SECRET: SECRET }, 'needs SHOAL_ADMIN_PASSWORD\n'],
    [{ SHOAL_ADMIN_PASSWORD: ADMINS }, 'needs SHOAL_CLUSTER_SECRET\n'],
  ])('a leader off loopback needs both secrets', async (env, message) => {
    const result = await shoal(['serve', '--host', '192.0.2.1', '--data', tempDir()], { env });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

/** Sends a frame as it is, and gives the call's status without ever ending the request. */
async function rawCall(address, { path }, headers, length, body) {
  const client = http2.connect(`https://${address}`, tls);
  const call = client.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    ...headers,
  });
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  call
    .on('error', () => {})
    .resume()
    .write(Buffer.concat([prefix, body]));
  const code = await new Promise((resolve) => {
    for (const event of ['response', 'trailers']) {
      call.on(event, (reply) => 'grpc-status' in reply && resolve(Number(reply['grpc-status'])));
    }
  });
  client.destroy();
  return code;
}

describe.each([
  ['Flight', FLIGHT_METHODS.doPut],
  ['the control stream', CONTROL.join],
  ["a node's port", EXCHANGE.fetch],
])('%s', (_, method) => {
  const address = () => (method === EXCHANGE.fetch ? node.address : cluster.address);
  const JUNK = Buffer.alloc(64, 0xff);

  test('refuses a stranger before its message has come', async () => {
    const wrong = { 'shoal-pass-bin': new Signer('guess').sign('pass').toString('base64') };
    for (const headers of [{}, wrong]) {
      expect(await rawCall(address(), method, headers, 200 << 20, JUNK)).toBe(
        status.UNAUTHENTICATED,
      );
    }
  });

  test('refuses malformed and oversized messages, and stays up', async () => {
    const client = new FlightClient(cluster.address, tls);
    client.headers.set('authorization', basic('ann', ANNS));
    const [authorization] = (await client.handshake()).get('authorization');
    client.close();
    const headers = {
      authorization,
      'shoal-pass-bin': new Signer(SECRET).sign('pass').toString('base64'),
    };
    expect(await rawCall(address(), method, headers, JUNK.length, JUNK)).toBe(status.INTERNAL);
    expect(await rawCall(address(), method, headers, 2 ** 31, JUNK)).toBe(
      status.RESOURCE_EXHAUSTED,
    );

    const socket = createConnection(Number(address().split(':')[1]), '127.0.0.1');
    await new Promise((resolve) =>
      socket
        .on('error', () => {})
        .on('close', resolve)
        .resume()
        .write(JUNK),
    );
    await expectHealthy();
  });
});

test('no password or secret shows in errors, system tables, the log or the output', async () => {
  const shown = [];
  for (const sql of [
    `CREATE USER ann PASSWORD '${ANNS}'`,
    `CREATE USER bob PASSWORD '${ANNS}' BOGUS`,
    `CREATE USER bob PASWORD '${ANNS}'`,
    `CREATE USER bob PASSWORD "${ANNS}"`,
    `CRATE USER bob PASSWORD '${ANNS}`,
    `ALTER USER admin PASSWORD '${ANNS}'`,
  ]) {
    shown.push((await failureOf(rows(admin, sql))).text);
  }
  for (const table of ['sys_query_history', 'pg_roles', 'pg_user', 'pg_settings']) {
    shown.push(await rows(admin, `FROM ${table}`));
  }
  expect(shown.join()).not.toContain('SCRAM-SHA-256$');
  const log = join(data, 'catalog/log');
  shown.push(cluster.output(), ...readdirSync(log).map((name) => readFileSync(join(log, name))));
  expect(shown.join()).not.toMatch(/first: |second\u00a0|third secret/);
});
